// The one place for errors and notices. It floats over the table, or stands by a dialog's buttons,
// so that it is never off the screen.

import { onLoading } from "./api.js";
import { symbol } from "./cards.js";
import { byId } from "./dom.js";

const notice = byId("notice");

/** `tone` is "info" or "error". No text hides the notice. */
export function say(text, tone = "info") {
  (document.querySelector("dialog[open] footer") ?? byId("felt")).prepend(notice);
  notice.className = tone;
  notice.hidden = !text;
  notice.textContent = text;
}

/** The server writes cards and moves as they are typed. What it quotes is the player's own text. */
function inSymbols(text) {
  const target = (pile) => (pile === "F" ? " to its foundation" : ` to column ${pile}`);
  return text.replace(
    /\B'[^']*'|\B"[^"]*"|\b([A2-9TJQK][CDHS])(?:-([1-7F]))?\b/g,
    (quoted, card, pile) => (card ? symbol(card) + (pile ? target(pile) : "") : quoted),
  );
}

export const complain = ({ message }) => say(inSymbols(message), "error");

onLoading((progress) => {
  byId("loading").hidden = !progress;
  byId("loading").firstChild.value = progress?.fraction ?? 0;
  byId("loading-text").textContent = progress?.text ?? "";
});

/**
 * Say `text` if a wait lasts this long, unless the progress of loading explains it.
 * Returns the function to call when the wait is over.
 */
export function watchWait(text, milliseconds, onLate = () => {}) {
  const timer = setTimeout(() => {
    if (!byId("loading").hidden) return;
    onLate();
    say(text);
  }, milliseconds);
  return () => {
    clearTimeout(timer);
    if (notice.textContent === text) say("");
  };
}
