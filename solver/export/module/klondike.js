// Wins a game of Klondike, or proves that it cannot be won. The rules, the checks and the search
// are all in klondike.wasm: this file only turns cards into numbers, and numbers into words.

const RANKS = "A23456789TJQK";
const SUITS = "CDHS";
const SYMBOLS = "♣♦♥♠";
const COLUMNS = 7;
const NAMES = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));
const NUMBERS = new Map(
  NAMES.flatMap(([rank, suit], number) =>
    [rank, ...(rank === "T" ? ["10"] : [])].flatMap((face) =>
      [suit, SYMBOLS[SUITS.indexOf(suit)]].map((mark) => [face + mark, number]),
    ),
  ),
);

// A move is 64 times its pile, and its card.
const MOVES = ["draw", "recycle"];
[..."1234567F"].forEach((pile, index) =>
  NAMES.forEach((name, number) => (MOVES[64 * (index + 1) + number] = `${name}-${pile}`)),
);

// The bare interface: the places of its words, and its statuses.
const WORKSPACE_BYTES = 6 * 2 ** 20;
const [GOES_ON, RULES, RECYCLES, FOUNDATIONS, SIZES, CARDS] = [0, 1, 7, 8, 12, 28];
const [STATUS, NODES, WORDS_NEEDED, FAULT, ABOUT, MOVE_COUNT, LINE] = [80, 81, 82, 83, 84, 86, 87];
const [UNWINNABLE, WINNABLE, PAUSED, NEEDS_MEMORY, NODE_LIMIT, STACK_LIMIT, REFUSED] = [
  0, 1, 2, 3, 4, 5, 6,
];
const PAGE_BYTES = 2 ** 16;
const FIRST_TABLE_BYTES = 10 * 2 ** 20;

// Each option: its default, what it must be, and its number, or undefined if it has none.
const whole = (value) => (Number.isSafeInteger(value) ? value : undefined);
const limit = (value) => (value === null || value === Infinity ? 0 : whole(value) || undefined);
const choice = (...values) => [
  values[0],
  `one of ${values.map((value) => JSON.stringify(value)).join(", ")}`,
  (value) => (values.includes(value) ? values.indexOf(value) : undefined),
];
const OPTIONS = {
  draw: [3, "a whole number from 1 to 24", whole],
  passes: [null, "a whole number from 1 to 99, or null for no limit", limit],
  takeBack: [true, "true or false", (value) => (typeof value === "boolean" ? +value : undefined)],
  spaces: choice("king", "any", "none"),
  build: choice("alternate", "same-suit", "any-suit"),
  maxNodes: [null, "a whole number from 1, or null for no limit", limit],
  memory: [
    2 ** 28,
    "a whole number of bytes from 2 ** 20 to 2 ** 31",
    (value) => (value >= 2 ** 20 && value <= 2 ** 31 ? whole(value) : undefined),
  ],
  timeout: [
    null,
    "a number of seconds above 0, or null for no limit",
    (value) =>
      value === null ? Infinity : typeof value === "number" && value > 0 ? value : undefined,
  ],
};
const SENT = ["draw", "passes", "takeBack", "spaces", "build", "maxNodes"];
const PILES = ["hidden", "shown", "stock", "waste", "foundations", "recycles"];
const BAD_FOUNDATIONS =
  "foundations must be four heights from 0 to 13: clubs, diamonds, hearts, spades";
const BAD_RECYCLES = "recycles must be a whole number from 0";

// The words for each fault, from its two numbers and the options.
const FAULTS = {
  1: (place, _, options) =>
    place === RECYCLES ? BAD_RECYCLES : badOption(SENT[place - RULES], options),
  2: () => BAD_FOUNDATIONS,
  3: (column, count) =>
    `column ${column} has ${count} face-down cards, but is dealt only ${column - 1}`,
  4: (column) => `column ${column} has no face-up card`,
  5: (count) => `the stock and waste hold ${count} cards, but only 24 are dealt to them`,
  6: (count) => `found ${count} cards, not 52`,
  8: (card) => `${NAMES[card]} appears twice`,
  9: (card) => `${NAMES[card]} is missing`,
  10: (column, card) => `column ${column} has an impossible run: ${NAMES[card]} cannot lie there`,
  11: (_, __, { passes }) => `recycles must be below the ${passes} passes that the rules allow`,
};

