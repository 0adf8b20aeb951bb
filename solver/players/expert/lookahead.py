"""Looking ahead over the cards that a plan might show.

This is expectimax, with the fitted value at its leaves. Every choice in the tree is made on the
cards seen by then, so a plan gets no credit for knowledge that its player would lack.

The tree is `work.ahead`. Row 0 is where it starts, and every other row is the end of a plan. To
*open* a row is to search each card that it might show, and to add the best *replies* to each.

The tree grows where it matters. A plan's weight is the chance of meeting it, times how close it is
to being the choice there, times how open its result is. Each round opens the plans above a
threshold, and the threshold halves until the effort is spent or the choice is clear.
"""

from math import sqrt

from solver.engine.rng import below
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import deposit, lowest, popcount, wide
from solver.players.expert.network import SURE
from solver.players.expert.node import (
    END_REPLY,
    FIRST_REPLY,
    LOOKING,
    OPENED_FROM,
    OUTCOME,
    OUTCOMES,
    PENDING,
    SCORE,
    VALUE,
    WEIGHT,
    PlanNode,
    PlanWorkspace,
    just_turned,
    load,
    place_in_talon,
    see_stock,
    store,
    turn_up,
    unknown_cards,
)
from solver.players.expert.plans import QUICK_BREADTH, SCORE_SCALE, UNFINISHED, find_plans

_RIVALS = 10  # Plans that are weighed against each other.
_REPLIES = 3  # Plans kept after each outcome.
_TURN_SAMPLES = 48  # For a turn of the stock that shows several new cards.
_DOUBT = 0.2  # A plan counts as a rival while it trails by less than this times √(p(1-p)).
_TRUST = 0.2  # The share that a plan's own score keeps in its value once it has been opened.
_MIN_WEIGHT = 20  # Nothing is opened whose weight is less than this over the effort.
_MOST_REPLIES = _TURN_SAMPLES * _REPLIES
_MAX_ROWS = 400_000


def rows_for(effort: int) -> int:
    """The rows of `work.ahead` that an effort can fill, since each reply costs a node or more."""
    return min(effort, _MAX_ROWS) + 1 + _RIVALS + _MOST_REPLIES


def open_node(
    work: PlanWorkspace, node: PlanNode, max_nodes: int, breadth: int, seed: int = 0
) -> Rows[Words]:
    """Start a tree at a node, and return its replies."""
    store(work.ahead[0], node)
    work.ahead[0, OUTCOMES], work.status.max_nodes = 0, max_nodes
    look_ahead(work, breadth, 0, seed)
    return work.ahead[1 : work.ahead[0, END_REPLY]]


@kernel
def look_ahead(work: PlanWorkspace, breadth: int, effort: int, seed: int) -> None:
    """Open row 0 if that is still to do, and then weigh its replies against each other.

    A node with no card pending is its own single outcome. Its search stays in `work.tree` until
    some effort is spent.
    """
    if work.ahead[0, OUTCOMES] == 0:
        work.status.rows_ahead = 1
        _open(work, 0, breadth, seed)
    if work.ahead[0, PENDING] == 0:
        _weigh_replies(work, effort, seed)


@inline
def _weigh_replies(work: PlanWorkspace, effort: int, seed: int) -> None:
    """Improve the values of the replies to row 0, and list them in `work.ranking`, best first.

    No work is begun after `effort` nodes.
    """
    ahead, order, rivals = work.ahead, work.ranking, wide(work.ahead[0, END_REPLY]) - 1
    stop, threshold = work.status.spent + effort, 0.25
    _rank_replies(work)
    while threshold * effort >= _MIN_WEIGHT and rivals > 1 and work.status.spent < stop:
        best = wide(ahead[order[0], VALUE])
        for place in range(rivals):
            # The leader is worth only as much work as its nearest rival.
            weight = _closeness(work, wide(ahead[order[max(place, 1)], VALUE]), best)
            ahead[order[place], WEIGHT] = int(SURE * weight)
        for place in range(rivals):
            _deepen(work, wide(order[place]), threshold, stop, seed)
        _rank_replies(work)
        threshold /= 2


@inline
def _rank_replies(work: PlanWorkspace) -> None:
    for row in range(1, work.ahead[0, END_REPLY]):
        rank_row(work.ranking, row - 1, work.ahead, row, VALUE)


@inline
def rank_row(ranking: Words, count: int, table: Rows[Words], row: int, field: int) -> None:
    """Put a row among the `count` that are ranked by a field: highest first, and after equals."""
    place = count
    while place and table[ranking[place - 1], field] < table[row, field]:
        ranking[place] = ranking[place - 1]
        place -= 1
    ranking[place] = row


@inline
def _deepen(work: PlanWorkspace, top: int, threshold: float, stop: int, seed: int) -> None:
    """Open the plans from `top` down that pass the threshold, depth first."""
    ahead, row = work.ahead, top
    while True:
        weight = ahead[row, WEIGHT] / SURE
        if weight * _spread(work, ahead[row, VALUE]) >= threshold and work.status.spent < stop:
            has_room = work.status.rows_ahead + _MOST_REPLIES <= len(ahead)
            if ahead[row, OUTCOMES] == 0 and ahead[row, PENDING] and has_room:
                _open(work, row, QUICK_BREADTH, seed)
            weight /= max(ahead[row, OUTCOMES], 1)
            # The workspace holds one order of the talon, so the tree ends at new stock cards.
            has_replies = ahead[row, FIRST_REPLY] < ahead[row, END_REPLY]
            if has_replies and ahead[row, PENDING] != LOOKING and weight >= threshold:
                _share_weight(work, row, weight)
                row = wide(ahead[row, FIRST_REPLY])
                continue
        while row != top and row + 1 == ahead[ahead[row, OPENED_FROM], END_REPLY]:
            row = wide(ahead[row, OPENED_FROM])
            _back_up(work, row)
        if row == top:
            return
        row += 1


