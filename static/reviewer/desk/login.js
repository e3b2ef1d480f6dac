// Logging in again without leaving the page, so that the decision on it is not lost. Meanwhile it is hidden.

import { askServer, csrfToken, tellTabs } from "../idle.js";

const dialog = document.importNode(document.getElementById("login-template").content.firstElementChild, true);
const form = dialog.querySelector("form");
const error = form.querySelector(".errorlist");
const { codeUrl } = form.dataset;
const LOCKED = "Too many wrong passwords or codes, so the account is locked for a while. An admin can unlock it.";
const WRONG = {
  password: "That password is not right, or the account has been switched off.",
  code: "That code is wrong, or has been used. Try the next one.",
};

let step = "password"; // then "code" or "enrol", for some. Single sign-on has no steps here: it takes another tab.

export const isLocked = () => dialog.isConnected;

export function lock({ unsaved }) {
  form.querySelector("[data-unsaved]").hidden = !unsaved;
  if (!isLocked()) document.body.appendChild(dialog).showModal();
  document.querySelector("audio").pause();
}

/** Resolves once the person has logged in, here or in another tab. */
export const unlocked = () => new Promise((resolve) => document.addEventListener("desk-unlocked", resolve, { once: true }));

function show(name) {
  step = name;
  for (const part of form.querySelectorAll("[data-step]")) {
    part.hidden = !part.dataset.step.includes(name);
    for (const input of part.querySelectorAll("input")) input.disabled = part.hidden;
  }
  form.querySelector("[data-step]:not([hidden]) :is(input, a)")?.focus();
}

/** Sends this step's answer. Where the server then leads says what comes next. Resolves to an error's text. */
async function logIn() {
  await fetch(form.action); // sets the CSRF cookie, if that has gone too
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", csrfToken());
  const answer = await fetch(step === "code" ? codeUrl : form.action, { method: "POST", body });
  if (!answer.ok) return answer.status === 429 ? LOCKED : "Logging in was refused. Try again later, or ask an admin.";
  if (!answer.redirected) return WRONG[step];
  const { pathname } = new URL(answer.url);
  if (pathname === form.getAttribute("action")) {
    show("password");
    return "That took too long. Give your password again.";
  }
  if (pathname === codeUrl) {
    show("code");
  } else {
    tellTabs();
    await askServer();
    if (isLocked() && (await answer.json().catch(() => null))?.owes_second_factor) show("enrol");
  }
  return "";
}

document.addEventListener("login-confirmed", () => {
  if (!isLocked()) return;
  dialog.close();
  dialog.remove();
  show("password");
  error.textContent = "";
  document.dispatchEvent(new Event("desk-unlocked"));
});
dialog.addEventListener("close", () => isLocked() && !dialog.open && dialog.showModal()); // some browsers let Escape close it
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  error.textContent = await logIn().catch(() => "The server cannot be reached. Try again.");
  form.reset();
});