/** The deal or an option cannot be right. The message names the cause. */
export class KlondikeError extends Error {
  name = "KlondikeError";
}

/** Load the solver: from beside this file, or from a URL, bytes or a compiled module. */
export async function load(source = new URL("./klondike.wasm", import.meta.url)) {
  if (typeof source === "string" || source instanceof URL) {
    source = await readBytes(source);
  }
  const loaded = await WebAssembly.instantiate(source);
  const { exports } = loaded.instance ?? loaded;
  const solver = new Solver(exports);
  return { solve: (deal, options) => solver.solve(deal, options) };
}

async function readBytes(url) {
  if (String(url).startsWith("file:") && globalThis.process?.versions?.node) {
    const files = "node:fs/promises"; // In a variable, so that bundlers leave it alone.
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ files);
    return readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`could not load ${url}: status ${response.status}`);
  }
  return response.arrayBuffer();
}

// In the module's memory lie the three arguments, the workspace, and last the table, which grows.
class Solver {
  constructor(exports) {
    this.exports = exports;
    this.arguments = 8 * Math.ceil(exports.__heap_base.value / 8);
    this.workspace = this.arguments + 3 * 8;
    this.table = this.workspace + WORKSPACE_BYTES;
    if (!this.reserve(0)) {
      throw new RangeError("there is not enough memory for the solver");
    }
  }

  /** Make room for a table of this size, if the host has it. */
  reserve(bytes) {
    const { memory } = this.exports;
    const lacking = this.table + bytes - memory.buffer.byteLength;
    if (lacking > 0) {
      try {
        memory.grow(Math.ceil(lacking / PAGE_BYTES));
      } catch {
        return false;
      }
      this.halves = new Int32Array(memory.buffer, this.workspace, WORKSPACE_BYTES / 4);
      this.call = new Uint32Array(memory.buffer, this.arguments, 6);
    }
    return true;
  }

  // A word is read and written in two halves, which is much quicker than as a BigInt.
  get(place) {
    return (this.halves[2 * place] >>> 0) + this.halves[2 * place + 1] * 2 ** 32;
  }

  set(place, numbers) {
    for (const number of numbers) {
      this.halves[2 * place] = number;
      this.halves[2 * place++ + 1] = Math.floor(number / 2 ** 32);
    }
  }

  solve(deal, options = {}) {
    const numbers = readOptions(options);
    const end = performance.now() + 1000 * numbers.timeout;
    this.ask(readDeal(deal), numbers);
    let bytes = Math.min(FIRST_TABLE_BYTES, numbers.memory);
    if (!this.reserve(bytes)) {
      return { verdict: "unknown", moves: [], nodes: 0, limit: "memory" };
    }
    for (;;) {
      const status = this.search(bytes);
      if (status === NEEDS_MEMORY) {
        bytes = 8 * this.get(WORDS_NEEDED);
        if (bytes > numbers.memory || !this.reserve(bytes)) {
          return this.result("unknown", "memory");
        }
      } else if (status !== PAUSED) {
        return this.answer(status, options);
      }
      if (performance.now() >= end) {
        return this.result("unknown", "timeout");
      }
      this.set(GOES_ON, [1]);
    }
  }

  ask({ sizes, cards, foundations, recycles }, numbers) {
    this.set(GOES_ON, [0]);
    this.set(
      RULES,
      SENT.map((name) => numbers[name]),
    );
    this.set(RECYCLES, [recycles]);
    this.set(FOUNDATIONS, foundations);
    this.set(SIZES, sizes);
    this.set(CARDS, cards.slice(0, NAMES.length));
  }

  search(bytes) {
    this.call.set([this.workspace, 0, this.table, 0, bytes / 8, 0]);
    if (this.exports.solve(this.arguments)) {
      throw new Error("the solver failed, which is a bug");
    }
    return this.get(STATUS);
  }

