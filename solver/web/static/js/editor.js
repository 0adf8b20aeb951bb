// Entering a position: a fresh deal card by card, and a game under way pile by pile.

import { PACK, SUITS, rankOf, symbol } from "./cards.js";
import { byId, counted, element, patch } from "./dom.js";
import * as drafts from "./draft.js";
import { putAway, same } from "./earlier.js";
import { defineActions } from "./input.js";
import { say } from "./notice.js";
import { drawPicker } from "./picker.js";
import { COLUMNS, TALON, allPlaces, placeOf, placesOf, samePlace, whereabouts } from "./piles.js";
import { showCorrected, showGame, state, update, viewOf } from "./state.js";
import { WIDEST_FAN, drawTable } from "./table.js";

const LARGEST_STOCK = 24;
const PILE_WORDS = {
  foundations: ["The foundations", "Tap the top card of each one that holds any cards."],
  waste: ["The waste", "Tap the turned cards that you can see, ending with the one on top."],
  stock: [
    "How many cards are left in the stock?",
    "Count only those not yet turned. If no number shows, count them as you turn them, then undo.",
  ],
};
const RUN_NOTE = "Tap all its face-up cards, if it has any. A second tap takes a card out.";

function edit(change, ...args) {
  change(state.draft, ...args);
  update({ doubt: null });
}

/** Ask before a card is taken from the place where it was entered. */
function askToMove(place, label, change, card) {
  const name = symbol(place.card);
  const title = `${name} is already ${whereabouts(place)}`;
  const text = `If you are sure that ${name} belongs here, it will leave that place.`;
  update({ doubt: { title, text, label, card: place.card, act: () => edit(change, card) } });
}

const namedCards = (position) => allPlaces(position).flatMap(({ card }) => card ?? []);
const allBut = (cards) => PACK.filter((card) => !cards.includes(card));
const isDoubted = ({ card }) => card && card === state.doubt?.card;

// Card by card.

function pickCard(card) {
  const { position, cursor } = state.draft;
  const place = placeOf(position, card);
  if (!place || samePlace(place, cursor)) edit(drafts.put, card);
  else askToMove(place, "It is here: swap", drafts.swap, card);
}

function cardWords({ position, cursor: { pile, index } }) {
  const { down } = placesOf(position, pile)[index];
  const note =
    down || !COLUMNS.includes(pile)
      ? "Press Done at any time: the cards that you have not named stay unknown."
      : "Tap it below. If the game has begun, press Under way.";
  if (!COLUMNS.includes(pile)) return [`Card ${index + 1} of the ${pile}`, note];
  return [`Column ${pile}: ${down ? `face-down card ${index + 1}` : "face-up card"}`, note];
}

function drawByCard(draft) {
  const { position, cursor } = draft;
  const look = (place) => ({
    open: true,
    marks: [samePlace(place, cursor) && "marked", isDoubted(place) && "target"],
    ...(place.index >= 0 &&
      !SUITS.includes(place.pile) && { action: "mark", value: `${place.pile}:${place.index}` }),
  });
  const stockMatters = cursor?.pile === "stock" || position.stock.some(Boolean);
  drawTable(position, { look, roomy: true, spread: stockMatters ? TALON : ["waste"] });
  if (!cursor) {
    drawPicker({
      question: "Is this your table?",
      note: "Press Done, or tap a card to change it.",
    });
    return;
  }
  const [question, note] = cardWords(draft);
  const taken = namedCards(position).filter(
    (card) => !SUITS.includes(placeOf(position, card).pile),
  );
  drawPicker({ question, note, free: allBut(namedCards(position)), taken, pick: pickCard });
}

// Pile by pile.

function pickForPile(card) {
  const { draft } = state;
  const run = COLUMNS.includes(draft.cursor.pile) ? drafts.cardsShown(draft) : [];
  if (run.length && run.every((other) => Math.abs(rankOf(other) - rankOf(card)) > 1)) {
    const cards = run.map(symbol).join(" ");
    throw new Error(
      `${symbol(card)} does not join ${cards}. For another column, press Next first.`,
    );
  }
  const [place] = drafts.inTheWay(draft, card);
  if (place) askToMove(place, "It is here: move it", drafts.toggle, card);
  else edit(drafts.toggle, card);
}

function talonWords({ stock, waste }) {
  return `The stock holds ${counted(stock.length, "card")}, and the waste ${waste.length}.`;
}

function drawCounts({ position, cursor: { pile }, unasked }) {
  const column = COLUMNS.indexOf(pile);
  const [cards, most] =
    column < 0 ? [position.stock, LARGEST_STOCK] : [position.hidden[column], column];
  const button = (_, count) => {
    const ariaPressed = count === cards.length && !unasked.includes(pile);
    return element(
      "button",
      { value: count, ariaPressed, dataset: { action: "count" } },
      `${count}`,
    );
  };
  const label = column < 0 ? [] : [element("span", {}, "Face down")];
  patch(byId("counts"), [...label, ...Array.from({ length: most + 1 }, button)]);
}

