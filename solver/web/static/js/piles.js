// The piles of a position, and the places in them.
//
// A place is { pile, index, card, down }. Piles are "stock", "waste", a suit's letter for its
// foundation, and "1" to "7". The index counts from the bottom card, or from the stock's next
// card. The place of the pile itself, under its cards, has the index -1.

import { RANKS, SUITS, SUIT_NAMES } from "./cards.js";

export const COLUMNS = [..."1234567"];
export const TALON = ["waste", "stock"];

export const samePlace = (one, other) => one?.pile === other?.pile && one?.index === other?.index;

export function pileName(pile) {
  if (SUITS.includes(pile)) return `foundation of ${SUIT_NAMES[pile]}`;
  return COLUMNS.includes(pile) ? `column ${pile}` : pile;
}

/** Where a place is, as the end of a sentence. */
export function whereabouts({ pile, down }) {
  if (COLUMNS.includes(pile)) return `${down ? "face down " : ""}in column ${pile}`;
  return TALON.includes(pile) ? `in the ${pile}` : "on its foundation";
}

export function placesOf(position, pile) {
  const column = COLUMNS.indexOf(pile);
  const placed = (cards, down) =>
    cards.map((card, index) => ({ pile, index, card, down: index < down }));
  if (column >= 0) {
    const hidden = position.hidden[column];
    return placed([...hidden, ...position.shown[column]], hidden.length);
  }
  if (SUITS.includes(pile)) {
    return placed(
      RANKS.slice(0, position.foundations[pile]).map((rank) => rank + pile),
      0,
    );
  }
  return placed(position[pile], pile === "stock" ? Infinity : 0);
}

export const allPlaces = (position) =>
  [...COLUMNS, ...TALON, ...SUITS].flatMap((pile) => placesOf(position, pile));

export const placeOf = (position, card) => allPlaces(position).find((place) => place.card === card);
