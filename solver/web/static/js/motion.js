// Cards glide from where they lay to where they lie.

const GLIDE = { duration: 260, easing: "ease-out" };

/** Run `redraw`, and animate each card that it moves. */
export function gliding(table, wanted, redraw) {
  if (!wanted || matchMedia("(prefers-reduced-motion: reduce)").matches) return redraw();
  const cards = () => [...table.querySelectorAll("[data-card]")];
  const before = new Map(cards().map((node) => [node.dataset.card, node.getBoundingClientRect()]));
  const stockBefore = stockSize(table);
  redraw();
  const stock = table.querySelector('[data-pile="stock"]').getBoundingClientRect();
  const drawn = stockSize(table) < stockBefore;
  for (const node of cards()) {
    const fromStock = drawn && node.dataset.place.startsWith("waste");
    const from = before.get(node.dataset.card) ?? (fromStock ? stock : null);
    if (from) glide(node, from);
  }
}

const stockSize = (table) =>
  Number(table.querySelector('[data-pile="stock"] .count')?.textContent ?? 0);

function glide(node, from) {
  const to = node.getBoundingClientRect();
  const [x, y] = [from.left - to.left, from.top - to.top];
  if (Math.hypot(x, y) < 1) return;
  const zIndex = Math.abs(x) > to.width / 2 || node.dataset.place.startsWith("waste") ? 5 : "auto";
  node.animate(
    [
      { translate: `${x}px ${y}px`, zIndex },
      { translate: "0 0", zIndex },
    ],
    GLIDE,
  );
}
