// htmx shows nothing when a request fails, which would leave a stale preview looking current.
const form = document.getElementById("upload");

form.addEventListener("htmx:afterRequest", (event) => {
  const failed = !event.detail.successful;
  document.getElementById("upload-failed").hidden = !failed;
  if (failed) document.getElementById("report").replaceChildren();
});

// A text box reports its change on losing focus, and a new preview then would swallow the click on Import.
// So typing withdraws the preview, and Enter asks for the next.
form.elements.bot.addEventListener("change", (event) => event.stopPropagation());
form.elements.bot.addEventListener("input", () => document.getElementById("report").replaceChildren());
