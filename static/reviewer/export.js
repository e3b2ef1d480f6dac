// A download leaves the page as it is, so the complaint about the last filters would stay.
document.getElementById("export").addEventListener("submit", (event) => {
  for (const complaint of event.target.querySelectorAll(".banner, .errorlist")) complaint.remove();
});
