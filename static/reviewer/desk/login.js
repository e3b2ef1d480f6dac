// Logging in again without leaving the page, so that the decision on it is not lost. Meanwhile it is hidden.

import { askServer, csrfToken, tellTabs } from "../idle.js";

const dialog = document.importNode(document.getElementById("login-template").content.firstElementChild, true);
const form = dialog.querySelector("form");
const error = form.querySelector(".errorlist");
const REFUSALS = {
  200: "That password is not right, or the account has been switched off.",
  429: "Too many wrong passwords, so the account is locked for a while. An admin can unlock it.",
};

export const isLocked = () => dialog.isConnected;

export function lock({ unsaved }) {
  form.querySelector("[data-unsaved]").hidden = !unsaved;
  if (!isLocked()) document.body.appendChild(dialog).showModal();
  document.querySelector("audio").pause();
}

/** Resolves once the person has logged in, here or in another tab. */
export const unlocked = () => new Promise((resolve) => document.addEventListener("desk-unlocked", resolve, { once: true }));

async function logIn() {
  await fetch(form.action); // sets the CSRF cookie, if that has gone too
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", csrfToken());
  const answer = await fetch(form.action, { method: "POST", body, redirect: "manual" });
  if (answer.type !== "opaqueredirect") return REFUSALS[answer.status] ?? "Logging in was refused. Try again later, or ask an admin.";
  tellTabs();
  await askServer();
  return "";
}

document.addEventListener("login-confirmed", () => {
  if (!isLocked()) return;
  dialog.close();
  dialog.remove();
  document.dispatchEvent(new Event("desk-unlocked"));
});
dialog.addEventListener("close", () => isLocked() && !dialog.open && dialog.showModal()); // some browsers let Escape close it
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  error.textContent = await logIn().catch(() => "The server cannot be reached. Try again.");
  form.reset();
});
