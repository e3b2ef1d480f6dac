// One call's form: what the server has confirmed, with the actions still on their way laid over it.

import { outbox } from "./outbox.js";
import { start } from "./server.js";

const MAX_KEPT = 100;
const sheets = new Map();

class Sheet {
  /** Items that are this reviewer's to decide whatever the filter says, as after an undo. */
  invited = new Set();
  /** By item, what was typed and not saved: `text` or `note`, and perhaps a `problem` with its `insist`. */
  drafts = new Map();
  /** A colleague has the call now. */
  isLost = false;

  /** `data` is the server's; see `display/sheet.py`. */
  load(data) {
    Object.assign(this, data);
    this.byItem = new Map(data.values.map((value) => [value.item, value]));
    return this;
  }

  /** Takes in what an answer says of this call. */
  learn({ sheet, item, state, stamp, broken, opened = [] }) {
    if (sheet) this.load(sheet);
    if (state && this.byItem.has(item)) Object.assign(this.byItem.get(item).state, state);
    if (stamp) Object.assign(this, { stamp, broken });
    for (const each of opened) this.invited.add(each);
  }

  state(value) {
    const foreseen = outbox.pending.map((action) => action.foreseen?.get(value.item)).filter(Boolean);
    return Object.assign({ is_sending: foreseen.length > 0 }, value.state, ...foreseen);
  }

  mayDecide(value) {
    const { status } = this.state(value);
    return status !== "pending" && status !== "aside" && (status !== "escalated" || start.is_supervisor);
  }

  /** Whether Enter stops at it. */
  isDue(value) {
    const { status, is_skipped } = this.state(value);
    const { field, escalated, single } = start.place;
    if (status === "settled" || !this.mayDecide(value)) return false;
    if (this.invited.has(value.item)) return true;
    const fits = status === (escalated ? "escalated" : "open") && (!field || field === value.field_id);
    return fits && !is_skipped && !single && !this.isLost;
  }

  get due() {
    return this.values.filter((value) => this.isDue(value));
  }

  /** The next that is due after `item`, going round to the start. */
  dueAfter(item) {
    const at = this.values.findIndex((value) => value.item === item);
    return [...this.values.slice(at + 1), ...this.values.slice(0, at + 1)].find((value) => this.isDue(value));
  }

  rulesBrokenBy(value) {
    return this.broken.filter((rule) => rule.items.includes(value.item));
  }
}

/** The page's one sheet of that call, brought up to date. */
export function sheetOf(data) {
  const sheet = sheets.get(data.call.pk) ?? new Sheet();
  sheets.delete(data.call.pk);
  sheets.set(data.call.pk, sheet);
  if (sheets.size > MAX_KEPT) sheets.delete(sheets.keys().next().value);
  return sheet.load(data);
}
