// Requests to the server. Those that change something go through `outbox.js`.

import { csrfToken } from "../idle.js";
import { byId } from "./dom.js";

const TIMEOUT_MS = 15_000;
const UNREACHABLE = [502, 503, 504];

/** What the page was loaded with. */
export const start = JSON.parse(byId("start").textContent);
byId("start").remove();

/** Resolves to the answer's fields and its `status`: 0 if none came, and 401 if the login has ended. */
export async function post(verb, fields = {}, options = {}) {
  const body = new URLSearchParams();
  for (const [name, values] of Object.entries({ user: start.user, ...start.place, ...fields })) {
    for (const value of [values].flat()) if (value !== false && value != null) body.append(name, value);
  }
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() };
  const request = { method: "POST", body, headers, signal: AbortSignal.timeout(TIMEOUT_MS), ...options };
  const response = await fetch(`${byId("work").dataset.url}${verb}/`, request).catch(() => null);
  if (!response || UNREACHABLE.includes(response.status)) return { status: 0 };
  if ([401, 403].includes(response.status) || response.url.includes("/login/")) return { status: 401 };
  const content = await response.json().catch(() => null);
  // A proxy's or a network's own page also answers 200, and must not pass for a confirmation.
  return { ...content, status: response.ok && !content ? 0 : response.status };
}
