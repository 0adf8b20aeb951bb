// Solve, hint and review: asking the server, and showing what it says.
//
// An answer is { parts, button, move, core, named, still }: its text, the one thing that it offers
// to do, the move and the cards that it points at, and an earlier table to show them on.

import { byId, element, heading, paragraph } from "./dom.js";
import { draftOf, enterByCard } from "./draft.js";
import { defineActions } from "./input.js";
import { noteVerdict } from "./light.js";
import { complain } from "./notice.js";
import {
  askAbout,
  openDraft,
  progressIn,
  setMoves,
  state,
  stopSearches,
  update,
  updateGame,
  viewOf,
} from "./state.js";

const VERDICT_TONES = { winnable: "good", unwinnable: "bad" };
const REVIEWS = {
  won: ["You won", "good"],
  lost: ["Here it was lost", "bad"],
  "still winnable": ["You have not lost it", "good"],
  "never winnable": ["It could never be won", "bad"],
  "too slow": ["Only the clock prevents a win", "bad"],
  unknown: ["Not settled"],
};
const OTHER_MOVES = 5;

/** What a second try asks for. The server may allow less. */
export const LONGER = { timeout: 60 };

let arrival = Promise.resolve();
let drawn = null; // The answer, or else the solution, whose text stands in the box.

/** Resolves when the answer that was last asked for has come, or will not. */
export const answered = () => arrival;

const show = (answer) => update({ answer, chosen: null });
const searchLonger = (again) => ({ label: "Search longer", act: () => again(LONGER) });
const folded = (title, ...parts) => element("details", {}, element("summary", {}, title), ...parts);

/** The button that plays a line. The answer `after` it, if any, then takes this one's place. */
const playButton = (label, moves, after = null) =>
  moves.length && {
    label,
    act: () => setMoves([...state.game.moves, ...moves], { answer: after }),
  };

/** Only a certainty is shown as 0% or 100%. */
export function percent(fraction) {
  const whole = Math.round(100 * fraction);
  if (whole % 100 || Number.isInteger(fraction)) return `${whole}%`;
  return whole ? ">99%" : "<1%";
}

/** Ask the server, and show the answer that `present` makes of its reply. */
function ask(route, request, note, present) {
  const waiting = { parts: [paragraph(note, "waiting")], isWaiting: true };
  const isWanted = () => state.answer === waiting;
  const fail = (error) => {
    if (!isWanted()) return;
    show(null);
    complain(error);
  };
  const succeed = async (reply) => {
    const answer = isWanted() && (await present(reply));
    if (isWanted()) show(answer);
  };
  show(waiting);
  arrival = askAbout(route, request, succeed, fail).catch(fail);
}

function verdictParts({ verdict = "winnable", text }) {
  const [headline, ...details] = text.split("\n");
  return [heading(headline, VERDICT_TONES[verdict]), ...details.map((line) => paragraph(line))];
}

function presentSolution({ verdict, text: whole, moves, words, reasons, cause_cards }) {
  const text = whole
    .split("\n")
    .filter((line) => !reasons.includes(line))
    .join("\n");
  const solution = { from: state.game.moves, verdict, moves, words, text };
  noteVerdict(verdict);
  if (moves.length) updateGame({ solution });
  if (verdict === "winnable") return null;
  const chain =
    reasons.length && folded("The whole chain", ...reasons.map((each) => paragraph(each)));
  return { parts: [...verdictParts(solution), chain], core: cause_cards };
}

function chance(label, { estimate, low, high }) {
  const interval = low === high ? "" : ` (${percent(low)} to ${percent(high)})`;
  const figure = element("b", {}, percent(estimate));
  return element("p", { className: "chance" }, label, figure, interval);
}

function otherMoves(options) {
  const items = options.slice(1, 1 + OTHER_MOVES).map(({ text }) => element("li", {}, text));
  return items.length && folded("Other moves, best first", element("ol", { start: 2 }, ...items));
}

function presentHint({ move, text, options, plan, winnable, expert_wins, certainly_lost, limit }) {
  const { unseen, words } = state.view;
  const chances = [
    chance("Winnable at all: ", winnable),
    chance(`${words.expert_wins}: `, expert_wins),
  ];
  const allKnown = [paragraph("This hint knows the face-down cards too.", "note")];
  const parts = [
    certainly_lost && heading("Certainly lost", "bad"),
    paragraph(text, "advice"),
    ...(unseen.length ? chances : allKnown),
    otherMoves(options),
  ];
  const line = options[0]?.moves.slice(0, plan.length || Infinity) ?? [];
  return {
    parts,
    move,
    button: playButton("Play it", line) || (limit && searchLonger(askForHint)),
  };
}

/** A lost game is shown as it was before the losing move, where the text's cards lie. */
async function presentReview({ status, text, last_winnable, better_moves, cause, marked: named }) {
  const lines = text.split("\n").map((line) => paragraph(line));
  const why = cause && folded("Why (this may give away face-down cards)", lines.pop());
  const parts = [heading(...REVIEWS[status]), ...lines, why];
  if (status === "unknown") return { parts, button: searchLonger(askForReview) };
  if (status !== "lost") return { parts, named };
  const moves = state.game.moves.slice(0, last_winnable);
  const { position, length } = await viewOf({ ...state.game, moves });
  const button = playButton("Play the better move", better_moves, { parts, named });
  const act = () => setMoves(moves, { answer: { parts, named, move: better_moves[0], button } });
  const still = { position, caption: `The table before move ${length + 1}` };
  return { parts, named, still, button: { label: "Go back to that move", act } };
}

const askForHint = (request) => ask("api/hint", request, "Thinking…", presentHint);
const askForReview = (request) =>
  ask("api/review", request, "Going over your moves…", presentReview);

function askForCards() {
  const { game, view } = state;
  const act = () =>
    openDraft(
      enterByCard(
        draftOf(view.start, { rules: game.rules, moves: game.moves, fullClock: game.fullClock }),
      ),
    );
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
  byId("dismiss").hidden = !answer;
  byId("dismiss").textContent = answer?.isWaiting ? "Stop" : "Close";
  byId("next-game").hidden = !view.won;
  byId("offer").hidden = !answer?.button;
  byId("offer").textContent = answer?.button?.label ?? "";
  byId("solve").disabled = byId("review").disabled = view.won;
  byId("hint").disabled = view.won || view.moves_left === 0;
}

function dismiss() {
  if (state.answer.isWaiting) {
    stopSearches();
    noteVerdict("unknown");
  }
  show(null);
}

const withAllCards = (action) => () => (state.view.unseen.length ? askForCards() : action());

defineActions({
  solve: withAllCards(() => ask("api/solve", { explain: true }, "Searching…", presentSolution)),
  hint: () => askForHint({}),
  review: withAllCards(() => askForReview({})),
  dismiss,
  offer: () => state.answer.button.act(),
});
