// The value box, and the candidates that fill it.

import { byId, el, fill, keyHint } from "./dom.js";
import { status } from "./status.js";

const box = byId("value");
const candidates = () => [...document.querySelectorAll("[data-take]")];

let live = null;
let isTyped = false; // since this value appeared
let isDraft = false; // it appeared with what was typed before
let filling = null;

function reflect() {
  for (const candidate of candidates()) candidate.ariaPressed = candidate.dataset.take === box.value;
  const isNull = live === null && !box.value;
  byId("submit").firstChild.textContent = isNull ? "Confirm" : box.value === live ? "Approve" : "Save";
  box.classList.toggle("long", box.value.length > 22);
}

function changed() {
  [isTyped, filling] = [true, null];
  entry.showProblem("");
  reflect();
}

box.addEventListener("input", changed);

export const entry = {
  start(text, { live: written = null, draft = false } = {}) {
    [live, isTyped, isDraft, filling] = [written, false, draft, null];
    box.value = text;
    box.placeholder = live === null ? "Not given" : "";
    this.showProblem("");
    reflect();
    this.focus();
    box.select();
  },

  focus: () => box.focus({ preventScroll: true }),

  take(value) {
    if (box.readOnly) return;
    box.value = value;
    changed();
    this.focus();
    box.select();
  },

  /** Takes what `coming` resolves to, unless the reviewer has typed or moved on by then. */
  async takeLater(coming) {
    filling = coming;
    const value = await coming;
    if (filling !== coming) return;
    filling = null;
    this.take(value);
  },

  step(by) {
    const all = candidates();
    const at = all.findIndex((candidate) => candidate.ariaPressed === "true");
    const next = all[Math.max(0, Math.min(all.length - 1, at + by))];
    if (!next) return;
    this.take(next.dataset.take);
    next.scrollIntoView({ block: "nearest" });
    status.announce(next.textContent);
  },

  restore() {
    this.take(live ?? "");
  },

  showProblem(text, { mayInsist = false } = {}) {
    box.ariaInvalid = text ? "true" : null;
    const insist = mayInsist && el("button", { id: "insist", type: "button", "data-act": "insist" }, "Save as typed ", keyHint("Shift Enter"));
    fill(byId("problem"), text && el("p.errorlist", null, text), insist);
  },

  lock(locked) {
    box.readOnly = locked;
  },

  get text() {
    return box.value.trim();
  },

  /** What the reviewer has put in the box since the value appeared, if anything. */
  get typed() {
    return isTyped ? box.value : null;
  },

  /** The box holds the reviewer's own work. */
  get edited() {
    return isTyped || isDraft;
  },

  get isBeingFilled() {
    return filling !== null;
  },

  /** Whether the next character would start the value afresh. No value starts with a space, "/" or "?". */
  get isFresh() {
    return box.selectionStart === 0 && box.selectionEnd === box.value.length;
  },
};
