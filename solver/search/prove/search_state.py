"""What the search works on: a node, the game it belongs to, and one record for all the rest."""

from typing import Annotated, NamedTuple

from solver.engine.cards import PACK_SIZE
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    LENGTH,
    TALON,
    TALON_SIZE,
    State,
    build_of,
    card_at,
    fillers_of,
)
from solver.engine.stock import ALL_SLOTS, turn_stops
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import popcount, wide
from solver.search.tuning import FEATURES

WON, LOST, OPEN = 1, 0, -1
NO_LIMIT = 31  # As `Node.recycles`.
ANY_PASSES, TAKE_BACKS = 1, 2  # The bits of `Game.allows`.
REAL, TRIAL, FIRST_PATTERN, MAX_GAMES = 0, 1, 2, 18  # Indexes of `SearchState.games`.
REAL_TAG, MAX_TAGS = 1, 1 << 13
MAX_PLIES = 256  # For two games at once. A card makes at most two moves that cannot be undone.
STACK_SIZE = 1 << 15
MAX_SLEEPERS = 1 << 11
MAX_DETOURS = 600
JAM_SIZE, MAX_JAMS = 11, 2 * STOCK_SIZE + 1  # A jam ends with a play, or with a pass.
_BY_CARDS = 7 * 256


class Node(NamedTuple):
    """A class of positions, joined by moves that can be undone. Columns are not stored.

    A slot is a stock card's place at the root, counted from the bottom of the waste.
    """

    home: int  # Cards on the foundations.
    up: int  # Cards face up in the columns.
    bases: int  # Each column's lowest face-up card, unless it is `Game.grounded`.
    talon: int  # Cards in the stock and waste.
    slots: int  # The slots that are not empty.
    reach: int  # Slots of the ordered stock that can be played without using up a pass.
    recycles: int  # Recycles left, or `NO_LIMIT`.
    depths: int  # The cards that each column has yet to give up, in mixed radix.


class Game(NamedTuple):
    """The rules in force: the real ones, or those of a relaxation."""

    # Cards that need no parent and cover nothing: each lies in a place of its own. One whose slot
    # is ordered leaves a blank there, which may be discarded whenever it tops the waste.
    free: int
    ordered: int  # The first slots, which are reached by turning.
    reserve: int  # The cards of the other slots, which are always within reach.
    allows: int  # `ANY_PASSES` and `TAKE_BACKS`.
    grounded: int  # Cards with none under them that could also enter an empty column.
    covering: int  # Cards dealt on another card.
    tag: int  # Tells this game's entries in the table from those of other games.
    number: int  # Its index in `SearchState.games`.


class SearchState(Record):
    """One thread's memory, but for its transposition table."""

    # From the `Tuning`.
    prunings: int
    restarts: int
    first_round: int
    weights: Annotated[Words, len(FEATURES)]

    # The deal and its rules.
    build: int
    fillers: int
    draw: int
    stops: int  # `turn_stops(draw)`.
    goal: int  # Cards of which turning one up, or playing one from the stock, counts as a win.
    root: Annotated[Words, 8]
    columns: Annotated[Words, COLUMN_COUNT]  # Each column's lowest face-up and face-down cards.
    dealt: Annotated[Words, 8 * COLUMN_COUNT]  # The same cards in order, from the bottom.
    radix: Annotated[Words, PACK_SIZE]  # What each card's leaving takes off `Node.depths`.
    slot: Annotated[Words, PACK_SIZE]  # Each stock card's slot, as a mask.
    scores: Annotated[Words, 128]  # The part of a move's score that never changes.
    by_slots: Annotated[Words, 3 * 256]  # The cards in each byte of a set of slots.

    # Each game.
    game_count: int
    games: Annotated[Words, 8 * MAX_GAMES]
    blanks: Annotated[Words, MAX_GAMES]  # The ordered slots of free cards.
    under: Annotated[Words, 64 * MAX_GAMES]  # The card that each card turns up, as a mask.
    by_cards: Annotated[Words, _BY_CARDS * MAX_GAMES]  # `under | slot` for each byte of cards.
    credit: Annotated[Words, MAX_GAMES]  # Nodes that a pattern may still be searched for.
    hits: Annotated[Words, MAX_GAMES]  # Real nodes that it has refuted.
    tag_count: int
    tagged: Annotated[Words, MAX_TAGS]  # The relaxation that each tag stands for.

    # The transposition table.
    entries: int
    table_bits: int

    # The course of the proof.
    nodes: int
    max_nodes: int
    crowded: int  # The table cannot grow in its array.
    overflowed: int  # A stack was too short for the real game. That ends the proof.
    rounds: int
    round_size: int
    round_end: int
    noise: int
    seed: int

    # The path from the root: each ply's node, and its stretches of the two stacks.
    plies: int
    path: Annotated[Words, 8 * MAX_PLIES]
    link: Annotated[Words, MAX_PLIES]  # The card just laid, if the next move must use it.
    asleep: Annotated[Words, MAX_PLIES]  # Cards whose move to a column is known to lose here.
    opened_at: Annotated[Words, MAX_PLIES]  # `nodes` when its moves were listed.
    next_move: Annotated[Words, MAX_PLIES]
    moves_end: Annotated[Words, MAX_PLIES]
    walk_next: Annotated[Words, MAX_PLIES]
    walk_end: Annotated[Words, MAX_PLIES]
    moves: Annotated[Words, STACK_SIZE]
    walk: Annotated[Words, STACK_SIZE]

    # The learning search, which also uses the path, `asleep` and `walk`.
    stock: int  # The cards of the root's talon that are not free.
    stored: int  # Nogoods,
    groups: int  # and how many groups of them there is room for.
    false_wins: int
    won_steps: int  # The steps on the stock that let in a win, and are not tried again.
    activity: Annotated[Words, PACK_SIZE]  # Added to the score of each card's move.
    played: Annotated[Words, MAX_PLIES]  # The card moved, as a mask.
    recalled: Annotated[Words, MAX_PLIES]  # The nogoods that its row knows of.
    row_end: Annotated[Words, MAX_PLIES]
    sleeper_count: int
    sleepers: Annotated[Words, MAX_SLEEPERS]  # Cards of the last node recalled,
    sleeper_nogoods: Annotated[Words, 4 * MAX_SLEEPERS]  # and what holds each one back.
    jam_count: int
    jams: Annotated[Words, JAM_SIZE * MAX_JAMS]
    to_stay: Annotated[Words, MAX_JAMS]  # Cards that have to be shown to stay through each jam,
    to_block: Annotated[Words, MAX_JAMS]  # and those that do through a later one only if so.
    taken_back: Annotated[Words, PACK_SIZE + 2]  # The arrangements that are still to be tried.
    visited: Annotated[Words, MAX_DETOURS]


