// A position that is being entered: { position, cursor, rules, moves, guide }. The moves, if there
// are any, were played from it. The server checks it all when it is done.

import { PACK, RANKS, SUITS } from "./cards.js";
import { COLUMNS, allPlaces, placeOf, placesOf, samePlace } from "./piles.js";

const unknown = (count) => Array(count).fill(null);

export function blankPosition() {
  const position = {
    hidden: COLUMNS.map((_, column) => unknown(column)),
    shown: COLUMNS.map(() => unknown(1)),
    stock: [],
    waste: [],
    foundations: Object.fromEntries(SUITS.map((suit) => [suit, 0])),
    recycles: 0,
  };
  fitStock(position);
  return position;
}

export const newDraft = (position, rules, guide = null) => ({
  position: structuredClone(position),
  cursor: { pile: "1", index: position.shown[0].length - 1 },
  rules,
  guide,
});

/** The start of a game that is under way, with its first unknown card marked. */
export function draftOfUnknown(position, rules, moves) {
  const draft = { ...newDraft(position, rules), moves };
  mark(
    draft,
    entryOrder(draft).find(({ card }) => !card),
  );
  return draft;
}

/** The cards that may be chosen for the marked place. */
export function freeCards({ position, cursor }) {
  const home = SUITS.includes(cursor.pile);
  const elsewhere = allPlaces(position).filter(({ pile }) => !home || pile !== cursor.pile);
  const used = new Set(elsewhere.map(({ card }) => card));
  if (!home) return PACK.filter((card) => !used.has(card));
  const suit = RANKS.map((rank) => rank + cursor.pile);
  return suit.filter((_, at) => !suit.slice(0, at + 1).some((card) => used.has(card)));
}

/** The cards that lie elsewhere, but could change places with the marked one. */
export function takenCards({ position, cursor }) {
  if (SUITS.includes(cursor.pile)) return [];
  const movable = allPlaces(position).filter(({ pile }) => !SUITS.includes(pile));
  return movable.map(({ card }) => card).filter(Boolean);
}

/** Bring a card to the marked place. If that leaves its old place unknown, mark that. */
export function swap(draft, card) {
  const { position, cursor } = draft;
  const from = placeOf(position, card);
  const [cards, at] = holder(position, from);
  cards[at] = placesOf(position, cursor.pile)[cursor.index]?.card ?? null;
  const vacated = !cards[at];
  put(draft, card);
  if (vacated && placesOf(position, from.pile)[from.index]) mark(draft, from);
}

/** Put a card, or null for an unknown one, on the marked place. The waste's own spot adds it. */
export function put(draft, card) {
  const { position, cursor } = draft;
  if (SUITS.includes(cursor.pile)) {
    position.foundations[cursor.pile] = card ? RANKS.indexOf(card[0]) + 1 : 0;
    return settle(draft, Infinity);
  }
  if (cursor.index < 0 && cursor.pile === "waste") {
    position.waste.push(card);
    return fitStock(position);
  }
  if (cursor.index < 0 && cursor.pile === "stock") return null;
  if (cursor.index < 0) add(draft, false);
  const [cards, at] = holder(position, draft.cursor);
  cards[at] = card;
  return advance(draft, card !== null);
}

/** Add an unknown card to the marked pile, and mark it. */
export function add(draft, down) {
  const { position, cursor } = draft;
  const column = COLUMNS.indexOf(cursor.pile);
  if (column < 0) {
    draft.cursor = { pile: "waste" };
    return settle(draft, position.waste.push(null));
  }
  const size = (down ? position.hidden : position.shown)[column].push(null);
  return settle(draft, down ? size - 1 : Infinity);
}

export function remove(draft) {
  const { position, cursor } = draft;
  if (SUITS.includes(cursor.pile)) position.foundations[cursor.pile] -= 1;
  else {
    const [cards, at] = holder(position, cursor);
    cards.splice(at, 1);
  }
  settle(draft, Math.max(cursor.index - 1, 0));
}

export function stepBack(draft) {
  const { position, cursor } = draft;
  if (cursor.index < 0 && cursor.pile === "waste" && position.waste.length) {
    position.waste.pop();
    return fitStock(position);
  }
  const order = entryOrder(draft);
  const at = order.findIndex((place) => samePlace(place, cursor));
  return mark(draft, order[Math.max(at - 1, 0)]);
}

export function mark(draft, place) {
  if (place) draft.cursor = { pile: place.pile, index: place.index };
}

/** What a player sees comes first: face-up cards and the waste, then the rest. */
function entryOrder({ position }) {
  const places = allPlaces(position).filter(({ pile }) => !SUITS.includes(pile));
  return [...places.filter(({ down }) => !down), ...places.filter(({ down }) => down)];
}

function advance(draft, skipKnown) {
  const order = entryOrder(draft);
  const at = order.findIndex((place) => samePlace(place, draft.cursor));
  // The guide needs only the cards in sight.
  const later = order.slice(at + 1).filter(({ down }) => !draft.guide || !down || order[at].down);
  mark(
    draft,
    later.find(({ card }) => !skipKnown || !card),
  );
}

/** The list that holds a place, and the place's index in it. */
function holder(position, { pile, index }) {
  const column = COLUMNS.indexOf(pile);
  if (column < 0) return [position[pile], index];
  const hidden = position.hidden[column];
  return index < hidden.length ? [hidden, index] : [position.shown[column], index - hidden.length];
}

/** After a pile has changed its size: refit the stock, and mark the place nearest to `index`. */
function settle(draft, index) {
  fitStock(draft.position);
  const { pile } = draft.cursor;
  mark(draft, { pile, index: Math.min(index, placesOf(draft.position, pile).length - 1) });
}

/** Grow or shrink the stock by unknown cards, until the table holds a whole pack. */
function fitStock(position) {
  const { stock } = position;
  let spare = PACK.length - allPlaces(position).length;
  for (; spare < 0 && stock.includes(null); spare++) stock.splice(stock.lastIndexOf(null), 1);
  stock.push(...unknown(Math.max(spare, 0)));
}
