// Carries calls to our own Python, which runs in two Web Workers. One knows only the rules: it
// loads first, and keeps the table quick while the other searches.

const SITE = new URL("../../", import.meta.url);
const listeners = new Set();
let loading = null;

/** Calls `listener({text, fraction})` while something loads, and `listener(null)` after. */
export function onLoading(listener) {
  listeners.add(listener);
  if (loading) listener(loading);
}

function report(progress) {
  loading = progress;
  for (const listener of listeners) listener(progress);
}

/** One worker. If it fails, so do the calls that wait for it, and the next call starts another. */
class Python {
  #waiting = new Map();
  #nextId = 0;
  #started = null;

  constructor(searches, text) {
    Object.assign(this, { searches, text });
  }

  /** Resolves to the worker once it can answer. */
  start() {
    return (this.#started ??= new Promise((resolve, reject) => {
      const worker = new Worker(new URL("python/worker.js", SITE), { type: "module" });
      const fail = (reason) => {
        const error = new Error(`The solver could not run in this browser: ${reason}`);
        worker.terminate();
        this.#started = null;
        report(null);
        reject(error);
        for (const settle of this.#waiting.values()) settle({ error: error.message });
      };
      worker.onerror = ({ message }) => fail(message ?? "its files could not be loaded");
      worker.onmessage = ({ data }) => {
        if ("fraction" in data) report({ text: this.text, fraction: data.fraction });
        else if ("failure" in data) fail(data.failure);
        else if ("id" in data) this.#waiting.get(data.id)?.(JSON.parse(data.answer));
        else {
          report(null);
          resolve(worker);
        }
      };
      report({ text: this.text, fraction: 0 });
      worker.postMessage({ searches: this.searches });
    }));
  }

  async ask(route, body, permit) {
    const worker = await this.start();
    const id = this.#nextId++;
    const answer = await new Promise((settle) => {
      this.#waiting.set(id, settle);
      worker.postMessage({ id, route, body, permit });
    });
    this.#waiting.delete(id);
    if (answer.error) throw new Error(answer.error);
    return answer;
  }
}

const table = new Python(false, "Loading the table…");
const solver = new Python(true, "Loading the solver…");

/** The answer to a JSON `body`. Only a search has a `signal`: aborting it stops the search. */
export async function send(route, body, signal) {
  if (!signal) {
    const answer = await table.ask(route, body);
    return answer.needsSolver ? solver.ask(route, body) : answer;
  }
  signal.throwIfAborted();
  // A busy worker reads no messages, and to share memory with it needs special headers. But it can
  // tell whether an address still exists. So a search goes on for as long as its permit does.
  const permit = URL.createObjectURL(new Blob(["go on"], { type: "text/plain" }));
  const aborted = new Promise((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
  });
  try {
    // The table loads first, so that the files which both need are fetched once.
    const answer = table.start().then(() => solver.ask(route, body, permit));
    return await Promise.race([answer, aborted]);
  } finally {
    URL.revokeObjectURL(permit);
  }
}

/** Have the service worker keep every file. They have all just been fetched, so that is quick. */
async function keepForOffline() {
  const registration = await navigator.serviceWorker?.register(new URL("offline.js", SITE));
  if (!registration?.installing || registration.active) return;
  report({ text: "Saving for use offline…", fraction: 1 });
  await new Promise((resolve) => {
    registration.installing.onstatechange = ({ target }) => {
      if (["activated", "redundant"].includes(target.state)) resolve();
    };
  });
  report(null);
}

table
  .start()
  .then(() => solver.start())
  .then(keepForOffline)
  .catch(console.warn); // A call that needs what failed tries again, and shows the reason.
