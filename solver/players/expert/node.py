"""A position as its player knows it, in sets of cards.

As in the prover, a node stands for all the positions that reversible moves join. Unlike the
prover's, it says nothing of the face-down cards but how many lie under each run.

A slot is a place in the talon as it was read. An index counts only the cards that are left.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import ALL, Openings, next_home, openings, safe_cards
from solver.engine.cards import PACK_SIZE
from solver.engine.closure import Closure, can_return, start_closure, uncover, widen
from solver.engine.node import pack
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    TAKE_BACK,
    TALON,
    UNLIMITED,
    WASTE_SIZE,
    State,
    build_of,
    card_at,
    fillers_of,
)
from solver.engine.stock import pass_indexes, turn_stops
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Rows, Words, inline, routine
from solver.jit.intrinsics import deposit, lowest, popcount, wide
from solver.jit.vectors import WIDTH, Floats, Indexes, Shorts

# A row of `tree` is a `PlanNode`, then these.
NODE_SIZE = 13
PENDING = NODE_SIZE - 1
PARENT, EDGE, ASLEEP_MOVE, ASLEEP_HOME, PLY, PRIORITY, SCORE = range(NODE_SIZE, NODE_SIZE + 7)
# A row of `ahead` is a row of `tree`, then these. `lookahead.py` explains them.
VALUE, WEIGHT, OPENED_FROM, OUTCOME, OUTCOMES, FIRST_REPLY, END_REPLY = range(SCORE + 1, SCORE + 8)

MAX_EDGES = 512
MAX_FEATURES = 248
LOOKING = 7
NO_CLOCK = 1 << 20  # In place of a number of spare moves.
PLY_COST = 4  # The `PlanStatus.ply_cost` that wins most, with a clock or without.
_AMPLE_SPARE = (320, 160)  # A clock is ignored from this many spare moves: at draw 1, and others.
_CARDS_A_HOP = 8  # Nodes do not count reversible moves, so one is set aside for this many cards.
_LOOK_SHARE = 8  # Seeing the whole stock is worth one in this many of the spare moves.
_TURNING_UP = 1 << PACK_SIZE  # Stands for a card that is about to turn up, and so holds a column.


class PlanStatus(Record):
    """The rules of the state last read, and the bounds and findings of the search for plans."""

    draw: int
    take_back: int
    build: int
    fillers: int
    for_score: int  # Whether the aim is cards home, and not a win.
    spare: int  # The `PlanNode.spare` that a state is read with.
    ply_cost: int  # What a plan is charged for an edge, in hundredths of log-odds.
    max_nodes: int
    count: int  # Rows of the tree that the last search filled,
    cut_short: int  # and whether it left any move untried.
    spent: int  # Nodes of all searches so far.
    rows_ahead: int  # Rows of `ahead` that are filled.


class Network(NamedTuple):
    """The weights of the fitted value, as `network.py` describes them."""

    patterns: Rows[Shorts]
    heads: Rows[Rows[Floats]]


class PlanWorkspace(NamedTuple):
    """The arrays that the expert's kernels work in. Each thread needs its own."""

    status: PlanStatus
    order: Words  # The card in each slot of the talon.
    slot_of: Words  # The slot of each card of the talon.
    tree: Rows[Words]  # The nodes of a search.
    queue: Indexes  # Rows of `tree` that wait to be expanded.
    buckets: Words  # A hash table of rows of `tree`.
    shortlist: Words  # Its best plans.
    edges: Words  # The edges of a node,
    walk: Words  # and the sets of cards home that its reversible moves reach.
    codes: Words  # What `features` notes about each card,
    listing: Words  # the talon's cards with no gaps,
    index_of: Words  # and each one's index there.
    rows: Indexes  # The features of a node.
    layers: Rows[Floats]  # The network's activations.
    network: Network
    ahead: Rows[Words]  # The tree of a look ahead,
    ranking: Words  # and its first plans by their values.


def new_workspace(network: Network, max_nodes: int, rows_ahead: int = 0) -> PlanWorkspace:
    """A workspace whose searches hold at most `max_nodes` positions."""
    size = max_nodes + MAX_EDGES + 1
    order, slot_of, shortlist, codes, listing, index_of, ranking = np.zeros((7, 64), np.int64)
    edges, walk = np.zeros((2, MAX_EDGES), np.int64)
    tree, queue = np.empty((size, SCORE + 1), np.int64), np.empty(size, np.int32)
    buckets = np.zeros(2 << size.bit_length(), np.int64)
    rows, layers = np.zeros(MAX_FEATURES, np.int32), np.ones((2, 2 * WIDTH), np.float32)
    ahead = np.empty((rows_ahead, END_REPLY + 1), np.int64)
    status = PlanStatus.zeros()
    status.max_nodes, status.spare, status.ply_cost = max_nodes, NO_CLOCK, PLY_COST
    return PlanWorkspace(
        status, order, slot_of, tree, queue, buckets, shortlist, edges, walk,
        codes, listing, index_of, rows, layers, network, ahead, ranking,
    )  # fmt: skip


