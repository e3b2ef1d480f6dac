// Sends decisions, one at a time. The field stays on screen until the server has confirmed it, and a
// decision that may not have arrived is sent again: it names the version that it saw, so that is harmless.

import { csrfToken, endLogin } from "../idle.js";
import { entry } from "./entry.js";
import { isLocked, lock, unlocked } from "./login.js";

const DOUBLE_PRESS_MS = 400; // nobody reads a field this fast
const SLOW_MS = 1_500;
const TIMEOUT_MS = 15_000;
const MAX_RETRY_MS = 8_000;
const RENEW_MS = 30_000;
const POLL_MS = 3_000;
const AWAY_MS = 10 * 60_000; // after this without a key or click, the leases are left to run out
const UNREACHABLE = [0, 502, 503, 504];
const LOGGED_OUT = [401, 403];

const work = document.getElementById("work");
const trouble = document.getElementById("trouble");
const form = () => document.getElementById("decision");

let busy = false;
let deciding = false;
let unsaved = false;
let guardedUntil = 0;
let activeAt = performance.now();
let checkedAt = activeAt;

htmx.config.timeout = TIMEOUT_MS;
htmx.config.responseHandling.unshift({ code: "422", swap: true });

function report(text, tone = "error") {
  trouble.textContent = text;
  trouble.className = `banner ${tone}`;
  trouble.hidden = !text;
}

/** A proxy's login page or a network's portal also answers 200, and must not pass for a confirmation. */
function statusOf(xhr) {
  const ours = xhr.getResponseHeader("HX-Redirect") || xhr.responseText.includes('id="decision"');
  if (xhr.status !== 200 || ours) return xhr.status;
  return xhr.responseURL.includes("/login/") ? 401 : 0;
}

/** Resolves to the status once any answer is swapped in; 0 if none came. */
function request(verb, url, values) {
  return new Promise((resolve) => {
    work.addEventListener("htmx:afterRequest", ({ detail }) => resolve(statusOf(detail.xhr)), { once: true });
    htmx.ajax(verb, url, { source: work, target: work, values }).catch(() => {});
  });
}

function pause(ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true });
  });
}

async function deliver(url, values) {
  for (let waitMs = 500; ; waitMs = Math.min(2 * waitMs, MAX_RETRY_MS)) {
    const status = await request("POST", url, { ...values, csrfmiddlewaretoken: csrfToken() });
    if (!UNREACHABLE.includes(status) && !LOGGED_OUT.includes(status)) return status;
    unsaved = true;
    if (LOGGED_OUT.includes(status)) {
      endLogin();
      await unlocked();
    } else {
      report("Not saved yet: the server cannot be reached. Keep this page open, and it will be sent by itself.");
      await pause(waitMs);
    }
  }
}

function setBusy(value) {
  busy = deciding = work.ariaBusy = value;
  entry.lock(value);
}

/** A press that comes right after a new field, or after another such press, was meant for the field before. */
function isDoublePress(submitter) {
  if (entry.edited || !submitter.closest(".decide") || performance.now() >= guardedUntil) return false;
  guardedUntil = performance.now() + DOUBLE_PRESS_MS;
  const text = "That came too soon after the last one, so this field is not decided. Press again when you have read it.";
  const notice = Object.assign(document.createElement("p"), { id: "too-soon", className: "muted small", textContent: text });
  document.getElementById("too-soon")?.remove();
  document.querySelector(".entry").after(notice);
  document.getElementById("announcer").textContent = text;
  return true;
}

async function decide(url, values) {
  setBusy(true);
  const before = form();
  const slow = setTimeout(() => {
    if (!unsaved) report("Not saved yet: waiting for the server.", "warning");
    unsaved = true;
  }, SLOW_MS);
  const status = await deliver(url, values);
  clearTimeout(slow);
  const failed = status >= 400 && status !== 422;
  report(failed ? `The server failed (${status}), so this may not be saved. Try again: it cannot be saved twice.` : "");
  if (form() !== before) guardedUntil = performance.now() + DOUBLE_PRESS_MS;
  unsaved = false;
  checkedAt = performance.now();
  setBusy(false);
}

export const sender = {
  /** Returns false if the press was ignored. */
  send(source, submitter) {
    if (busy || isLocked() || !submitter || isDoublePress(submitter)) return false;
    const values = { ...Object.fromEntries(new FormData(source, submitter)), duration_s: entry.secondsShown.toFixed(2) };
    decide(submitter.getAttribute("formaction") ?? source.getAttribute("action"), values);
    return true;
  },

  get busy() {
    return busy;
  },
};

async function renewLease() {
  const held = form();
  const body = new FormData(held);
  body.set("csrfmiddlewaretoken", csrfToken());
  const answer = await fetch(held.dataset.hold, { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => null);
  if (busy || form() !== held) return;
  if (answer?.status === 409) report("Somebody else has taken or decided this field meanwhile. You can skip it.", "warning");
  if (LOGGED_OUT.includes(answer?.status)) endLogin();
}

async function lookForWork() {
  busy = true;
  const query = new URLSearchParams(location.search);
  query.delete("item");
  query.set("poll", "1");
  const status = await request("GET", `${location.pathname}?${query}`);
  if (status === 200) guardedUntil = performance.now() + DOUBLE_PRESS_MS;
  if (LOGGED_OUT.includes(status)) endLogin();
  busy = false;
}

setInterval(() => {
  const now = performance.now();
  const hasField = "transcript" in form().dataset;
  const resting = busy || document.hidden || now - activeAt > AWAY_MS || isLocked();
  if (resting || now - checkedAt < (hasField ? RENEW_MS : POLL_MS)) return;
  checkedAt = now;
  if (hasField) renewLease();
  else lookForWork();
}, 500);

document.addEventListener("login-ended", (event) => {
  if (!deciding && !entry.edited && !document.getElementById("note").value) return;
  event.preventDefault();
  lock({ unsaved: deciding });
});
document.addEventListener("desk-unlocked", () => {
  guardedUntil = performance.now() + DOUBLE_PRESS_MS; // a second Enter was meant for the password
  (document.querySelector("dialog[open] :is(textarea, input, button)") ?? entry).focus();
});
for (const name of ["keydown", "pointerdown", "pointermove"]) addEventListener(name, () => (activeAt = performance.now()));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
work.addEventListener("htmx:beforeOnLoad", ({ detail }) => statusOf(detail.xhr) === 200 && (unsaved = false));
work.addEventListener("htmx:beforeSwap", ({ detail }) => (detail.shouldSwap &&= statusOf(detail.xhr) === detail.xhr.status));
