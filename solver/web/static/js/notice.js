// The one place for errors and notices. It floats over the table, or stands by a dialog's buttons,
// so that it is never off the screen.

import { byId } from "./dom.js";

const notice = byId("notice");

/** `tone` is "info" or "error". No text hides the notice. */
export function say(text, tone = "info") {
  (document.querySelector("dialog[open] footer") ?? byId("felt")).prepend(notice);
  notice.className = tone;
  notice.hidden = !text;
  notice.textContent = text;
}

export const complain = ({ message }) => say(message, "error");

/** Say `text` if a wait lasts this long. Returns the function to call when the wait is over. */
export function watchWait(text, milliseconds, onLate = () => {}) {
  const timer = setTimeout(() => {
    onLate();
    say(text);
  }, milliseconds);
  return () => {
    clearTimeout(timer);
    if (notice.textContent === text) say("");
  };
}
