// The transcript. It follows the value in focus, with the words that give it marked.

import { byId, el, fill, marked, reveal } from "./dom.js";
import { search } from "./search.js";

const pane = byId("turns");
const DOUBTS = { some: "Possibly misheard", much: "Probably misheard" };

let built = null; // the turns that the pane was built from
let lines = new Map(); // by index: the turn, and its element
let cited = [];
let followed = null;

function word({ text, doubt, start_s }, isMarked) {
  return el(`${isMarked ? "mark" : "span"}.${doubt && `doubt-${doubt}`}`, { title: DOUBTS[doubt], "data-seek": start_s }, text);
}

function alternatives(list) {
  return el("ul.alternatives", null, list.map(({ rank, runs }) => el("li", null, el("span.rank", null, rank), el("span", null, marked(runs)))));
}

function hearings(turn, { corrected, ranks }) {
  const inView = turn.alternatives.filter(({ rank }) => ranks.includes(rank));
  const more = turn.alternatives.filter(({ rank }) => !ranks.includes(rank));
  return [
    corrected.length > 0 && [el("span.eyebrow", null, "Likely"), el("p.corrected", null, marked(corrected))],
    inView.length > 0 && [
      el("span.eyebrow", null, "Or"),
      el("div", null, alternatives(inView), more.length > 0 && el("details", null, el("summary", null, `${more.length} more`), alternatives(more))),
    ],
  ].flat();
}

/** As plain text, unless it answers the value in focus. */
function draw({ turn, element }, { role = "", answer } = {}) {
  const marks = new Set(answer?.marked);
  const words = answer ? turn.words.flatMap((each, at) => [at > 0 && " ", word(each, marks.has(at))]) : turn.text;
  const play = turn.start_s !== null && el("button.quiet.seek", { type: "button", "data-seek": turn.start_s, "aria-label": `Play from turn ${turn.index + 1}`, tabindex: answer ? null : -1 });
  element.className = `${turn.speaker} ${role}`;
  fill(element, el("span.eyebrow.speaker", null, turn.speaker, play), el("p.words", null, words), answer && hearings(turn, answer));
}

function build(sheet) {
  [built, cited] = [sheet.turns, []];
  lines = new Map(sheet.turns.map((turn) => [turn.index, { turn, element: el("li") }]));
  for (const line of lines.values()) draw(line);
  const rest = sheet.is_cut && el("li.cut", null, el("a", { href: `${sheet.call.url}?part=2` }, "This very long transcript goes on, on the call's page."));
  fill(pane, [...lines.values()].map(({ element }) => element), rest);
  pane.classList.toggle("playable", Boolean(sheet.call.recording));
}

function cite({ questions, answers }) {
  for (const line of cited) draw(line);
  const asking = questions.map((index) => lines.get(index)).filter(Boolean);
  for (const line of asking) draw(line, { role: "question" });
  for (const answer of answers) draw(lines.get(answer.turn), { role: answer.marked.length ? "answer" : "answer whole", answer });
  cited = [...asking, ...answers.map(({ turn }) => lines.get(turn))];
  byId("transcript-title").textContent = cited.length ? "Transcript" : "No answer found";
}

function follow({ questions, answers }) {
  const telling = answers.filter((answer) => answer.marked.length);
  const indexes = answers.length ? (telling.length ? telling : answers).map(({ turn }) => turn) : questions.map((index) => index + 1);
  const [first, last] = [indexes[0] - 1, indexes.at(-1)].map((index) => lines.get(index)?.element);
  if (first ?? last) reveal(pane, first ?? last, last ?? first, pane.clientHeight / 8);
}

addEventListener("resize", () => followed && !search.isActive && follow(followed));

export const conversation = {
  show(sheet, value) {
    const isNew = built !== sheet.turns;
    if (isNew) build(sheet);
    search.clear();
    cite(value.excerpt);
    if (isNew) pane.scrollTop = 0;
    follow((followed = value.excerpt));
  },

  /** After the call has been sent again. What the reviewer is reading stays where it is. */
  refresh(sheet, value) {
    if (built === sheet.turns || JSON.stringify(built) === JSON.stringify(sheet.turns)) built = sheet.turns;
    else this.show(sheet, value);
  },

  get isSearching() {
    return search.isActive;
  },
};
