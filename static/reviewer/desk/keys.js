// The keyboard. The value box keeps the focus, so commands are Alt chords, or keys that start no value.

import { byId } from "./dom.js";
import { entry } from "./entry.js";
import { flow } from "./flow.js";
import { guard } from "./guard.js";
import { isLocked } from "./login.js";

const FRESH_KEYS = { " ": "r", "/": "t", "?": "h" };
const PLAYER_KEYS = ["p", "r", "v"]; // these work in a dialog too
const TYPED_WITH_OPTION = /^[@#[\]{}|\\~]$/; // on some Mac layouts

/** Of several groups' buttons, the one whose group has the focus. */
function control(key) {
  const all = [...document.querySelectorAll(`[data-key="${key}"]`)].filter((each) => each.checkVisibility());
  return all.find((each) => each.closest(".group")?.querySelector("[aria-current]")) ?? all[0];
}

/** The letter or digit of an Alt chord. Option on a Mac changes `key`, so the key's place stands in. */
function chord(event) {
  if (!event.altKey || event.ctrlKey || event.metaKey || TYPED_WITH_OPTION.test(event.key)) return null;
  return /^[a-z0-9]$/i.test(event.key) ? event.key.toLowerCase() : event.code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase();
}

const isTyping = ({ key, altKey, ctrlKey, metaKey }) => (key.length === 1 || key === "Enter") && !altKey && !ctrlKey && !metaKey;

function inDialog(event, dialog) {
  if (PLAYER_KEYS.includes(chord(event))) return control(chord(event));
  if (event.key === "Enter" && !event.shiftKey && event.target.matches("textarea, input")) {
    return dialog.querySelector(".primary");
  }
  return /^\d$/.test(event.key) ? dialog.querySelector(`[data-choice="${event.key}"]`) : null;
}

function onDesk(event, inBox) {
  const key = chord(event);
  if (key) return control(key);
  if (!inBox || event.ctrlKey || event.metaKey) return null;
  if (event.key === "Enter") return (event.shiftKey && byId("insist")) || byId("submit");
  return entry.isFresh && event.key in FRESH_KEYS ? control(FRESH_KEYS[event.key]) : null;
}

function move({ key, altKey, shiftKey }, inBox) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (by && altKey) return () => flow.step(by);
  if (key === "Escape") return inBox ? () => entry.restore() : () => entry.focus();
  return by && inBox && !shiftKey ? () => entry.step(by) : null;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || isLocked()) return;
  const dialog = document.querySelector("dialog[open]");
  // A click on the transcript or on empty space takes the focus away, but the keys still mean the value.
  const isAstray = !dialog && isTyping(event) && event.target.matches("body, #turns, #form, #remarks, #nothing");
  const inBox = isAstray || event.target.id === "value";
  if (isAstray) entry.focus();
  const insists = event.key === "Enter" && event.shiftKey && byId("insist");
  if (inBox && isTyping(event) && !insists && guard.stopsTyping(event.key)) return event.preventDefault();
  const button = dialog ? inDialog(event, dialog) : onDesk(event, inBox);
  if (button) {
    event.preventDefault();
    if (button.matches("input")) return button.focus(), button.select();
    if (!event.repeat) button.click();
  } else if (event.repeat && (event.key === "Enter" || (inBox && isTyping(event) && entry.typed === null && entry.isFresh))) {
    event.preventDefault(); // still held from the field or dialog before
  } else if (!dialog && !event.target.matches("select")) {
    const act = move(event, inBox);
    if (act) event.preventDefault();
    act?.();
  }
});
