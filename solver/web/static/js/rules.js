// The form of rules. The server says which there are, and reads what is typed.

import { call } from "./api.js";
import { byId, element, paragraph } from "./dom.js";

const changed = new Set();
const inputs = () => [...byId("rules").querySelectorAll("[name]")];

function field({ name, label, help, choices, typed, in_force }) {
  const option = (text) => new Option(text, text, false, text === in_force);
  const input = choices.length
    ? element("select", { name }, ...choices.map(option))
    : element("input", { name, value: typed, placeholder: in_force, autocomplete: "off" });
  return element("label", { title: help }, label, input);
}

/** Fill the form with these rules. All but the first are folded away, unless `open` or set. */
export async function showRules(rules, open) {
  byId("rules").inert = true;
  const { fields, words } = await call("page/rules", { rules });
  const [first, ...others] = fields;
  byId("rules").inert = false;
  byId("first-rule").replaceChildren(field(first), paragraph(first.help, "note"));
  byId("other-rules").replaceChildren(...others.map(field));
  byId("more-rules").open = open || others.some(({ typed }) => typed);
  for (const [id, text] of Object.entries(words)) byId(id).textContent = text;
  changed.clear();
}

/** An empty field shows what holds without it, which may depend on the other fields. */
async function showWhatHolds() {
  const rules = typedRules();
  const { fields = [] } = await call("page/rules", { rules }).catch(() => ({}));
  if (JSON.stringify(rules) !== JSON.stringify(typedRules())) return;
  for (const input of inputs()) {
    input.placeholder = fields.find(({ name }) => name === input.name)?.in_force ?? "";
  }
}

const texts = (some) => Object.fromEntries(some.map(({ name, value }) => [name, value]));

export const typedRules = () => texts(inputs());

/** The rules that the player has set since the form was shown. */
export const changedRules = () => texts(inputs().filter(({ name }) => changed.has(name)));

/** Rules as the server has read them. It throws if they are refused. */
export const checkedRules = async (rules = typedRules()) =>
  (await call("page/rules", { rules })).rules;

byId("rules").addEventListener("input", ({ target }) => {
  changed.add(target.name);
  showWhatHolds();
});
