// The call's heading and its whole form. Any value can be opened from here.

import { byId, el, fill, keyHint, reveal } from "./dom.js";

const pane = byId("form");
const WORDS = { open: "to review", settled: "settled", escalated: "escalated", pending: "being scored", aside: "as the bot wrote it" };

let built = null; // the sections that the pane was built from
let cells = new Map();
let inFocus = null;

function showHeading({ id, url, payer, client, called_on, priority, due, is_overdue }) {
  fill(
    byId("call-heading"),
    el("a.mono", { href: url }, id),
    payer && el("strong", null, payer),
    client && el("span.muted", null, `for ${client}`),
    called_on && el("span.muted", null, `· called ${called_on}`),
    priority > 0 && el("span.badge.info", null, `Priority ${priority}`),
    due && el(`span.badge.${is_overdue ? "error" : ""}`, null, due),
  );
}

function cell({ item, label, row }) {
  const name = el(row ? "span.visually-hidden" : "span.name", null, row ? `${label}, ${row}` : label);
  const button = el("button", { type: "button", "data-item": item }, name, " ", el("span.text"), " ", el("span.visually-hidden"));
  cells.set(item, { button });
  return button;
}

function table(sheet, { group, label, key_label, columns, rows }) {
  const head = el("tr", null, [key_label || "Row", ...columns].map((text) => el("th", { scope: "col" }, text)));
  const row = ({ name, items }) =>
    el("tr", null, el("th", { scope: "row" }, name), items.map((item) => el("td", null, item && cell(sheet.byItem.get(item)))));
  const add = { type: "button", "data-open": "add-row", "data-group": group, "data-key": "a", "data-label": key_label };
  return el(
    "div.group",
    null,
    el("div.group-head", null, el("h2.eyebrow", null, label), !sheet.is_second && el("button.quiet", add, "Add a row ", keyHint("Alt A"))),
    el("div.rows", null, el("table", null, el("thead", null, head), el("tbody", null, rows.map(row)))),
  );
}

function build(sheet) {
  [built, cells, inFocus] = [sheet.sections, new Map(), null];
  showHeading(sheet.call);
  const singles = ({ items }) => el("div.singles", null, items.map((item) => cell(sheet.byItem.get(item))));
  fill(pane, sheet.sections.map((section) => (section.group ? table(sheet, section) : singles(section))));
}

/** Touches the page only where something has changed. */
function paint(sheet, value) {
  const state = sheet.state(value);
  const text = state.status === "settled" ? state.value : value.live;
  const notes = {
    changed: state.is_changed && "changed",
    broken: sheet.rulesBrokenBy(value).length > 0 && "breaks a rule",
    unexpected: value.is_unexpected && !state.is_changed && `expected ${value.expected}`,
    refused: sheet.drafts.get(value.item)?.problem && "not saved",
    skipped: state.is_skipped && "skipped",
  };
  const marks = Object.keys(notes).filter((name) => notes[name]);
  const className = ["cell", state.status, ...marks, text === null && "null", state.is_sending && "sending"].filter(Boolean).join(" ");
  const shown = cells.get(value.item);
  if (shown.className === className && shown.text === text) return;
  Object.assign(shown, { className, text });
  const words = [WORDS[state.status], ...marks.map((name) => notes[name])].join(", ");
  Object.assign(shown.button, { className, title: `${value.label}: ${text ?? "not given"} (${words})` });
  shown.button.children[1].textContent = text ?? "—";
  shown.button.children[2].textContent = words;
}

export const form = {
  show(sheet, current) {
    if (built !== sheet.sections) build(sheet);
    for (const value of sheet.values) paint(sheet, value);
    const { button } = cells.get(current.item);
    if (button === inFocus) return;
    inFocus?.removeAttribute("aria-current");
    (inFocus = button).ariaCurrent = "true";
    requestAnimationFrame(() => {
      reveal(pane, button);
      const rows = button.closest(".rows");
      if (rows) rows.scrollLeft = button.parentElement.offsetLeft - rows.clientWidth / 2;
    });
  },

  clear() {
    built = null;
    fill(pane);
    fill(byId("call-heading"));
  },
};
