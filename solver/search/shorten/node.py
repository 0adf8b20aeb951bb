"""A node of the search, and what a move makes of it.

A column's *fixed* cards are its face-down cards and its lowest face-up card, but for a king at the
very bottom. The top one is its *base*. Every other face-up card is a *rider* on a parent, or a
king that stands in a column of its own. A *step* takes a base or a talon card from its place for
good, so every win from one position has the same number of steps.

*Cost* counts the moves beyond the one that each card needs to go home: a draw or a move to a
column costs 1, and a take-back 2.
"""

from enum import IntFlag
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL, KINGS, classes, next_home, openings, safe_cards
from solver.engine.stock import draws_to
from solver.game.rules import STOCK_SIZE, USUAL_GAME
from solver.jit import Words, inline
from solver.jit.intrinsics import popcount, wide

Records = NDArray[np.void]

NO_LIMIT = 127  # As `LineNode.recycles`.
NEVER = 120  # As a count of moves that no line can make.
_RECYCLING = 64  # Added to a count of draws that has a recycle among them.


class LinePruning(IntFlag):
    """The rules that drop moves or nodes. Each can be switched off."""

    SAFE_CARDS = 1
    SAFE_TALON = 2
    ESTIMATE = 4
    DEAD_END = 8
    DOMINANCE = 16
    POSTPONE = 32


ALL_PRUNINGS = ~LinePruning(0)
SAFE_CARDS, SAFE_TALON, ESTIMATE, DEAD_END, DOMINANCE, POSTPONE = map(int, LinePruning)

# The rules for which `docs/shortest.md` argues each pruning. Under any others it is off.
SCOPES = {
    LinePruning.SAFE_CARDS: USUAL_GAME,
    LinePruning.SAFE_TALON: USUAL_GAME.but(draw=(1,)),
    LinePruning.ESTIMATE: USUAL_GAME,
    LinePruning.DEAD_END: USUAL_GAME,
    LinePruning.DOMINANCE: USUAL_GAME,
    LinePruning.POSTPONE: USUAL_GAME,
}


class LineNode(NamedTuple):
    """A position, but for the order of its columns. Sets of cards are bitboards."""

    home: int
    talon: int  # Cards in the stock and waste.
    ties: int  # Which twin carries which rider: see `ties_after_placing`.
    depths: int  # How many fixed cards each column has left, in mixed radix.
    cursor: int  # How many of the root's talon cards come before the stock's next card.
    recycles: int  # Recycles left, or `NO_LIMIT`.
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

    columns: Records  # `COLUMNS` by depths.
    cards: Records  # `CARD` by code.
    before: Words  # By cursor, the root's talon cards that come before it.
    turns: NDArray[np.int8]  # See `turn_table`.
    sorting: NDArray[np.int16]  # See `bounds.py`.
    talon: int
    draw: int
    take_back: int
    build: int
    fillers: int  # The cards that may enter an empty column.
    prunings: int


class Tableau(NamedTuple):
    """Sets of cards that follow from a node."""

    bases: int
    up: int  # Face up in the columns.
    riders: int
    fitting: int  # Cards for which there is room in the columns.
    ready: int  # Cards that can go home: from the talon, or once a rider has hopped off.


@inline
def tableau_of(root: Root, node: LineNode) -> Tableau:
    columns = root.columns[node.depths]
    bases = wide(columns["bases"])
    up = ALL & ~(node.home | node.talon | wide(columns["buried"]))
    now = openings(up, bases, 0, root.build, root.fillers)
    ready = next_home(node.home) & (up & now.bare | node.talon)
    return Tableau(bases, up, now.riders, now.fitting, ready)


@cache
def turn_table(draw: int) -> NDArray[np.int8]:
    """The fewest draws by the talon's size, the waste's size, and the waste's size wanted."""
    table = np.full((STOCK_SIZE + 1,) * 3, NEVER, np.int8)
    for size in range(STOCK_SIZE + 1):
        for waste, wanted in product(range(size + 1), repeat=2):
            if (draws := draws_to(draw, size, waste, wanted)) >= 0:
                table[size, waste, wanted] = draws
            elif (draws := draws_to(draw, size, 0, wanted)) >= 0:
                table[size, waste, wanted] = draws_to(draw, size, waste, size) + _RECYCLING + draws
    return table


