// What the page remembers, and the only ways to change it.

import { call, search } from "./api.js";
import { putAway, same, startsWith } from "./earlier.js";
import { say, watchWait } from "./notice.js";
import { keep } from "./stored.js";

// A game is { deal, rules, moves } as the server takes it. `deal` holds every card named so far, so
// no undo forgets one. With it go its `name` and `summary`, the moves that are `undone`, and any
// `solution`, `guide` and `plan`. `held` are the moves that a correction has set aside, `trail` is
// what Step back returns to, and `fullClock` is the clock before some of it was used up.
export const state = {
  game: null,
  draft: null, // A position that is being entered. It lies over the game.
  showLight: true,
  app: { undo: true, autoHome: true }, // What the player last told the guide about their app.
  // The rest is not stored.
  view: null, // The server's description of the game.
  answer: null, // What Solve, Hint or the review said about this position.
  chosen: null, // { moves, pile }: a card, or by the keyboard a pile, that waits for its target.
  correction: null, // A wrongly named card that is being put right.
  doubt: null, // { title, text, label, act }: something that is done only if the player agrees.
};

const LONG_SEARCH = 15_000; // Milliseconds: more than the server usually allows.
const PASSING = { answer: null, chosen: null, correction: null, doubt: null };
const TRAIL = 50; // Steps that Step back remembers.

const listeners = [];
let searches = new AbortController(); // Those about the position on the table.

export const onUpdate = (listener) => listeners.push(listener);

export function update(fields = {}) {
  Object.assign(state, fields);
  const { game, draft, showLight, app } = state;
  const otherTab = keep({ game, draft, showLight, app });
  if (otherTab) putAway(otherTab, state);
  for (const listener of listeners) listener();
}

export const updateGame = (fields) => update({ game: { ...state.game, ...fields } });

/** The server's view of a game, after what `request` asks for. It throws if that is refused. */
export const viewOf = ({ deal, rules, moves, held }, request = {}) =>
  call("page/view", { deal, rules, moves, held, ...request });

export function stopSearches() {
  searches.abort();
  searches = new AbortController();
}

/** Show a game with its view. Searches about the last position stop. */
export function showGame(game, view, fields = {}) {
  const line = [...(game.moves ?? []), ...(game.undone ?? [])];
  const { moves } = view.game;
  const undone = startsWith(line, moves) ? line.slice(moves.length) : [];
  stopSearches();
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

/** The game, with the way back to it as the last of its trail. A plan is noted only once. */
function withTrail(game, more) {
  const { guide, moves, plan = null, trail = [] } = game;
  if (!guide) return game;
  const earlier = trail.map(({ plan: then, ...step }, at) =>
    at === trail.length - 1 && same(then, plan) ? step : trail[at],
  );
  return { ...game, trail: [...earlier, { moves, plan, ...more }].slice(-TRAIL) };
}

export async function setMoves(moves, fields) {
  const view = await viewOf({ ...state.game, moves, held: [] });
  showGame(withTrail(state.game), view, fields);
}

/** Make a move. If it is not legal, the server says why. */
export async function play(move) {
  const view = await viewOf(state.game, { play: move });
  showGame(withTrail(state.game), view);
}

/** Name the card that is asked for. That is part of the step that turned it up. */
export async function nameCard(card) {
  const view = await viewOf({ ...state.game, moves: [...state.game.moves, card] });
  showGame(state.game, view);
}

/** Show the game after a correction. If it has lost any moves, the old one is kept too. */
export function showCorrected(view, fields = {}) {
  const { game } = state;
  const { deal, rules, held = [] } = game;
  putAway(view.game.moves.length < game.moves.length ? { game } : {}, { game: view.game });
  const corrected = { ...withTrail(game, { deal, rules, held }), solution: null, plan: null };
  showGame({ ...corrected, undone: [], ...fields }, view, { draft: null });
}

/** Take back the guide's last step, whatever it was, or else the last move. */
export async function stepBack() {
  const { moves, trail = [] } = state.game;
  const then = trail.at(-1) ?? { moves: moves.slice(0, -1) };
  const game = { ...state.game, held: [], ...then, trail: trail.slice(0, -1) };
  const view = await viewOf(game);
  showGame({ ...game, moves }, view);
}

/**
 * Put a question about the position to the server, without holding up the player. The answer goes
 * to `present` and a failure to `fail`, unless the position has changed by then.
 */
export function askAbout(route, request, present, fail) {
  const { signal } = searches;
  const ifCurrent = (handle) => (outcome) => signal.aborted || handle(outcome);
  const stopWatch = watchWait("The search is taking long.", LONG_SEARCH);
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
