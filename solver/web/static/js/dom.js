// Building the page. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);
export const isShown = (node) => node.getClientRects().length > 0;
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, { dataset, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.dataset, dataset);
  node.append(...children.filter(Boolean));
  return node;
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const heading = (text, className = "") => element("h2", { className }, text);
export const paragraph = (text, className = "") => element("p", { className }, text);

/** Show only those parts of `area` whose `data-modes` name this mode. */
export function showMode(area, mode) {
  area.dataset.mode = mode;
  for (const node of area.querySelectorAll("[data-modes]")) {
    node.hidden = !node.dataset.modes.split(" ").includes(mode);
  }
}

/** Make a node's children look like `fresh`, keeping those that are alike, and so their focus. */
export function patch(parent, fresh) {
  const old = [...parent.childNodes];
  fresh.forEach((node, at) => {
    if (!old[at]) parent.append(node);
    else if (isSameThing(old[at], node)) copy(node, old[at]);
    else old[at].replaceWith(node);
  });
  for (const node of old.slice(fresh.length)) node.remove();
}

function isSameThing(one, other) {
  if (!(one instanceof HTMLElement)) return one.isEqualNode(other);
  return one.tagName === other.tagName && one.dataset.card === other.dataset.card;
}

function copy(from, to) {
  if (!(to instanceof HTMLElement)) return;
  for (const name of to.getAttributeNames()) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) {
    if (to.getAttribute(name) === value) continue;
    if (name === "style")
      to.style.cssText = value; // The page's policy forbids the attribute.
    else to.setAttribute(name, value);
  }
  if (!to.dataset.card) patch(to, [...from.childNodes]); // A card's face is slow to lay out.
}
