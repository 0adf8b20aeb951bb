// What the page remembers, and the only ways to change it.

import { call, search } from "./api.js";
import { putAway, startsWith } from "./earlier.js";
import { say, watchWait } from "./notice.js";
import { keep } from "./stored.js";

// A game is { deal, rules, moves } as the server takes it. `deal` holds every card named so far, so
// no undo forgets one. With it go its `name` and `summary`, the moves that are `undone`, and any
// `solution`, `guide` and `plan`.
export const state = {
  game: null,
  draft: null, // A position that is being entered. It lies over the game.
  showLight: true,
  // The rest is not stored.
  view: null, // The server's description of the game.
  answer: null, // What Solve, Hint or the review said about this position.
  chosen: null, // The moves of a card or pile that waits for its target.
  correction: null, // A wrongly named card that is being put right.
};

const LONG_SEARCH = 15_000; // Milliseconds: more than the server usually allows.
const PASSING = { answer: null, chosen: null, correction: null };

const listeners = [];
let searches = new AbortController(); // Those about the position on the table.

export const onUpdate = (listener) => listeners.push(listener);

export function update(fields = {}) {
  Object.assign(state, fields);
  const { game, draft, showLight } = state;
  const otherTab = keep({ game, draft, showLight });
  if (otherTab) putAway(otherTab, state);
  for (const listener of listeners) listener();
}

export const updateGame = (fields) => update({ game: { ...state.game, ...fields } });

/** The server's view of a game, after what `request` asks for. It throws if that is refused. */
export const viewOf = ({ deal, rules, moves }, request = {}) =>
  call("page/view", { deal, rules, moves, ...request });

/** Show a game with its view. Searches about the last position stop. */
export function showGame(game, view, fields = {}) {
  const line = [...(game.moves ?? []), ...(game.undone ?? [])];
  const { moves } = view.game;
  const undone = startsWith(line, moves) ? line.slice(moves.length) : [];
  searches.abort();
  searches = new AbortController();
  update({ ...PASSING, game: { ...game, ...view.game, undone }, view, ...fields });
  if (view.notices.length) say(view.notices.join("\n"));
}

/** Put another game on the table. If the server refuses it, nothing changes. */
export async function openGame(game, request) {
  const view = await viewOf(game, request);
  putAway(state, { game: view.game });
  document.querySelector("dialog[open]")?.close();
  showGame(game, view, { draft: null });
}

export function openDraft(draft) {
  putAway({ draft: state.draft }, { draft });
  document.querySelector("dialog[open]")?.close();
  update({ ...PASSING, draft });
}

export async function setMoves(moves, fields) {
  showGame(state.game, await viewOf({ ...state.game, moves }), fields);
}

/** Make a move. If it is not legal, the server says why. */
export const play = async (move) => showGame(state.game, await viewOf(state.game, { play: move }));

/**
 * Put a question about the position to the server, without holding up the player. The answer goes
 * to `present` and a failure to `fail`, unless the position has changed by then.
 */
export function askAbout(route, request, present, fail) {
  const { signal } = searches;
  const ifCurrent = (handle) => (outcome) => signal.aborted || handle(outcome);
  const stopWatch = watchWait("The server is taking long.", LONG_SEARCH);
  return search(route, { ...state.view.request, ...request }, signal)
    .finally(stopWatch)
    .then(ifCurrent(present), ifCurrent(fail));
}

/** How many moves of a line { from, moves } the game has made, or -1 if it is off that line. */
export function progressIn(line) {
  const { moves } = state.game;
  const follows = line && startsWith([...line.from, ...line.moves], moves);
  return follows ? Math.max(moves.length - line.from.length, -1) : -1;
}
