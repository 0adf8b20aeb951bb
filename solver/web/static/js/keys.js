// The keyboard. What a key means is decided when its turn comes.

import { answered } from "./answers.js";
import { RANKS, SUITS } from "./cards.js";
import { byId, isShown } from "./dom.js";
import { press, submit } from "./input.js";
import { COLUMNS } from "./piles.js";
import { choose, pressPile } from "./play.js";
import { state } from "./state.js";

// The control that a key presses, as its action and value.
const SHORTCUTS = {
  S: ["solve"],
  H: ["hint"],
  U: ["undo"],
  Y: ["redo"],
  R: ["review"],
  P: ["auto-play"],
  D: ["turn"],
  G: ["setup", "new"],
  "?": ["help"],
};
// While a card is asked for: actions of which at most one is on the screen.
const PICKER_SHORTCUTS = {
  U: ["undo"],
  "?": ["edit-unknown", "forget"],
  BACKSPACE: ["edit-back", "undo"],
  N: ["edit-next"],
  ESCAPE: ["keep"],
};
const ARROWS = { ARROWLEFT: -1, ARROWUP: -1, ARROWRIGHT: 1, ARROWDOWN: 1 };
const OUR_KEYS = /^([\w?]|BACKSPACE|ESCAPE)$/;

let rank = null; // The first half of a card that is being typed.

function whilePicking(key) {
  const typed = key === "0" ? "T" : key; // The end of "10".
  const card = rank + key;
  rank = RANKS.includes(typed) ? typed : null;
  if (SUITS.includes(key)) return press("pick", card);
  return Promise.all((PICKER_SHORTCUTS[key] ?? []).map((action) => press(action)));
}

/** The next move: of the guide, of the answer that is shown or on its way, or of the solution. */
async function next() {
  await answered();
  if (state.game.guide) return press("guide-done");
  return press(state.answer?.move ? "offer" : "step");
}

function whilePlaying(key) {
  if (key === "N") return next();
  if (key === "ESCAPE") return state.chosen ? choose(null) : press("dismiss");
  const isPile = ["W", "F", ...COLUMNS].includes(key) && byId("table").querySelector(":enabled");
  if (isPile) return pressPile(key === "W" ? "waste" : key);
  return key in SHORTCUTS && press(...SHORTCUTS[key]);
}

/** Arrows walk over the moves of the list, the cards of the picker, or those that can be played. */
function walk(direction) {
  const { activeElement } = document;
  const usual = byId(isShown(byId("picker")) ? "picker" : "table");
  const area = activeElement.closest("#line, #picker, #table:has(:enabled)") ?? usual;
  const stops = [...area.querySelectorAll("button:enabled:not(.stuck)")];
  const at = stops.indexOf(activeElement);
  stops.at(at < 0 ? 0 : (at + direction) % stops.length)?.focus();
}

function act(key) {
  if (document.querySelector("dialog[open]")) return null;
  const { mode } = byId("panel").dataset;
  if (mode === "play" || mode === "guide") return whilePlaying(key);
  return key === "G" ? press(...SHORTCUTS.G) : whilePicking(key);
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const key = event.key.toUpperCase();
  if (typing || modified || document.querySelector("dialog[open]")) return;
  // A key that is held down must not confirm steps of the guide.
  if (event.repeat && state.game?.guide && ["N", "ENTER"].includes(key)) event.preventDefault();
  else if (key in ARROWS) walk(ARROWS[key]);
  else if (OUR_KEYS.test(key)) submit(SHORTCUTS[key]?.[0], () => act(key));
  else return;
  event.preventDefault();
});
