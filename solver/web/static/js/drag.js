// Dragging a card, with all that lies on it.

import { TALON } from "./piles.js";

const SLACK = 8; // Pixels that a finger moves before the card follows it.
const LONGEST_TAP = 0.45; // A slide of less than this share of a card's width is still a tap.
const LEAST_COVER = 0.2; // The share of a card that must lie over its target.

let isReleased = false; // Whether the press has been dealt with, so that its click must not count.

/** `targetsOf(card)` lists the piles that take a card, and `drop(card, pile)` tries the move. */
export function enableDragging(table, rules) {
  addEventListener("pointerdown", () => (isReleased = false), true);
  addEventListener("click", (event) => isReleased && event.detail && event.stopPropagation(), true);
  table.addEventListener("pointerdown", (event) => {
    const node = event.target.closest(
      '[data-action="card"], [data-action="move"], [data-action="turn"]',
    );
    if (node && event.button === 0) follow(node, event, rules);
  });
}

function follow(node, start, { targetsOf, drop }) {
  const { card } = node.dataset;
  const inPile = [...(node.closest(".pile")?.querySelectorAll(".card") ?? [node])];
  const lifted = card ? inPile.slice(inPile.indexOf(node)) : [];
  const listening = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
  const putBack = () => lifted.forEach((each) => hold(each, ""));
  let farthest = 0;

  listen("pointermove", (event) => {
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    farthest = Math.max(farthest, Math.hypot(x, y));
    if (farthest > SLACK) lifted.forEach((each) => hold(each, `${x}px ${y}px`));
  });
  listen("pointercancel", () => {
    listening.abort();
    putBack();
  });
  listen("pointerup", async () => {
    listening.abort();
    // Browsers differ on how far a tap may slide, so this decides for all of them.
    const isTap = farthest < LONGEST_TAP * node.offsetWidth;
    if (isTap) {
      const { clientX, clientY } = start;
      putBack();
      node.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1, clientX, clientY }));
    }
    isReleased = true;
    const pile = !isTap && card && node.isConnected && pileUnder(node, targetsOf(card));
    if (pile) await drop(card, pile);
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
