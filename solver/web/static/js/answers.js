// Solve, hint and review: asking the server, and showing what it says.
//
// An answer is { parts, button, move, core }: its text, the one thing that it offers to do, and the
// move and the cards that it points at.

import { byId, element, heading, paragraph } from "./dom.js";
import { draftOfUnknown } from "./draft.js";
import { defineActions } from "./input.js";
import { noteVerdict } from "./light.js";
import { complain } from "./notice.js";
import { askAbout, openDraft, play, progressIn, setMoves, state, update } from "./state.js";

const VERDICT_TONES = { winnable: "good", unwinnable: "bad" };
const REVIEWS = {
  won: ["You won", "good"],
  lost: ["Here it was lost", "bad"],
  "still winnable": ["You have not lost it", "good"],
  "never winnable": ["It could never be won", "bad"],
  unknown: ["Not settled"],
};
const OTHER_MOVES = 5;

let arrival = Promise.resolve();
let drawn = null; // The answer, or else the solution, whose text stands in the box.

/** Resolves when the answer that was last asked for has come, or will not. */
export const answered = () => arrival;

const show = (answer) => update({ answer, chosen: null });
const playButton = (label, move) => move && { label, act: () => play(move) };

/** Only a certainty is shown as 0% or 100%. */
export function percent(fraction) {
  const whole = Math.round(100 * fraction);
  if (whole % 100 || Number.isInteger(fraction)) return `${whole}%`;
  return whole ? ">99%" : "<1%";
}

function ask(route, request, note, present) {
  const waiting = { parts: [paragraph(note, "waiting")] };
  const ifWanted = (handle) => (outcome) => state.answer === waiting && handle(outcome);
  show(waiting);
  arrival = askAbout(
    route,
    request,
    ifWanted(present),
    ifWanted((error) => {
      show(null);
      complain(error);
    }),
  );
}

function verdictParts({ verdict = "winnable", text }) {
  const [headline, ...details] = text.split("\n");
  return [heading(headline, VERDICT_TONES[verdict]), ...details.map((line) => paragraph(line))];
}

function presentSolution({ verdict, text, moves, words, core }) {
  const solution = { from: state.game.moves, verdict, moves, words, text };
  noteVerdict(verdict);
  const noWin = { parts: verdictParts(solution), core };
  update({
    game: { ...state.game, ...(moves.length && { solution }) },
    answer: verdict === "winnable" ? null : noWin,
  });
}

function chance(label, { estimate, low, high }) {
  const interval = low === high ? "" : ` (${percent(low)} to ${percent(high)})`;
  const figure = element("b", {}, percent(estimate));
  return element("p", { className: "chance" }, label, figure, interval);
}

function otherMoves(options) {
  const items = options.slice(1, 1 + OTHER_MOVES).map(({ text }) => element("li", {}, text));
  const summary = element("summary", {}, "Other moves, best first");
  return items.length && element("details", {}, summary, element("ol", { start: 2 }, ...items));
}

function presentHint({ move, text, options, winnable, expert_wins, certainly_lost }) {
  const chances = [chance("Winnable at all: ", winnable), chance("An expert wins: ", expert_wins)];
  const allKnown = [paragraph("This hint knows the face-down cards too.", "note")];
  const parts = [
    certainly_lost && heading("Certainly lost", "bad"),
    paragraph(text, "advice"),
    ...(state.view.unseen.length ? chances : allKnown),
    otherMoves(options),
  ];
  show({ parts, move, button: playButton("Play it", move) });
}

function presentReview({ status, text, last_winnable, better_move: move }) {
  const parts = [heading(...REVIEWS[status]), paragraph(text)];
  const there = { parts, move, button: playButton("Play the better move", move) };
  const act = () => setMoves(state.game.moves.slice(0, last_winnable), { answer: there });
  show({ parts, button: status === "lost" && { label: "Go back to that move", act } });
}

function askForCards() {
  const { game, view } = state;
  const act = () => openDraft(draftOfUnknown(view.start, game.rules, game.moves));
  show({
    parts: [
      heading(`${view.unseen.length} cards are unknown`),
      paragraph("This needs all 52. Ask for a hint, or let the guide help you win."),
    ],
    button: { label: "Enter the unknown cards", act },
  });
}

export function drawAnswer() {
  const {
    answer,
    game: { solution },
    view,
  } = state;
  const current = answer ?? (progressIn(solution) >= 0 ? solution : null);
  if (drawn !== current) {
    const parts = current ? (current.parts ?? verdictParts(current)) : [];
    byId("answer").replaceChildren(...parts.filter(Boolean));
    byId("answer").parentNode.scrollTop = 0;
    drawn = current;
  }
  byId("offer").hidden = !answer?.button;
  byId("offer").textContent = answer?.button?.label ?? "";
  byId("solve").disabled = byId("review").disabled = view.won;
  byId("hint").disabled = view.won || view.moves_left === 0;
}

const withAllCards = (action) => () => (state.view.unseen.length ? askForCards() : action());

defineActions({
  solve: withAllCards(() => ask("api/solve", { explain: true }, "Searching…", presentSolution)),
  hint: () => ask("api/hint", {}, "Thinking…", presentHint),
  review: withAllCards(() => ask("api/review", {}, "Going over your moves…", presentReview)),
  offer: () => state.answer.button.act(),
});
