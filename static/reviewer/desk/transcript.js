// The whole transcript, fetched when asked for, and searched as the reviewer types.

const dialog = document.getElementById("transcript");
const search = dialog.querySelector("input");
const count = dialog.querySelector('[role="status"]');
const scroller = dialog.querySelector(".scroller");

let found = [];
let at = 0;

export async function openTranscript() {
  const { transcript, turns } = document.getElementById("decision").dataset;
  search.value = "";
  scroller.textContent = "Loading…";
  dialog.showModal();
  await htmx.ajax("GET", transcript, { source: scroller, target: scroller }).catch(() => {});
  const lines = scroller.querySelectorAll("li");
  if (!scroller.querySelector("ol")) scroller.textContent = "The transcript could not be loaded. Close this and try again.";
  for (const index of JSON.parse(turns)) lines[index]?.classList.add("relevant");
  scroller.querySelector(".relevant")?.scrollIntoView({ block: "center" });
  find();
}

function find() {
  const words = search.value.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const texts = words ? [...scroller.querySelectorAll("li p")] : [];
  found = texts.flatMap((line) =>
    [...line.textContent.matchAll(new RegExp(words, "gi"))].map((match) => {
      const range = new Range();
      range.setStart(line.firstChild, match.index);
      range.setEnd(line.firstChild, match.index + match[0].length);
      return range;
    }),
  );
  CSS.highlights?.set("found", new Highlight(...found));
  show(0);
}

function show(index) {
  at = (index + found.length) % found.length;
  scroller.querySelector(".current")?.classList.remove("current");
  const line = found[at]?.startContainer.parentElement.closest("li");
  line?.classList.add("current");
  line?.scrollIntoView({ block: "center" });
  count.textContent = line ? `${at + 1} of ${found.length}` : search.value.trim() ? "No match" : "";
}

search.addEventListener("input", find);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") show(at + (event.shiftKey ? -1 : 1));
  if (event.key === "Escape") dialog.close(); // at once, where a search box would first clear itself
  const lines = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
  if (lines) scroller.scrollBy(0, lines * 60);
});