function drawByPile(draft) {
  const { position, cursor, unasked } = draft;
  const look = (place) => {
    const step = drafts.stepOf(place.pile);
    const isBare = place.index >= 0 || !placesOf(told, place.pile).length;
    return {
      sign: unasked.includes(step) && "?",
      marks: [step === cursor?.pile && isBare && "asked", isDoubted(place) && "target"],
      ...(isBare && { action: "mark", value: step }),
    };
  };
  const ifTold = (pile, cards) => (unasked.includes(pile) ? [] : cards);
  const hidden = COLUMNS.map((pile, column) => ifTold(pile, position.hidden[column]));
  const told = { ...position, hidden, stock: ifTold("stock", position.stock) };
  const isLong = cursor?.pile === "waste" && position.waste.filter(Boolean).length > WIDEST_FAN;
  drawTable(told, { look, fan: WIDEST_FAN, counted: true, spread: isLong ? ["waste"] : [] });
  if (!cursor) {
    const question = draft.corrects ? "Tap a pile to correct it" : "Is this your table?";
    const note = draft.corrects ? "Then press Done." : "Press Done, or tap a pile to change it.";
    drawPicker({ question, note: unasked.length ? note : `${talonWords(position)} ${note}` });
    return;
  }
  const [question, note] = PILE_WORDS[cursor.pile] ?? [
    `Column ${cursor.pile}`,
    cursor.pile === "1" ? RUN_NOTE : `Count its face-down cards. ${RUN_NOTE}`,
  ];
  const taken = namedCards(position);
  const pick = cursor.pile !== "stock" && pickForPile;
  drawPicker({
    question,
    note,
    free: allBut(taken),
    taken,
    chosen: drafts.cardsShown(draft),
    pick,
  });
}

/** What is wrong with a pile as it was told, if anything. The server checks the rest. */
function faultOf({ position, unasked }, pile) {
  const column = COLUMNS.indexOf(pile);
  if (unasked.includes(pile)) {
    return `Say how many ${column < 0 ? "cards the stock holds" : `face-down cards column ${pile} has`}.`;
  }
  if (column >= 0 && position.hidden[column].length && !position.shown[column].length) {
    return `Column ${pile} has face-down cards, so it needs a face-up card.`;
  }
  const spare = pile === "stock" && !unasked.length && drafts.spareCards(position);
  if (!spare) return null;
  const cure = spare > 0 ? "the top of the waste, " : "";
  const sum = `That makes ${PACK.length - spare} cards, not ${PACK.length}.`;
  return `${sum} Check ${cure}the stock, the foundations and each column.`;
}

/** Stop at the first of these piles that has a fault. */
function check(draft, piles) {
  const pile = draft.byPile && piles.find((each) => faultOf(draft, each));
  if (!pile) return;
  edit(() => (draft.cursor = { pile }));
  throw new Error(faultOf(draft, pile));
}

export function drawEditor() {
  const { draft } = state;
  const { position, cursor, byPile, unasked } = draft;
  (byPile ? drawByPile : drawByCard)(draft);
  const hasCount = byPile && [...COLUMNS.slice(1), "stock"].includes(cursor?.pile);
  if (hasCount) drawCounts(draft);
  const shows = {
    counts: hasCount,
    pass: byPile && cursor?.pile === "stock",
    "edit-cards": byPile && !cursor && !unasked.length,
    "edit-piles": !byPile,
    "edit-unknown": !byPile && cursor,
    "edit-next": byPile && cursor,
    "edit-done": !byPile || !cursor || draft.corrects,
  };
  for (const [id, isShown] of Object.entries(shows)) byId(id).hidden = !isShown;
  byId("edit-next").classList.toggle("primary", byId("edit-done").hidden);
  if (document.activeElement !== byId("edit-pass")) byId("edit-pass").value = position.recycles + 1;
}

async function finish() {
  const { draft, game: before } = state;
  const { position, rules, moves, guide, corrects, fullClock } = draft;
  check(draft, drafts.STEPS);
  const game = corrects ?? { deal: position, rules, moves };
  const view = await viewOf(game, corrects && { table: position });
  const isOnTable =
    corrects && same([corrects.deal, corrects.moves], [before?.deal, before?.moves]);
  // In the guide, Step back returns to the table as it was.
  if (!isOnTable || !guide) putAway({ game: before }, { game: view.game });
  if (isOnTable) showCorrected(view, { guide, fullClock });
  else showGame({ guide, fullClock }, view, { draft: null });
}

function cancel() {
  const { draft } = state;
  const isAsItWas = draft.corrects && same(draft.position, state.view?.position);
  if (!isAsItWas) {
    putAway({ draft });
    say("Any cards that you entered are kept under New game, Earlier games.");
  }
  update({ draft: null });
}

/** Edit the table of the game that is being played. Its guide and its moves stay, if they can. */
export function tableDraft() {
  const { game, view } = state;
  const { deal, rules, moves, held, guide, fullClock = rules.clock } = game;
  const corrects = { deal, rules, moves, held };
  return drafts.enterByPile(
    drafts.draftOf(view.position, { rules: view.rules_left, guide, fullClock, corrects }),
  );
}

function mark(draft, value) {
  const [pile, index] = value.split(":");
  draft.cursor = draft.byPile ? { pile } : { pile, index: Number(index) };
}

function next(draft) {
  check(draft, [draft.cursor.pile]);
  drafts.moveOn(draft);
}

function askByPile(draft) {
  drafts.enterByPile(draft);
  draft.cursor = { pile: drafts.STEPS[0] };
}

defineActions({
  mark: (value) => edit(mark, value),
  count: (value) => edit(drafts.setCount, Number(value)),
  "edit-unknown": () => edit(drafts.put, null),
  "edit-back": () => edit(drafts.moveOn, -1),
  "edit-next": () => edit(next),
  "edit-piles": () => edit(askByPile),
  "edit-cards": () => edit(drafts.enterByCard),
  "edit-cancel": cancel,
  "edit-done": finish,
});

byId("edit-pass").addEventListener("input", ({ target }) => {
  edit(({ position }) => Object.assign(position, { recycles: Math.max(target.value - 1, 0) }));
});
