// The review screen: starts it, and wires its buttons, dialogs and login to the parts that do the work.

import { act } from "./actions.js";
import { calls } from "./calls.js";
import { byId } from "./dom.js";
import { entry } from "./entry.js";
import { flow } from "./flow.js";
import { guard } from "./guard.js";
import "./keys.js";
import { lock } from "./login.js";
import { outbox } from "./outbox.js";
import { player } from "./player.js";
import "./selection.js";
import { start } from "./server.js";
import { sheetOf } from "./sheet.js";

function openDialog(id, { group, label }) {
  if (id !== "help" && !flow.here) return;
  if (id === "add-row") {
    byId(id).dataset.group = group;
    byId("row-key").value = "";
    byId("row-key").labels[0].textContent = label;
    byId("row-key").parentElement.hidden = !label;
  }
  for (const problem of byId(id).querySelectorAll(".errorlist")) problem.textContent = "";
  entry.focus(); // a dialog hands the focus back to where it came from
  byId(id).showModal();
}

document.addEventListener("click", ({ target, detail: clicks, pointerType }) => {
  const isSelecting = !getSelection().isCollapsed && byId("turns").contains(getSelection().anchorNode);
  const isPlainClick = clicks === 1 && pointerType !== "touch" && !isSelecting;
  if (isPlainClick && target.closest("#player, #turns, #refusals button")) entry.focus(); // so that Enter still decides
  const control = target.closest("[data-act], [data-take], [data-item], [data-seek], [data-open], [data-close]");
  const { act: action, take, item, seek, open, close } = control?.dataset ?? {};
  if (action) act(action, control);
  if (take !== undefined) entry.take(take);
  if (item) flow.openHere(Number(item));
  if (item) byId("value").scrollIntoView({ block: "center" }); // where the panes are stacked
  if (seek !== undefined && (control.matches("button") || isPlainClick || pointerType === "touch")) player.playFrom(Number(seek));
  if (close !== undefined) target.closest("dialog").close();
  if (open) openDialog(open, control.dataset);
});

byId("filters").addEventListener("submit", async (event) => {
  if (outbox.hasUnsaved) return; // the browser asks before leaving
  event.preventDefault();
  await calls.handBack();
  event.target.submit();
});

document.addEventListener("login-ended", (event) => {
  if (!outbox.hasUnsaved && !entry.edited && !byId("note").value && !byId("refusals").firstChild) return;
  event.preventDefault();
  lock({ unsaved: outbox.hasUnsaved });
});
document.addEventListener("desk-unlocked", () => {
  guard.arm({ asked: true }); // a second Enter was meant for the password
  (document.querySelector("dialog[open] :is(textarea, input, button)") ?? entry).focus();
});

flow.begin(start.sheet && sheetOf(start.sheet), start.item);