@inline
def _share_weight(work: PlanWorkspace, row: int, weight: float) -> None:
    ahead, reply = work.ahead, wide(work.ahead[row, FIRST_REPLY])
    while reply < ahead[row, END_REPLY]:
        best, end = _best_of_outcome(work, row, reply)
        while reply < end:
            ahead[reply, WEIGHT] = int(SURE * weight * _closeness(work, ahead[reply, VALUE], best))
            reply += 1


@inline
def _best_of_outcome(work: PlanWorkspace, row: int, first: int) -> tuple[int, int]:
    """The best value among the replies to one outcome, from its first; and where they end."""
    ahead, best, reply = work.ahead, 0, first
    while reply < ahead[row, END_REPLY] and ahead[reply, OUTCOME] == ahead[first, OUTCOME]:
        best = max(best, wide(ahead[reply, VALUE]))
        reply += 1
    return best, reply


@inline
def _back_up(work: PlanWorkspace, row: int) -> None:
    """Value a row by the mean of the best reply to each outcome. Row 0 has no score of its own."""
    ahead, total, reply = work.ahead, 0, wide(work.ahead[row, FIRST_REPLY])
    while reply < ahead[row, END_REPLY]:
        best, reply = _best_of_outcome(work, row, reply)
        total += best
    mean = total // ahead[row, OUTCOMES]
    trust = _TRUST if row and 0 < mean < SURE else 0.0
    ahead[row, VALUE] = mean + int(trust * (ahead[row, SCORE] - mean))


@inline
def _spread(work: PlanWorkspace, value: float) -> float:
    """How far off a value may be: 1 for an even chance, and 0 for a certainty."""
    chance = value / SURE
    return 2 * sqrt(chance * (1 - chance)) * (SCORE_SCALE if work.status.for_score else 1.0)


@inline
def _closeness(work: PlanWorkspace, value: int, best: int) -> float:
    """1 for a value as good as the best, falling to 0."""
    if value == best:
        return 1.0
    near = max(
        1 - 2 * (best - value) / SURE / (_DOUBT * _spread(work, (best + value) / 2)),
        0.0,
    )
    return near * near


@routine
def _open(work: PlanWorkspace, row: int, breadth: int, seed: int) -> None:
    """Search each of a row's equally likely outcomes, and add their best plans, best first."""
    node = load(work.ahead[row])
    slots = just_turned(node, work.status.draw) if node.pending == LOOKING else 0
    count = _TURN_SAMPLES if slots & slots - 1 else popcount(unknown_cards(node))
    count = count if node.pending else 1
    work.ahead[row, OUTCOMES], work.ahead[row, FIRST_REPLY] = count, work.status.rows_ahead
    for outcome in range(count):
        seen = see_outcome(work, node, outcome, count, seed + outcome) if node.pending else node
        find_plans(work, seen, breadth)
        _add_replies(work, row, outcome, _REPLIES if node.pending else _RIVALS)
    work.ahead[row, END_REPLY] = work.status.rows_ahead
    _back_up(work, row)


@inline
def see_outcome(
    work: PlanWorkspace, node: PlanNode, outcome: int, count: int, rng: int
) -> PlanNode:
    """The node after one of `count` outcomes, which share out the unknown cards evenly.

    If a turn of the stock shows several, that is the card on top, and `rng` chooses the others.
    """
    unknown = unknown_cards(node)
    card = lowest(deposit(1 << outcome * popcount(unknown) // count, unknown))
    if node.pending != LOOKING:
        return turn_up(work, node, card)
    slots = rest = just_turned(node, work.status.draw)
    cards = 0
    while rest:
        slot = lowest(deposit(1 << popcount(rest) - 1, rest))
        cards |= place_in_talon(work, slot, card)
        rest ^= 1 << slot
        left = unknown & ~cards
        rng, index = below(rng, max(popcount(left), 1))
        card = lowest(deposit(1 << index, left))
    return see_stock(node, slots, cards)


@inline
def _add_replies(work: PlanWorkspace, row: int, outcome: int, most: int) -> None:
    """Copy the best plans of the last search."""
    tree, best, count = work.tree, work.shortlist, 0
    for plan in range(work.status.count):
        if tree[plan, SCORE] != UNFINISHED:
            rank_row(best, count, tree, plan, SCORE)
            count = min(count + 1, most)
    for plan in best[:count]:
        reply = work.ahead[work.status.rows_ahead]
        for field in range(SCORE + 1):
            reply[field] = tree[plan, field]
        reply[VALUE], reply[OPENED_FROM], reply[OUTCOME] = reply[SCORE], row, outcome
        reply[OUTCOMES] = reply[FIRST_REPLY] = reply[END_REPLY] = 0
        work.status.rows_ahead += 1
