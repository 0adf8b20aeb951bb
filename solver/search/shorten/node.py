"""A node of the search, and what it shows of the columns and the talon.

A *grounded* card has none under it, and could also enter an empty column: in the usual game, it is
a king. A column's *fixed* cards are its face-down cards and its lowest face-up card, unless that is
grounded. The top one is its *base*. Every other face-up card is *loose*: grounded, or a *rider*.
A *step* takes a base or a talon card from its place for good, so every win from one position has
the same number of steps.

*Cost* counts the moves beyond the one that each card needs to go home: a draw or a move to a
column costs 1, and a take-back 2.
"""

from enum import IntFlag
from functools import cache
from itertools import product
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL, bared, fitting_on, next_home, open_classes
from solver.engine.node import cards_in
from solver.engine.state import UNLIMITED
from solver.engine.stock import draws_to, pass_slots, turn_stops
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import HOUSE_RULES, STOCK_SIZE
from solver.jit import Words, inline
from solver.jit.intrinsics import popcount, wide

Records = NDArray[np.void]

NEVER = 120  # As a count of moves that no line can make.
SIZES = STOCK_SIZE + 1  # Of a talon, and so the values of a cursor.
_RECYCLING = 64  # Added to a count of draws that has a recycle among them.


class LinePruning(IntFlag):
    """The rules that drop moves or nodes. Each can be switched off."""

    SAFE_CARDS = 1
    SAFE_TALON = 2
    ESTIMATE = 4
    DEAD_END = 8
    DOMINANCE = 16
    POSTPONE = 32
    OPEN_TIES = 64


ALL_PRUNINGS = ~LinePruning(0)
SAFE_CARDS, SAFE_TALON, ESTIMATE, DEAD_END, DOMINANCE, POSTPONE, OPEN_TIES = map(int, LinePruning)

SCOPE = HOUSE_RULES  # The rules that these nodes can express.

# The rules for which `docs/how-it-works/short-solutions.md` argues each pruning.
# Under any others it is off.
SCOPES = {
    LinePruning.SAFE_CARDS: HOUSE_RULES,
    LinePruning.SAFE_TALON: HOUSE_RULES.but(draw=(1,)),
    LinePruning.ESTIMATE: HOUSE_RULES,
    LinePruning.DEAD_END: HOUSE_RULES,
    LinePruning.DOMINANCE: HOUSE_RULES,
    LinePruning.POSTPONE: HOUSE_RULES,
    LinePruning.OPEN_TIES: HOUSE_RULES.but(build=("alternate",)),
}


class Runs(NamedTuple):
    """Where the loose cards lie.

    A card's *place* in its rank is the two low bits of its code. At each rider's own bit, `ties`
    has the low bit of its parent's place and `high_ties` the high bit.

    With `OPEN_TIES` a pair of twins has two parents, so one fact tells where both lie: `STRAIGHT`
    (a rider has its parent's place) or `CROSSED`. `ties` has that in the pair's two bits. Neither
    is set if the pair has no rider, or if both parents were bare when it came: that choice is left
    open until one of them goes home.
    """

    ties: int
    high_ties: int
    grounded: int  # The cards that are grounded if they are face up and not bases.


STRAIGHT, CROSSED, PAIR = 0b01, 0b10, 0b11


class LineNode(NamedTuple):
    """A position, but for the order of its columns: a `PackedNode` that knows where riders lie.

    Its `up` and `bases` follow from the other fields: see `tableau_of`.
    """

    home: int
    talon: int
    slots: int
    runs: Runs
    depths: int  # How many fixed cards each column has left, in mixed radix.
    cursor: int  # How many of the root's talon cards come before the stock's next card.
    recycles: int
    cost: int


# The columns at one value of `LineNode.depths`.
COLUMNS = np.dtype(
    [
        ("bases", np.int64),
        ("buried", np.int64),  # Face-down cards.
        ("needs", np.int64),  # Classes of which a card from the root's talon must act as a parent.
        ("shifts", np.int64),  # Fewest bases that must go to a column, or `NEVER`.
    ]
)

