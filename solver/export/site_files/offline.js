// The service worker. It keeps one whole version of the site, and answers from that. A newer
// version is fetched in the background, and takes over when the old one's tabs have been closed.

/* global FILES, VERSION -- The export writes these at the top. */

const PREFIX = `klondike ${registration.scope} `; // Other sites may share this origin.
const CACHE = PREFIX + VERSION;

async function keepFiles() {
  const cache = await caches.open(CACHE);
  const keep = async (name) =>
    (await cache.match(name)) ?? cache.add(new Request(name, { cache: "no-cache" }));
  await Promise.all(FILES.map(keep));
}

async function dropOtherVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}

async function answer(request) {
  // Some hosts redirect `index.html` to its folder, so only the folder's address is kept.
  const address = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
  const kept = await caches.match(address, {
    cacheName: CACHE,
    ignoreSearch: true,
    ignoreVary: true,
  });
  return kept ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(keepFiles()));
addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));
addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(answer(event.request));
});
