// Starts the page, and redraws it after every change.

import { drawAnswer } from "./answers.js";
import { byId, counted, isShown, showMode } from "./dom.js";
import { putAway } from "./earlier.js";
import { drawEditor } from "./editor.js";
import { drawGuide } from "./guide.js";
import { defineActions, inTurn } from "./input.js";
import "./keys.js";
import { drawLight } from "./light.js";
import { drawNaming } from "./naming.js";
import { say } from "./notice.js";
import { drawPlay } from "./play.js";
import { openLink, randomDeal } from "./setup.js";
import "./share.js";
import { drawSolution, nextInSolution } from "./solution.js";
import { onUpdate, showGame, state, update, viewOf } from "./state.js";
import { kept } from "./stored.js";

const panel = byId("panel");
const FOCUS_ORDER = [
  "question",
  "clash",
  "offer",
  "step",
  "guide-done",
  "guide-text",
  "hint",
  "undo",
];

/** Draw the table and the panel. Returns the panel's mode, and a caption if not the game's own. */
function drawMode() {
  const { draft, view, game, correction, answer } = state;
  if (draft) return [drawEditor(), draft.moves?.length ? "The game as it began" : ""];
  if (!view) {
    byId("table").replaceChildren();
    return ["unopened", ""];
  }
  if (view.ask || correction) return [drawNaming()];
  if (game.guide) return ["guide", drawGuide()];
  drawPlay({ advised: answer?.move ?? nextInSolution(), core: answer?.core });
  return ["play"];
}

function drawControls(mode) {
  const { draft, view, game } = state;
  const each = (action) => document.querySelectorAll(`[data-action="${action}"]`);
  byId("open-share").disabled = Boolean(draft || !view);
  byId("clock").hidden = Boolean(draft) || (view?.moves_left ?? null) === null;
  if (draft || !view) return;
  byId("clock").textContent = `${counted(view.moves_left, "move")} left`;
  for (const node of each("undo")) node.disabled = !game.moves.length;
  for (const node of each("redo")) node.disabled = !view.legal_moves.includes(game.undone[0]);
  for (const node of each("correct")) node.hidden = Boolean(game.name);
  if (mode !== "play") return;
  drawLight();
  drawAnswer();
  drawSolution();
}

/** When the control that had the keyboard goes, the next likely one takes it, but never a card. */
function keepFocus(focused) {
  const isUsable = (node) => isShown(node) && !node.disabled;
  const wasWaiting = focused === byId("guide-text");
  if (!panel.contains(focused) || (isUsable(focused) && !wasWaiting)) return;
  FOCUS_ORDER.map(byId).find(isUsable)?.focus({ preventScroll: true });
}

function draw() {
  const focused = document.activeElement;
  const [mode, caption] = drawMode();
  showMode(panel, mode);
  byId("caption").textContent = caption ?? state.view.caption;
  drawControls(mode);
  keepFocus(focused);
}

/** Show the kept game. If that fails it stays kept, and the player may try again. */
async function resume() {
  const game = state.game ?? { deal: randomDeal() };
  try {
    showGame(game, await viewOf(game));
  } catch (error) {
    update();
    throw new Error(`The game cannot be opened: ${error.message}`);
  }
}

/** Open the game in the address, then take it out, so that a reload keeps later moves. */
async function openAddress(fragment) {
  await openLink(fragment);
  history.replaceState(null, "", location.pathname);
}

function start() {
  const { game = null, draft = null, showLight = true, previous } = kept();
  const link = location.hash;
  Object.assign(state, { game, draft, showLight });
  if (previous) putAway({ game: previous });
  if (link) inTurn(() => openAddress(link));
  inTurn(() => state.view || resume());
}

defineActions({
  resume,
  help: () => byId("help").showModal(),
  close: () => {
    document.querySelector("dialog[open]").close();
    say("");
  },
});
onUpdate(draw);
addEventListener("hashchange", ({ newURL }) => location.hash && inTurn(() => openAddress(newURL)));
start();