class PlanNode(NamedTuple):
    """The fields of a `PackedNode`, whose talon holds only seen cards; and what a player adds."""

    home: int
    up: int
    bases: int
    talon: int
    slots: int
    recycles: int
    deep1: int  # The bits of the number of face-down cards under each base.
    deep2: int
    deep4: int
    unseen: int  # The slots whose card has not been seen.
    waste: int  # How many cards the waste holds.
    spare: int  # Moves on the clock beyond one for each card not home, or `NO_CLOCK`.
    # What is about to be seen: 0 for nothing, `LOOKING` for a turn of the stock, and otherwise the
    # top one of a column's face-down cards, as their number.
    pending: int


@inline
def load(row: Words) -> PlanNode:
    return PlanNode(
        wide(row[0]), wide(row[1]), wide(row[2]), wide(row[3]), wide(row[4]), wide(row[5]),
        wide(row[6]), wide(row[7]), wide(row[8]), wide(row[9]), wide(row[10]), wide(row[11]),
        wide(row[12]),
    )  # fmt: skip


@inline
def store(row: Words, node: PlanNode) -> None:
    for field in range(NODE_SIZE):
        row[field] = node[field]


@inline
def covering(node: PlanNode) -> int:
    """The bases that lie on a face-down card."""
    return node.deep1 | node.deep2 | node.deep4


@inline
def depth_of(node: PlanNode, card: int) -> int:
    return (node.deep1 >> card & 1) | (node.deep2 >> card & 1) << 1 | (node.deep4 >> card & 1) << 2


@inline
def unknown_cards(node: PlanNode) -> int:
    return ALL & ~(node.home | node.up | node.talon)


@inline
def openings_of(work: PlanWorkspace, up: int, bases: int, pending: int) -> Openings:
    bases |= _TURNING_UP if 0 < pending < LOOKING else 0
    return openings(up, bases, 0, work.status.build, wide(work.status.fillers))


@inline
def safe_at(work: PlanWorkspace, home: int) -> int:
    return safe_cards(home, work.status.take_back, work.status.build)


