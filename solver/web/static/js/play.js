// The table during play: turns taps, drags and keys into moves. The server lists the legal ones.

import { SUITS, symbol } from "./cards.js";
import { byId } from "./dom.js";
import { enableDragging } from "./drag.js";
import { defineActions, submit } from "./input.js";
import { say } from "./notice.js";
import { TALON, pileName, placesOf } from "./piles.js";
import { play, setMoves, state, update } from "./state.js";
import { drawTable } from "./table.js";

const WIDEST_FAN = 3;

const cardOf = (move) => move.split("-")[0];
const pileOf = (move) => (move.endsWith("-F") ? move[1] : move.split("-")[1]);
const movesOf = (card) => state.view.legal_moves.filter((move) => move.startsWith(`${card}-`));
const moveTo = (card, pile) => `${card}-${SUITS.includes(pile) ? "F" : pile}`;
const isTurn = (move) => move === "draw" || move === "recycle";

export const fanWidth = () => Math.min(state.view.request.rules.draw, WIDEST_FAN);
export const turnStock = () => play(state.view.position.stock.length ? "draw" : "recycle");

export function choose(moves) {
  update({ chosen: moves });
  if (moves) byId("table").querySelector(".target")?.focus({ preventScroll: true });
}

function refuse(text) {
  choose(null);
  say(state.view.moves_left === 0 ? "The clock has run out." : text, "error");
}

function tapCard(card) {
  const moves = movesOf(card);
  if (!moves.length) return refuse(`${symbol(card)} has no move.`);
  if (moves.length === 1) return play(moves[0]);
  return choose(String(state.chosen) === String(moves) ? null : moves);
}

/** A pile's key chooses its cards, and the next key their target. The same key again takes any. */
export function pressPile(pile) {
  const { chosen, view } = state;
  const isHome = (move) => move.endsWith("-F");
  const own =
    pile === "F"
      ? view.legal_moves.filter(isHome)
      : placesOf(view.position, pile).flatMap(({ card }) => movesOf(card));
  const name = pile === "F" ? "a foundation" : pileName(pile).replace("waste", "the waste");
  if (chosen) {
    const again = pile !== "F" && own.includes(chosen[0]);
    const move =
      chosen.find((each) => each.endsWith(`-${pile}`)) ??
      (again && (chosen.find(isHome) ?? chosen[0]));
    return move ? play(move) : refuse(`${symbol(cardOf(chosen[0]))} cannot go to ${name}.`);
  }
  if (!own.length) return refuse(`No card can ${pile === "F" ? "go to" : "leave"} ${name}.`);
  return pile === "F" ? play(own[0]) : choose(own);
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
  const { chosen } = state;
  const { pile, card, down } = place;
  if (pile === "stock") return stockLook(place, advised);
  const aims = (move) => isTop(place) && pileOf(move) === pile;
  const arrival = chosen?.find(aims);
  if (arrival) return { marks: ["target"], action: "move", value: arrival };
  const inReach = card && !down && (isTop(place) || !["waste", ...SUITS].includes(pile));
  return {
    marks: [
      inReach && (chosen ?? [advised]).some((move) => cardOf(move) === card) && "marked",
      inReach && !movesOf(card).length && "stuck",
      !chosen && aims(advised) && "target",
    ],
    ...(inReach && { action: "card", value: card }),
  };
}

/** Draw the game, with the `advised` move marked. A `core` lies face up, and the rest is dimmed. */
export function drawPlay({ advised, core = [] }) {
  const { position, won } = state.view;
  const look = (place) => {
    const usual = playLook(place, advised ?? undefined);
    if (!core.length || place.index < 0) return usual;
    const open = core.includes(place.card);
    return { ...usual, open, marks: [...(usual.marks ?? []), open ? "core" : "dimmed"] };
  };
  const spread = TALON.filter((pile) => position[pile].some((card) => core.includes(card)));
  drawTable(position, { look, spread, fan: fanWidth(), banner: won ? "Won!" : "" });
}

defineActions({
  card: tapCard,
  move: play,
  turn: turnStock,
  undo: () => setMoves(state.game.moves.slice(0, -1)),
  redo: () => play(state.game.undone[0]),
});

enableDragging(byId("table"), {
  targetsOf: (card) => movesOf(card).map(pileOf),
  drop: (card, pile) => submit("move", () => play(moveTo(card, pile))),
});
