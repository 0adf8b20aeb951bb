// Draws a position on the felt.

import { SUITS, cardName, face, isRed, suitIcon } from "./cards.js";
import { byId, element, patch } from "./dom.js";
import { gliding } from "./motion.js";
import { COLUMNS, TALON, pileName, placesOf } from "./piles.js";

const SPREAD_TITLES = {
  waste: "Waste, with its top card last",
  stock: "Stock, in the order in which it is turned",
};

export const WIDEST_FAN = 3;

const table = byId("table");

/**
 * Draw the table. `look(place)` says how a place looks and acts, with any of: `marks`, its classes;
 * `open`, to show its card though it is face down; `sign`, for an empty pile; and `action`, `value`
 * and `repeats`, for a tap. The stock and the waste, if named in `spread`, lie below the columns.
 * A `roomy` table leaves room to tap each covered card, and a `counted` one counts a column's backs.
 */
export function drawTable(position, { look, spread = [], fan = 1, banner = "", roomy, counted }) {
  const button = (place) => placeButton(place, look(place));
  const cardsOf = (name) => placesOf(position, name);
  const stacked = (name) => (spread.includes(name) ? [] : cardsOf(name));
  const pile = (name, ...cards) =>
    element(
      "div",
      { className: "pile", dataset: { pile: name } },
      button({ pile: name, index: -1 }),
      ...cards,
    );
  const spreadOut = (name) => [
    element("h3", {}, SPREAD_TITLES[name]),
    ...cardsOf(name).map(button),
  ];
  const parts = [
    pile("stock", ...stacked("stock").slice(0, 1).map(button), counter(position.stock)),
    pile("waste", ...fanned(stacked("waste").slice(-fan).map(button)), counter(stacked("waste"))),
    ...SUITS.map((suit) => pile(suit, ...cardsOf(suit).slice(-2).map(button))),
    ...COLUMNS.map((name, column) =>
      asColumn(pile(name, counted && counter(position.hidden[column])), cardsOf(name).map(button)),
    ),
    element(
      "div",
      { className: "spread" },
      ...TALON.filter((name) => spread.includes(name) && position[name].length).flatMap(spreadOut),
    ),
    element("p", { className: "banner" }, banner),
  ];
  const focused = table.contains(document.activeElement) && { ...document.activeElement.dataset };
  gliding(table, !roomy, () => {
    table.classList.toggle("roomy", Boolean(roomy));
    patch(table, parts);
    // Only the cards that are new to their places lack a face.
    for (const node of table.querySelectorAll("[data-card]:empty")) {
      node.append(face(node.dataset.card));
    }
    scrollToMark();
  });
  if (focused.place) refocus(focused);
}

function placeButton(place, { marks = [], open, sign, action, value = "", repeats }) {
  const node = place.index < 0 ? spot(place, sign) : cardButton(place, open);
  node.classList.add(...marks.filter(Boolean));
  node.dataset.place = `${place.pile}:${place.index}`;
  node.disabled = !action;
  if (action) Object.assign(node, { value }).dataset.action = action;
  if (repeats) node.dataset.repeats = "";
  if (node.matches(".stuck")) node.tabIndex = -1;
  return node;
}

function spot({ pile }, sign) {
  const content = SUITS.includes(pile) ? suitIcon(pile) : sign;
  return element("button", { className: "spot", ariaLabel: pileName(pile) }, content);
}

function cardButton({ pile, card, down }, open) {
  const node = element("button", { className: "card" });
  if (card && (open || !down)) {
    node.dataset.card = card;
    node.classList.toggle("red", isRed(card));
    node.classList.toggle("peeked", down && pile !== "stock");
    node.ariaLabel = `${cardName(card)}, ${down ? "face down, " : ""}${pileName(pile)}`;
  } else {
    node.classList.add(down ? "back" : "blank");
    if (!down) node.append("?");
    node.ariaLabel = `${down ? "face-down" : "unknown"} card, ${pileName(pile)}`;
  }
  return node;
}

/** The style sheet needs the counts of covered faces and backs, for the column's least height. */
function asColumn(pile, cards) {
  const isBack = (card) => card.matches(".back");
  const backs = cards.filter(isBack).length;
  pile.classList.add("column");
  pile.style.setProperty("--backs", backs);
  pile.style.setProperty("--faces", Math.max(cards.length - backs - 1, 0));
  for (const card of cards) {
    pile.append(element("div", { className: isBack(card) ? "step down" : "step" }, card));
  }
  return pile;
}

function fanned(cards) {
  cards.forEach((card, at) => {
    card.style.setProperty("--fan", at);
    card.classList.toggle("fanned", at < cards.length - 1);
  });
  return cards;
}

const counter = ({ length }) => length > 0 && element("span", { className: "count" }, `${length}`);

/** On a small screen the table scrolls, so that no card has to shrink out of reach. */
function scrollToMark() {
  table.querySelector(".marked, .asked")?.scrollIntoView({ block: "nearest" });
}

/** Keep the keyboard on the same card, or else near where it was. */
function refocus({ card, place }) {
  const pile = place.split(":")[0];
  const choices = [`[data-card="${card}"]`, `[data-place="${place}"]`, `[data-place^="${pile}:"]`];
  const found = [...choices, "button"].map((choice) => table.querySelector(`${choice}:enabled`));
  found.find(Boolean)?.focus({ preventScroll: true });
}
