// A Web Worker that runs the package under Pyodide. Its first message says whether it is to search.

import { loadPyodide } from "./pyodide.js";
import createPyodideModule from "./pyodide.asm.js";
import { SIZES, VERSION } from "./export.js";

const HERE = new URL(".", import.meta.url).href;
const CACHE = `klondike ${new URL("..", HERE)} ${VERSION}`; // The same as in `offline.js`.
const RUNTIME = ["pyodide.asm.wasm", "python_stdlib.zip"];
const DOWNLOAD_SHARE = 0.9; // Of the progress bar. The rest is for starting Python.

/** Pyodide fetches its own files, so progress is counted in `fetch` itself. */
function reportDownloads(names) {
  const total = names.reduce((sum, name) => sum + SIZES[name], 0);
  const plainFetch = self.fetch;
  let [received, reported] = [0, 0];
  const count = (chunk, stream) => {
    received += chunk.length;
    const fraction = DOWNLOAD_SHARE * Math.min(received / total, 1);
    if (fraction > reported + 0.01) postMessage({ fraction: (reported = fraction) });
    stream.enqueue(chunk);
  };
  const download = async (address) => {
    // The other worker and the service worker then need not fetch it again. A browser may refuse.
    const cache = await self.caches?.open(CACHE).catch(() => null);
    const kept = await cache?.match(address);
    const response = kept ?? (await plainFetch(address, { cache: "no-cache" }));
    if (!response.ok) throw new Error(`${address} gave status ${response.status}`);
    const body = response.body.pipeThrough(new TransformStream({ transform: count }));
    const whole = await new Response(body).arrayBuffer();
    // Not every host knows the type of WebAssembly, and browsers insist on it.
    const typed = new Response(whole, { headers: { "Content-Type": "application/wasm" } });
    if (!kept) await cache?.put(address, typed.clone()).catch(() => null);
    return typed;
  };
  // Pyodide would only log a failed download, and then wait for ever.
  self.fetch = (address) => download(address).catch((error) => new Promise(() => fail(error)));
}

async function start(searches) {
  const archives = searches ? ["solver.zip", "search.zip"] : ["solver.zip"];
  reportDownloads([...RUNTIME, ...archives]);
  const downloads = archives.map(async (name) => (await fetch(HERE + name)).arrayBuffer());
  const lockFileContents = (await fetch(`${HERE}pyodide-lock.json`)).text();
  const python = await loadPyodide({ indexURL: HERE, lockFileContents, createPyodideModule });
  for (const download of downloads) python.unpackArchive(await download, "zip");
  return python.pyimport("solver.web.worker").Worker(searches);
}

/** Whether the page has withdrawn a search's permit: see `transport.js`. */
function isWithdrawn(permit) {
  const request = new XMLHttpRequest();
  request.open("GET", permit, false);
  try {
    request.send();
    return false;
  } catch {
    return true;
  }
}

function fail(error) {
  console.error(error);
  postMessage({ failure: String(error.message).trim().split("\n").at(-1) });
}

let worker;
onmessage = async ({ data: { searches, id, route, body, permit } }) => {
  try {
    if (worker) {
      const isStopped = () => Boolean(permit) && isWithdrawn(permit);
      postMessage({ id, answer: worker.answer(route, body, isStopped) });
    } else {
      worker = await start(searches);
      postMessage({});
    }
  } catch (error) {
    fail(error);
  }
};
