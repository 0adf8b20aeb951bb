// The 52 cards to choose from, under a question.

import { PACK, cardName, index, isRed, suitIcon } from "./cards.js";
import { byId, element } from "./dom.js";
import { defineActions } from "./input.js";

const chip = (card) =>
  element(
    "button",
    {
      className: isRed(card) ? "chip red" : "chip",
      ariaLabel: cardName(card),
      value: card,
      dataset: { action: "pick" },
    },
    index(card),
    suitIcon(card[1]),
  );

const chips = PACK.map(chip);
let onPick = null;

/**
 * The `free` cards stand out. Those that are `taken` are faint, but may be picked too, and those
 * that are `chosen` look pressed. With nothing to `pick`, only the question and its note show.
 */
export function drawPicker({ question, note = "", free = [], taken = [], chosen = [], pick }) {
  onPick = pick;
  byId("question").textContent = question;
  byId("question-note").textContent = note;
  byId("picker").hidden = !pick;
  for (const node of chips) {
    const isChosen = chosen.includes(node.value);
    node.ariaPressed = isChosen || null;
    node.classList.toggle("taken", !free.includes(node.value) && !isChosen);
    node.disabled = !free.includes(node.value) && !taken.includes(node.value);
  }
}

byId("picker").append(...chips);
defineActions({ pick: (card) => onPick(card) });
