// The dialog that starts a game. Its modes are "new", "guide" and "rules".

import { byId, element, showMode } from "./dom.js";
import { blankPosition, newDraft } from "./draft.js";
import { describe } from "./earlier.js";
import { defineActions, press, submit } from "./input.js";
import { changedRules, checkedRules, showRules, typedRules } from "./rules.js";
import { openDraft, openGame, state } from "./state.js";
import { gameIn, keptEarlier } from "./stored.js";

const RANDOM_DEALS = 1_000_000;
const TITLES = { new: "New game", guide: "Help me win my game", rules: "Rules" };
const ENTER_ACTIONS = { new: "deal", guide: "guide-new", rules: "restart" };
const SHORTEST_LINE = 104; // Characters in a line of 52 cards.

const dialog = byId("setup");
const dealText = byId("deal-text");
let earlier = [];

export const randomDeal = () => String(1 + Math.floor(Math.random() * RANDOM_DEALS));

export async function openLink(link) {
  try {
    await openGame(gameIn(link));
  } catch (error) {
    throw new Error(`This link cannot be opened: ${error.message}`);
  }
}

function listEarlier() {
  earlier = keptEarlier();
  const button = (entry, value) =>
    element("button", { value, dataset: { action: "earlier" } }, describe(entry));
  byId("earlier").replaceChildren(...earlier.map(button));
  byId("earlier").parentNode.hidden = !earlier.length;
}

async function open(mode) {
  const { draft, game, view } = state;
  showMode(dialog, mode);
  listEarlier();
  byId("setup-title").textContent = TITLES[mode];
  byId("restart").textContent = draft ? "Use these rules" : "Restart with these rules";
  byId("restart").disabled = byId("edit-this").disabled = !draft && !view;
  byId("guide-this").hidden = !view || view.won;
  dialog.showModal();
  if (mode === "new") {
    dealText.focus();
    dealText.select();
  } else byId("setup-title").focus();
  // The dialog is open by now, so that what is typed at once goes into it.
  await showRules(draft?.rules ?? (view ? game.rules : {}), mode === "rules").catch((error) => {
    dialog.close();
    throw error;
  });
}

/** The rules that a pasted text states outrank the form's, unless the player has just set them. */
function dealFromText() {
  const deal = dealText.value;
  if (/#(\S*&)?v=\d/.test(deal)) return openLink(deal);
  const request = { form_rules: typedRules(), line_order: byId("line-order").value };
  return openGame({ deal, rules: changedRules() }, request);
}

/** A position from the game has only the time that is left, unless the player sets the clock. */
async function editThis() {
  const { draft, view } = state;
  if (draft) return openDraft({ ...draft, rules: await checkedRules() });
  const rulesLeft = await checkedRules({ ...view.rules_left, ...changedRules() });
  return openDraft(newDraft(view.position, rulesLeft));
}

async function restart() {
  const { draft, game } = state;
  return draft ? editThis() : openGame({ deal: game.deal, guide: game.guide, rules: typedRules() });
}

const guide = () => ({ undo: byId("has-undo").checked });

/** Guide the game on the table from where it stands, under the rules in the form. */
function guideThis() {
  const { game } = state;
  return openGame({ ...game, rules: typedRules(), guide: guide(), plan: null, solution: null });
}

function reopen(index) {
  const { game, draft } = earlier[index];
  return game ? openGame(game) : openDraft(draft);
}

/** Enter presses the main button, except while a deal of several lines is being typed. */
function onKey(event) {
  const { key, shiftKey, target } = event;
  const isOneWord = /^\s*\S+\s*$/.test(dealText.value) && !/^\s*\d:/.test(dealText.value);
  const confirms = target === dealText ? isOneWord && !shiftKey : target.matches("input, h2");
  if (key !== "Enter" || !confirms) return;
  event.preventDefault();
  const { mode } = dialog.dataset;
  submit("enter", () => press(ENTER_ACTIONS[mode]));
}

defineActions({
  setup: open,
  deal: dealFromText,
  random: () => openGame({ deal: randomDeal(), rules: typedRules() }),
  tap: async () => openDraft(newDraft(blankPosition(), await checkedRules())),
  "edit-this": editThis,
  restart,
  "guide-new": async () => openDraft(newDraft(blankPosition(), await checkedRules(), guide())),
  "guide-this": guideThis,
  earlier: reopen,
});

dialog.addEventListener("keydown", onKey);
dealText.addEventListener("input", () => {
  const couldBeLine = dealText.value.length >= SHORTEST_LINE && !/[:{]/.test(dealText.value);
  byId("line-order").parentNode.hidden = !couldBeLine;
});