@inline
def waste_size(root: Root, talon: int, cursor: int) -> int:
    return popcount(talon & wide(root.before[cursor]))


@inline
def turn_to(root: Root, node: LineNode, cursor: int) -> tuple[int, int]:
    """The fewest draws that take a node to this cursor, and its recycles then: -1 if none do."""
    waste = waste_size(root, node.talon, node.cursor)
    turns = wide(root.turns[popcount(node.talon), waste, waste_size(root, node.talon, cursor)])
    if turns < _RECYCLING:
        return turns, node.recycles
    if turns == NEVER:
        return turns, -1
    return turns - _RECYCLING, NO_LIMIT if node.recycles == NO_LIMIT else node.recycles - 1


# A pair of twins has two parents, so one fact tells where both lie: *straight* (a rider's code is
# its parent's less `RANK`) or *crossed*. `ties` has that in the pair's two bits. Neither is set if
# the pair has no rider, or if both parents were bare when it came: that choice is left open until
# one of them goes home.
RANK, PAIR = 4, 0b11
STRAIGHT, CROSSED = 0b01, 0b10


@inline
def ties_after_placing(tableau: Tableau, ties: int, card: int) -> int:
    """The ties once a card that is not a rider has gone to a column."""
    pair = card & ~1
    hosts = tableau.up >> pair + RANK & PAIR
    if hosts == 0 or hosts == PAIR or tableau.riders >> pair & PAIR:
        return ties
    return ties | (STRAIGHT if hosts == 1 << card - pair else CROSSED) << pair


@inline
def ties_after_sending(root: Root, tableau: Tableau, ties: int, card: int) -> tuple[int, int]:
    """The ties once a card has gone home, and whether a rider had to hop off it first."""
    ties &= classes(tableau.riders & ~(1 << card), root.build)
    if card < RANK or not tableau.up >> card & 1:
        return ties, 0
    pair = (card & ~1) - RANK
    rider = tableau.riders >> pair & PAIR
    if rider == 0:
        return ties, 0
    tie = (CROSSED if rider == 1 << (card & 1) else STRAIGHT) << pair
    return ties & ~(PAIR << pair) | tie, 1 if ties & PAIR << pair & ~tie else 0


@inline
def after_move(root: Root, node: LineNode, tableau: Tableau, card: int, to_home: int) -> LineNode:
    """The node once a card has moved. Its recycles are -1 if the card is out of reach."""
    home, talon, ties, depths, cursor, recycles, cost = node
    bit = 1 << card
    if talon & bit:
        talon, cursor = talon ^ bit, wide(root.cards[card]["slot"])
        draws, recycles = turn_to(root, node, cursor + 1)
        cost += draws
    elif tableau.bases & bit:
        depths -= wide(root.cards[card]["stride"])
    if to_home:
        ties, moves = ties_after_sending(root, tableau, ties, card)
        home |= bit
    else:
        ties, moves = ties_after_placing(tableau, ties, card), 2 if home & bit else 1
        home &= ~bit
    return LineNode(home, talon, ties, depths, cursor, recycles, cost + moves)


@inline
def safe_to_send(root: Root, home: int) -> int:
    """The cards that some shortest line sends home as soon as it can."""
    return safe_cards(home, root.take_back, root.build) if root.prunings & SAFE_CARDS else 0


@inline
def with_safe_cards_home(root: Root, node: LineNode) -> LineNode:
    """Send safe riders and kings home. Whatever rides on a safe card is safe too."""
    home, talon, ties, depths, cursor, recycles, cost = node
    columns = root.columns[depths]
    loose = ALL & ~(talon | wide(columns["bases"]) | wide(columns["buried"]))
    going = ALL
    while going:
        going = loose & next_home(home) & safe_to_send(root, home)
        home |= going
    ties &= classes(loose & ~home & ~KINGS, root.build)
    return LineNode(home, talon, ties, depths, cursor, recycles, cost)
