// How cards look and what they are called. A card is a string such as "TH"; null is unknown.

import { svg } from "./dom.js";

export const RANKS = [..."A23456789TJQK"];
export const SUITS = [..."CDHS"];
export const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
export const PACK = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));

const SUIT_SIGNS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

// The heights of a number card's pips, from 0 to 1: in both side rows, and in the middle row.
const PIPS = {
  2: [[], [0, 1]],
  3: [[], [0, 0.5, 1]],
  4: [[0, 1], []],
  5: [[0, 1], [0.5]],
  6: [[0, 0.5, 1], []],
  7: [[0, 0.5, 1], [0.25]],
  8: [
    [0, 0.5, 1],
    [0.25, 0.75],
  ],
  9: [[0, 1 / 3, 2 / 3, 1], [0.5]],
  T: [
    [0, 1 / 3, 2 / 3, 1],
    [1 / 6, 5 / 6],
  ],
};

export const rankOf = ([rank]) => RANKS.indexOf(rank) + 1;
export const isRed = ([, suit]) => "DH".includes(suit);
export const index = ([rank]) => (rank === "T" ? "10" : rank);
export const symbol = (card) => index(card) + SUIT_SIGNS[card[1]];
export const cardName = ([rank, suit]) => `${RANK_NAMES[rank] ?? rank} of ${SUIT_NAMES[suit]}`;

const art = (name, attributes) => svg("use", { href: `static/art.svg#${name}`, ...attributes });

function pip(suit, x, y, size, upsideDown = false) {
  const scale = (upsideDown ? -size : size) / 100;
  return art(suit, { transform: `translate(${x} ${y}) scale(${scale})` });
}

function picture([rank, suit]) {
  if (rank === "A") return [pip(suit, 50, 78, 54)];
  if (!PIPS[rank]) return [art(rank)];
  const [sides, middle] = PIPS[rank];
  const row = (x, heights) => heights.map((at) => pip(suit, x, 48 + 72 * at, 21, at > 0.5));
  return [...row(28, sides), ...row(50, middle), ...row(72, sides)];
}

export const suitIcon = (suit) =>
  svg("svg", { viewBox: "-55 -55 110 110", "aria-hidden": true }, art(suit));

/** Both faces of a card: the style sheet shows the fine one, or the bold one if cards are small. */
export function face(card) {
  const suit = card[1];
  const rank = (x, y) => svg("text", { x, y }, index(card));
  const court = "JQK".includes(card[0]);
  const side = (...where) => svg("g", { class: "side" }, pip(suit, ...where));
  return svg(
    "svg",
    { viewBox: "0 0 100 140", "aria-hidden": true },
    svg(
      "g",
      { class: "fine" },
      rank(7, 26),
      pip(suit, 84, 17, 19),
      side(17, 44, 19),
      svg("g", { class: "picture" }, ...picture(card)),
    ),
    svg(
      "g",
      { class: "bold" },
      rank(4, 41),
      pip(suit, 77, 25, 35),
      side(22, 68, 35),
      svg(
        "g",
        { class: "picture" },
        court ? art(card[0], { transform: "translate(5 16) scale(.9)" }) : pip(suit, 50, 92, 66),
      ),
    ),
  );
}
