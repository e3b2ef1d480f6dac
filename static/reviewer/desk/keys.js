// The keyboard. The value box keeps the focus, so commands are Alt chords, or keys that start no value.

import { entry } from "./entry.js";
import { isLocked } from "./login.js";

const FRESH_KEYS = { " ": "r", "/": "t", "?": "h" };
const TYPED_WITH_OPTION = /^[@#[\]{}|\\~]$/; // on some Mac layouts

const control = (key) => [...document.querySelectorAll(`[data-key="${key}"]`)].find((each) => each.checkVisibility());

/** The letter or digit of an Alt chord. Option on a Mac changes `key`, so the key's place stands in. */
function chord(event) {
  if (!event.altKey || event.ctrlKey || event.metaKey || TYPED_WITH_OPTION.test(event.key)) return null;
  return /^[a-z0-9]$/i.test(event.key) ? event.key.toLowerCase() : event.code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase();
}

const isTyping = ({ key, altKey, ctrlKey, metaKey }) => (key.length === 1 || key === "Enter") && !altKey && !ctrlKey && !metaKey;

function inDialog(event, dialog) {
  if (event.key === "Enter" && !event.shiftKey && event.target.id === "note") {
    return dialog.querySelector(".primary");
  }
  return /^\d$/.test(event.key) ? dialog.querySelector(`[data-choice="${event.key}"]`) : null;
}

function onDesk(event) {
  const key = chord(event);
  if (key) return control(key);
  if (event.target.id !== "value" || event.ctrlKey || event.metaKey) return null;
  if (event.key === "Enter") return (event.shiftKey && document.getElementById("insist")) || document.getElementById("submit");
  return entry.isFresh && event.key in FRESH_KEYS ? control(FRESH_KEYS[event.key]) : null;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || isLocked()) return;
  const dialog = document.querySelector("dialog[open]");
  if (event.target === document.body && !dialog && isTyping(event)) {
    if (event.key === "Enter") event.preventDefault();
    return entry.focus(); // a click on empty space took it away
  }
  const button = dialog ? inDialog(event, dialog) : onDesk(event);
  if (button) {
    event.preventDefault();
    if (!event.repeat) button.click();
  } else if (event.repeat && (event.key === "Enter" || (event.target.id === "value" && !entry.edited && entry.isFresh))) {
    event.preventDefault(); // still held from the field or dialog before
  } else if (event.target.id === "value" && !event.altKey && !event.shiftKey) {
    const move = { ArrowDown: () => entry.step(1), ArrowUp: () => entry.step(-1), Escape: () => entry.restore() }[event.key];
    if (move) event.preventDefault();
    move?.();
  } else if (event.key === "Escape" && !dialog) {
    entry.focus();
  }
});
