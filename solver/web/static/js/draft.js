// A position that is being entered: { position, cursor, byPile, unasked, rules, guide }.
//
// It is entered card by card, with the cursor on a place; or `byPile`, as an app shows a game under
// way, with the cursor on one of STEPS. After the last of either there is no cursor. `unasked` are
// the piles whose face-down cards the player has yet to count: no count is ever assumed.
// A draft may also have the `moves` that were played from it, or a game that it `corrects`.

import { PACK, SUITS, rankOf } from "./cards.js";
import { COLUMNS, allPlaces, placeOf, placesOf, samePlace } from "./piles.js";

export const STEPS = [...COLUMNS, "foundations", "waste", "stock"];

export const stepOf = (pile) => (SUITS.includes(pile) ? "foundations" : pile);

const unknown = (count) => Array(Math.max(count, 0)).fill(null);

/** A fresh deal of which no card is known. */
export function blankDraft(rules, guide = null) {
  const position = {
    hidden: COLUMNS.map((_, column) => unknown(column)),
    shown: COLUMNS.map(() => unknown(1)),
    stock: [],
    waste: [],
    foundations: Object.fromEntries(SUITS.map((suit) => [suit, 0])),
    recycles: 0,
  };
  position.stock = unknown(spareCards(position));
  return { position, cursor: { pile: "1", index: 0 }, unasked: ["stock"], rules, guide };
}

export const draftOf = (position, fields) => ({
  position: structuredClone(position),
  cursor: null,
  unasked: [],
  ...fields,
});

/** Go on pile by pile. A column whose face-up card is not known has to be asked about. */
export function enterByPile(draft) {
  const { shown } = draft.position;
  const open = COLUMNS.filter((pile, column) => column > 0 && shown[column].includes(null));
  draft.position.shown = shown.map((run) => run.filter(Boolean));
  draft.unasked = [...new Set([...open, ...draft.unasked])];
  draft.byPile = true;
  draft.cursor = draft.cursor && { pile: stepOf(draft.cursor.pile) };
  return draft;
}

/** Go on card by card, from the first that is unknown. */
export function enterByCard(draft) {
  draft.byPile = false;
  draft.cursor = cursorAt(entryOrder(draft).find(({ card }) => !card));
  return draft;
}

/** Move the cursor to the next step or place, or with -1 to the one before. */
export function moveOn(draft, by = 1) {
  const order = draft.byPile ? STEPS.map((pile) => ({ pile })) : entryOrder(draft);
  const at = draft.cursor ? order.findIndex((each) => samePlace(each, draft.cursor)) : order.length;
  draft.cursor = cursorAt(order[Math.max(at + by, 0)]);
}

const cursorAt = (place) => (place ? { pile: place.pile, index: place.index } : null);

/** How many cards the table lacks of a whole pack. */
export const spareCards = (position) => PACK.length - allPlaces(position).length;

// Card by card.

/** What a player sees comes first. The guide needs no more, unless the player has gone there. */
function entryOrder({ position, cursor, guide, unasked }) {
  const places = allPlaces(position).filter(({ pile }) => !SUITS.includes(pile));
  const [up, down] = [false, true].map((side) => places.filter((place) => place.down === side));
  const isFresh = unasked.includes("stock");
  const inSight = !down.some((place) => samePlace(place, cursor));
  return guide && isFresh && inSight ? up : [...up, ...down];
}

/** Put a card, or null for an unknown one, on the cursor's place, and go to the next unknown. */
export function put(draft, card) {
  setCard(draft.position, draft.cursor, card);
  do moveOn(draft);
  while (card && draft.cursor && cardAt(draft.position, draft.cursor));
}

/** Bring a card to the cursor's place. If that leaves its old place unknown, go there. */
export function swap(draft, card) {
  const { position, cursor } = draft;
  const [from, other] = [placeOf(position, card), cardAt(position, cursor)];
  setCard(position, from, other);
  put(draft, card);
  if (!other) draft.cursor = cursorAt(from);
}

const cardAt = (position, { pile, index }) => placesOf(position, pile)[index].card;

function setCard(position, place, card) {
  const [cards, at] = holder(position, place);
  cards[at] = card;
}

/** The list that holds a place, and the place's index in it. */
function holder(position, { pile, index }) {
  const column = COLUMNS.indexOf(pile);
  if (column < 0) return [position[pile], index];
  const hidden = position.hidden[column];
  return index < hidden.length ? [hidden, index] : [position.shown[column], index - hidden.length];
}

// Pile by pile.

/** The cards that the cursor's pile shows. */
export function cardsShown({ position, cursor: { pile } }) {
  if (pile === "foundations") {
    return SUITS.flatMap((suit) => placesOf(position, suit).at(-1)?.card ?? []);
  }
  return placesOf(position, pile).flatMap(({ card, down }) => (card && !down ? card : []));
}

/** The places of cards that would have to leave them, for this card to join the cursor's pile. */
export function inTheWay({ position, cursor: { pile } }, card) {
  const isNeeded = (other) =>
    pile === "foundations"
      ? other?.[1] === card[1] && rankOf(other) <= rankOf(card)
      : other === card;
  return allPlaces(position).filter(
    (place) => isNeeded(place.card) && (stepOf(place.pile) !== pile || place.down),
  );
}

/** Add a card to those that the cursor's pile shows, or take it out if it is one of them. */
export function toggle(draft, card) {
  const { position, cursor } = draft;
  const { foundations, shown, waste } = position;
  if (cardsShown(draft).includes(card)) {
    if (cursor.pile === "foundations") foundations[card[1]] = 0;
    else lift(position, card);
  } else {
    for (const place of inTheWay(draft, card)) lift(position, place.card);
    if (cursor.pile === "foundations") foundations[card[1]] = rankOf(card);
    else if (cursor.pile === "waste")
      waste.splice(waste.findLastIndex(Boolean) + 1, Infinity, card);
    else {
      const column = COLUMNS.indexOf(cursor.pile);
      const others = shown[column].filter((other) => rankOf(other) !== rankOf(card));
      shown[column] = [...others, card].sort((one, other) => rankOf(other) - rankOf(one));
    }
  }
  burySpareCards(draft);
}

/** Take a card off the table. A face-down card of a column stays, without its name. */
function lift(position, card) {
  const place = placeOf(position, card);
  if (SUITS.includes(place.pile)) position.foundations[place.pile] = place.index;
  else if (place.down && place.pile !== "stock") setCard(position, place, null);
  else {
    const [cards, at] = holder(position, place);
    cards.splice(at, 1);
    if (place.pile === "waste" && !cards.some(Boolean)) cards.length = 0;
  }
}

/** Say how many face-down cards the cursor's pile holds. It changes at the end that comes last. */
export function setCount(draft, count) {
  const { position, cursor } = draft;
  const resized = (cards) => [...cards, ...unknown(count)].slice(0, count);
  const column = COLUMNS.indexOf(cursor.pile);
  if (column < 0) position.stock = resized(position.stock);
  else position.hidden[column] = resized(position.hidden[column].reverse()).reverse();
  draft.unasked = draft.unasked.filter((pile) => pile !== cursor.pile);
  burySpareCards(draft);
}

/** No app counts the cards under the top of the waste: they are those that lie nowhere else. */
function burySpareCards({ position, unasked }) {
  const { waste } = position;
  if (!waste.length || unasked.length) return;
  waste.unshift(...unknown(spareCards(position)));
  while (spareCards(position) < 0 && waste.includes(null)) waste.splice(waste.indexOf(null), 1);
}