def spare_moves(moves_left: int | None, home: int, draw: int) -> int:
    """The `PlanNode.spare` with this many cards home. A clock that is ample or hopeless is none."""
    needed = PACK_SIZE - home
    if moves_left is None or not 0 <= moves_left - needed < _AMPLE_SPARE[draw > 1]:
        return NO_CLOCK
    return max(moves_left - needed - needed // _CARDS_A_HOP, 0)


@inline
def turning_is_free(node: PlanNode) -> bool:
    """Whether turning the stock uses up neither passes nor time."""
    return node.recycles == UNLIMITED and node.spare == NO_CLOCK


@inline
def passes_are_few(node: PlanNode, draw: int) -> bool:
    """Whether the rules limit the passes, or a clock does, as a pass takes long at draw 1."""
    return node.recycles != UNLIMITED or (draw == 1 and node.spare != NO_CLOCK)


@inline
def stock_is_free(node: PlanNode, draw: int) -> bool:
    """Whether every stock card can be had at any time, at no cost."""
    return draw == 1 and turning_is_free(node) and node.unseen == 0


@inline
def looking_is_free(node: PlanNode, draw: int) -> bool:
    """Whether going once round the stock leaves every card in reach, and takes little time."""
    seen = popcount(node.slots ^ node.unseen)  # So that a look, once begun, is finished.
    has_time = node.spare * draw + seen >= _LOOK_SHARE * STOCK_SIZE
    return node.recycles == UNLIMITED and has_time and _is_in_step(node.waste, node.slots, draw)


@inline
def _is_in_step(waste: int, slots: int, draw: int) -> bool:
    return waste % draw == 0 or waste == popcount(slots)


@inline
def is_as_good_as_won(node: PlanNode, draw: int) -> bool:
    """Whether the lowest card not yet home will always be within reach."""
    return covering(node) | node.pending == 0 and (node.slots == 0 or stock_is_free(node, draw))


@routine
def read_state(work: PlanWorkspace, state: State, unseen: int) -> PlanNode:
    """The node of a state, ignoring the face-down cards and the talon's `unseen` slots."""
    work.status.draw, work.status.take_back = state[DRAW_SIZE], state[TAKE_BACK]
    work.status.build, work.status.fillers = build_of(state), fillers_of(state)
    home, up, bases, _, slots, recycles = pack(state)
    deep1 = deep2 = deep4 = talon = 0
    for column in range(COLUMN_COUNT):
        hidden = wide(state[HIDDEN + column])
        base = 1 << card_at(state, column, hidden) if hidden else 0
        deep1 |= base * (hidden & 1)
        deep2 |= base * (hidden >> 1 & 1)
        deep4 |= base * (hidden >> 2)
    for slot in range(popcount(slots)):
        if not unseen >> slot & 1:
            talon |= place_in_talon(work, slot, wide(state[TALON + slot]))
    waste, spare = wide(state[WASTE_SIZE]), wide(work.status.spare)
    return PlanNode(
        home, up, bases, talon, slots, recycles, deep1, deep2, deep4, unseen, waste, spare, 0
    )


@inline
def place_in_talon(work: PlanWorkspace, slot: int, card: int) -> int:
    """Note where a card lies in the talon, and return it as a set."""
    work.order[slot], work.slot_of[card] = card, slot
    return 1 << card


@inline
def normal_form(work: PlanWorkspace, node: PlanNode) -> PlanNode:
    """Send home every card that is safe there or can come back, short of turning one up."""
    home, up, bases, talon, slots, recycles, deep1, deep2, deep4, unseen, waste, _, _ = node
    draw = work.status.draw
    handy = talon if stock_is_free(node, draw) else 0
    loose = ~bases if work.status.take_back else 0
    while True:
        ready = up & openings_of(work, up, bases, 0).open & ~covering(node) | handy
        ready &= next_home(home) & (safe_at(work, home) | loose & up)
        if ready == 0:
            break
        card = ready & -ready
        home, up, bases = home | card, up & ~card, bases & ~card
        if card & talon:
            talon, slots = talon ^ card, slots ^ 1 << wide(work.slot_of[lowest(card)])
    if turning_is_free(node) and unseen == 0 and _is_in_step(waste, slots, draw):
        waste = 0
    return PlanNode(
        home, up, bases, talon, slots, recycles, deep1, deep2, deep4, unseen, waste,
        node.spare, node.pending,
    )  # fmt: skip


@inline
def turn_up(work: PlanWorkspace, node: PlanNode, card: int) -> PlanNode:
    """The node once the pending face-down card has proved to be `card`."""
    bit, depth = 1 << card, node.pending - 1
    return PlanNode(
        node.home,
        node.up | bit,
        node.bases | (bit if depth else bit & ~wide(work.status.fillers)),
        node.talon, node.slots, node.recycles,
        node.deep1 | bit * (depth & 1),
        node.deep2 | bit * (depth >> 1 & 1),
        node.deep4 | bit * (depth >> 2),
        node.unseen, node.waste, node.spare, 0,
    )  # fmt: skip


@inline
def see_stock(node: PlanNode, slots: int, cards: int) -> PlanNode:
    """The node once these unseen slots have proved to hold these cards."""
    return PlanNode(
        node.home, node.up, node.bases, node.talon | cards, node.slots, node.recycles,
        node.deep1, node.deep2, node.deep4, node.unseen & ~slots, node.waste, node.spare, 0,
    )  # fmt: skip


class Prospects(NamedTuple):
    """The cards that could get a place in a column, and on a foundation."""

    column: int
    home: int


@inline
def index_of_slot(node: PlanNode, slot: int) -> int:
    return popcount(node.slots & (1 << slot) - 1)


@inline
def unseen_ahead(node: PlanNode) -> int:
    """The unseen slots that this pass has yet to turn."""
    return node.unseen & ~deposit((1 << node.waste) - 1, node.slots)


@inline
def just_turned(node: PlanNode, draw: int) -> int:
    """The unseen slots that the last turn of the stock shows."""
    return node.unseen & deposit((1 << node.waste) - (1 << max(node.waste - draw, 0)), node.slots)


@inline
def indexes_in_reach(node: PlanNode, draw: int) -> tuple[int, int]:
    """The indexes that top the waste in this pass and in the next, until a new card is seen."""
    stops, size = turn_stops(draw), popcount(node.slots)
    this_pass = pass_indexes(stops, size, node.waste)
    next_pass = pass_indexes(stops, size, 0) if node.recycles else 0
    if node.unseen:
        ahead = unseen_ahead(node)
        before = (1 << index_of_slot(node, lowest(ahead or node.unseen))) - 1
        return (this_pass & before, 0) if ahead else (this_pass, next_pass & before)
    return this_pass, next_pass


@inline
def cards_at(work: PlanWorkspace, node: PlanNode, indexes: int) -> int:
    """The cards at these indexes, as far as they have been seen."""
    cards, slots = 0, deposit(indexes, node.slots) & ~node.unseen
    while slots:
        cards |= 1 << wide(work.order[lowest(slots)])
        slots &= slots - 1
    return cards


@inline
def prospects(work: PlanWorkspace, node: PlanNode, now: Openings, stock: int) -> Prospects:
    """An upper bound on what can be played before a card turns up, with `stock` within reach."""
    build, fillers = work.status.build, wide(work.status.fillers)
    start, _ = start_closure(node.home, node.up, now, 0, build, fillers)
    # A covering card stays a parent, but its going home would turn a card up.
    closure = Closure(node.home, node.up & ~covering(node), node.up, now.room)
    returning = node.home if work.status.take_back else 0
    while True:
        wider, fitting, bare = widen(start, closure, stock, can_return(returning, closure))
        wider = uncover(start, wider, 0, node.bases & ~covering(node) & (fitting | wider.home))
        if wider == closure:
            return Prospects(fitting, closure.home | next_home(closure.home) & (bare | ~node.up))
        closure = wider
