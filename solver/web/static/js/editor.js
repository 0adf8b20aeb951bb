// Entering a position by tapping its cards.

import { SUITS } from "./cards.js";
import { byId } from "./dom.js";
import { add, freeCards, mark, put, remove, stepBack, swap, takenCards } from "./draft.js";
import { putAway } from "./earlier.js";
import { defineActions } from "./input.js";
import { drawClash } from "./naming.js";
import { say } from "./notice.js";
import { drawPicker } from "./picker.js";
import { COLUMNS, TALON, pileName, placeOf, placesOf, samePlace } from "./piles.js";
import { showGame, state, update, viewOf } from "./state.js";
import { drawTable } from "./table.js";

function edit(change, ...args) {
  change(state.draft, ...args);
  update({ correction: null });
}

/** The place that a tap marks. The waste's own spot takes new cards. */
function destination(value) {
  const [pile, index] = value.split(":");
  const size = placesOf(state.draft.position, pile).length;
  if (SUITS.includes(pile)) return { pile, index: size - 1 };
  return { pile, index: pile === "stock" && size ? Math.max(index, 0) : Number(index) };
}

function look(place) {
  const {
    draft: { position, cursor },
    correction,
  } = state;
  const covered = place.index < 0 && placesOf(position, place.pile).length;
  if (covered && !TALON.includes(place.pile)) return {};
  const clashes = correction && place.card === correction.wrong;
  const adding = samePlace(cursor, { pile: "waste", index: -1 });
  const latest = adding && samePlace(place, placesOf(position, "waste").at(-1));
  return {
    open: true,
    sign: place.pile === "waste" && "+",
    marks: [samePlace(place, cursor) && "marked", clashes && "target", latest && "latest"],
    action: "mark",
    value: `${place.pile}:${place.index}`,
  };
}

function question({ position, guide, cursor: { pile, index } }) {
  if (SUITS.includes(pile)) return `Top card of the ${pileName(pile)}`;
  if (pile === "waste" && index < 0) return `Add card ${position.waste.length + 1} to the waste`;
  if (!COLUMNS.includes(pile)) return `Card ${Math.max(index + 1, 1)} of the ${pile}`;
  const { down, card } = placesOf(position, pile)[index] ?? {};
  if (guide && card && pile === "7" && position.shown.flat().every(Boolean)) {
    return "Is this your table? Press Done";
  }
  return `Column ${pile}: ${down ? `face-down card ${index + 1}` : "face-up card"}`;
}

/** Draw the draft, and return the panel's mode. */
export function drawEditor() {
  const { draft, correction } = state;
  const { position, cursor } = draft;
  const stockMatters = cursor.pile === "stock" || position.stock.some(Boolean);
  drawTable(position, { look, editing: true, spread: stockMatters ? TALON : ["waste"] });
  if (correction) {
    drawClash(correction.wrong, placeOf(position, correction.wrong));
    return "edit-clash";
  }
  const free = freeCards(draft);
  const pick = (card) => {
    if (free.includes(card) || samePlace(placeOf(position, card), cursor)) return edit(put, card);
    return update({ correction: { wrong: card } });
  };
  drawPicker({ question: question(draft), free, taken: takenCards(draft), pick });
  const inColumn = COLUMNS.includes(cursor.pile);
  byId("edit-add-up").disabled = !inColumn && cursor.pile !== "waste";
  byId("edit-add-down").disabled = !inColumn;
  byId("edit-remove").disabled = cursor.index < 0;
  if (document.activeElement !== byId("edit-pass")) byId("edit-pass").value = position.recycles + 1;
  return "edit";
}

async function finish() {
  const { position, rules, moves, guide } = state.draft;
  const game = { deal: position, rules, moves, guide };
  const view = await viewOf(game);
  putAway({ game: state.game }, { game: view.game });
  showGame(game, view, { draft: null });
}

function cancel() {
  putAway({ draft: state.draft });
  update({ draft: null });
  say("Any cards that you entered are kept under New game, Earlier games.");
}

function togglePiles() {
  byId("edit-more").hidden = !byId("edit-more").hidden;
  byId("edit-piles").ariaExpanded = !byId("edit-more").hidden;
}

defineActions({
  mark: (value) => edit(mark, destination(value)),
  swap: () => edit(swap, state.correction.wrong),
  "edit-unknown": () => edit(put, null),
  "edit-back": () => edit(stepBack),
  "edit-add-up": () => edit(add, false),
  "edit-add-down": () => edit(add, true),
  "edit-remove": () => edit(remove),
  "edit-piles": togglePiles,
  "edit-cancel": cancel,
  "edit-done": finish,
});

byId("edit-pass").addEventListener("input", ({ target }) => {
  edit(({ position }) => Object.assign(position, { recycles: Math.max(target.value - 1, 0) }));
});