@inline
def unsigned(index: int) -> int:
    """The same small index, in a form that spares Numba's test for a negative one."""
    return index & 0xFFFF


@inline
def save(words: Words, index: int, fields: Node | Game) -> None:
    at = 8 * unsigned(index)
    words[at], words[at + 1], words[at + 2], words[at + 3] = fields[:4]
    words[at + 4], words[at + 5], words[at + 6], words[at + 7] = fields[4:]


@inline
def load(words: Words, index: int) -> Node:
    w, at = words, 8 * unsigned(index)
    return Node(w[at], w[at + 1], w[at + 2], w[at + 3], w[at + 4], w[at + 5], w[at + 6], w[at + 7])


@inline
def game_at(search: SearchState, number: int) -> Game:
    return Game(*load(search.games, number))


@inline
def cards_in(search: SearchState, slots: int) -> int:
    table = search.by_slots
    return int(
        table[slots & 255] | table[256 + (slots >> 8 & 255)] | table[512 + unsigned(slots >> 16)]
    )


@inline
def images(search: SearchState, game: Game, cards: int) -> int:
    """The slots of a set of stock cards, or the cards under a set of column cards."""
    result, start = 0, _BY_CARDS * unsigned(game.number)
    for byte in range(7):
        result |= search.by_cards[start + 256 * byte + (cards >> 8 * byte & 255)]
    return result


@inline
def read_deal(search: SearchState, state: State) -> tuple[int, int, int]:
    """Note a state's rules and where its cards lie. Returns `Node.up`, `bases` and `depths`."""
    search.build, search.fillers = build_of(state), fillers_of(state)
    search.draw = wide(state[DRAW_SIZE])
    search.stops = turn_stops(search.draw)
    for card in range(PACK_SIZE):
        search.radix[card] = search.slot[card] = 0
    for slot in range(STOCK_SIZE):
        card, filled = wide(state[TALON + slot]), slot < state[TALON_SIZE]
        if filled:
            search.slot[card] = 1 << slot
        _add_bit(search.by_slots, slot, 1 << card if filled else 0)
    up, bases, depths, radix = 0, 0, 0, 1
    for column in range(COLUMN_COUNT):
        hidden = wide(state[HIDDEN + column])
        search.columns[column] = 0
        for depth in range(wide(state[LENGTH + column])):
            card = card_at(state, column, depth)
            if depth >= hidden:
                up |= 1 << card
            if depth <= hidden:
                search.radix[card], search.dealt[8 * column + depth] = radix, card
                search.columns[column] |= 1 << card
                depths += radix
            if depth == hidden:
                bases |= 1 << card & ~(search.fillers if depth == 0 else 0)
        radix *= column + 2  # A column is dealt `column + 1` cards.
    return up, bases, depths


@routine
def set_game(
    search: SearchState, number: int, free: int, ordered: int, allows: int, tag: int
) -> None:
    """Describe a game, and note which card lies on which once the free ones are taken out."""
    unders, grounded, covering, blanks = search.under[64 * number :], 0, 0, 0
    for card in range(PACK_SIZE):
        unders[card] = 0
    for column in range(COLUMN_COUNT):
        under = 0
        for depth in range(popcount(search.columns[column])):
            card = search.dealt[8 * column + depth]
            if not free >> card & 1:
                unders[card] = under
                covering |= (under != 0) << card
                grounded |= (under == 0) << card & search.fillers
                under = 1 << card
    for card in range(PACK_SIZE):
        _add_bit(search.by_cards[_BY_CARDS * number :], card, unders[card] | search.slot[card])
        blanks |= search.slot[card] & ordered & -(free >> card & 1)
    reserve, search.blanks[number] = cards_in(search, ALL_SLOTS & ~ordered) & ~free, blanks
    save(
        search.games, number, Game(free, ordered, reserve, allows, grounded, covering, tag, number)
    )


@inline
def _add_bit(table: Words, bit: int, image: int) -> None:
    """Fill in the bytes whose highest bit is this one, from those without it."""
    start, size = bit >> 3 << 8, 1 << (bit & 7)
    without, filled = table[start:], table[start + size :]
    for byte in range(size):
        filled[byte] = without[byte] | image
