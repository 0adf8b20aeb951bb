// Carries calls to the server. The static site has another file in this one's place.

import { sleep } from "./dom.js";

const BUSY = 503;
const TRIES = 4;
const DEADLINE = 20_000; // For a call that needs no search.
const SILENT = "The server does not answer. Is “klondike serve” still running?";

/** With a server there is nothing to load, so the listener is never called. */
export function onLoading() {}

/** The answer to a JSON `body`. Only a search has a `signal`: aborting it hangs up. */
export async function send(route, body, signal) {
  if (signal) return postUntilServed(route, body, signal);
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), DEADLINE);
  try {
    return await postUntilServed(route, body, giveUp.signal);
  } finally {
    clearTimeout(timer);
  }
}

async function postUntilServed(route, body, signal) {
  for (let tries = 1; ; tries++) {
    const response = await post(route, body, signal);
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    if (response.status !== BUSY || tries === TRIES) throw new Error(answer?.error ?? SILENT);
    await sleep(1000 * Number(response.headers.get("Retry-After")));
  }
}

async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  try {
    return await fetch(route, { method: "POST", headers, body, signal });
  } catch {
    throw new Error(SILENT);
  }
}
