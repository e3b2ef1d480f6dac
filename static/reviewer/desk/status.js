// The strip at the foot of the screen, and the page that shows when there is nothing to do.

import { byId, el, fill, inSentence } from "./dom.js";
import { start } from "./server.js";

let { counts } = start;

const announce = (text) => (byId("announcer").textContent = text);

function showBanner(banner, text, tone) {
  Object.assign(banner, { textContent: text, title: text, className: `banner ${tone}`, hidden: !text });
}

function showCounts() {
  fill(byId("waiting"), el("strong", null, counts.waiting.toLocaleString("en") + (counts.is_more ? "+" : "")), " waiting");
  const link = document.querySelector('.topbar a[href$="/escalations/"]');
  if (link) fill(link, "Escalations", counts.escalations > 0 && [" ", el("span.badge.warning", null, counts.escalations)]);
}

function whyNothing() {
  if (counts.waiting > counts.skipped) return "The remaining fields are with other reviewers.";
  if (counts.waiting) return "";
  return ["field", "payer", "client"].some((name) => start.place[name]) ? "No waiting field matches these filters." : "The queue is empty.";
}

export const status = {
  announce,

  tell({ text, tone }) {
    showBanner(byId("notice"), text, tone);
    announce(text);
  },

  trouble: (text, tone = "error") => showBanner(byId("trouble"), text, tone),

  /** It stays until it is dismissed: the reviewer has moved on, and later notices must not bury it. */
  refuse(text, call) {
    const close = el("button.quiet", { type: "button" }, "Got it");
    const link = call && el("a", { href: call.url, target: "_blank" }, `Open call ${call.id}`);
    const banner = el("div.banner.alert.error", null, el("p", null, text, " ", link), close);
    close.addEventListener("click", () => banner.remove());
    byId("refusals").prepend(banner);
    return banner;
  },

  count(latest) {
    counts = latest;
    showCounts();
  },

  countChange(by) {
    if (!counts.is_more) this.count({ ...counts, waiting: Math.max(0, counts.waiting + by) });
  },

  offerUndo(step) {
    byId("undo").hidden = !step;
    if (step) byId("undo").firstChild.textContent = `Undo ${inSentence(step.label)} of ${step.call}`;
  },

  showNothing() {
    const [title, text, button] = ["h1", "p", "button"].map((tag) => byId("nothing").querySelector(tag));
    title.textContent = counts.waiting ? "Nothing for you right now" : "Nothing to review";
    text.textContent = `${whyNothing()} New work appears here by itself.`;
    button.textContent = `Show the ${counts.skipped.toLocaleString("en")} that you skipped`;
    button.hidden = !counts.skipped;
  },
};

showCounts();
