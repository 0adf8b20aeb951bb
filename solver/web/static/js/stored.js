// The two stored formats: links, and what the browser keeps. Both must stay readable for ever.

const VERSIONS = ["1", "2"]; // Of links. The first had only some of the rules.
const GAME_FIELDS = ["v", "deal", "moves"]; // Every other field of a link is a rule.

// The version is part of each key, so that no release overwrites what another has kept.
const KEY = "klondike-solver.v2";
const EARLIER_KEY = `${KEY}.earlier`;
const FIRST_KEY = "klondike-solver.v1";

export function linkTo({ deal, rules, moves }) {
  const fields = new URLSearchParams({ v: VERSIONS.at(-1), deal, ...rules });
  if (moves.length) fields.set("moves", moves.join(" "));
  return `${location.origin}${location.pathname}#${fields}`;
}

/** The game in a link, or in its fragment. The server checks its values. */
export function gameIn(link) {
  const fields = new URLSearchParams(link.slice(link.indexOf("#") + 1).trim());
  if (!fields.has("v") || !fields.has("deal")) throw new Error("it holds no game");
  if (!VERSIONS.includes(fields.get("v"))) throw new Error("it needs a newer klondike-solver");
  return {
    deal: fields.get("deal"),
    rules: Object.fromEntries([...fields].filter(([name]) => !GAME_FIELDS.includes(name))),
    moves: fields.get("moves")?.match(/\S+/g) ?? [],
  };
}

function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function write(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden: play goes on, and a link still saves the game.
  }
}

function keptIn(storage) {
  const first = read(storage, FIRST_KEY);
  return read(storage, KEY) ?? (first && fromFirstVersion(first));
}

let lastKept = null;

/** Each tab keeps its own game over a reload. A new tab continues the one played last. */
export function kept() {
  const saved = keptIn("sessionStorage") ?? keptIn("localStorage") ?? {};
  lastKept = JSON.stringify(saved);
  return saved;
}

/** Keep { game, draft, showLight }. Returns what another tab had kept, if that is overwritten. */
export function keep(saved) {
  const last = read("localStorage", KEY);
  const overwritten = JSON.stringify(last) === lastKept ? null : last;
  write("sessionStorage", KEY, saved);
  write("localStorage", KEY, saved);
  lastKept = JSON.stringify(saved);
  return overwritten;
}

/** The games and drafts that were replaced, newest first. All tabs share them. */
export const keptEarlier = () => read("localStorage", EARLIER_KEY) ?? [];
export const keepEarlier = (entries) => write("localStorage", EARLIER_KEY, entries);

/** That version kept one previous game, and the names of cards among a game's moves. */
function fromFirstVersion({ game, solution, ...others }) {
  if (!game?.moves || !solution) return { game, ...others };
  const from = game.moves.slice(0, solution.from).filter((item) => /draw|recycle|-/i.test(item));
  return { game: { ...game, solution: { ...solution, from } }, ...others };
}
