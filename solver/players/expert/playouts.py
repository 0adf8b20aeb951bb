"""Whole games of the best-scoring plans. They give a hint its odds, and the value its lessons."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.rng import below
from solver.engine.state import HIDDEN, TALON, State, card_at
from solver.game.moves import COLUMN_COUNT
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, wide
from solver.jit.vectors import Floats
from solver.players.expert.edges import LOOK, STOCK_HOME, edge_card, follow, make_edge
from solver.players.expert.features import describe
from solver.players.expert.network import SURE, choose_head, sure_score
from solver.players.expert.node import (
    EDGE,
    LOOKING,
    MAX_FEATURES,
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
    turning_is_free,
)
from solver.players.expert.plans import NO_PLAN, SCORE_SCALE, find_plans, goes_on

_MAX_LESSONS = 92  # In a game: the start and end of a plan for each unseen card, and of the last.
_STRAY_ONE_IN, _NOISE_LEVELS, _NOISE_STEPS = 6, 3, 1 << 16


class PlanLog(NamedTuple):
    """A record of the nodes met, for fitting. With no rows, nothing is recorded."""

    patterns: Rows[NDArray[np.uint16]]  # A node's head, its count of patterns, then each.
    values: Rows[Floats]  # Of the plan taken, of the best one, and what the node is sure of.
    ends: Words  # For each game, the rows filled so far.


def new_log(games: int) -> PlanLog:
    rows = games * _MAX_LESSONS
    patterns, values = (
        np.empty((rows, 2 + MAX_FEATURES), np.uint16),
        np.empty((rows, 3), np.float32),
    )
    return PlanLog(patterns, values, np.zeros(games, np.int64))


@kernel
def play_games(
    work: PlanWorkspace,
    states: Rows[State],
    unseen: Words,
    breadth: int,
    scores: Words,
    log: PlanLog,
) -> None:
    """Play from each state, seeing neither its face-down cards nor its `unseen` talon slots.

    A game that is won scores `SURE`. Recorded games stray from the best plan now and then, so that
    other plans get a value too. Where the search goes best first, they record starts of plans also.
    """
    filled, rng = 0, wide(work.status.spent)  # Any number that varies will do.
    for game in range(len(states)):
        state = states[game]
        node = read_state(work, state, wide(unseen[game]))
        while True:
            while node.unseen and looking_is_free(node, work.status.draw):
                node = follow(work, node, make_edge(node.home, STOCK_HOME, LOOK))
                node = _show_stock(work, node, state)
            row = best = find_plans(work, node, breadth)
            scores[game] = value = 0 if best == NO_PLAN else wide(work.tree[best, SCORE])
            rng, coin = below(rng, 2)
            if len(log.ends) and coin and not turning_is_free(node):
                filled = _record(work, log, filled, 0, value, value)
            if best == NO_PLAN or not goes_on(load(work.tree[best])):
                break
            if len(log.ends):
                rng, row = _stray(work, best, rng)
                filled = _record(work, log, filled, row, wide(work.tree[row, SCORE]), value)
            node = _reveal(work, row, state)
        if len(log.ends):
            log.ends[game] = filled


@inline
def _show_stock(work: PlanWorkspace, node: PlanNode, state: State) -> PlanNode:
    slots = just_turned(node, work.status.draw)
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
        return _show_stock(work, node, state)
    moved, under = edge_card(wide(work.tree[row, EDGE])), 0
    for column in range(COLUMN_COUNT):
        if state[HIDDEN + column] >= node.pending and card_at(state, column, node.pending) == moved:
            under = card_at(state, column, node.pending - 1)
    return turn_up(work, node, under)


@inline
def _stray(work: PlanWorkspace, best: int, rng: int) -> tuple[int, int]:
    """The stepped `rng`, and the last row of the best plan or now and then of a close one.

    Where turning the stock has a cost it sometimes strays further. Else the value can learn never
    to play a stock card, and so never find out what that is worth.
    """
    rng, stray = below(rng, _STRAY_ONE_IN)
    if stray:
        return rng, best
    rng, doublings = below(rng, 1 if turning_is_free(load(work.tree[0])) else _NOISE_LEVELS)
    value = work.tree[best, SCORE] / SURE
    spread = value * (1 - value) * (1 << doublings)
    spread *= SCORE_SCALE if work.status.for_score else 1.0
    taken, highest = best, 0.0
    for row in range(work.status.count):
        if goes_on(load(work.tree[row])):
            rng, noise = below(rng, _NOISE_STEPS)
            noisy = work.tree[row, SCORE] / SURE + spread * noise / _NOISE_STEPS
            if noisy > highest:
                taken, highest = row, noisy
    return rng, taken


@routine
def _record(work: PlanWorkspace, log: PlanLog, filled: int, row: int, taken: int, best: int) -> int:
    """Record a row of the tree with two scores, and return how many rows are then filled."""
    node = load(work.tree[row])
    count = describe(work, node)
    log.patterns[filled, 0], log.patterns[filled, 1] = choose_head(work, node), count
    for index in range(count):
        log.patterns[filled, 2 + index] = work.rows[index]
    log.values[filled, 0], log.values[filled, 1] = taken / SURE, best / SURE
    log.values[filled, 2] = sure_score(work, node) / SURE
    return filled + 1
