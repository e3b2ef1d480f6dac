// The search for calls. It is posted, so the history entry keeps the query, which the address must not.

const form = document.querySelector('[role="search"]');
const box = form.elements.q;
const results = document.getElementById("results");
const { user } = form.dataset;

htmx.config.timeout = 15_000;

function showFailure() {
  const banner = Object.assign(document.createElement("p"), { className: "banner error", role: "alert" });
  banner.textContent = "The search failed. Check the connection, and press Find to try again.";
  results.replaceChildren(banner);
}

form.addEventListener("htmx:beforeRequest", () => history.replaceState({ user, query: box.value }, ""));
for (const name of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) form.addEventListener(name, showFailure);

addEventListener("pageshow", () => {
  const isTypedAhead = box.value !== box.defaultValue; // before the page was ready to search
  if (history.state?.user === user && history.state.query) box.value = history.state.query;
  else if (!isTypedAhead) return;
  results.replaceChildren();
  form.requestSubmit();
});