# Where a card lies at the root.
CARD = np.dtype(
    [
        ("under", np.int64),  # The card that it turns up, as a bitboard.
        ("stride", np.int64),  # For a fixed card, what its leaving takes from `LineNode.depths`.
        ("slot", np.int64),  # For a talon card, how many come before it.
    ]
)


class Root(NamedTuple):
    """The rules, and the tables for one root position."""

    columns: Annotated[Records, COLUMNS]  # By depths.
    cards: Annotated[Records, CARD]  # By code.
    by_slots: Words  # For `cards_in`.
    turns: NDArray[np.int8]  # See `turn_table`.
    sorting: NDArray[np.int16]  # See `_solve_talon` in `bounds.py`.
    talon: int
    draw: int
    take_back: int
    class_firsts: int  # One card of each class.
    build: int
    fillers: int  # The cards that may enter an empty column.
    prunings: int


class Tableau(NamedTuple):
    """Sets of cards that follow from a node."""

    bases: int
    up: int  # Face up in the columns.
    riders: int
    open: int  # The classes with a bare card.
    room: int  # The cards that an empty column would take; 0 if there is none.
    fitting: int  # Those, and the cards that have a bare parent.
    ready: int  # Cards that can go home: from the talon, or once a rider has moved off.


@inline
def runs_of(root: Root, ties: int, high_ties: int, grounded: int) -> Runs:
    """Runs, with a constant for each part that the rules leave no choice about."""
    grounded = grounded if root.fillers == ALL else root.fillers
    return Runs(ties, 0 if root.prunings & OPEN_TIES else high_ties, grounded)


@inline
def tableau_of(root: Root, node: LineNode) -> Tableau:
    columns = root.columns[node.depths]
    bases = wide(columns["bases"])
    up = ALL & ~(node.home | node.talon | wide(columns["buried"]))
    lowest_up = bases | up & node.runs.grounded
    open_ = open_classes(up, up ^ lowest_up, root.build)
    room = root.fillers if popcount(lowest_up) < COLUMN_COUNT else 0
    fitting = fitting_on(open_, root.build) | room
    ready = next_home(node.home) & (up & bared(open_, room) | node.talon)
    return Tableau(bases, up, up ^ lowest_up, open_, room, fitting, ready)


@cache
def turn_table(draw: int) -> NDArray[np.int8]:
    """The fewest draws by the talon's size, the waste's size, and the waste's size wanted."""
    table = np.full((SIZES, SIZES, SIZES), NEVER, np.int8)
    for size in range(SIZES):
        for waste, wanted in product(range(size + 1), repeat=2):
            if (draws := draws_to(draw, size, waste, wanted)) >= 0:
                table[size, waste, wanted] = draws
            elif (draws := draws_to(draw, size, 0, wanted)) >= 0:
                table[size, waste, wanted] = draws_to(draw, size, waste, size) + _RECYCLING + draws
    return table.ravel()  # Kernels index a flat array faster.


@inline
def waste_size(node: LineNode, cursor: int) -> int:
    return popcount(node.slots & (1 << cursor) - 1)


@inline
def turn_to(root: Root, node: LineNode, cursor: int) -> tuple[int, int]:
    """The fewest draws that take a node to this cursor, or `NEVER`; and its recycles then."""
    waste, wanted = waste_size(node, node.cursor), waste_size(node, cursor)
    turns = wide(root.turns[(popcount(node.slots) * SIZES + waste) * SIZES + wanted])
    if turns < _RECYCLING:
        return turns, node.recycles
    if turns == NEVER or node.recycles == 0:
        return NEVER, node.recycles
    return turns - _RECYCLING, node.recycles - (node.recycles != UNLIMITED)


@inline
def talon_in_reach(root: Root, node: LineNode) -> int:
    """The talon cards that can be played in this pass or, if there is one, the next."""
    stops = turn_stops(root.draw)
    later = pass_slots(stops, node.slots, 0) if node.recycles else 0
    return cards_in(
        root.by_slots, pass_slots(stops, node.slots, waste_size(node, node.cursor)) | later
    )
