// Naming the cards that turn up in a real game, and correcting those that were named wrongly.
//
// A correction is { wrong, turnedUp, agreed }. `wrong` is the name that was given to another card.
// With `turnedUp`, the true card of that name has just turned up; the player has first to agree.

import { PACK, symbol } from "./cards.js";
import { byId, counted, heading, paragraph, patch } from "./dom.js";
import { putAway } from "./earlier.js";
import { defineActions } from "./input.js";
import { say } from "./notice.js";
import { drawPicker } from "./picker.js";
import { TALON, placeOf, samePlace, whereabouts } from "./piles.js";
import { fanWidth } from "./play.js";
import { setMoves, showGame, state, update, viewOf } from "./state.js";
import { drawTable } from "./table.js";

const known = () => PACK.filter((card) => !state.view.unseen.includes(card));
const amend = (fields) => update({ correction: { ...state.correction, ...fields } });
const suspect = (wrong) => amend({ wrong });
const nameCard = (card) => setMoves([...state.game.moves, card]);

/** Give the wrongly named card its right name, or none. A known card changes places with it. */
async function correct(right) {
  const {
    game,
    view: { ask },
    correction: { wrong, turnedUp },
  } = state;
  const view = await viewOf(game, { correct: [wrong, right] });
  const dropped = game.moves.length - view.game.moves.length;
  const undone = state.view.length - view.length;
  if (dropped) putAway({ game });
  showGame({ ...game, solution: null, plan: null }, view);
  if (turnedUp && !dropped && samePlace(view.ask, ask)) await nameCard(wrong);
  const outcome = `The card named ${symbol(wrong)} is now ${right ? symbol(right) : "unknown"}.`;
  const loss = ` With it, the last ${counted(undone, "move")} cannot be made. The cards are kept.`;
  say(dropped ? outcome + loss : outcome);
}

export function drawClash(card, place) {
  patch(byId("clash"), [
    heading(`${symbol(card)} is already ${whereabouts(place)}`),
    paragraph(`If you are sure that ${symbol(card)} is here, the other card was named wrongly.`),
  ]);
}

function question({ ask: { pile, index }, position }) {
  if (pile !== "waste") return `Which card turned up in column ${pile}?`;
  const above = position.waste.length - index - 1;
  return `Which card is ${above ? `${above} below the waste's top` : "on top of the waste"}?`;
}

function drawQuestion() {
  const { view } = state;
  const { ask, position, unseen } = view;
  // A card that is asked for must show, also deep in a long turn of the stock.
  const waste = ask.pile === "waste" ? position.waste.slice(0, ask.index + fanWidth()) : null;
  const look = (place) => ({ marks: [samePlace(place, ask) && "marked"] });
  drawTable({ ...position, waste: waste ?? position.waste }, { look, fan: fanWidth() });
  const pick = (card) =>
    unseen.includes(card) ? nameCard(card) : amend({ wrong: card, turnedUp: true });
  drawPicker({ question: question(view), free: unseen, taken: known(), pick });
  return "ask";
}

/** Every card that has a name lies open, so that the player can compare the two tables. */
function drawCorrection() {
  const {
    view: { position, unseen },
    correction: { wrong, turnedUp, agreed },
  } = state;
  const look = ({ card }) => ({
    open: true,
    marks: [card && card === wrong && "marked"],
    ...(card && !turnedUp && { action: "suspect", value: card }),
  });
  drawTable(position, { look, spread: TALON.filter((pile) => position[pile].some(Boolean)) });
  const place = wrong && placeOf(position, wrong);
  byId("forget").hidden = !place || !(place.down || place.pile === "waste");
  if (!place) {
    drawPicker({ question: "Which card is wrong?", free: known(), pick: suspect });
    return "correct";
  }
  if (turnedUp && !agreed) {
    drawClash(wrong, place);
    return "clash";
  }
  drawPicker({
    question: `What is the “${symbol(wrong)}” ${whereabouts(place)}?`,
    free: unseen,
    taken: turnedUp ? [] : known().filter((card) => card !== wrong),
    pick: correct,
  });
  return "correct";
}

/** Draw the question or the correction, and return the panel's mode. */
export const drawNaming = () => (state.correction ? drawCorrection() : drawQuestion());

defineActions({
  correct: () => update({ correction: {}, chosen: null }),
  suspect,
  agree: () => amend({ agreed: true }),
  forget: () => correct(null),
  keep: () => update({ correction: null }),
});
