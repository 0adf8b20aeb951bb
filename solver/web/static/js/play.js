// The table during play: turns taps, drags and keys into moves. The server lists the legal ones.

import { SUITS, symbol } from "./cards.js";
import { byId } from "./dom.js";
import { enableDragging } from "./drag.js";
import { defineActions, submit } from "./input.js";
import { say } from "./notice.js";
import { TALON, pileName, placesOf } from "./piles.js";
import { play, state, stepBack, update } from "./state.js";
import { WIDEST_FAN, drawTable } from "./table.js";

const cardOf = (move) => move.split("-")[0];
const pileOf = (move) => (move.endsWith("-F") ? move[1] : move.split("-")[1]);
const movesOf = (card) => state.view.legal_moves.filter((move) => move.startsWith(`${card}-`));
const moveTo = (card, pile) => `${card}-${SUITS.includes(pile) ? "F" : pile}`;
const isTurn = (move) => move === "draw" || move === "recycle";

export const fanWidth = () => Math.min(state.view.request.rules.draw, WIDEST_FAN);
const turnStock = () => play(state.view.position.stock.length ? "draw" : "recycle");

export function choose(chosen) {
  update({ chosen });
  if (chosen) byId("table").querySelector(".target")?.focus({ preventScroll: true });
}

function refuse(text) {
  choose(null);
  say(state.view.moves_left === 0 ? "The clock has run out." : text, "error");
}

function tapCard(card) {
  const moves = movesOf(card);
  if (!moves.length) return refuse(`${symbol(card)} has no move.`);
  if (moves.length === 1) return play(moves[0]);
  return choose(String(state.chosen?.moves) === String(moves) ? null : { moves });
}

function nameOf(pile) {
  return { F: "a foundation", waste: "the waste" }[pile] ?? pileName(pile);
}

/**
 * A pile's key chooses it, whether or not it has a move, and the next key is the target. The same
 * key again takes any target, and F by itself plays any card home.
 */
export function pressPile(pile) {
  const { chosen, view } = state;
  const isHome = (move) => move.endsWith("-F");
  if (!chosen && pile === "F") {
    const move = view.legal_moves.find(isHome);
    return move ? play(move) : refuse("No card can go to a foundation.");
  }
  const own =
    pile === "F" ? [] : placesOf(view.position, pile).flatMap(({ card }) => movesOf(card));
  if (!chosen) return choose({ moves: own, pile });
  const { moves } = chosen;
  const isAgain = chosen.pile === pile || own.includes(moves[0]);
  const move = isAgain
    ? (moves.find(isHome) ?? moves[0])
    : moves.find((each) => each.endsWith(`-${pile}`));
  if (move) return play(move);
  if (isAgain) return refuse(`No card can leave ${nameOf(pile)}.`);
  const what = chosen.pile
    ? `No card of ${nameOf(chosen.pile)} can`
    : `${symbol(cardOf(moves[0]))} cannot`;
  return refuse(`${what} go to ${nameOf(pile)}.`);
}

function isTop({ pile, index }) {
  const size = placesOf(state.view.position, pile).length;
  return pile === "stock" ? index === Math.min(size - 1, 0) : index === size - 1;
}

function stockLook(place, advised) {
  if (!isTop(place)) return {};
  const sign = state.view.legal_moves.includes("recycle") ? "↻" : "✕";
  return { sign, marks: [isTurn(advised) && "marked"], action: "turn", repeats: true };
}

function playLook(place, advised = "") {
  const chosen = state.chosen?.moves;
  const { pile, card, down } = place;
  if (pile === "stock") return stockLook(place, advised);
  const aims = (move) => isTop(place) && pileOf(move) === pile;
  const arrival = chosen?.find(aims);
  if (arrival) return { marks: ["target"], action: "move", value: arrival };
  const inReach = card && !down && (isTop(place) || !["waste", ...SUITS].includes(pile));
  return {
    marks: [
      inReach && (chosen ?? [advised]).some((move) => cardOf(move) === card) && "marked",
      !chosen?.length && state.chosen?.pile === pile && isTop(place) && "marked",
      inReach && !movesOf(card).length && "stuck",
      !chosen && aims(advised) && "target",
    ],
    ...(inReach && { action: "card", value: card }),
  };
}

const pilesWith = (position, cards) =>
  TALON.filter((pile) => position[pile].some((card) => cards.includes(card)));

const namedMark = ({ card, down }, named) => !down && named.includes(card) && "named";

/**
 * Draw the game, with the `advised` move marked and the face-up cards that are `named` outlined.
 * A `core` is turned face up, and the rest is dimmed.
 */
export function drawPlay({ advised, core = [], named = [] }) {
  const { position, won } = state.view;
  const look = (place) => {
    const { marks = [], ...usual } = playLook(place, advised ?? undefined);
    const open = core.includes(place.card);
    const coreMark = core.length && place.index >= 0 && (open ? "core" : "dimmed");
    return { ...usual, open, marks: [...marks, coreMark, namedMark(place, named)] };
  };
  const spread = pilesWith(position, core);
  drawTable(position, { look, spread, fan: fanWidth(), banner: won ? "Won!" : "" });
}

/** Draw another moment of the game, only to look at. */
export function drawStill(position, named = []) {
  const look = (place) => ({ marks: [namedMark(place, named)] });
  const spread = pilesWith(position, named).filter((pile) => pile === "waste");
  drawTable(position, { look, spread, fan: fanWidth() });
}

defineActions({
  card: tapCard,
  move: play,
  turn: turnStock,
  undo: stepBack,
  redo: () => play(state.game.undone[0]),
});

enableDragging(byId("table"), {
  targetsOf: (card) => movesOf(card).map(pileOf),
  drop: (card, pile) => submit("move", () => play(moveTo(card, pile))),
});
