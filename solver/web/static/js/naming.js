// Naming the cards that turn up in a real game, and correcting those that were named wrongly.
//
// A correction is { wrong, turnedUp }. `wrong` is the name that was given to another card. With
// `turnedUp`, the true card of that name has just turned up.

import { PACK, symbol } from "./cards.js";
import { byId } from "./dom.js";
import { defineActions } from "./input.js";
import { drawPicker } from "./picker.js";
import { TALON, placeOf, samePlace, whereabouts } from "./piles.js";
import { fanWidth } from "./play.js";
import { nameCard, showCorrected, state, update, viewOf } from "./state.js";
import { drawTable } from "./table.js";

const known = () => PACK.filter((card) => !state.view.unseen.includes(card));
const suspect = (wrong) => update({ correction: { wrong } });

/** Give the wrongly named card its right name, or none. If that costs any moves, ask first. */
async function correct(right) {
  const { game, view: before, correction } = state;
  const { wrong, turnedUp } = correction;
  const view = await viewOf(game, { correct: [wrong, right] });
  const act = async () => {
    showCorrected(view);
    if (turnedUp && !view.cost && samePlace(view.ask, before.ask)) await nameCard(wrong);
  };
  if (!view.cost) return act();
  const title = `Is the “${symbol(wrong)}” really ${right ? symbol(right) : "unknown"}?`;
  return update({ doubt: { title, text: view.cost, label: "Yes, correct it", act } });
}

/** A card has turned up that is known to lie elsewhere. */
async function clash(card) {
  const [title, text] = (await viewOf(state.game, { clash: card })).clash;
  const act = () => update({ doubt: null });
  const doubt = { title, text, label: "It is here: swap", act, offersTable: true };
  update({ correction: { wrong: card, turnedUp: true }, doubt });
}

function drawQuestion() {
  const { ask, position, unseen } = state.view;
  // A card that is asked for must show, also deep in a long turn of the stock.
  const waste = ask.pile === "waste" ? position.waste.slice(0, ask.index + fanWidth()) : null;
  const look = (place) => ({ marks: [samePlace(place, ask) && "marked"] });
  drawTable({ ...position, waste: waste ?? position.waste }, { look, fan: fanWidth() });
  const pick = (card) => (unseen.includes(card) ? nameCard(card) : clash(card));
  drawPicker({ question: ask.question, free: unseen, taken: known(), pick });
  return "ask";
}

/** Every card that has a name lies open, so that the player can compare the two tables. */
function drawCorrection() {
  const { position, unseen } = state.view;
  const { wrong, turnedUp } = state.correction;
  const look = ({ card }) => ({
    open: true,
    marks: [card && card === wrong && "marked"],
    ...(card && !turnedUp && !state.doubt && { action: "suspect", value: card }),
  });
  drawTable(position, { look, spread: TALON.filter((pile) => position[pile].some(Boolean)) });
  const place = wrong && placeOf(position, wrong);
  byId("forget").hidden = !place || !(place.down || place.pile === "waste");
  if (!place) drawPicker({ question: "Which card is wrong?", free: known(), pick: suspect });
  else {
    drawPicker({
      question: `What is the “${symbol(wrong)}” ${whereabouts(place)}?`,
      free: unseen,
      taken: turnedUp ? [] : known().filter((card) => card !== wrong),
      pick: correct,
    });
  }
  return "correct";
}

/** Draw the question or the correction, and return the panel's mode. */
export const drawNaming = () => (state.correction ? drawCorrection() : drawQuestion());

defineActions({
  correct: () => update({ correction: {}, chosen: null }),
  suspect,
  forget: () => correct(null),
});
