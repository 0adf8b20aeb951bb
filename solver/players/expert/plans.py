"""The search for plans. A plan is a line of edges that ends in seeing a card, or in a win.

Nothing is learnt along a plan, so this search needs no samples. While turning the stock is free it
goes breadth first, since the plans that commit to least are mostly the best. Otherwise a card
passed over may be gone for good, and the best plans may be long. Then it goes best first.
"""

from solver.engine.bitboard import Openings, classes, next_home
from solver.engine.rng import mix
from solver.engine.state import UNLIMITED
from solver.game.rules import STOCK_SIZE
from solver.jit import inline, routine
from solver.jit.intrinsics import highest, popcount, wide, wrapping_mul
from solver.players.expert.edges import (
    COLUMN_MOVE,
    LOOK,
    STOCK_MOVE,
    edge_card,
    edge_home,
    edge_kind,
    follow,
    list_edges,
)
from solver.players.expert.network import SURE, score, sure_score
from solver.players.expert.node import (
    ASLEEP_HOME,
    ASLEEP_MOVE,
    EDGE,
    MAX_EDGES,
    PARENT,
    PLY,
    PRIORITY,
    SCORE,
    PlanNode,
    PlanWorkspace,
    covering,
    is_as_good_as_won,
    load,
    normal_form,
    openings_of,
    passes_are_few,
    prospects,
    store,
    turning_is_free,
)

# A search for plans in a look ahead: its nodes after the first plan, and in all.
QUICK_BREADTH, QUICK_NODES = 100, 3000

NO_PLAN = -1
UNFINISHED = -1  # The score of a node that ends no plan.
_PASS_COST, _TIMED_PASS_COST = 0.5, 1.5  # Of a whole pass, if the rules or a clock allow few.
SCORE_SCALE = 0.3  # Plans differ less in their mean scores than in their chances of winning.
_RATE_AFTER = 12  # Best first, the nodes before this many are expanded without being rated,
_MAX_OVERTAKEN = 64  # and a node is sorted among no more than this many of those that wait.
_DIVE_AFTER = 1000  # With no plan among this many nodes, the search turns depth first.
_WASTE_SHIFT, _PENDING_SHIFT, _RECYCLES_SHIFT = 24, 29, 32
_SCRAMBLE = 0x2545F4914F6CDD1D


@routine
def find_plans(work: PlanWorkspace, start: PlanNode, breadth: int) -> int:
    """Fill `work.tree`, and return the row that ends the best plan, or `NO_PLAN`.

    It stops `breadth` nodes after the first plan. `NO_PLAN` without `status.cut_short` is a
    proof that no card can be turned and the game cannot be won, unless the waste hides a card.
    Playing for the score, the line that brings most cards home is a plan too, if none is better.
    """
    tree, status = work.tree, work.status
    root = normal_form(work, start)
    status.count = status.cut_short = 0
    _insert(work, root)
    tree[0, PLY] = tree[0, ASLEEP_MOVE] = tree[0, ASLEEP_HOME] = work.queue[0] = 0
    best, head, tail, stop = NO_PLAN, 0, 1, status.max_nodes
    if is_as_good_as_won(root, status.draw):
        tree[0, SCORE], best, stop = _won_score(work, root), 0, 0
    best_first = not turning_is_free(root)
    while head < tail and status.count < stop:
        diving = best == NO_PLAN and status.count > _DIVE_AFTER
        if best_first or diving or covering(root) | root.unseen == 0:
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
                if best_first:
                    _sort_last(work, tail, diving)
                tail += 1
            elif best == NO_PLAN or tree[child, SCORE] > tree[best, SCORE]:
                best = child
                stop = 0 if tree[child, SCORE] == SURE else min(stop, child + breadth)
    status.cut_short |= head < tail
    status.spent += status.count
    if best_first and best != NO_PLAN and load(tree[best]).pending:
        _refund(work, best)
    return _or_most_home(work, best) if status.for_score else best


@inline
def _cost(work: PlanWorkspace, node: PlanNode, plies: int) -> float:
    """What a line is charged, in log-odds, for committing itself before it has seen the next card.

    Much of what a long plan gains is still to be had after a short one, unknown to the value.
    """
    if not passes_are_few(node, work.status.draw):
        return work.status.ply_cost / 100 * plies
    root = load(work.tree[0])
    if node.recycles == UNLIMITED:
        return _TIMED_PASS_COST * max(root.spare - node.spare - plies, 0) / STOCK_SIZE
    ahead = (popcount(root.slots) - root.waste) / max(popcount(root.slots), 1)
    ahead -= (popcount(node.slots) - node.waste) / max(popcount(node.slots), 1)
    cost = _PASS_COST * (root.recycles - node.recycles + ahead)
    return cost * (SCORE_SCALE if work.status.for_score else 1.0)


