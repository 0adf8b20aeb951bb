"""One quick try at a win, for the usual game at draw 1 with unlimited passes.

Every stock card is then always within reach, and a few rules of thumb win most deals in less time
than a search takes to set up. The dive never goes back, and if it gets stuck that proves nothing.
"""

from typing import Annotated

from solver.engine.bitboard import (
    ALL,
    ALTERNATE,
    KINGS,
    and_below,
    fitting_on,
    full_classes,
    next_home,
    openings,
    parents,
    safe_cards,
    twins,
)
from solver.engine.cards import PACK_SIZE
from solver.engine.moves import Moves
from solver.engine.node import pack
from solver.engine.route import carry_all
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    LENGTH,
    RECYCLES,
    UNLIMITED,
    State,
    card_at,
    home_cards,
)
from solver.game.moves import COLUMN_COUNT
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import lowest, wide
from solver.search.common.root import unsigned

_GOES_HOME = 1 << PACK_SIZE


class Dive(Record):
    under: Annotated[Words, PACK_SIZE]  # The card that each column's card turns up, as a mask.
    by_depth: Annotated[Words, COLUMN_COUNT]  # The cards that lie on so many face-down cards.
    nodes: int
    moves: Annotated[Words, 2 * PACK_SIZE]  # The cards moved at each node, and `_GOES_HOME`.


@inline
def can_dive(state: State) -> bool:
    """Whether every stock card is always within reach. The columns must be the usual ones."""
    return wide(state[DRAW_SIZE]) == 1 and wide(state[RECYCLES]) == UNLIMITED


@routine
def try_dive(dive: Dive, state: State, max_nodes: int) -> bool:
    """Whether it turns up every card, after which all can go home."""
    home, up, bases, talon, _, _ = pack(state)
    grounded, nodes = _read_columns(dive, state), 0
    while bases and nodes < max_nodes:
        move = _choose(dive, home, up, bases, talon)
        cards, sent = move & ALL, move & ALL & -(move >> PACK_SIZE)
        if not cards:
            break
        turned = dive.under[unsigned(lowest(cards))] if cards & bases else 0
        home, up, talon = home | sent, (up | turned | cards) & ~sent, talon & ~cards
        bases = bases & ~cards | turned & ~grounded
        dive.moves[unsigned(nodes)], nodes = move, nodes + 1
    dive.nodes = nodes
    return not bases


@inline
def _read_columns(dive: Dive, state: State) -> int:
    """Note which card lies on which. Returns the kings that lie on the table."""
    for depth in range(COLUMN_COUNT):
        dive.by_depth[depth] = 0
    for column in range(COLUMN_COUNT):
        under = 0
        for depth in range(min(wide(state[HIDDEN + column]) + 1, wide(state[LENGTH + column]))):
            card = unsigned(card_at(state, column, depth))
            dive.under[card], under = under, 1 << card
            dive.by_depth[depth] |= under
    return wide(dive.by_depth[0] & KINGS)


@inline
def _choose(dive: Dive, home: int, up: int, bases: int, talon: int) -> int:
    """The next move, which has no cards if there is none."""
    now = openings(up, bases, 0, ALTERNATE, KINGS)
    ready = next_home(home) & (up & now.open | talon)
    # 1. Safe cards go home: those of the stock all at once.
    safe = ready & safe_cards(home, 0, ALTERNATE)
    if safe:
        return _GOES_HOME | (safe & talon or safe & -safe)
    # 2. A base moves, from the deepest column. It had better not take a place that its twin needs.
    unmoved = ALL & ~(home | up | talon) | bases
    rivalled = twins(unmoved) & ~fitting_on(full_classes(up, ALTERNATE), ALTERNATE) & ~ready
    movable = bases & (ready | now.fitting)
    if not bases & KINGS:  # An empty column is of no use yet.
        movable &= ~dive.by_depth[0] | ready
    if movable & ~rivalled:
        card = _deepest(dive, movable & ~rivalled)
        return card | _GOES_HOME * (card & ready != 0)
    # 3. A stock card is laid as a base's parent, or as the parent of such a card.
    wanted = parents(bases & ~now.on_parent, ALTERNATE) & talon
    laid = wanted & now.fitting
    while wanted and not laid | movable:
        wanted = parents(wanted, ALTERNATE) & talon
        laid = wanted & now.fitting
    if laid & ~rivalled:
        return laid & ~rivalled & -(laid & ~rivalled)
    # 4. Failing those, the moves that were put off. Last, a card goes home: best one that helps.
    movable = bases & now.fitting
    if movable | laid:
        return _deepest(dive, movable) or laid & -laid
    ready = ready & (and_below(bases) | up & twins(bases)) or ready
    return _GOES_HOME | ready & -ready


@inline
def _deepest(dive: Dive, bases: int) -> int:
    deepest = 0
    for depth in range(COLUMN_COUNT):
        deepest = bases & dive.by_depth[depth] or deepest
    return deepest & -deepest


@routine
def write_dive(dive: Dive, state: State, line: Moves) -> int:
    """Play a dive that won on its state. Returns the line's length, or -1 if that fails."""
    count = 0
    for move in dive.moves[: dive.nodes]:
        count = carry_all(state, line, count, move & ALL, move & _GOES_HOME != 0)
    return carry_all(state, line, count, ALL & ~home_cards(state), True)
