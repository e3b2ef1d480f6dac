// Building elements. Strings only ever become text, so nothing in a call can turn into markup.

export const byId = (id) => document.getElementById(id);

const isShown = (child) => child || child === 0;

/** `spec` is a tag with its classes, as in "p.muted.small". Attributes that are false or null are left out. */
export function el(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.some(Boolean)) element.className = classes.join(" ").trim();
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(isShown));
  return element;
}

/** A label in the middle of a sentence. "MRI" keeps its capitals. */
export const inSentence = (label) => label.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase());

export const keyHint = (text) => el("kbd", { "aria-hidden": "true" }, text);

/** Text with its differences marked; see `display/differences.py`. */
export const marked = (runs) => runs.map(([text, kind]) => (kind ? el(kind === "differs" ? "mark" : `span.${kind}`, null, text) : text));

/** Scrolls one pane, and never the page, until `first` to `last` are in view, or else `last` is. */
export function reveal(pane, first, last = first, margin = 8) {
  const view = pane.getBoundingClientRect();
  const [from, to] = [first.getBoundingClientRect(), last.getBoundingClientRect()];
  const above = Math.min(0, from.top - margin - view.top);
  const below = to.bottom - above + margin - view.bottom;
  pane.scrollTop += above + Math.max(0, Math.min(below, to.top - above - view.top));
}
