// Selecting words in the transcript puts the value that they give in the box.

import { byId } from "./dom.js";
import { entry } from "./entry.js";
import { flow } from "./flow.js";
import { post } from "./server.js";

const MAX_CHARS = 1000;
const TOUCH_REST_MS = 900; // the handles of a touch selection send no event when they are let go

let isTouch = false;
let resting;

/** Only what was said counts, and not the speakers' names or the ranks that lie between. */
function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed || !byId("turns").contains(selection.anchorNode)) return "";
  const chosen = selection.getRangeAt(0);
  const lines = [...byId("turns").querySelectorAll(".words, .corrected, .alternatives .rank + span")];
  const parts = lines.filter((line) => chosen.intersectsNode(line)).map((line) => {
    const part = new Range();
    part.selectNodeContents(line);
    if (line.contains(chosen.startContainer)) part.setStart(chosen.startContainer, chosen.startOffset);
    if (line.contains(chosen.endContainer)) part.setEnd(chosen.endContainer, chosen.endOffset);
    return part.toString();
  });
  return parts.join(" ").trim().slice(0, MAX_CHARS);
}

function takeSelection() {
  const words = selectedWords();
  if (!words || !flow.here) return;
  entry.takeLater(post("read", { item: flow.here.value.item, words }).then(({ value }) => value ?? words));
}

document.addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"));
document.addEventListener("mouseup", () => isTouch || takeSelection());
document.addEventListener("selectionchange", () => {
  clearTimeout(resting);
  if (isTouch) resting = setTimeout(takeSelection, TOUCH_REST_MS);
});
