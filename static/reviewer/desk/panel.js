// The value in focus: its name, what bears on it, and its candidates.

import { byId, el, fill, inSentence, keyHint, marked } from "./dom.js";
import { entry } from "./entry.js";

const remark = (tone, ...parts) => el(`p.banner.small.${tone}`, null, ...parts);
const strong = (text) => el("strong", null, text);

function candidate({ value, runs, is_live, is_best, evidence, in_words }, index) {
  return el(
    "button.candidate",
    { type: "button", "data-take": value, "data-key": index + 1, "aria-pressed": "false" },
    el("span.origin", null, el("span.eyebrow", null, is_live ? "Bot wrote" : "Suggestion"), keyHint(`Alt ${index + 1}`)),
    el(
      "span.spelling",
      null,
      el("span.characters", null, marked(runs)),
      in_words && el("span.muted.small", null, in_words),
      is_best && el("span.badge.info", null, "Best match"),
    ),
    el("span.evidence", null, evidence.join(" · ")),
  );
}

function stateRemark(sheet, value) {
  const { status, remark: text } = sheet.state(value);
  if (status === "pending") return remark("", "This is still being scored.");
  if (status === "aside") return remark("", "This is what the bot wrote. It is no part of your second review.");
  if (sheet.is_second) return remark("info", "A colleague has decided this value too. Decide it on your own: if you differ, a supervisor settles it.");
  if (status === "settled") return text && remark("", text, " A change is delivered like any other decision.");
  return text && remark("warning", text, !sheet.mayDecide(value) && " Only a supervisor can decide it.");
}

function sourceRemark(sheet, item) {
  const source = sheet.byItem.get(item);
  const state = source && sheet.state(source);
  if (state?.status !== "settled") return null;
  return remark("info", `Built from ${inSentence(source.label)}, which is `, state.value === null ? "not given" : strong(state.value), ".");
}

export const panel = {
  /** What the box holds before any typing. */
  initial(sheet, value) {
    const state = sheet.state(value);
    return (state.status === "settled" ? state.value : (value.rebuilt ?? value.live)) ?? "";
  },

  show(sheet, value) {
    const draft = sheet.drafts.get(value.item) ?? {};
    fill(byId("field-name"), value.label);
    fill(
      byId("field-badges"),
      value.row && el("span.badge.info", null, value.row),
      el("span.badge", null, value.kind[0].toUpperCase() + value.kind.slice(1)),
      sheet.is_second && el("span.badge.info", null, "Second review"),
      value.is_critical && el("span.badge.error", null, "Critical"),
    );
    fill(byId("field-help"), value.help).title = value.help;
    this.showRemarks(sheet, value);
    const nothing = `The bot wrote nothing down.${value.candidates.length ? "" : " There is no suggestion either."}`;
    fill(byId("candidates"), value.live === null && el("p.muted.small", null, nothing), value.candidates.map(candidate));
    document.querySelector('[data-open="escalate"]').hidden = sheet.is_second || sheet.state(value).status === "escalated";
    document.querySelector('[data-open="dismiss"]').hidden = sheet.is_second;
    byId("note").value = draft.note ?? "";
    entry.start(draft.text ?? this.initial(sheet, value), { live: value.live, draft: draft.text !== undefined });
    if (draft.problem) entry.showProblem(`Not saved. ${draft.problem}`, { mayInsist: draft.insist.length > 0 });
  },

  showRemarks(sheet, value) {
    fill(
      byId("remarks"),
      sheet.rulesBrokenBy(value).map((rule) => remark("error", "Broken rule: ", rule.text)),
      value.expected && remark(value.is_unexpected ? "warning" : "", "Expected ", strong(value.expected), ", by another source."),
      value.built_from.map((item) => sourceRemark(sheet, item)),
      stateRemark(sheet, value),
    );
  },
};
