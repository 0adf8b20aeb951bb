// The dialog that shares the game, as a link and as text.

import { byId } from "./dom.js";
import { defineActions } from "./input.js";
import { say } from "./notice.js";
import { state } from "./state.js";
import { linkTo } from "./stored.js";

function open() {
  const { game, view } = state;
  byId("share-link").value = linkTo(game);
  byId("share-text").value = view.text ?? "";
  byId("copy-text").disabled = !view.text;
  byId("share").showModal();
}

function copy(id) {
  byId(id).select();
  // The newer way to the clipboard is closed to plain HTTP, over which a phone reaches the server.
  const copied = document.execCommand("copy");
  say(copied ? "Copied." : "It is selected: now copy it.");
}

defineActions({ share: open, copy });