@inline
def _refund(work: PlanWorkspace, best: int) -> None:
    """Raise all plans by the best one's cost, which is to choose by and is no part of the value."""
    tree = work.tree
    refund = score(work, load(tree[best]), 0.0) - tree[best, SCORE]
    for row in range(work.status.count):
        if goes_on(load(tree[row])):
            tree[row, SCORE] = max(tree[row, SCORE] + refund, 0)


@inline
def goes_on(end: PlanNode) -> bool:
    return end.pending != 0 and end.spare >= 0


@inline
def _won_score(work: PlanWorkspace, node: PlanNode) -> int:
    return SURE if node.spare >= 0 else sure_score(work, node)


@inline
def _sort_last(work: PlanWorkspace, last: int, diving: bool) -> None:
    """Move the queue's last node back, past those that are more promising."""
    tree, queue, row, place = work.tree, work.queue, wide(work.queue[last]), last
    if diving:
        tree[row, PRIORITY] = 0
        return
    node = load(tree[row])
    cost = _cost(work, node, wide(tree[row, PLY]))
    tree[row, PRIORITY] = SURE - row if row < _RATE_AFTER else score(work, node, cost)
    while place > max(last - _MAX_OVERTAKEN, 0):
        if tree[queue[place - 1], PRIORITY] <= tree[row, PRIORITY]:
            break
        queue[place] = queue[place - 1]
        place -= 1
    queue[place] = row


@inline
def _or_most_home(work: PlanWorkspace, best: int) -> int:
    """The best plan, or the line with most cards home if to stop there would score more."""
    tree, fullest, most = work.tree, 0, UNFINISHED
    for row in range(work.status.count):
        sure = sure_score(work, load(tree[row]))
        if tree[row, SCORE] == UNFINISHED and sure > most:
            fullest, most = row, sure
    if best != NO_PLAN and (fullest == 0 or most <= tree[best, SCORE]):
        return best
    tree[fullest, SCORE] = most
    return fullest


@inline
def _expand(work: PlanWorkspace, row: int) -> None:
    """Add a node's children.

    A covering card that could move at once is *asleep* in the children, as in a sleep set: to move
    it first and then decide on the rest is at least as good. A rival for its place wakes it. Nor is
    the stock turned to a new card while one could move: that shows a card too, and uses no pass.
    """
    tree = work.tree
    node = load(tree[row])
    asleep_move, asleep_home = wide(tree[row, ASLEEP_MOVE]), wide(tree[row, ASLEEP_HOME])
    now = openings_of(work, node.up, node.bases, 0)
    if not _leads_anywhere(work, node, now, asleep_move, asleep_home):
        return
    can_move = covering(node) & now.fitting
    can_go_home = covering(node) & now.open & next_home(node.home)
    build, fillers = work.status.build, wide(work.status.fillers)
    for index in range(list_edges(work, node)):
        edge = wide(work.edges[index])
        card, kind, direct = edge_card(edge), edge_kind(edge), edge_home(edge) == node.home
        moved = 0 if card == LOOK else 1 << card
        if direct and moved & (asleep_move if kind == COLUMN_MOVE else asleep_home):
            continue
        if card == LOOK and can_move | can_go_home:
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
            tree[new, SCORE] = score(work, child, _cost(work, child, wide(tree[row, PLY])))
        elif is_as_good_as_won(child, work.status.draw):
            tree[new, SCORE] = _won_score(work, child)


@inline
def _leads_anywhere(
    work: PlanWorkspace, node: PlanNode, now: Openings, asleep_move: int, asleep_home: int
) -> bool:
    if covering(node) == 0 or node.unseen or work.status.for_score:
        return True
    column, home = prospects(work, node, now, node.talon)
    return covering(node) & (column & ~asleep_move | home & ~asleep_home) != 0


@inline
def _talon_key(node: PlanNode) -> int:
    """Bits 0-23 are the slots, 24-28 the waste, 29-31 what is pending, and the rest recycles."""
    key = node.slots | node.waste << _WASTE_SHIFT | node.pending << _PENDING_SHIFT
    return key | (node.recycles + 1) << _RECYCLES_SHIFT


@inline
def _insert(work: PlanWorkspace, node: PlanNode) -> bool:
    """Add a node to the tree unless it is there, with as much time.

    A bucket holds a node's number among those of all searches so far, so none is ever wiped. A
    small search keeps to the first buckets, which stay in the processor's cache.
    """
    count, earlier, key = work.status.count, work.status.spent, _talon_key(node)
    last = (4 << highest(work.status.max_nodes + MAX_EDGES)) - 1
    bucket = mix(wrapping_mul(node.home, _SCRAMBLE) ^ node.bases ^ mix(key)) & last
    while work.buckets[bucket] > earlier:
        other = load(work.tree[work.buckets[bucket] - earlier - 1])
        is_same = other.home == node.home and other.bases == node.bases and _talon_key(other) == key
        if is_same and other.spare >= node.spare:
            return False
        bucket = bucket + 1 & last
    store(work.tree[count], node)
    work.buckets[bucket], work.tree[count, SCORE] = earlier + count + 1, UNFINISHED
    work.status.count = count + 1
    return True
