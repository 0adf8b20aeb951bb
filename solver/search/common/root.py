"""What stays fixed during a search: where the cards were dealt, and the rules in force."""

from typing import Annotated, NamedTuple

from solver.engine.cards import PACK_SIZE
from solver.engine.node import BY_SLOTS, bit_place, cards_in, index_bytes, index_slots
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
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import popcount, wide

ANY_PASSES, TAKE_BACKS = 1, 2  # The bits of `Game.allows`.
_CARD_BYTES = 7


class Node(NamedTuple):
    """A class of positions, joined by moves that can be undone. It extends `PackedNode`."""

    home: int
    up: int
    bases: int  # Each column's lowest face-up card, unless it is `Game.grounded`.
    talon: int
    slots: int
    recycles: int
    reach: int  # Slots of the ordered stock that can be played without using up a pass.
    depths: int  # The cards that each column has yet to give up, in mixed radix.


StoredNode = Annotated[Words, len(Node._fields)]


class Game(Record):
    """The rules in force: the real ones, or those of a relaxation."""

    # Cards that need no parent and cover nothing: each lies in a place of its own. One whose slot
    # is ordered leaves a blank there, which may be discarded whenever it tops the waste.
    free: int
    blanks: int  # Those slots.
    ordered: int  # The first slots, which are reached by turning.
    reserve: int  # The cards of the other slots, which are always within reach.
    stock: int  # The cards of all the slots, but for free ones.
    allows: int  # `ANY_PASSES` and `TAKE_BACKS`.
    grounded: int  # Cards with none under them that could also enter an empty column.
    covering: int  # Cards dealt on another card.
    tag: int  # Tells this game's entries in a transposition table from those of other games.
    under: Annotated[Words, PACK_SIZE]  # The card that each card turns up, as a mask.
    by_cards: Annotated[Words, _CARD_BYTES * 256]  # `under | slot` for each byte of cards.


class Root(Record):
    """The position that a search starts from."""

    prunings: int  # From the `Tuning`.
    goal: int  # Cards of which turning one up, or playing one from the stock, counts as a win.
    target: int  # If not 0, the cards home that count as a win: see `table/most_home.py`.
    build: int
    fillers: int
    draw: int
    stops: int  # `turn_stops(draw)`.
    node: StoredNode
    columns: Annotated[Words, COLUMN_COUNT]  # Each column's lowest face-up and face-down cards.
    dealt: Annotated[Words, COLUMN_COUNT**2]  # The same cards in order, from the bottom.
    radix: Annotated[Words, PACK_SIZE]  # What each card's leaving takes off `Node.depths`.
    slot: Annotated[Words, PACK_SIZE]  # Each stock card's slot, as a mask.
    by_slots: Annotated[Words, BY_SLOTS]
    game: Game  # The real one.


@inline
def unsigned(index: int) -> int:
    """The same small index, in a form that spares Numba's test for a negative one."""
    return index & 0xFFFF


@inline
def save(stored: StoredNode, node: Node) -> None:
    for field in range(len(node)):
        stored[field] = node[field]


@inline
def load(stored: StoredNode) -> Node:
    home, up, bases, talon, slots, recycles, reach, depths = stored
    return Node(home, up, bases, talon, slots, recycles, reach, depths)


@inline
def images(game: Game, cards: int) -> int:
    """The slots of a set of stock cards, or the cards under a set of column cards."""
    result = 0
    for byte in range(_CARD_BYTES):
        result |= game.by_cards[256 * byte + (cards >> 8 * byte & 255)]
    return result


@inline
def read_deal(root: Root, state: State) -> int:
    """Note a state's rules and where its cards lie. Returns its `Node.depths`."""
    root.build, root.fillers, root.draw = build_of(state), fillers_of(state), wide(state[DRAW_SIZE])
    root.stops = turn_stops(root.draw)
    index_slots(root.by_slots, state)
    for card in range(PACK_SIZE):
        root.radix[card] = root.slot[card] = 0
    for slot in range(wide(state[TALON_SIZE])):
        root.slot[wide(state[TALON + slot])] = 1 << slot
    depths, radix = 0, 1
    for column in range(COLUMN_COUNT):
        root.columns[column] = 0
        for depth in range(min(wide(state[HIDDEN + column]) + 1, wide(state[LENGTH + column]))):
            card = card_at(state, column, depth)
            root.radix[card], root.dealt[COLUMN_COUNT * column + depth] = radix, card
            root.columns[column] |= 1 << card
            depths += radix
        radix *= column + 2  # A column is dealt `column + 1` cards.
    return depths


@routine
def set_game(root: Root, game: Game, free: int, ordered: int, allows: int) -> None:
    """Describe a game, and note which card lies on which once the free ones are taken out."""
    grounded = covering = blanks = 0
    for card in range(PACK_SIZE):
        game.under[card] = 0
    for column in range(COLUMN_COUNT):
        under = 0
        for depth in range(popcount(root.columns[column])):
            card = root.dealt[COLUMN_COUNT * column + depth]
            if not free >> card & 1:
                game.under[card] = under
                covering |= (under != 0) << card
                grounded |= (under == 0) << card & root.fillers
                under = 1 << card
    for card in range(PACK_SIZE):
        game.by_cards[bit_place(card)] = game.under[card] | root.slot[card]
        blanks |= root.slot[card] & ordered & -(free >> card & 1)
    index_bytes(game.by_cards, wide(_CARD_BYTES))
    game.free, game.blanks, game.ordered, game.allows = free, blanks, ordered, allows
    game.grounded, game.covering = grounded, covering
    game.stock = cards_in(root.by_slots, ALL_SLOTS) & ~free
    game.reserve = game.stock & ~cards_in(root.by_slots, ordered)
