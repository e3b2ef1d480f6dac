// The review screen: wires the value box, keys, dialogs, player and sender to each new field.

import { entry } from "./entry.js";
import "./keys.js";
import { player } from "./player.js";
import { sender } from "./sender.js";
import { openTranscript } from "./transcript.js";

const work = document.getElementById("work");

function showField() {
  document.getElementById("note").value = "";
  entry.start();
  player.load(document.getElementById("decision").dataset);
  document.getElementById("announcer").textContent = document.getElementById("notice")?.textContent ?? "";
}

work.addEventListener("htmx:afterSettle", (event) => (event.target === work ? showField() : entry.showProblem()));

document.addEventListener("submit", (event) => {
  if (event.target.id !== "decision") return;
  event.preventDefault();
  if (sender.send(event.target, event.submitter)) event.submitter?.closest("dialog")?.close();
});

document.addEventListener("click", ({ target, detail: clicks }) => {
  if (clicks && target.closest("#player, summary")) entry.focus(); // after the mouse, Enter still decides
  const { take, seek, open, close } = target.closest("[data-take], [data-seek], [data-open], [data-close]")?.dataset ?? {};
  if (take !== undefined) entry.take(take);
  if (seek !== undefined) {
    player.playFrom(Number(seek));
    if (!target.closest("dialog")) entry.focus();
  }
  if (close !== undefined) target.closest("dialog").close();
  if (open && (open === "help" || !sender.busy)) {
    entry.focus(); // a dialog hands the focus back to where it came from
    if (open === "transcript") openTranscript();
    else document.getElementById(open).showModal();
  }
});

showField();
