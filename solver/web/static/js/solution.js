// Stepping and auto-playing through a solution: { from, moves, words, verdict, text }.
// It stays with the game, and shows whenever the game is on its line.

import { byId, element, sleep } from "./dom.js";
import { defineActions, inTurn, watchInput } from "./input.js";
import { progressIn, setMoves, state, update } from "./state.js";

const PAUSE = 650;

let listed = null; // The solution whose moves the list shows.
let autoPlay = null; // A token for the auto-play that is running.

const movesMade = () => progressIn(state.game.solution);

export const nextInSolution = () => state.game.solution?.moves[movesMade()];

function goTo(count) {
  const { from, moves } = state.game.solution;
  return setMoves([...from, ...moves.slice(0, count)]);
}

const step = () => goTo(movesMade() + 1);

async function runAutoPlay() {
  const token = (autoPlay = {});
  const goesOn = () => autoPlay === token && nextInSolution() && !state.draft;
  while (goesOn()) {
    const before = state.view;
    await inTurn(() => goesOn() && step());
    if (state.view === before) break;
    await sleep(PAUSE);
  }
  if (autoPlay === token) pause();
}

function pause() {
  if (!autoPlay) return;
  autoPlay = null;
  update();
}

function list({ moves, words }) {
  const item = (text, value) =>
    element(
      "li",
      { className: moves[value] === "recycle" ? "free" : "" },
      element("button", { value, dataset: { action: "jump" } }, text),
    );
  byId("line").replaceChildren(...words.map(item));
}

export function drawSolution() {
  const {
    game: { solution },
    answer,
    view,
  } = state;
  const made = movesMade();
  const line = byId("line");
  for (const node of document.querySelectorAll(".solution")) node.hidden = made < 0;
  if (made < 0) return;
  if (listed !== solution) list((listed = solution));
  [...line.children].forEach((item, at) => {
    item.classList.toggle("done", at < made);
    item.ariaCurrent = at === made ? "step" : null;
    item.firstChild.tabIndex = at === Math.min(made, line.children.length - 1) ? 0 : -1;
  });
  line.scrollTop = (line.children[made]?.offsetTop ?? line.scrollHeight) - line.clientHeight / 3;
  byId("next-move").hidden = Boolean(answer);
  byId("next-move").textContent =
    solution.words[made] ?? (view.won ? "All 52 cards are home." : "The line ends here.");
  byId("step").classList.toggle("primary", !answer?.button);
  byId("step-back").disabled = made === 0;
  byId("step").disabled = byId("auto-play").disabled = !nextInSolution();
  byId("auto-play").textContent = autoPlay && nextInSolution() ? "Pause" : "Auto-play";
}

defineActions({
  step,
  "step-back": () => goTo(movesMade() - 1),
  jump: (count) => goTo(Number(count)),
  "auto-play": () => void (autoPlay ? pause() : runAutoPlay()),
});

// Anything else that the player does stops it, so that it never runs on behind a dialog.
watchInput((action) => action === "auto-play" || pause());
