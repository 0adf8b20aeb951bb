// Earlier games. Whatever leaves the table comes here, so no action can lose a player's work.
// An entry is { game } or { draft }, with the `time` at which it left.

import { counted } from "./dom.js";
import { allPlaces } from "./piles.js";
import { keepEarlier, keptEarlier } from "./stored.js";

const MOST_SPENT = 5; // Games that are won, or numbered and not begun. No other is ever dropped.

export const startsWith = (moves, first) => first.every((move, at) => move === moves[at]);
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const cardsIn = ({ position }) => allPlaces(position).filter(({ card }) => card).length;
const isSpent = ({ game }) =>
  game?.won || (game?.name && !game.moves.length && !game.undone?.length);

/** Whether one deal is another, perhaps with more of its cards named. */
function knowsAllOf(deal, other) {
  const [words, fewer] = [deal, other].map((text) => String(text).split(/\s+/));
  return (
    words.length === fewer.length && fewer.every((word, at) => [words[at], "??"].includes(word))
  );
}

/** Whether an entry has all that another has. */
function covers({ game, draft }, other) {
  if (draft) return same(draft.position, other.draft?.position);
  if (!other.game || !same(game.rules, other.game.rules)) return false;
  return knowsAllOf(game.deal, other.game.deal) && startsWith(game.moves, other.game.moves);
}

const entriesOf = ({ game, draft }, time) =>
  [
    draft && cardsIn(draft) && { draft, time },
    game && { game: { ...game, trail: [] }, time },
  ].filter(Boolean);

/** Put away the game and the draft of `old`, unless they are on the table `now`. */
export function putAway(old, now = {}) {
  const entries = [...entriesOf(old, Date.now()), ...keptEarlier()];
  const distinct = entries.filter(
    (entry, at) =>
      ![...entriesOf(now), ...entries.slice(0, at)].some((newer) => covers(newer, entry)),
  );
  const dropped = distinct.filter(isSpent).slice(MOST_SPENT);
  keepEarlier(distinct.filter((entry) => !dropped.includes(entry)));
}

export const remove = (entry) => keepEarlier(keptEarlier().filter((other) => !same(other, entry)));

/** What an entry is, and when it was last on the table. */
export function describe({ game, draft, time }) {
  const what = draft
    ? `${counted(cardsIn(draft), "card")} entered, not finished`
    : (game.summary ?? "The previous game");
  const when =
    time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  return [what, [(game ?? draft).guide && "With the guide", when].filter(Boolean).join(" · ")];
}
