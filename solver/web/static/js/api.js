// Calls to the solver, which knows the rules. `transport.js` carries them there.

import { send } from "./transport.js";

export { onLoading } from "./transport.js";

const MAX_BODY = 64 * 1024;
const TOO_LONG = "That is too long to be a deal: the limit is 64 KB.";

/** A call that should be answered at once. */
export const call = (route, request) => ask(route, request);

/** A call that may take long. Aborting `signal` stops the search. */
export const search = (route, request, signal) =>
  ask(route, request, signal ?? new AbortController().signal);

async function ask(route, request, signal) {
  const body = JSON.stringify(request);
  if (new Blob([body]).size > MAX_BODY) throw new Error(TOO_LONG);
  return send(route, body, signal);
}
