// The calls in hand: the one on screen, those that wait their turn, and their leases.

import { endLogin } from "../idle.js";
import { isLocked } from "./login.js";
import { outbox } from "./outbox.js";
import { post, start } from "./server.js";
import { sheetOf } from "./sheet.js";
import { status } from "./status.js";

const FETCH_AHEAD_AT = 3; // values left; any sooner, and an urgent call would wait behind a long one
const RENEW_MS = 30_000;
const POLL_MS = 3_000;
const AWAY_MS = 10 * 60_000; // after this without a key or click, the leases are left to run out
const MAX_IN_HAND = 10;

const tabs = new BroadcastChannel("leases");

let current = null;
let interrupted = []; // by an undo or a refusal
let ahead = null;
let barren = []; // sent with nothing in them to decide, which must not be asked for without end
let asking = false;
let askedFor; // the sheet, and how much of it was left, when the queue last had nothing to send ahead
let activeAt = performance.now();
let checkedAt = activeAt;

const keys = (sheets) => sheets.filter(Boolean).map((sheet) => sheet.call.pk);
const inHand = () => [current, ...interrupted, ahead].filter(Boolean);
const changed = () => document.dispatchEvent(new Event("calls-changed"));

/** It queues behind the decisions, so that a call is handed back only once they are in. */
function hold(left = null) {
  checkedAt = performance.now();
  let shown;
  outbox.add({
    verb: "hold",
    fields() {
      shown = current;
      const leave = keys([left].filter((sheet) => !inHand().includes(sheet)));
      const second = keys(inHand().filter((sheet) => sheet.is_second));
      return { call: shown?.call.pk, stamp: shown?.stamp, keep: keys(interrupted), ahead: keys([ahead]), leave, second };
    },
    answered({ lost = [], sheet }) {
      if (sheet) shown.load(sheet);
      for (const each of inHand()) each.isLost ||= lost.includes(each.call.pk);
      if (ahead?.isLost) ahead = null;
      if (left) tabs.postMessage(left.call.pk);
      changed();
    },
  });
}

async function ask(isAhead) {
  asking = true;
  const known = new Set([...inHand(), ...outbox.pending.map((action) => action.sheet), ...barren]);
  const besides = keys([...known]).slice(0, 2 * MAX_IN_HAND);
  const answer = await post("next", { ahead: isAhead, besides });
  asking = false;
  checkedAt = isAhead ? checkedAt : performance.now();
  if (answer.status === 401 && !isAhead) return endLogin();
  if (answer.counts) status.count(answer.counts);
  if (answer.sheet && !keys(inHand()).includes(answer.sheet.call.pk)) ahead = Object.assign(sheetOf(answer.sheet), { isLost: false });
  if (ahead && !ahead.due.length) [barren, ahead] = [[ahead, ...barren].slice(0, MAX_IN_HAND), null];
  if (!isAhead) {
    status.trouble(answer.counts ? "" : "The next call cannot be fetched. Trying again…");
    if (!answer.counts) return;
    calls.isDry = !ahead;
  }
  changed();
}

export const calls = {
  /** The queue had nothing, the last time that the page had nothing either. */
  isDry: !start.sheet,

  begin(sheet) {
    current = sheet;
  },

  /** The sheet to go on with, if one is ready. */
  get next() {
    return [...interrupted, ahead].find((sheet) => sheet?.due.length);
  },

  turnTo(sheet) {
    if (sheet === current) return;
    const left = current;
    const resumes = sheet && left?.due.length > 0;
    interrupted = [resumes && left, ...interrupted].filter((each) => each && each !== sheet && each.due.length).slice(0, MAX_IN_HAND);
    if (ahead === sheet) ahead = null;
    current = sheet;
    this.isDry = false;
    hold(left);
  },

  /** Has the next call sent while the last values of this one are decided. */
  prepare() {
    const left = current.due.length;
    const key = `${current.call.pk} ${left}`;
    if (start.place.single || ahead || asking || left > FETCH_AHEAD_AT || askedFor === key) return;
    askedFor = key;
    ask(true);
  },

  fetch() {
    if (asking) return;
    ahead = null;
    ask(false);
  },

  /** Before the page is left for another part of the queue. */
  async handBack() {
    const leave = keys(inHand());
    await post("hold", { leave }, { keepalive: true });
    for (const key of leave) tabs.postMessage(key);
  },
};

setInterval(() => {
  const now = performance.now();
  const resting = outbox.pending.length || document.hidden || now - activeAt > AWAY_MS || isLocked();
  if (resting || now - checkedAt < (current ? RENEW_MS : POLL_MS)) return;
  if (current) hold();
  else calls.fetch();
}, 500);

// A lease is the person's, so another tab of theirs may have handed back the call that this one shows.
tabs.addEventListener("message", ({ data }) => keys(inHand()).includes(data) && hold());
for (const name of ["keydown", "pointerdown", "pointermove"]) addEventListener(name, () => (activeAt = performance.now()));
