"""The kernel that settles positions: by a dive, the learning search or the table search."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.moves import Moves
from solver.engine.state import State
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import nanoseconds
from solver.search.dive import Dive, can_dive, try_dive, write_dive
from solver.search.learning import line as learning_line
from solver.search.learning import rounds as learning
from solver.search.learning.state import LearningSearch
from solver.search.stops import OPEN, WON, Stop
from solver.search.table import rounds as table_search
from solver.search.table.state import TableSearch

MAX_LINE = 4096
FIRST_WORDS = 5 << 18  # The memory that each search starts with, if the limit allows it.
ENDLESS = 2**62  # As a limit.
_SETTING_UP = 16  # What a deal counts for, in nodes, beside its search.


class Provers(Record):
    """One thread's memory, but for the transposition table."""

    hands_over: int  # Whether what the learning search gives up goes to the table search.
    is_learning: int  # Which of them has the task in hand.
    dives: int
    dive: Dive
    learning: LearningSearch
    table: TableSearch


class Task(Record):
    """What is asked about a state, and what has been found. It starts with nothing found."""

    goal: int  # See `Root.goal`.
    free: int  # See `Game.free`.
    target: int  # See `Root.target`. The search raises it.
    ordered: int  # How many of the talon's slots are kept in order.

    verdict: int
    stop: int  # The `Stop` that left it open.
    nodes: int
    nanoseconds: int
    length: int  # Of a win's line, or -1 if it could not be written.


class Budget(NamedTuple):
    """The limits of each task."""

    nodes: int
    nanoseconds: int


Tasks = Annotated[NDArray[np.void], Task.dtype()]


@inline
def tune(
    provers: Provers, weights: Words, restarts: bool, first_round: int, prunings: int, dives: bool
) -> None:
    """Give both searches the settings of a `Tuning`."""
    provers.hands_over, provers.learning.max_false_wins = True, learning.MAX_FALSE_WINS
    provers.dives = dives
    provers.learning.root.prunings = provers.table.root.prunings = prunings
    for order in (provers.learning.order, provers.table.order):
        order.restarts, order.first_round = restarts, first_round
        for feature in range(len(weights)):
            order.weights[feature] = weights[feature]


@kernel
def settle_rows(
    provers: Provers, table: Words, states: Rows[State], tasks: Tasks, budget: Budget, moves: Moves
) -> int:
    """Settle the first of these states, for a few hundredths of a second. Returns how many ended.

    The next may have been begun: see `can_go_on`. The lines of the wins are written into `moves`,
    end to end, unless that is empty. This plays their states out.
    """
    spent = written = 0
    for row in range(len(tasks)):
        if spent >= table_search.SLICE or 0 < len(moves) < written + MAX_LINE:
            return row
        task, line = tasks[row], moves[written : written + MAX_LINE]
        was_begun = can_go_on(task)
        settle(provers, table, states[row], task, budget, line)
        if can_go_on(task):
            return row
        if was_begun:  # Its table may have grown, and the next must start as any other does.
            return row + 1
        spent, written = spent + task.nodes + _SETTING_UP, written + max(task.length, 0)
    return len(tasks)


@inline
def can_go_on(task: Task) -> bool:
    """Whether a task is to be passed again: as it is, or with a longer array for its table."""
    return task.stop == Stop.PAUSED or task.stop == Stop.TABLE_FULL


@routine
def settle(
    provers: Provers, table: Words, state: State, task: Task, budget: Budget, line: Moves
) -> None:
    """Begin a task or go on with it, until its verdict, a limit or a pause."""
    start, first, second = nanoseconds(), provers.learning, provers.table
    # 1. Choose a search. Only the table search knows goals and relaxations.
    if not can_go_on(task):
        is_plain = not task.goal | task.free | task.target and task.ordered == STOCK_SIZE
        provers.is_learning = is_plain and learning.can_learn(first, state)
        first.nodes = first.stored = 0
        if provers.is_learning and provers.dives and can_dive(state):
            if try_dive(provers.dive, state, budget.nodes):
                task.verdict, task.nodes = WON, provers.dive.nodes
                task.length = write_dive(provers.dive, state, line) if len(line) else 0
                task.stop, task.nanoseconds = Stop.NONE, nanoseconds() - start
                return
            first.nodes = provers.dive.nodes
        if provers.is_learning:
            learning.begin(first, state, len(table))
        else:
            _begin_table(second, table, state, task)
    # 2. The learning search.
    stop = 0
    if provers.is_learning:
        first.max_nodes = budget.nodes
        task.verdict, task.nodes = learning.advance(first), first.nodes
        stop = first.stop
        if task.verdict == WON and len(line):
            task.length = learning_line.write_line(first, state, line)
        if task.verdict == OPEN and stop and provers.hands_over:
            provers.is_learning = False
            _begin_table(second, table, state, task)
    # 3. The table search, within what is left of the limits.
    if not provers.is_learning:
        second.max_nodes = budget.nodes - first.nodes
        task.verdict = table_search.advance(second, table)
        task.nodes, stop = first.nodes + second.nodes, second.stop
        task.target = second.root.target
        if task.verdict == WON and len(line):
            task.length = table_search.write_line(second, state, line)
    task.nanoseconds += nanoseconds() - start
    _note_stop(task, budget, stop)


@inline
def _begin_table(search: TableSearch, table: Words, state: State, task: Task) -> None:
    search.root.goal, search.root.target = task.goal, task.target
    table_search.begin(search, table, state, task.free, task.ordered)


@inline
def _note_stop(task: Task, budget: Budget, stop: int) -> None:
    if task.verdict != OPEN:
        task.stop = Stop.NONE
    elif task.nodes >= budget.nodes:
        task.stop = Stop.NODES
    elif task.nanoseconds >= budget.nanoseconds:
        task.stop = Stop.TIMEOUT
    elif stop:
        task.stop = stop
    else:
        task.stop = Stop.PAUSED
