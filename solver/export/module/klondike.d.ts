/** A rank from `A23456789TJQK` and a suit from `CDHS`, such as `"TH"`. `"10♥"` will do too. */
export type Card = string;

/** Cards in an array, or in one string with spaces between them. */
export type Pile = readonly Card[] | string;

/** A game under way, with every card known. */
export interface Piles {
  /** The face-down cards of each of the seven columns, bottom card first. */
  hidden: readonly Pile[];
  /** The face-up cards of each column, bottom card first. */
  shown: readonly Pile[];
  /** The cards not yet turned, next card first. */
  stock?: Pile;
  /** The turned cards, playable card last. */
  waste?: Pile;
  /** How many cards are home in clubs, diamonds, hearts and spades. */
  foundations?: readonly number[];
  /** How often the waste has been turned over. */
  recycles?: number;
}

export interface Options {
  /** Cards turned at a time, 1 to 24. The default is 3. */
  draw?: number;
  /** Times through the stock, 1 to 99. The default is `null`, for no limit. */
  passes?: number | null;
  /** Whether a foundation's top card may return to a column. The default is `true`. */
  takeBack?: boolean;
  /** What may enter an empty column. The default is `"king"`. */
  spaces?: "king" | "any" | "none";
  /** How the columns build down. The default is `"alternate"`. */
  build?: "alternate" | "same-suit" | "any-suit";
  /** The most positions to search. The default is `null`, for no limit. */
  maxNodes?: number | null;
  /** The most bytes for the search's table, from 1 MB to 2 GB. The default is 256 MB. */
  memory?: number;
  /** The most seconds to search. The default is `null`, for no limit. */
  timeout?: number | null;
}

export interface Result {
  /** For a player who knows every card. `"unwinnable"` is proved. */
  verdict: "winnable" | "unwinnable" | "unknown";
  /** A win, such as `["draw", "7H-4", "AS-F", "recycle"]`, which need not be short. Else empty. */
  moves: string[];
  /** Positions searched. */
  nodes: number;
  /** The limit that made the verdict `"unknown"`. */
  limit: "nodes" | "memory" | "timeout" | null;
}

export interface Solver {
  /**
   * Settle a game under way, or a fresh deal: 52 cards, column by column from the bottom, and then
   * the stock from its next card.
   *
   * @throws {KlondikeError} If the deal or an option cannot be right.
   */
  solve(deal: Pile | Piles, options?: Options): Result;
}

/** The deal or an option cannot be right. The message names the cause. */
export class KlondikeError extends Error {}

/** Load the solver. By default `klondike.wasm` is read from beside `klondike.js`. */
export function load(source?: string | URL | BufferSource | WebAssembly.Module): Promise<Solver>;
