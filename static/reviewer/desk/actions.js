// What a reviewer can do. Each action shows its result at once, and is sent behind them.

import { calls } from "./calls.js";
import { byId } from "./dom.js";
import { entry } from "./entry.js";
import { flow } from "./flow.js";
import { guard } from "./guard.js";
import { outbox } from "./outbox.js";
import { start } from "./server.js";
import { sheetOf } from "./sheet.js";
import { status } from "./status.js";

const MAX_UNDO_STEPS = 100;
const NOT_GIVEN = { status: "settled", value: null };
const UNDONE_BY = { skip: "unskip", "add-row": "remove-row" };

let undoSteps = start.undo; // latest first: this page's actions, and then the server's earlier decisions

const isSaved = (action) => action.answer?.status === 200;
const failure = (answer) => `The server failed (${answer.status}), so this may not be saved. Try again: it cannot be saved twice.`;
const closeDialog = () => document.querySelector("dialog[open]")?.close();

function setUndoSteps(steps) {
  undoSteps = steps.slice(0, MAX_UNDO_STEPS);
  status.offerUndo(undoSteps[0]);
}

/** The version that an action names. One behind another of this page's, on the same value, follows it. */
function versionAfter(item, seen) {
  const earlier = outbox.pending.findLast((action) => action.foreseen?.has(item));
  return () => (earlier && versionGiven(earlier.answer, item)) ?? seen;
}

function versionGiven({ status, sheet, version }, item) {
  return status === 200 ? (sheet?.values.find((value) => value.item === item)?.state.version ?? version) : undefined;
}

/** `outcome` is the state that it gives the value on screen, and each of `others`. */
function decide(verb, fields, outcome, { others = [], label } = {}) {
  const { sheet, value, version } = flow.here;
  const touched = [value, ...others];
  const before = new Map(touched.map((each) => [each.item, sheet.state(each)]));
  const change = (each) => ({ remark: "", is_changed: outcome.status === "settled" && outcome.value !== each.live, ...outcome });
  const named = versionAfter(value.item, version);
  const duration_s = guard.secondsShown.toFixed(2);
  const draft = { text: entry.edited ? fields.value : undefined, note: fields.note };
  const wasDue = verb === "skip" ? 0 : touched.filter((each) => sheet.isDue(each)).length;
  const action = {
    verb,
    sheet,
    before,
    item: value.item,
    call: sheet.call.id,
    label: label ?? value.label,
    second: sheet.is_second && { item: value.item, version },
    foreseen: new Map(touched.map((each) => [each.item, verb === "skip" ? outcome : change(each)])),
    mayReopen: !sheet.is_second && value.kind === "name" && verb === "settle" && outcome.value !== value.live,
    fields: () => ({ item: value.item, version: named(), stamp: sheet.stamp, duration_s, ...fields }),
    answered(answer) {
      sheet.learn(answer);
      flow.acknowledge(answer);
      if (isSaved(action)) status.tell(answer.notice);
      else refused(action, draft, answer);
      if (flow.here?.sheet !== sheet) for (const item of answer.opened ?? []) flow.bringBack(sheet, item);
      flow.refresh();
    },
    wasDue,
  };
  closeDialog();
  status.countChange(-wasDue);
  setUndoSteps([outbox.add(action), ...undoSteps]);
  flow.leave();
}

function refused(action, draft, answer) {
  const { sheet, item } = action;
  setUndoSteps(undoSteps.filter((step) => step !== action));
  if (answer.status === 409) {
    sheet.drafts.set(item, { note: draft.note });
    return status.refuse(answer.notice.text, answer.sheet?.call);
  }
  status.countChange(action.wasDue);
  if (outbox.pending.some((later) => later.foreseen?.has(item))) return; // undone or decided again since
  const problem = answer.problem ?? failure(answer);
  sheet.drafts.set(item, { ...draft, problem, insist: answer.insist ?? [] });
  status.tell({ text: `Not saved: ${action.label} of ${action.call}. ${problem}`, tone: "error" });
  flow.bringBack(sheet, item);
}

function confirm(insist = []) {
  const { sheet, value } = flow.here;
  const state = sheet.state(value);
  if (entry.text) return decide("settle", { value: entry.text, insist }, { status: "settled", value: entry.text });
  if (state.status === "settled" && state.value === null) return flow.leave();
  if (value.live === null) return decide("not-given", { reason: "not_said" }, NOT_GIVEN);
  entry.showProblem("Type a value, take a suggestion, or mark it as not given.");
}

