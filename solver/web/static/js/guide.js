// The guide: one step at a time towards a win in a real game.
//
// A guided game has `guide`: { undo }, whether the real game can take moves back. Its `plan` is
// { from, moves, steps, back, ... }: go back to the moves `from`, and then make `moves`, each of
// which starts one of the `steps`. `back` is { at, words, position }: the undo that leads from the
// moves `at` to `from`.

import { percent } from "./answers.js";
import { byId, heading, paragraph, patch } from "./dom.js";
import { defineActions } from "./input.js";
import { complain } from "./notice.js";
import { drawPlay, fanWidth } from "./play.js";
import { askAbout, progressIn, setMoves, state, update, updateGame } from "./state.js";
import { drawTable } from "./table.js";

let asking = null; // { view, failed }: the last request for a plan.

const hasFailed = () => asking?.view === state.view && asking.failed;

/** What the plan says to do now: { words, goal, move } or { words, goal, position }. */
function currentStep() {
  const { plan, moves } = state.game;
  const back = plan?.back;
  if (back && String(back.at) === String(moves)) return { ...back, goal: plan.from };
  const made = progressIn(plan);
  if (made < 0) return null;
  if (!plan.moves.length) return { words: plan.text };
  const step = plan.steps[made];
  const goal = step && [...plan.from, ...plan.moves.slice(0, step.end)];
  return step && { words: step.words, goal, move: plan.moves[made] };
}

function askForPlan() {
  const mine = (asking = { view: state.view });
  const wanted = () => asking === mine && state.game.guide;
  askAbout(
    "page/plan",
    state.game.guide,
    (plan) => wanted() && updateGame({ plan }),
    (error) => {
      mine.failed = true;
      update();
      complain(error);
    },
  );
}

function textOf(step) {
  const {
    game: { plan },
    view,
  } = state;
  if (view.won) return [heading("You won", "good"), paragraph("All 52 cards are home.")];
  if (!step) return [hasFailed() ? paragraph("No answer.") : paragraph("Thinking…", "waiting")];
  if (!step.goal) {
    const ending = plan.certainly_lost ? "Certainly lost" : "Not settled";
    const proviso = !state.game.name && paragraph("This trusts the cards as named.", "note");
    return [heading(ending, "bad"), paragraph(step.words), plan.certainly_lost && proviso];
  }
  return [
    paragraph(step.words, "advice"),
    plan.unlikely && paragraph("A win has become very unlikely. You may want to stop here.", "bad"),
  ];
}

/** Draw the step, and return a caption if the table is not the game's own. */
export function drawGuide() {
  const {
    view,
    game: { plan },
  } = state;
  const step = view.won ? null : currentStep();
  if (!step && !view.won && asking?.view !== view) askForPlan();
  if (step?.position) drawTable(step.position, { look: () => ({}), fan: fanWidth() });
  else drawPlay({ advised: step?.move, core: step && !step.goal ? plan.blockers : [] });
  patch(byId("guide-text"), textOf(step).filter(Boolean));
  byId("guide-chance").textContent = step?.goal
    ? `Chance of a win: ${percent(plan.chance)}`
    : "The guide";
  byId("guide-done").disabled = !step?.goal;
  const unanswered = step ? !step.goal && !plan.certainly_lost : hasFailed();
  byId("guide-done").hidden = Boolean(unanswered);
  byId("guide-retry").hidden = !unanswered;
  return step?.position ? "Your table, after undoing" : null;
}

defineActions({
  "guide-done": () => setMoves(currentStep().goal),
  "guide-retry": () => {
    asking = null;
    updateGame({ plan: null });
  },
  "guide-leave": () => {
    asking = null;
    updateGame({ guide: null, plan: null });
  },
});
