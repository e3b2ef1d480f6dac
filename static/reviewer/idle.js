// Clears the screen when the login ends. The server keeps the time, so all tabs agree on it.
//
// A page that holds unsaved work can cancel "login-ended", hide itself, and wait for "login-confirmed".

const ASK_EVERY_MS = 60_000;
const RETRY_MS = 5_000;
const TIMEOUT_MS = 8_000;
const WARNING_MS = 60_000;

const { url, loginUrl, state } = document.getElementById("idle-warning")?.dataset ?? {};
const { user, owes_second_factor: isEnrolling } = JSON.parse(state ?? "{}");
const tabs = new BroadcastChannel("login");

let endsAt, freshUntil, lastsMs; // by the wall clock, which also runs while the computer sleeps
let askedAt = Date.now();
let activeAt = 0;
let asking = false;
let ended = false;

/** From the cookie rather than the page, since each login changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

/** Has the other tabs ask who is logged in now. */
export const tellTabs = (who = null) => tabs.postMessage(who);

export function endLogin() {
  ended = true;
  if (!document.dispatchEvent(new Event("login-ended", { cancelable: true }))) return;
  document.body.hidden = true; // even if the login page cannot be reached
  location.replace(`${loginUrl}?${new URLSearchParams({ next: location.pathname + location.search, ended: 1 })}`);
}

function learn({ left_s, fresh_s }) {
  endsAt = Date.now() + 1000 * left_s;
  freshUntil = Date.now() + 1000 * fresh_s;
  lastsMs = endsAt - freshUntil;
  ended = false;
}

export async function askServer(method = "GET") {
  asking = true;
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() };
  const answer = await fetch(url, { method, headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  const found = answer?.ok && (await answer.json().catch(() => null));
  askedAt = Date.now();
  asking = false;
  if (found?.user === user && (isEnrolling || !found.owes_second_factor)) {
    learn(found);
    document.dispatchEvent(new Event("login-confirmed"));
  } else if (found || answer?.status === 401 || Date.now() >= Math.max(endsAt, activeAt + lastsMs)) {
    endLogin(); // without an answer, only once the person has been away that long
  }
}

function tick() {
  const now = Date.now();
  const closing = !ended && now >= endsAt - WARNING_MS;
  if (asking) return;
  if (now - askedAt >= (closing ? RETRY_MS : ASK_EVERY_MS)) askServer();
  else document.getElementById("idle-warning").hidden = !closing;
}

function noteActivity() {
  const now = Date.now();
  if (ended || now >= Math.max(endsAt, activeAt + lastsMs)) return; // too late: this may be somebody else
  activeAt = now;
  if (asking || now < freshUntil) return;
  freshUntil = now + RETRY_MS;
  askServer("POST");
}

// Or logging out would be refused on a page that was loaded before the latest login.
addEventListener("submit", ({ target }) => {
  const input = target.elements.csrfmiddlewaretoken;
  if (input) input.value = csrfToken() || input.value;
}, { capture: true });

if (user) {
  learn(JSON.parse(state));
  setInterval(tick, 1000);
  document.addEventListener("visibilitychange", tick);
  for (const name of ["keydown", "pointerdown", "pointermove", "wheel"]) addEventListener(name, noteActivity, { capture: true, passive: true });
  addEventListener("pageshow", (event) => event.persisted && askServer());
  tabs.addEventListener("message", ({ data }) => (ended || data !== user) && askServer());
}
tellTabs(user);
