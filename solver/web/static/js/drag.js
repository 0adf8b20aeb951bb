// Dragging a card, with all that lies on it.

import { TALON } from "./piles.js";

const SLACK = 8; // Pixels that a tap may wander.
const LEAST_COVER = 0.2; // The share of a card that must lie over its target.

/** `targetsOf(card)` lists the piles that take a card, and `drop(card, pile)` tries the move. */
export function enableDragging(table, rules) {
  table.addEventListener("pointerdown", (event) => {
    const card = event.target.closest('[data-card]:is([data-action="card"], [data-action="move"])');
    if (card && event.button === 0) follow(card, event, rules);
  });
}

function follow(card, start, { targetsOf, drop }) {
  const inPile = [...(card.closest(".pile")?.querySelectorAll(".card") ?? [card])];
  const lifted = inPile.slice(inPile.indexOf(card));
  const listening = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
  const putBack = () => lifted.forEach((node) => hold(node, ""));
  let dragged = false;

  listen("pointermove", (event) => {
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    dragged ||= Math.hypot(x, y) > SLACK;
    if (dragged) lifted.forEach((node) => hold(node, `${x}px ${y}px`));
  });
  listen("pointercancel", () => {
    listening.abort();
    putBack();
  });
  listen("pointerup", async () => {
    listening.abort();
    if (!dragged) return;
    swallowClick();
    const pile = card.isConnected && pileUnder(card, targetsOf(card.dataset.card));
    if (pile) await drop(card.dataset.card, pile);
    putBack();
  });
}

function hold(node, offset) {
  node.style.translate = offset;
  node.classList.toggle("dragged", Boolean(offset));
}

/** The pile that the card covers most, of those that take it if it covers any of them. */
function pileUnder(card, targets) {
  const box = card.getBoundingClientRect();
  const covered = [...document.querySelectorAll(".pile")]
    .map((node) => ({ pile: node.dataset.pile, own: node.contains(card), cover: cover(box, node) }))
    .filter(({ pile, cover }) => cover >= LEAST_COVER && !TALON.includes(pile))
    .sort((one, other) => other.cover - one.cover);
  if (covered[0]?.own) return null;
  return (covered.find(({ pile }) => targets.includes(pile)) ?? covered[0])?.pile;
}

function cover(box, node) {
  const other = node.getBoundingClientRect();
  const width = Math.min(box.right, other.right) - Math.max(box.left, other.left);
  const height = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
  return (Math.max(width, 0) * Math.max(height, 0)) / (box.width * box.height);
}

/** A mouse ends a drag with a click, which must not count as a tap. */
function swallowClick() {
  const swallow = (event) => event.stopPropagation();
  addEventListener("click", swallow, true);
  setTimeout(() => removeEventListener("click", swallow, true));
}
