"""Self-play that records what the value should have said.

A lesson is one decision. The plan that is taken and its close rivals are all shown the same next
card, and the best plan after each is searched. The luck of that card is then much the same for
all of them, so the differences between their targets are far less noisy than the targets are.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.rng import below, mix
from solver.engine.state import State
from solver.jit import Record, Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import popcount, wide
from solver.jit.vectors import Floats, Indexes
from solver.players.expert.features import describe
from solver.players.expert.lookahead import rank_row, see_outcome
from solver.players.expert.network import SURE, choose_head, sure_score
from solver.players.expert.node import (
    MAX_FEATURES,
    PRIORITY,
    SCORE,
    PlanNode,
    PlanWorkspace,
    load,
    read_state,
    store,
    turning_is_free,
    unknown_cards,
)
from solver.players.expert.plans import NO_PLAN, QUICK_BREADTH, SCORE_SCALE, find_plans, goes_on
from solver.players.expert.playouts import look_while_free

PLANS = 3  # The most that a lesson compares.
_REACH = 0.4  # A rival trails by at most this times p(1-p), or now and then twice or four times it.
_STRAY_ONE_IN = 7  # A rival is taken, so that the games also reach what a look ahead would.
_START_ONE_IN = 3  # A search that goes best first also asks the value about the starts of plans.
_TRACE = 0.6  # λ
_MOST_ROWS = 46 * (PLANS + 1)  # In a game, which has a decision for each unseen card, and a last.
_STEPS = 1 << 16  # Of a random share.
_NOT_TAKEN = -1


class Tally(Record):
    rows: int
    head: int  # It is the same all through a game, and for all games of one rule set.
    rng: int


class Lessons(NamedTuple):
    """A row for each plan of each lesson. The plan that was taken is its lesson's last."""

    tally: Tally
    patterns: Indexes  # Those of all rows, end to end.
    counts: Indexes  # How many each row has,
    ends: Indexes  # and where they end.
    firsts: Words  # The first row of the row's lesson.
    sure: Floats  # What giving up there would score.
    guesses: Floats  # The score of a plan that was taken.
    targets: Floats


def new_lessons(games: int) -> Lessons:
    rows = games * _MOST_ROWS
    patterns, firsts = np.empty(rows * MAX_FEATURES, np.int32), np.empty(rows, np.int64)
    counts, ends = np.empty((2, rows), np.int32)
    return Lessons(Tally.zeros(), patterns, counts, ends, firsts, *np.empty((3, rows), np.float32))


@kernel
def practise(work: PlanWorkspace, states: Rows[State], unseen: Words, lessons: Lessons) -> float:
    """Play each state, with its unseen cards dealt by `tally.rng`. Returns the mean result."""
    tally, total = lessons.tally, 0.0
    tally.rows = 0
    for game in range(len(states)):
        first, node = wide(tally.rows), read_state(work, states[game], wide(unseen[game]))
        tally.head = choose_head(work, node)
        best = find_plans(work, look_while_free(work, node, states[game]), QUICK_BREADTH)
        while True:
            if not turning_is_free(node) and _roll(tally, _START_ONE_IN) == 0:
                row = _record(work, lessons, load(work.tree[0]), wide(tally.rows))
                lessons.targets[row] = _value(work, best)
            if best == NO_PLAN or not goes_on(load(work.tree[best])):
                break
            best = _add_lesson(work, lessons, _choose(work, tally, best))
        total += _value(work, best)
        _trace_back(lessons, first)
    return total / len(states)


@inline
def _roll(tally: Tally, sides: int) -> int:
    tally.rng, number = below(wide(tally.rng), sides)
    return number


@inline
def _value(work: PlanWorkspace, best: int) -> float:
    return 0.0 if best == NO_PLAN else work.tree[best, SCORE] / SURE


@inline
def _choose(work: PlanWorkspace, tally: Tally, best: int) -> int:
    """Put the plan to take into `work.ahead`, and then its rivals. Returns how many in all."""
    tree, chosen, count = work.tree, work.shortlist, 1
    reach = _REACH * _value(work, best) * (1 - _value(work, best)) * (1 << _roll(tally, 3))
    reach *= SCORE_SCALE if work.status.for_score else 1.0
    chosen[0] = best
    for row in range(work.status.count):
        if row != best and goes_on(load(tree[row])):
            luck = int(SURE * reach * _roll(tally, _STEPS) / _STEPS)
            tree[row, PRIORITY] = tree[row, SCORE] + luck
            if tree[row, PRIORITY] > tree[best, SCORE]:
                rank_row(chosen[1:], count - 1, tree, row, PRIORITY)
                count = min(count + 1, PLANS)
    if count > 1 and _roll(tally, _STRAY_ONE_IN) == 0:
        chosen[0], chosen[1] = chosen[1], chosen[0]
    for plan in range(count):
        store(work.ahead[plan], load(tree[chosen[plan]]))
        work.ahead[plan, SCORE] = tree[chosen[plan], SCORE]
    return count


@inline
def _add_lesson(work: PlanWorkspace, lessons: Lessons, plans: int) -> int:
    """Show each plan the same card. Returns the best plan after the one that is taken."""
    first, cards = wide(lessons.tally.rows), popcount(unknown_cards(load(work.ahead[0])))
    outcome, rng = _roll(lessons.tally, cards), mix(wide(lessons.tally.rng))
    row = best = 0
    for plan in range(plans - 1, -1, -1):
        end = load(work.ahead[plan])
        row = _record(work, lessons, end, first)
        best = find_plans(work, see_outcome(work, end, outcome, cards, rng), QUICK_BREADTH)
        lessons.targets[row] = _value(work, best)
    lessons.guesses[row] = work.ahead[0, SCORE] / SURE
    return best


@routine
def _record(work: PlanWorkspace, lessons: Lessons, node: PlanNode, first: int) -> int:
    """Add a row to the lesson that starts at `first`, and return its number."""
    row, count = wide(lessons.tally.rows), describe(work, node)
    start = wide(lessons.ends[row - 1]) if row else 0
    for index in range(count):
        lessons.patterns[start + index] = work.rows[index]
    lessons.counts[row], lessons.ends[row], lessons.firsts[row] = count, start + count, first
    lessons.sure[row], lessons.guesses[row] = sure_score(work, node) / SURE, _NOT_TAKEN
    lessons.tally.rows = row + 1
    return row


@inline
def _trace_back(lessons: Lessons, first: int) -> None:
    """TD(λ): move a game's targets by λ times the error of the next plan that was taken."""
    error = following = 0.0
    for row in range(lessons.tally.rows - 1, first - 1, -1):
        lessons.targets[row] += _TRACE * following
        if lessons.guesses[row] != _NOT_TAKEN:
            error = lessons.targets[row] - lessons.guesses[row]
        if row == lessons.firsts[row]:
            following = error