function undo() {
  const [step, ...earlier] = undoSteps;
  if (!step) return;
  setUndoSteps(earlier);
  status.countChange(step.wasDue ?? 0);
  const verb = UNDONE_BY[step.verb] ?? "undo";
  const fields = () => step.second || (verb === "undo" ? { decision: step.decision ?? step.answer.decision } : { item: step.item });
  outbox.add({
    verb,
    second: step.second,
    sheet: step.sheet,
    foreseen: step.before && new Map([...step.before].map(([item, state]) => [item, { ...state, is_sending: true }])),
    mayReopen: !step.sheet,
    fields: () => (step.decision || isSaved(step) ? fields() : null),
    answered(answer) {
      const sheet = answer.sheet ? sheetOf(answer.sheet) : step.sheet;
      sheet?.learn(answer);
      flow.acknowledge(answer);
      if (answer.undo && !undoSteps.length && !outbox.hasUnsaved) setUndoSteps(answer.undo);
      if (answer.status === 200) status.tell(answer.notice);
      else if (answer.status) status.refuse(answer.notice?.text ?? failure(answer), step.sheet?.call);
      if (answer.status >= 500) setUndoSteps([step, ...undoSteps]);
      if (answer.sheet && !step.sheet) flow.bringBack(sheet, answer.item);
      flow.refresh();
    },
  });
  if (verb === "remove-row") return flow.here && flow.leave();
  step.sheet?.invited.add(step.item);
  flow.open(step.sheet, step.item);
}

function addRow() {
  const [dialog, problem] = [byId("add-row"), byId("row-problem")];
  const { sheet } = flow.here;
  if (outbox.pending.some((action) => action.verb === "add-row")) return;
  const { group, rows } = sheet.sections.find((section) => section.group === dialog.dataset.group);
  const key = byId("row-key").value;
  outbox.add({
    verb: "add-row",
    sheet,
    fields: () => ({ call: sheet.call.pk, group, key, rows: rows.length }),
    answered(answer) {
      sheet.learn(answer);
      if (answer.status !== 200) {
        problem.textContent = answer.problem ?? answer.notice?.text ?? failure(answer);
        if (!dialog.open) status.refuse(`No row was added: ${problem.textContent}`, sheet.call);
        return flow.refresh();
      }
      status.tell(answer.notice);
      status.countChange(answer.opened?.length ?? 0);
      const first = sheet.values.find((value) => answer.opened?.includes(value.item));
      if (first) {
        const before = new Map(answer.opened.map((item) => [item, NOT_GIVEN]));
        setUndoSteps([{ verb: "add-row", answer, sheet, before, item: first.item, call: sheet.call.id, label: "new row" }, ...undoSteps]);
      }
      const isAwaited = dialog.open;
      dialog.close();
      if (first && isAwaited) return flow.open(sheet, first.item);
      if (first) flow.bringBack(sheet, first.item);
      flow.refresh();
    },
  });
}

/** These act on the value on screen, and take the button that was pressed. */
const DECISIONS = {
  confirm: () => confirm(),
  insist: () => confirm(flow.here.sheet.drafts.get(flow.here.value.item).insist),
  notGiven: (button) => decide("not-given", { reason: button.value }, NOT_GIVEN),

  skip() {
    const { sheet, value } = flow.here;
    if (sheet.state(value).status === "settled" || sheet.isLost) flow.leave();
    else decide("skip", {}, { is_skipped: true }, { label: "skip" });
  },

  escalate() {
    const note = byId("note").value.trim();
    if (note) decide("escalate", { note }, { status: "escalated", value: null });
    else byId("note-problem").textContent = "Write a note, so that the supervisor knows what to look at.";
  },

  dismiss() {
    const { sheet, value } = flow.here;
    const others = sheet.values.filter((each) => each !== value && sheet.mayDecide(each) && sheet.state(each).status !== "settled");
    decide("dismiss", {}, NOT_GIVEN, { others, label: "dismissal" });
  },
};

function unskip() {
  outbox.add({
    verb: "unskip",
    fields: () => ({}),
    answered(answer) {
      status.tell(answer.notice ?? { text: failure(answer), tone: "error" });
      calls.fetch();
    },
  });
}

export function act(name, button) {
  if (name === "undo") return undo();
  if (name === "unskip") return unskip();
  if (!flow.here) return;
  if (name === "addRow") return addRow();
  if (!flow.here.sheet.mayDecide(flow.here.value)) return flow.leave();
  if (entry.isBeingFilled) return status.tell({ text: "The selected words are still being read.", tone: "info" });
  const isDeliberate = entry.typed !== null || name === "insist" || button.closest("dialog");
  if (isDeliberate || !guard.stopsPress()) DECISIONS[name](button);
}

setUndoSteps(undoSteps);
