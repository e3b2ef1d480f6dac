// Searching the transcript as the reviewer types.

import { byId, reveal } from "./dom.js";

const box = byId("search");
const pane = byId("turns");
const DIGITS = ["zero|oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const GAP = "[^\\p{L}\\p{N}]{0,3}";

let found = [];
let at = 0;

/** Case, spaces and punctuation make no difference, and a digit also finds its word. */
function patternOf(query) {
  const characters = query.match(/[\p{L}\p{N}]/gu);
  if (!characters) return new RegExp(query.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "gu");
  return new RegExp(characters.map((each) => (each in DIGITS ? `(?:${each}|\\b(?:${DIGITS[each]})\\b)` : each)).join(GAP), "giu");
}

/** The text node and the offset in it, for an offset in a line whose words may be elements. */
function place(line, offset) {
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
  return [walker.currentNode, offset];
}

function find() {
  const query = box.value.trim();
  const pattern = query && patternOf(query);
  found = (query ? [...pane.querySelectorAll(".words")] : []).flatMap((line) =>
    [...line.textContent.matchAll(pattern)].map((match) => {
      const range = new Range();
      range.setStart(...place(line, match.index));
      range.setEnd(...place(line, match.index + match[0].length));
      return range;
    }),
  );
  CSS.highlights?.set("found", found.reduce((all, range) => all.add(range), new Highlight()));
  show(0);
}

function show(index) {
  at = (index + found.length) % found.length;
  pane.querySelector(".current")?.classList.remove("current");
  const line = found[at]?.startContainer.parentElement.closest("li");
  line?.classList.add("current");
  if (line) reveal(pane, found[at], found[at], 60);
  byId("matches").textContent = line ? `${at + 1} of ${found.length}` : box.value.trim() ? "No match" : "";
}

box.addEventListener("input", find);
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter") show(at + (event.shiftKey ? -1 : 1));
  const lines = { ArrowDown: 1, ArrowUp: -1, PageDown: 6, PageUp: -6 }[event.key];
  if (lines && !event.altKey) pane.scrollBy(0, lines * 60);
});

export const search = {
  clear() {
    if (!box.value && !found.length) return;
    box.value = "";
    find();
  },

  get isActive() {
    return document.activeElement === box;
  },
};
