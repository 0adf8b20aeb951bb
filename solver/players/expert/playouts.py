"""Whole games of the best-scoring plans, with no looking ahead. They give a hint its odds."""

from solver.engine.state import HIDDEN, TALON, State, card_at
from solver.game.moves import COLUMN_COUNT
from solver.jit import Rows, Words, inline, kernel
from solver.jit.intrinsics import lowest, wide
from solver.players.expert.edges import LOOK, STOCK_HOME, edge_card, follow, make_edge
from solver.players.expert.node import (
    EDGE,
    LOOKING,
    SCORE,
    PlanNode,
    PlanWorkspace,
    just_turned,
    load,
    looking_is_free,
    place_in_talon,
    read_state,
    see_stock,
    turn_up,
)
from solver.players.expert.plans import NO_PLAN, UNFINISHED, find_plans, goes_on

PLAYOUT_BREADTH = 400  # Nodes after the first plan. At draw 3, 100 would cost two points of wins.


@kernel
def play_games(work: PlanWorkspace, states: Rows[State], unseen: int, scores: Words) -> None:
    """Play from each state, seeing neither its face-down cards nor its `unseen` talon slots."""
    for game in range(len(states)):
        score, node = UNFINISHED, read_state(work, states[game], unseen)
        while score == UNFINISHED:
            score, node = play_best_plan(work, node, states[game])
        scores[game] = score


@inline
def play_best_plan(work: PlanWorkspace, node: PlanNode, state: State) -> tuple[int, PlanNode]:
    """One step of a game whose unseen cards lie as in `state`.

    Returns the game's last score, which is `SURE` for a win; or `UNFINISHED` and the next node.
    """
    best = find_plans(work, look_while_free(work, node, state), PLAYOUT_BREADTH)
    if best == NO_PLAN:
        return 0, node
    if not goes_on(load(work.tree[best])):
        return wide(work.tree[best, SCORE]), node
    return UNFINISHED, reveal(work, work.tree[best], state)


@inline
def look_while_free(work: PlanWorkspace, node: PlanNode, state: State) -> PlanNode:
    while node.unseen and looking_is_free(node, work.status.draw):
        node = _show_stock(work, follow(work, node, make_edge(node.home, STOCK_HOME, LOOK)), state)
    return node


@inline
def reveal(work: PlanWorkspace, plan: Words, state: State) -> PlanNode:
    """The node once the plan that ends in this row has shown the card that lies there."""
    node = load(plan)
    if node.pending == LOOKING:
        return _show_stock(work, node, state)
    moved, under = edge_card(wide(plan[EDGE])), 0
    for column in range(COLUMN_COUNT):
        if state[HIDDEN + column] >= node.pending and card_at(state, column, node.pending) == moved:
            under = card_at(state, column, node.pending - 1)
    return turn_up(work, node, under)


@inline
def _show_stock(work: PlanWorkspace, node: PlanNode, state: State) -> PlanNode:
    slots = just_turned(node, work.status.draw)
    cards, rest = 0, slots
    while rest:
        cards |= place_in_talon(work, lowest(rest), wide(state[TALON + lowest(rest)]))
        rest &= rest - 1
    return see_stock(node, slots, cards)
