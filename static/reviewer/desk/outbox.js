// Sends actions one at a time and in order, behind the reviewer. One that may not have arrived is sent
// again: it names what it saw, so that is harmless.
//
// An action has a `verb`; `fields()`, asked when its turn comes, and null if it has become pointless;
// `answered(answer)`; and `foreseen`, the states that it will give values, by item. In a second review,
// `second` names that review.

import { endLogin } from "../idle.js";
import { unlocked } from "./login.js";
import { post } from "./server.js";
import { status } from "./status.js";

const SLOW_MS = 1_500;
const MAX_RETRY_MS = 8_000;

const actions = [];
let slow;

function pause(ms) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true });
  });
}

async function deliver(verb, fields) {
  for (let waitMs = 500; ; waitMs = Math.min(2 * waitMs, MAX_RETRY_MS)) {
    const answer = await post(verb, fields);
    if (answer.status === 401) {
      endLogin();
      await unlocked();
    } else if (answer.status === 0) {
      clearTimeout(slow);
      const unsaved = "Not saved yet: the server cannot be reached. Keep this page open, and it will be sent by itself.";
      status.trouble(outbox.hasUnsaved ? unsaved : "The server cannot be reached. Trying again…");
      await pause(waitMs);
    } else {
      return answer;
    }
  }
}

async function drain() {
  while (actions.length) {
    const [action] = actions;
    const fields = action.fields();
    slow = setTimeout(() => outbox.hasUnsaved && status.trouble("Not saved yet: waiting for the server.", "warning"), SLOW_MS);
    action.answer = await (fields ? deliver(action.second ? `second/${action.verb}` : action.verb, fields) : { status: null });
    clearTimeout(slow);
    status.trouble("");
    actions.shift();
    if (!actions.length) return action.answered(action.answer); // which may start another round
    action.answered(action.answer);
  }
}

export const outbox = {
  add(action) {
    if (actions.push(action) === 1) drain();
    return action;
  },

  /** Those not yet confirmed, oldest first. */
  get pending() {
    return actions;
  },

  get hasUnsaved() {
    return actions.some((action) => action.verb !== "hold");
  },
};

addEventListener("beforeunload", (event) => outbox.hasUnsaved && event.preventDefault());
