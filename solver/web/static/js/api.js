// Calls to the server, which knows the rules.

import { sleep } from "./dom.js";

const BUSY = 503;
const TRIES = 4;
const DEADLINE = 20_000; // For a call that needs no search.
const SILENT = "The server does not answer. Is “klondike serve” still running?";

/** A call that should be answered at once. */
export async function call(route, request) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), DEADLINE);
  try {
    return await search(route, request, giveUp.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** A call that may take long. Aborting `signal` hangs up, which stops the server's search. */
export async function search(route, request, signal) {
  for (let tries = 1; ; tries++) {
    const response = await post(route, request, signal);
    const body = await response.json().catch(() => null);
    if (response.ok && body) return body;
    if (response.status !== BUSY || tries === TRIES) throw new Error(body?.error ?? SILENT);
    await sleep(1000 * Number(response.headers.get("Retry-After")));
  }
}

async function post(route, request, signal) {
  const headers = { "Content-Type": "application/json" };
  try {
    return await fetch(route, { method: "POST", headers, body: JSON.stringify(request), signal });
  } catch {
    throw new Error(SILENT);
  }
}
