// The value box, and the candidates that fill it.

const box = () => document.getElementById("value");
const candidates = () => [...document.querySelectorAll("[data-take]")];

let shownAt = 0;
let edited = false;

function reflect() {
  const { value, dataset } = box();
  for (const candidate of candidates()) candidate.ariaPressed = candidate.dataset.take === value;
  document.querySelector("#submit span").textContent = value && value === dataset.live ? "Approve" : "Save";
}

function changed() {
  edited = true;
  box().removeAttribute("aria-invalid");
  document.getElementById("problem").replaceChildren();
  reflect();
}

document.addEventListener("input", ({ target }) => target === box() && changed());

export const entry = {
  start() {
    shownAt = performance.now();
    edited = false;
    if (!box()) return document.getElementById("nothing").focus();
    reflect();
    this.focus();
    box().select();
  },

  focus: () => box()?.focus(),

  take(value) {
    if (box().readOnly) return;
    box().value = value;
    changed();
    this.focus();
    box().select();
  },

  step(by) {
    const all = candidates();
    const at = all.findIndex((candidate) => candidate.ariaPressed === "true");
    const next = all[Math.max(0, Math.min(all.length - 1, at + by))];
    if (!next) return;
    this.take(next.dataset.take);
    next.scrollIntoView({ block: "nearest" });
    document.getElementById("announcer").textContent = next.textContent;
  },

  restore() {
    this.take(box().dataset.live);
  },

  showProblem() {
    box().ariaInvalid = "true";
    this.focus();
  },

  lock(locked) {
    if (box()) box().readOnly = locked;
  },

  /** Whether the next character would start the value afresh. No value starts with a space, "/" or "?". */
  get isFresh() {
    return box().selectionStart === 0 && box().selectionEnd === box().value.length;
  },

  get edited() {
    return edited;
  },

  get secondsShown() {
    return (performance.now() - shownAt) / 1000;
  },
};
