"""The search for plans. A plan is a line of edges that ends in seeing a card, or in a win.

Nothing is learnt along a plan, so this search needs no samples. It goes breadth first, since the
plans that commit to least are mostly the best.

Python reaches it through two kernels. `search_outcomes` is one step of looking ahead. `play_games`
always takes the best-scoring plan, which gives a hint its odds and the network its lessons.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import Openings, classes, next_home
from solver.engine.cards import PACK_SIZE
from solver.engine.rng import below, mix
from solver.engine.state import HIDDEN, TALON, State, card_at
from solver.game.moves import COLUMN_COUNT
from solver.jit import Words, inline, kernel, routine
from solver.jit.intrinsics import deposit, lowest, popcount, wide, wrapping_mul
from solver.jit.vectors import Floats
from solver.play.expert.edges import (
    COLUMN_MOVE,
    LOOK,
    STOCK_MOVE,
    edge_card,
    edge_home,
    edge_kind,
    follow,
    list_edges,
)
from solver.play.expert.features import describe
from solver.play.expert.network import SURE, UNIT, chance_of, score
from solver.play.expert.node import (
    ASLEEP_HOME,
    ASLEEP_MOVE,
    BUCKET,
    EDGE,
    LOOKING,
    MAX_FEATURES,
    PARENT,
    PLY,
    SCORE,
    PlanNode,
    PlanWorkspace,
    is_as_good_as_won,
    just_turned,
    lids,
    load,
    looking_is_free,
    normal_form,
    openings_of,
    place_in_talon,
    prospects,
    read_state,
    see_stock,
    store,
    turn_up,
    unknown_cards,
)

# A search for plans in a playout or a look ahead: its nodes after the first plan, and in all.
QUICK_BREADTH, QUICK_NODES = 100, 3000

NO_PLAN = -1
UNFINISHED = -2 * SURE  # The score of a node that ends no plan.
_PLY_COST = UNIT // 64  # Of two plans that look alike, the shorter keeps more choices.
_DIVE_AFTER = 1000  # With no plan among this many nodes, the search turns depth first.
_WASTE_SHIFT, _PENDING_SHIFT, _RECYCLES_SHIFT = 24, 29, 32
_TURN_SAMPLES = 48  # For a turn of the stock that shows several new cards.
_MAX_PLANS = 46  # In a game: one for each card that can be unseen, and the last.
_STRAY_ONE_IN = 6
_SCRAMBLE = 0x2545F4914F6CDD1D


@routine
def find_plans(work: PlanWorkspace, start: PlanNode, breadth: int) -> int:
    """Fill `work.tree`, and return the row that ends the best plan, or `NO_PLAN`.

    It stops `breadth` nodes after the first plan. `NO_PLAN` without `status.cut_short` is a
    proof that no card can be turned and the game cannot be won, unless the waste hides a card.
    """
    tree, status = work.tree, work.status
    root = normal_form(work, start)
    status.count = status.cut_short = 0
    _insert(work, root)
    tree[0, PLY] = tree[0, ASLEEP_MOVE] = tree[0, ASLEEP_HOME] = work.queue[0] = 0
    best, head, tail, stop = NO_PLAN, 0, 1, status.max_nodes
    if is_as_good_as_won(root, status.draw):
        tree[0, SCORE], best, stop = SURE, 0, 0
    while head < tail and status.count < stop:
        if lids(root) | root.unseen == 0 or (best == NO_PLAN and status.count > _DIVE_AFTER):
            tail -= 1
            row = wide(work.queue[tail])
        else:
            row = wide(work.queue[head])
            head += 1
        first = status.count
        _expand(work, row)
        for child in range(first, status.count):
            if tree[child, SCORE] == UNFINISHED:
                work.queue[tail] = child
                tail += 1
            elif best == NO_PLAN or tree[child, SCORE] > tree[best, SCORE]:
                best = child
                stop = 0 if tree[child, SCORE] == SURE else min(stop, child + breadth)
    status.cut_short |= head < tail
    status.spent += status.count
    return best


@inline
def _expand(work: PlanWorkspace, row: int) -> None:
    """Add a node's children.

    A lid that could move at once is asleep in the children: to move it first and then decide on
    the rest is at least as good. A rival for its place wakes it.
    """
    tree = work.tree
    node = load(tree[row])
    asleep_move, asleep_home = wide(tree[row, ASLEEP_MOVE]), wide(tree[row, ASLEEP_HOME])
    now = openings_of(work, node.shown, node.bases, 0)
    if not _leads_anywhere(work, node, now, asleep_move, asleep_home):
        return
    can_move = lids(node) & now.fitting
    can_go_home = lids(node) & now.open & next_home(node.home)
    build, fillers = work.status.build, wide(work.status.fillers)
    for index in range(list_edges(work, node)):
        edge = wide(work.edges[index])
        card, kind, direct = edge_card(edge), edge_kind(edge), edge_home(edge) == node.home
        moved = 0 if card == LOOK else 1 << card
        if direct and moved & (asleep_move if kind == COLUMN_MOVE else asleep_home):
            continue
        child = normal_form(work, follow(work, node, edge))
        new = work.status.count
        if not _insert(work, child):
            continue
        tree[new, PARENT], tree[new, EDGE], tree[new, PLY] = row, edge, tree[row, PLY] + 1
        placed = moved if kind in (COLUMN_MOVE, STOCK_MOVE) else 0
        rivals = fillers if placed & fillers else classes(placed, build)
        tree[new, ASLEEP_MOVE] = can_move & ~rivals if direct else 0
        tree[new, ASLEEP_HOME] = can_go_home if direct else 0
        if child.pending:
            tree[new, SCORE] = score(work, child) - _PLY_COST * tree[row, PLY]
        elif is_as_good_as_won(child, work.status.draw):
            tree[new, SCORE] = SURE


@inline
def _leads_anywhere(
    work: PlanWorkspace, node: PlanNode, now: Openings, asleep_move: int, asleep_home: int
) -> bool:
    if lids(node) == 0 or node.unseen:
        return True
    column, home = prospects(work, node, now, node.talon)
    return lids(node) & (column & ~asleep_move | home & ~asleep_home) != 0


@inline
def _talon_key(node: PlanNode) -> int:
    """Bits 0-23 are the slots, 24-28 the waste, 29-31 what is pending, and the rest recycles."""
    key = node.slots | node.waste << _WASTE_SHIFT | node.pending << _PENDING_SHIFT
    return key | (node.recycles + 1) << _RECYCLES_SHIFT


@inline
def _insert(work: PlanWorkspace, node: PlanNode) -> bool:
    """Add a node to the tree unless it is there.

    A bucket counts as empty unless a row of this search points back at it, so none is ever wiped.
    """
    count, key = work.status.count, _talon_key(node)
    last = len(work.buckets) - 1
    bucket = mix(wrapping_mul(node.home, _SCRAMBLE) ^ node.bases ^ mix(key)) & last
    while work.buckets[bucket] < count and work.tree[work.buckets[bucket], BUCKET] == bucket:
        other = load(work.tree[work.buckets[bucket]])
        if other.home == node.home and other.bases == node.bases and _talon_key(other) == key:
            return False
        bucket = bucket + 1 & last
    store(work.tree[count], node)
    work.buckets[bucket], work.tree[count, BUCKET] = count, bucket
    work.tree[count, SCORE] = UNFINISHED
    work.status.count = count + 1
    return True


def new_outcomes(plans: int) -> Words:
    """Room for this many plans, as rows of a tree, after each outcome."""
    return np.zeros((PACK_SIZE, plans, SCORE + 1), np.int64)


@kernel
def search_outcomes(
    work: PlanWorkspace, end: Words, breadth: int, seed: int, outcomes: Words
) -> int:
    """Search on from the node in `end`, and return how many equally likely outcomes it has.

    Each outcome gets its best plans, best first, and then rows whose score is `UNFINISHED`. A node
    with no card pending is its own single outcome, whose search stays in `work.tree`.
    """
    node = load(end)
    unknown = unknown_cards(node)
    slots = just_turned(node, work.status.draw) if node.pending == LOOKING else 0
    count = 1 if node.pending == 0 else _TURN_SAMPLES if slots & slots - 1 else popcount(unknown)
    for outcome in range(count):
        seen = node
        if node.pending:
            card = lowest(deposit(1 << outcome * popcount(unknown) // count, unknown))
            rng = seed + outcome
            seen = _deal(work, node, slots, card, rng) if slots else turn_up(work, node, card)
        find_plans(work, seen, breadth)
        _keep_best(work, outcomes[outcome])
    return count


@inline
def _deal(work: PlanWorkspace, node: PlanNode, slots: int, top: int, rng: int) -> PlanNode:
    """Put `top` in the last of these slots, and other unknown cards at random in the rest."""
    cards, card, rest = 0, top, slots
    while rest:
        slot = lowest(deposit(1 << popcount(rest) - 1, rest))
        cards |= place_in_talon(work, slot, card)
        rest ^= 1 << slot
        left = unknown_cards(node) & ~cards
        rng, index = below(rng, max(popcount(left), 1))
        card = lowest(deposit(1 << index, left))
    return see_stock(node, slots, cards)


@inline
def _keep_best(work: PlanWorkspace, best: Words) -> None:
    for place in range(len(best)):
        best[place, SCORE] = UNFINISHED
    for row in range(work.status.count):
        place = len(best)
        while place and work.tree[row, SCORE] > best[place - 1, SCORE]:
            place -= 1
            if place + 1 < len(best):
                _copy(best[place + 1], best[place])
        if place < len(best):
            _copy(best[place], work.tree[row])


@inline
def _copy(target: Words, source: Words) -> None:
    for field in range(len(target)):
        target[field] = source[field]


class PlanLog(NamedTuple):
    """A record of the plans taken, for fitting. With no rows, nothing is recorded."""

    patterns: NDArray[np.int16]  # How many the plan's end has, then each.
    chances: Floats  # The value of the plan taken, and of the best one.
    ends: Words  # For each game, the rows filled so far.


def new_log(games: int) -> PlanLog:
    rows = games * _MAX_PLANS
    patterns, chances = (
        np.empty((rows, 1 + MAX_FEATURES), np.int16),
        np.empty((rows, 2), np.float32),
    )
    return PlanLog(patterns, chances, np.zeros(games, np.int64))


@kernel
def play_games(
    work: PlanWorkspace,
    states: State,
    unseen: Words,
    breadth: int,
    won: NDArray[np.bool_],
    log: PlanLog,
) -> None:
    """Play from each state, seeing neither its face-down cards nor its `unseen` talon slots.

    Recorded games stray from the best plan now and then, so that other plans get a value too.
    """
    filled, rng = 0, work.status.count  # Any number that varies will do.
    for game in range(len(states)):
        state = states[game]
        node = read_state(work, state, wide(unseen[game]))
        while True:
            if node.unseen and looking_is_free(node, work.status.draw):
                node = _show_stock(work, node, state, node.unseen)
            row = find_plans(work, node, breadth)
            if row == NO_PLAN or work.tree[row, SCORE] == SURE:
                break
            if len(log.ends):
                rng, row = _record(work, log, filled, row, rng)
                filled += 1
            node = _reveal(work, row, state)
        won[game] = row != NO_PLAN
        if len(log.ends):
            log.ends[game] = filled


@inline
def _show_stock(work: PlanWorkspace, node: PlanNode, state: State, slots: int) -> PlanNode:
    cards, rest = 0, slots
    while rest:
        cards |= place_in_talon(work, lowest(rest), wide(state[TALON + lowest(rest)]))
        rest &= rest - 1
    return see_stock(node, slots, cards)


@inline
def _reveal(work: PlanWorkspace, row: int, state: State) -> PlanNode:
    """The node after the plan that ends in this row has shown its card."""
    node = load(work.tree[row])
    if node.pending == LOOKING:
        return _show_stock(work, node, state, just_turned(node, work.status.draw))
    lid, under = edge_card(wide(work.tree[row, EDGE])), 0
    for column in range(COLUMN_COUNT):
        if state[HIDDEN + column] >= node.pending and card_at(state, column, node.pending) == lid:
            under = card_at(state, column, node.pending - 1)
    return turn_up(work, node, under)


@inline
def _record(work: PlanWorkspace, log: PlanLog, filled: int, best: int, rng: int) -> tuple[int, int]:
    """Choose a plan and record it. Returns the stepped `rng` and the plan's last row."""
    taken = best
    rng, stray = below(rng, _STRAY_ONE_IN)
    if stray == 0:
        highest = -SURE
        for row in range(work.status.count):
            rng, noise = below(rng, UNIT)
            if work.tree[row, SCORE] + noise > highest:
                taken, highest = row, wide(work.tree[row, SCORE]) + noise
    count = describe(work, load(work.tree[taken]))
    log.patterns[filled, 0] = count
    for index in range(count):
        log.patterns[filled, 1 + index] = work.rows[index]
    log.chances[filled, 0] = chance_of(wide(work.tree[taken, SCORE]))
    log.chances[filled, 1] = chance_of(wide(work.tree[best, SCORE]))
    return rng, taken
