// The two stored formats: links, and what the browser keeps. Both must stay readable for ever.

import { enterByPile } from "./draft.js";
import { COLUMNS, TALON } from "./piles.js";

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

/** Returns false if the storage is full or forbidden. */
function write(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function keptIn(storage) {
  const first = read(storage, FIRST_KEY);
  return read(storage, KEY) ?? (first && fromFirstVersion(first));
}

let lastKept = null;
let isGameStored = true;
let unstored = []; // Earlier games that found no room. They last as long as the page is open.

export const isAllStored = () => isGameStored && !unstored.length;

/** Each tab keeps its own game over a reload. A new tab continues the one played last. */
export function kept() {
  const saved = keptIn("sessionStorage") ?? keptIn("localStorage") ?? {};
  lastKept = JSON.stringify(saved);
  return withDraft(saved);
}

/** Keep { game, draft, showLight, app }. Returns what another tab had kept, if that is overwritten. */
export function keep(saved) {
  const last = read("localStorage", KEY);
  const overwritten = JSON.stringify(last) === lastKept ? null : last;
  write("sessionStorage", KEY, saved);
  isGameStored = write("localStorage", KEY, saved);
  if (isGameStored && unstored.length) keepEarlier(keptEarlier());
  lastKept = JSON.stringify(isGameStored ? saved : last);
  return overwritten;
}

const storedEarlier = () => (read("localStorage", EARLIER_KEY) ?? []).map(withDraft);

/** The games and drafts that were replaced, newest first. All tabs share them. */
export const keptEarlier = () => [...unstored, ...storedEarlier()];

export function keepEarlier(entries) {
  const stored = new Set(storedEarlier().map((entry) => JSON.stringify(entry)));
  const isStored = (entry) => stored.has(JSON.stringify(entry));
  const fits = write("localStorage", EARLIER_KEY, entries);
  if (!fits) write("localStorage", EARLIER_KEY, entries.filter(isStored));
  unstored = fits ? [] : entries.filter((entry) => !isStored(entry));
}

/** Releases 0.1 and 0.2 entered every position card by card, and never asked for the stock's size. */
function withDraft(saved) {
  if (!saved.draft || saved.draft.unasked) return saved;
  const draft = { ...saved.draft, unasked: saved.draft.moves ? [] : ["stock"] };
  const { position, cursor, moves } = draft;
  const isOnCard = cursor.index >= 0 && [...COLUMNS, ...TALON].includes(cursor.pile);
  const isUnderWay =
    !moves && (position.waste.length || position.shown.some((run) => run.length !== 1));
  return { ...saved, draft: isOnCard && !isUnderWay ? draft : enterByPile(draft) };
}

/** Release 0.1 kept one previous game, and the names of cards among a game's moves. */
function fromFirstVersion({ game, solution, ...others }) {
  if (!game?.moves || !solution) return { game, ...others };
  const from = game.moves.slice(0, solution.from).filter((item) => /draw|recycle|-/i.test(item));
  return { game: { ...game, solution: { ...solution, from } }, ...others };
}
