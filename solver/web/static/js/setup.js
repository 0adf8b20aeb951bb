// The dialog that starts a game. Its modes are "new", "guide" and "rules".

import { byId, element, patch, showMode } from "./dom.js";
import { blankDraft, enterByPile } from "./draft.js";
import { describe, remove } from "./earlier.js";
import { tableDraft } from "./editor.js";
import { defineActions, press, submit } from "./input.js";
import { changedRules, checkedRules, showRules, typedRules } from "./rules.js";
import { openDraft, openGame, state, update } from "./state.js";
import { gameIn, keptEarlier } from "./stored.js";

const RANDOM_DEALS = 1_000_000;
const TITLES = { new: "New game", guide: "Help me win my game", rules: "Rules" };
const ENTER_ACTIONS = { new: "deal", guide: "guide-new", rules: "restart" };
const SHORTEST_LINE = 104; // Characters in a line of 52 cards.

const dialog = byId("setup");
const dealText = byId("deal-text");
let earlier = [];
let removing = null; // The earlier game whose Remove has been pressed once.

export const randomDeal = () => String(1 + Math.floor(Math.random() * RANDOM_DEALS));

export async function openLink(link, rules = {}) {
  try {
    const game = gameIn(link);
    await openGame({ ...game, rules: { ...game.rules, ...rules } });
  } catch (error) {
    throw new Error(
      `This link cannot be opened${Object.keys(rules).length ? " with the rules that you set" : ""}: ${error.message}`,
    );
  }
}

function listEarlier(pressed = null) {
  removing = pressed;
  const button = (action, value, ...content) =>
    element("button", { value, className: action, dataset: { action } }, ...content);
  const row = (entry, at) => {
    const [what, when] = describe(entry);
    const label = entry === removing ? "For good?" : "Remove";
    return [button("earlier", at, what, element("small", {}, when)), button("remove", at, label)];
  };
  patch(byId("earlier"), earlier.flatMap(row));
  byId("earlier-games").hidden = !earlier.length;
}

function removeEarlier(index) {
  if (earlier[index] !== removing) return listEarlier(earlier[index]);
  remove(removing);
  update();
  earlier = keptEarlier();
  return listEarlier();
}

/** The clock of a game that was entered under way is only the time that was left of it. */
function rulesToShow(mode) {
  const { draft, game, view } = state;
  const { rules = {}, fullClock } = draft ?? (view && game) ?? {};
  const isUnderWay = fullClock || (draft ? draft.byPile : view?.under_way);
  return isUnderWay && mode !== "rules" ? { ...rules, clock: fullClock ?? "" } : rules;
}

async function open(mode) {
  const { draft, game, view } = state;
  showMode(dialog, mode);
  earlier = keptEarlier();
  listEarlier();
  const { undo, autoHome } = { ...state.app, ...(draft ?? game)?.guide };
  byId(undo ? "has-undo" : "no-undo").checked = true;
  byId(autoHome ? "auto-home" : "no-auto-home").checked = true;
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
  await showRules(rulesToShow(mode), mode === "rules").catch((error) => {
    dialog.close();
    throw error;
  });
}

/** The rules of a pasted text or link outrank the form's, unless the player has just set them. */
function dealFromText() {
  const deal = dealText.value;
  if (/#(\S*&)?v=\d/.test(deal)) return openLink(deal, changedRules());
  const request = { form_rules: typedRules(), line_order: byId("line-order").value };
  return openGame({ deal, rules: changedRules() }, request);
}

/** Under other rules the position starts a game of its own. */
async function editThis() {
  const draft = state.draft ?? tableDraft();
  const changed = changedRules();
  if (!Object.keys(changed).length) return openDraft(draft);
  const rules = await checkedRules({ ...draft.rules, ...changed });
  return openDraft({ ...draft, rules, corrects: null, fullClock: fullClockOf(draft) });
}

const fullClockOf = ({ fullClock }) => ("clock" in changedRules() ? undefined : fullClock);

function restart() {
  const { draft, game } = state;
  if (draft) return editThis();
  return openGame({
    deal: game.deal,
    guide: game.guide,
    fullClock: fullClockOf(game),
    rules: typedRules(),
  });
}

/** What the guide needs of the player's answers. All of them are remembered. */
function guide() {
  const app = { undo: byId("has-undo").checked, autoHome: byId("auto-home").checked };
  state.app = app;
  return { undo: app.undo };
}

/** Guide the game on the table from where it stands. */
function guideThis() {
  const { game } = state;
  const rules = { ...game.rules, ...changedRules() };
  return openGame({
    ...game,
    rules,
    fullClock: fullClockOf(game),
    guide: guide(),
    plan: null,
    solution: null,
  });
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
  tap: async () => openDraft(blankDraft(await checkedRules())),
  "edit-this": editThis,
  restart,
  "guide-new": async () => openDraft(blankDraft(await checkedRules(), guide())),
  "guide-copy": async () => openDraft(enterByPile(blankDraft(await checkedRules(), guide()))),
  "guide-this": guideThis,
  earlier: reopen,
  remove: removeEarlier,
});

dialog.addEventListener("keydown", onKey);
dealText.addEventListener("input", () => {
  const couldBeLine = dealText.value.length >= SHORTEST_LINE && !/[:{]/.test(dealText.value);
  byId("line-order").parentNode.hidden = !couldBeLine;
});
