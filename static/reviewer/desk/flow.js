// Which value is on screen. It moves on at once after a key, and by itself only while nothing is being typed.

import { calls } from "./calls.js";
import { conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { entry } from "./entry.js";
import { form } from "./form.js";
import { guard } from "./guard.js";
import { outbox } from "./outbox.js";
import { panel } from "./panel.js";
import { player } from "./player.js";
import { start } from "./server.js";
import { status } from "./status.js";

let sheet = null;
let item = null;
let painted = null; // what the box was filled from, to notice when that changes
let seenVersion = 0;
let isBetween = false; // the value on screen is dealt with, and the next is not known yet
let returns = []; // [sheet, item] of values that come before any other: refused, undone or reopened

const value = () => sheet?.byItem.get(item);
const isOccupied = () => !isBetween && (entry.edited || document.querySelector("dialog[open]") || conversation.isSearching);
const basis = () => JSON.stringify([panel.initial(sheet, value()), sheet.state(value()).status]);

function setBetween(between) {
  isBetween = byId("work").ariaBusy = between;
  entry.lock(between || !sheet?.mayDecide(value()));
}

function show(nextSheet, nextItem, { asked }) {
  if (sheet && !isBetween && entry.typed !== null) sheet.drafts.set(item, { ...sheet.drafts.get(item), text: entry.typed });
  const interrupts = !asked && !isBetween && sheet !== null;
  returns = returns.filter(([, each]) => each !== nextItem);
  [sheet, item] = [nextSheet, nextItem];
  calls.turnTo(sheet);
  byId("nothing").hidden = true;
  byId("work").hidden = false;
  [painted, seenVersion] = [basis(), sheet.state(value()).version];
  setBetween(false);
  form.show(sheet, value());
  panel.show(sheet, value());
  conversation.show(sheet, value());
  player.load(sheet.call.recording, value().excerpt.stretches);
  guard.arm({ asked, interrupts });
  calls.prepare();
  document.dispatchEvent(new Event("value-shown"));
}

function showNothing() {
  const wasShown = !byId("nothing").hidden;
  [sheet, item] = [null, null];
  byId("work").hidden = true;
  byId("nothing").hidden = false;
  form.clear();
  entry.start("");
  player.load(null, []);
  status.showNothing();
  if (!wasShown) byId("nothing").focus();
}

function moveOn({ asked }) {
  const back = returns.find(([each, key]) => each.byItem.has(key));
  if (back) return show(...back, { asked });
  const due = sheet?.dueAfter(item);
  if (due) return show(sheet, due.item, { asked });
  const next = calls.next;
  if (next && !outbox.pending.some((action) => action.mayReopen)) return show(next, next.due[0].item, { asked });
  setBetween(true);
  if (outbox.pending.length) return;
  if (start.place.single) return location.assign(sheet.call.url);
  if (calls.isDry) return showNothing();
  calls.turnTo(null);
  if (!outbox.pending.length) calls.fetch();
}

/** After anything that the reviewer did not just do: an answer, a lease, a call that has arrived. */
function refresh() {
  if (isBetween || !value()) return moveOn({ asked: false });
  if (sheet.isLost && !sheet.invited.has(item)) {
    if (isOccupied()) return status.trouble("Somebody else has taken this call meanwhile. You can skip it.", "warning");
    status.tell({ text: `Somebody else has taken call ${sheet.call.id}.`, tone: "warning" });
    return moveOn({ asked: false });
  }
  if (!isOccupied() && returns.length) return moveOn({ asked: false });
  if (!isOccupied() && basis() !== painted) return show(sheet, item, { asked: false });
  if (basis() === painted) seenVersion = sheet.state(value()).version;
  form.show(sheet, value());
  panel.showRemarks(sheet, value());
  conversation.refresh(sheet, value());
  calls.prepare();
}

document.addEventListener("calls-changed", refresh);

export const flow = {
  refresh,

  begin(first, firstItem) {
    calls.begin(first);
    if (firstItem) first.invited.add(firstItem);
    const shown = first?.byItem.get(firstItem) ?? first?.due[0];
    if (shown) show(first, shown.item, { asked: true });
    else moveOn({ asked: true });
    guard.drop();
  },

  /** The value on screen, if the reviewer can act on it. */
  get here() {
    return isBetween || !value() ? null : { sheet, value: value(), version: seenVersion };
  },

  open(target, key) {
    if (target?.byItem.has(key)) show(target, key, { asked: true });
  },

  openHere(key) {
    this.open(sheet, key);
  },

  step(by) {
    const at = sheet?.values.indexOf(value());
    this.openHere(sheet?.values[at + by]?.item);
  },

  /** The reviewer's own earlier action on the value on screen must not make their next one stale. */
  acknowledge(answer) {
    if (answer.item === item) seenVersion = answer.version ?? seenVersion;
  },

  /** The value on screen is dealt with. */
  leave() {
    sheet.invited.delete(item);
    sheet.drafts.delete(item);
    isBetween = true;
    form.show(sheet, value());
    moveOn({ asked: true });
  },

  /** Has a value come next, once the reviewer is not in the middle of another. */
  bringBack(target, key) {
    target.invited.add(key);
    returns.push([target, key]);
  },
};
