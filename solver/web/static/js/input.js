// The one way from a tap or a key to an action.
//
// A control names its action in `data-action`, and the action's argument in `value`. Inputs take
// turns, and each is read against the screen as it is when its turn comes: a tap counts only if its
// control is still there. So quick input is neither lost nor applied to an old position.

import { isShown } from "./dom.js";
import { complain, say, watchWait } from "./notice.js";

const DOUBLE_TAP = 280; // The most milliseconds between the halves of a double tap.
const UNSEEN = 100; // Nor can anybody have seen what a tap brought up this recently.
const PATIENCE = 2000; // After this wait for the server, queued input is dropped.

const actions = {};
const watchers = [];
let lastTurn = Promise.resolve();
let turns = 0; // Waiting or running.
let stalls = 0; // How often the server has been too slow,
let stalled = false; // and whether it is now.
let lastTap = null; // { box, action, until }
let inputTime = 0;

/** When the player asked for the action that is running. */
export const timeOfInput = () => inputTime;

export const defineActions = (more) => Object.assign(actions, more);

/** Tell `watcher` the name of each action as soon as the player asks for it. */
export const watchInput = (watcher) => watchers.push(watcher);

/** Run a task after those before it, and show its failure. */
export function inTurn(task) {
  countTurns(+1);
  lastTurn = lastTurn.then(async () => {
    const stopWatch = watchWait("Waiting for the solver…", PATIENCE, stall);
    try {
      await task();
    } catch (error) {
      complain(error);
    }
    stopWatch();
    stalled = false;
    countTurns(-1);
  });
  return lastTurn;
}

function countTurns(change) {
  turns += change;
  document.body.classList.toggle("busy", turns > 0);
}

function stall() {
  stalls += 1;
  stalled = true;
}

/** Queue something that the player asked for. It must not happen long after, unwatched. */
export function submit(name, task) {
  for (const watcher of watchers) watcher(name);
  if (stalled) return Promise.resolve();
  const [stallsThen, time] = [stalls, performance.now()];
  return inTurn(() => {
    if (stalls !== stallsThen) return null;
    say("");
    inputTime = time;
    return task();
  });
}

/** Do what the control with this action does, if the player could press it now. */
export function press(action, value = "") {
  const area = document.querySelector("dialog[open]") ?? document;
  const controls = [...area.querySelectorAll(`[data-action="${action}"]:enabled`)];
  const isThere = controls.some((control) => control.value === value && isShown(control));
  return isThere ? actions[action](value) : null;
}

/** The second half of a double tap, unless it repeats a control that is meant for that. */
function isSecondTap({ clientX: x, clientY: y }, control) {
  if (!lastTap || performance.now() >= lastTap.until) return false;
  const { box, action } = lastTap;
  const repeats = control?.dataset.action === action && "repeats" in control.dataset;
  return !repeats && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

async function onClick(event) {
  const control = event.target.closest("[data-action]");
  const byPointer = event.detail > 0;
  if (byPointer && isSecondTap(event, control)) return event.preventDefault();
  lastTap = null;
  if (!control) return null;
  const {
    value,
    dataset: { action },
  } = control;
  const tap = { box: control.getBoundingClientRect(), action, until: Infinity };
  if (byPointer) lastTap = tap;
  const time = performance.now();
  const act = () => press(action, value);
  await (stalled && action === "close" ? act() : submit(action, act));
  tap.until = Math.max(time + DOUBLE_TAP, performance.now() + UNSEEN);
  return null;
}

addEventListener("click", onClick);
