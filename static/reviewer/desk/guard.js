// Keys that were meant for the value before. Nobody reads a value within 0.4 s of its appearing, so a
// decision in that time is ignored, and so is the rest of a word that was being typed when it appeared.

import { byId, el } from "./dom.js";
import { status } from "./status.js";

const READING_MS = 400;
const TYPING_PAUSE_MS = 700;

let shownAt = -Infinity;
let pressesUntil = 0;
let typingUntil = 0;
let typedAt = -Infinity;

function say(text) {
  byId("too-soon")?.remove();
  byId("problem").append(el("p.muted.small", { id: "too-soon" }, text));
  status.announce(text);
}

export const guard = {
  /** A value has appeared: because the reviewer `asked`, or by itself, in which case it may be in place of one being read. */
  arm({ asked, interrupts = false }) {
    const now = performance.now();
    const wasTyping = now - typedAt < TYPING_PAUSE_MS;
    pressesUntil = now + READING_MS;
    typingUntil = 0;
    if (interrupts && now - shownAt > READING_MS) typingUntil = now + READING_MS;
    if (!asked && wasTyping) typingUntil = now + TYPING_PAUSE_MS;
    shownAt = now;
  },

  drop() {
    pressesUntil = typingUntil = 0;
  },

  /** Whether to ignore a key that types. Call it for each, whether or not the box takes keys just now. */
  stopsTyping(key) {
    const now = performance.now();
    typedAt = key === "Enter" ? -Infinity : now;
    if (now >= typingUntil) return false;
    typingUntil = key === "Enter" ? 0 : now + TYPING_PAUSE_MS;
    pressesUntil = now + READING_MS;
    say("This field appeared while you were typing, so those keys were ignored.");
    return true;
  },

  /** Whether to ignore a decision on a value that has not been edited. */
  stopsPress() {
    if (performance.now() >= pressesUntil) return false;
    pressesUntil = performance.now() + READING_MS;
    say("That came too soon after the last one, so this field is not decided. Press again when you have read it.");
    return true;
  },

  get secondsShown() {
    return (performance.now() - shownAt) / 1000;
  },
};