  answer(status, options) {
    switch (status) {
      case WINNABLE:
        return this.result("winnable");
      case UNWINNABLE:
        return this.result("unwinnable");
      case NODE_LIMIT:
        return this.result("unknown", "nodes");
      case STACK_LIMIT:
        return this.result("unknown", "memory");
      case REFUSED:
        throw new KlondikeError(
          FAULTS[this.get(FAULT)](this.get(ABOUT), this.get(ABOUT + 1), options),
        );
      default:
        throw new Error("the solver found a win that does not replay, which is a bug");
    }
  }

  result(verdict, limit = null) {
    const moves = new Array(this.get(MOVE_COUNT));
    for (let index = 0; index < moves.length; index++) {
      moves[index] = MOVES[this.get(LINE + index)];
    }
    return { verdict, moves, nodes: this.get(NODES), limit };
  }
}

function readOptions(options) {
  checkKeys(options, Object.keys(OPTIONS), "the options");
  const numbers = {};
  for (const [name, [usual, , read]] of Object.entries(OPTIONS)) {
    numbers[name] = read(options[name] === undefined ? usual : options[name]);
    if (numbers[name] === undefined) {
      throw new KlondikeError(badOption(name, options));
    }
  }
  return numbers;
}

function badOption(name, options) {
  return `${name} must be ${OPTIONS[name][1]}, not ${describe(options[name])}`;
}

/** The cards in the order that the module takes them, and how many each pile holds. */
function readDeal(deal) {
  if (typeof deal === "string" || Array.isArray(deal)) {
    const cards = readCards(deal, "the deal");
    if (cards.length !== NAMES.length) {
      throw new KlondikeError(`found ${cards.length} cards, not 52`);
    }
    const sizes = [0, 1, 2, 3, 4, 5, 6, 1, 1, 1, 1, 1, 1, 1, 24, 0];
    return { sizes, cards, foundations: [0, 0, 0, 0], recycles: 0 };
  }
  checkKeys(deal, PILES, "a deal that is not a line of cards");
  const { stock = [], waste = [], foundations = [0, 0, 0, 0], recycles = 0 } = deal;
  const [hidden, shown] = ["hidden", "shown"].map((name) => {
    if (!Array.isArray(deal[name]) || deal[name].length !== COLUMNS) {
      throw new KlondikeError(`${name} must be an array of seven piles`);
    }
    return Array.from(deal[name], (pile, index) => readCards(pile, `${name}[${index}]`));
  });
  const talon = [readCards(stock, "stock"), readCards(waste, "waste")];
  const heights = Array.isArray(foundations) ? Array.from(foundations, whole) : [];
  if (heights.length !== SUITS.length || heights.includes(undefined)) {
    throw new KlondikeError(BAD_FOUNDATIONS);
  }
  if (whole(recycles) === undefined) {
    throw new KlondikeError(BAD_RECYCLES);
  }
  return {
    sizes: [...hidden, ...shown, ...talon].map((pile) => pile.length),
    cards: [...hidden.map((down, column) => down.concat(shown[column])), ...talon].flat(),
    foundations: heights,
    recycles,
  };
}

function readCards(pile, where) {
  const names = typeof pile === "string" ? (pile.match(/[^\s,]+/g) ?? []) : pile;
  if (!Array.isArray(names)) {
    throw new KlondikeError(
      `${where} must be an array or a string of cards, not ${describe(pile)}`,
    );
  }
  return [...names].map((name) => {
    const number = NUMBERS.get(name) ?? NUMBERS.get(tidy(name));
    if (number === undefined) {
      throw new KlondikeError(`${describe(name)} in ${where} is not a card, such as "TH" or "10♥"`);
    }
    return number;
  });
}

/** Without the mark that phones put after a suit's symbol, and in capitals. */
function tidy(name) {
  return (
    typeof name === "string" &&
    name
      .replace(/[\uFE0E\uFE0F]/g, "")
      .trim()
      .toUpperCase()
  );
}

function checkKeys(object, known, what) {
  if (typeof object !== "object" || object === null || Symbol.iterator in object) {
    throw new KlondikeError(`${what} must be a plain object, not ${describe(object)}`);
  }
  const unknown = Object.keys(object).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new KlondikeError(`${describe(unknown)} is unknown: choose from ${known.join(", ")}`);
  }
}

function describe(value) {
  if (typeof value === "string") {
    return JSON.stringify(value.slice(0, 20));
  }
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}
