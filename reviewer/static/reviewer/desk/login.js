// Logging in again without leaving the page, so that the decision on it is not lost.

const dialog = document.importNode(document.getElementById("login-template").content.firstElementChild, true);
const form = dialog.querySelector("form");
const error = form.querySelector(".errorlist");

/** From the cookie rather than the page, since each login changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

/** Resolves once the person has logged in. */
export function logInAgain({ unsaved }) {
  form.querySelector("[data-unsaved]").hidden = !unsaved;
  if (!dialog.open) document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

async function logIn() {
  await fetch(form.action); // sets the CSRF cookie, if that has gone too
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", csrfToken());
  const answer = await fetch(form.action, { method: "POST", body, redirect: "manual" });
  if (answer.type === "opaqueredirect") return "";
  return answer.ok ? "That password is not right." : "Logging in was refused. Try again later, or ask an admin.";
}

dialog.addEventListener("close", () => dialog.remove());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  error.textContent = await logIn().catch(() => "The server cannot be reached. Try again.");
  form.reset();
  if (!error.textContent) dialog.close();
});
