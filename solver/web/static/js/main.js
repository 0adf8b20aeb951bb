// Starts the page, and redraws it after every change.

import { drawAnswer } from "./answers.js";
import { byId, counted, heading, isShown, paragraph, patch, showMode } from "./dom.js";
import { putAway } from "./earlier.js";
import { drawEditor } from "./editor.js";
import { drawGuide } from "./guide.js";
import { defineActions, inTurn } from "./input.js";
import "./keys.js";
import { drawLight } from "./light.js";
import { drawNaming } from "./naming.js";
import { say } from "./notice.js";
import { drawPlay, drawStill } from "./play.js";
import { openLink, randomDeal } from "./setup.js";
import "./share.js";
import { drawSolution, nextInSolution } from "./solution.js";
import { onUpdate, showGame, state, update, viewOf } from "./state.js";
import { isAllStored, kept } from "./stored.js";

const panel = byId("panel");
const FOCUS_ORDER = [
  "question",
  "doubt",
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
  if (draft) {
    drawEditor();
    return ["edit", draft.moves?.length ? "The game as it began" : ""];
  }
  if (!view) {
    byId("table").replaceChildren();
    return ["unopened", ""];
  }
  if (view.ask || correction) return [drawNaming()];
  if (game.guide) return ["guide", drawGuide()];
  const { move, core, named, still } = answer ?? {};
  if (still) drawStill(still.position, named);
  else drawPlay({ advised: move ?? nextInSolution(), core, named });
  return ["play", still?.caption];
}

function drawDoubt({ title, text, label, offersTable }) {
  patch(byId("doubt"), [heading(title), paragraph(text)]);
  byId("agree").textContent = label;
  byId("doubt-table").hidden = !offersTable;
}

function drawControls(mode) {
  const { draft, view, game } = state;
  const each = (action) => document.querySelectorAll(`[data-action="${action}"]`);
  byId("unstored").hidden = isAllStored();
  byId("open-share").disabled = Boolean(draft || !view);
  byId("clock").hidden = Boolean(draft) || (view?.moves_left ?? null) === null;
  if (draft || !view) return;
  byId("clock").textContent = `${counted(view.moves_left, "move")} left`;
  for (const node of each("undo")) node.disabled = !game.moves.length && !game.trail?.length;
  byId("ask-undo").textContent = game.guide ? "Step back" : "Undo";
  byId("redo").disabled = !view.legal_moves.includes(game.undone[0]);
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
  if (state.doubt) drawDoubt(state.doubt);
  showMode(panel, state.doubt ? "doubt" : mode);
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
  const { game = null, draft = null, showLight = true, app = state.app, previous } = kept();
  const link = location.hash;
  Object.assign(state, { game, draft, showLight, app });
  if (previous) putAway({ game: previous });
  if (link) inTurn(() => openAddress(link));
  inTurn(() => state.view || resume());
}

defineActions({
  resume,
  agree: () => state.doubt.act(),
  keep: () => update({ correction: null, doubt: null }),
  help: () => byId("help").showModal(),
  close: () => {
    document.querySelector("dialog[open]").close();
    say("");
  },
});
onUpdate(draw);
addEventListener("hashchange", ({ newURL }) => location.hash && inTurn(() => openAddress(newURL)));
start();
