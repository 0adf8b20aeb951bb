// Earlier games. Whatever leaves the table comes here, so no action can lose a player's work.
// An entry is { game } or { draft }.

import { counted } from "./dom.js";
import { allPlaces } from "./piles.js";
import { keepEarlier, keptEarlier } from "./stored.js";

const MAX_WORKED_ON = 30;
const MAX_UNTOUCHED = 5; // Numbered deals with no moves. They never crowd out the others.

export const startsWith = (moves, first) => first.every((move, at) => move === moves[at]);

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const cardsIn = ({ position }) => allPlaces(position).filter(({ card }) => card).length;
const isUntouched = ({ game }) => game?.name && !game.moves.length && !game.undone?.length;

/** Whether an entry has all that another has. */
function covers({ game, draft }, other) {
  if (draft) return same(draft.position, other.draft?.position);
  const sameDeal = same([game.deal, game.rules], [other.game?.deal, other.game?.rules]);
  return sameDeal && startsWith(game.moves, other.game.moves);
}

const entriesOf = ({ game, draft }) =>
  [draft && cardsIn(draft) && { draft }, game && { game }].filter(Boolean);

/** Put away the game and the draft of `old`, unless they are on the table `now`. */
export function putAway(old, now = {}) {
  const entries = [...entriesOf(old), ...keptEarlier()];
  const distinct = entries.filter(
    (entry, at) =>
      ![...entriesOf(now), ...entries.slice(0, at)].some((newer) => covers(newer, entry)),
  );
  const worthKeeping = [
    ...distinct.filter(isUntouched).slice(0, MAX_UNTOUCHED),
    ...distinct.filter((entry) => !isUntouched(entry)).slice(0, MAX_WORKED_ON),
  ];
  keepEarlier(distinct.filter((entry) => worthKeeping.includes(entry)));
}

export function describe({ game, draft }) {
  if (draft) return `${counted(cardsIn(draft), "card")} entered, not finished`;
  return game.summary ?? "The previous game";
}
