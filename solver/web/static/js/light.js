// The light that says whether the position on the table can still be won.

import { byId } from "./dom.js";
import { askAbout, progressIn, state, update } from "./state.js";

const CHECK = { timeout: 2, verdict_only: true };
const LABELS = {
  off: "The light is hidden",
  unseen: "Some cards are unknown",
  checking: "Checking…",
  winnable: "Still winnable",
  unwinnable: "Cannot be won",
  unknown: "Not settled: press Solve",
  late: "The clock has run out",
  won: "Won",
};

const verdicts = new WeakMap(); // For each view that has one, or is being checked.

export function noteVerdict(verdict) {
  const settled = ["winnable", "unwinnable"].includes(verdicts.get(state.view));
  if (!settled) verdicts.set(state.view, verdict);
  drawLight();
}

function check() {
  verdicts.set(state.view, "checking");
  askAbout(
    "api/solve",
    CHECK,
    ({ verdict }) => noteVerdict(verdict),
    () => noteVerdict("unknown"),
  );
}

function reading() {
  const {
    view,
    game: { solution },
    showLight,
  } = state;
  if (view.won) return "won";
  if (view.moves_left === 0) return "late";
  if (view.unseen.length) return "unseen";
  if (!showLight) return "off";
  if (progressIn(solution) >= 0) return solution.verdict ?? "winnable";
  if (!verdicts.has(view)) check();
  return verdicts.get(view);
}

export function drawLight() {
  const light = byId("light");
  const now = reading();
  byId("show-light").checked = state.showLight;
  byId("show-light").parentNode.hidden = now === "unseen";
  if (light.dataset.state !== now) light.textContent = LABELS[(light.dataset.state = now)];
}

byId("show-light").addEventListener("change", ({ target }) => {
  update({ showLight: target.checked });
});
