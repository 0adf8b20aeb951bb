// The guide: one step at a time towards a win in a real game. The server words all that it says.
//
// A guided game has `guide`: { undo }, whether the real game can take moves back. Its `plan` is
// { from, moves, steps, back, ... }: go back to the moves `from`, and then make `moves`. `steps`
// has { words, end } at each move that starts a step. `back` is { at, words, position }: the undo
// that leads from the moves `at` to `from`.

import { LONGER, percent } from "./answers.js";
import { byId, element, heading, paragraph, patch } from "./dom.js";
import { tableDraft } from "./editor.js";
import { defineActions, timeOfInput } from "./input.js";
import { complain, say } from "./notice.js";
import { drawPlay, drawStill } from "./play.js";
import {
  askAbout,
  openDraft,
  progressIn,
  setMoves,
  state,
  stopSearches,
  update,
  updateGame,
} from "./state.js";

const READING_TIME = 500; // Milliseconds in which nobody has read a step and done it.

let asking = null; // { view, failed }: the last request for a plan.
let shown = {}; // { goal, since }: the step on the screen.

const hasFailed = () => asking?.view === state.view && asking.failed;

/** What the plan says to do now: { words, goal, move } or { words, goal, position }. */
function currentStep() {
  const { plan, moves } = state.game;
  const back = plan?.back;
  if (back && String(back.at) === String(moves)) return { ...back, goal: plan.from };
  const made = progressIn(plan);
  if (made < 0) return null;
  if (!plan.moves.length) return plan.ending && { words: plan.text };
  const step = plan.steps[made];
  const goal = step && [...plan.from, ...plan.moves.slice(0, step.end)];
  return step && { words: step.words, goal, move: plan.moves[made] };
}

function giveUp() {
  asking.failed = true;
  update();
}

function askForPlan(more) {
  const mine = (asking = { view: state.view });
  const ifWanted = (handle) => (outcome) => asking === mine && state.game.guide && handle(outcome);
  const fail = (error) => {
    giveUp();
    complain(error);
  };
  askAbout(
    "page/plan",
    { ...state.game.guide, ...more },
    ifWanted((plan) => updateGame({ plan })),
    ifWanted(fail),
  );
}

function textOf(step) {
  const { game, view } = state;
  if (view.won) return [heading("You won", "good"), paragraph(view.words.won)];
  if (!step && hasFailed()) return [paragraph("There is no step yet.")];
  if (!step) {
    const stop = element(
      "button",
      { className: "link", dataset: { action: "guide-stop" } },
      "Stop",
    );
    return [element("p", { className: "waiting" }, "Thinking… ", stop)];
  }
  const { ending, notes = [] } = game.plan;
  const text = step.goal
    ? [paragraph(step.words, "advice")]
    : [heading(ending, "bad"), paragraph(step.words)];
  return [...text, ...notes.map((note) => paragraph(note, "note"))];
}

/** Draw the step, and return a caption if the table is not the game's own. */
export function drawGuide() {
  const { view, game } = state;
  const step = view.won ? null : currentStep();
  const isEnd = Boolean(step && !step.goal);
  if (!step && !view.won && asking?.view !== view) askForPlan();
  const goal = String(step?.goal);
  if (goal !== shown.goal) shown = { goal, since: performance.now() };
  if (step?.position) drawStill(step.position);
  else drawPlay({ advised: step?.move, core: isEnd ? game.plan.blockers : [] });
  patch(byId("guide-text"), textOf(step));
  byId("guide-chance").textContent = step?.goal
    ? `Chance of a win: ${percent(game.plan.chance)}`
    : "The guide";
  const isOver = view.won || (isEnd && !game.plan.unsettled);
  const isUnanswered = !isOver && (isEnd || (!step && Boolean(hasFailed())));
  byId("guide-done").disabled = !step?.goal;
  byId("guide-done").hidden = isOver || isUnanswered;
  byId("guide-retry").hidden = !isUnanswered;
  byId("guide-next").hidden = !isOver;
  return step?.position ? "Your table, after undoing" : null;
}

function confirmStep() {
  if (timeOfInput() >= shown.since + READING_TIME) return setMoves(currentStep().goal);
  return say("This is a new step. Press again once you have done it.");
}

defineActions({
  "guide-done": confirmStep,
  "guide-stop": () => {
    stopSearches();
    giveUp();
  },
  "guide-retry": () => {
    askForPlan(LONGER);
    updateGame({ plan: null });
  },
  "guide-leave": () => {
    const { app, game } = state;
    asking = null;
    update({
      app: { ...app, ...game.guide },
      game: { ...game, guide: null, plan: null, trail: [] },
    });
  },
  "correct-table": () => openDraft(tableDraft()),
});
