"""The Python side of a verdict: memory, limits and progress."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import PACK_SIZE, Cards
from solver.engine.moves import Moves
from solver.engine.state import State, dealt_states
from solver.game.rules import STOCK_SIZE, Rules
from solver.jit import Words
from solver.search.learning.rounds import MAX_FALSE_WINS, can_learn
from solver.search.limits import DEFAULT_LIMITS, Limit, Limits
from solver.search.stops import LOST, OPEN, WON, Stop
from solver.search.table.transpositions import words_to_grow
from solver.search.tuning import DEFAULT_TUNING, LEARNING, SCOPE, Search, Tuning, check_search
from solver.search.verdicts import (
    ENDLESS,
    FIRST_WORDS,
    MAX_LINE,
    Budget,
    Provers,
    Task,
    Tasks,
    settle_rows,
    tune,
)

__all__ = ["LOST", "OPEN", "WON", "Learnt", "Proof", "Proofs", "Prover"]

Progress = Callable[[int], object]

NO_LINE: Moves = np.zeros(0, np.int16)
_TASK = Task.dtype()
_WORD_BYTES = 8
_LIMITS: dict[int, Limit] = {
    Stop.NODES: "nodes",
    Stop.TIMEOUT: "timeout",
    Stop.TABLE_FULL: "memory",
    Stop.STACK_FULL: "memory",
}


class Proof(NamedTuple):
    """A verdict. A win's line is legal up to the last card, but neither short nor replayed."""

    verdict: int
    nodes: int
    limit: Limit | None
    line: Moves


class Proofs(NamedTuple):
    """The same for many deals. `lines` is `None` unless asked for, and empty where not won."""

    verdicts: NDArray[np.int8]
    nodes: Words
    nanoseconds: Words
    lines: list[Moves] | None


class Learnt(NamedTuple):
    """What the learning search found by itself. Its nogoods are true whatever the verdict."""

    verdict: int
    nodes: int
    stop: Stop
    nogoods: Words  # A row for each `Nogood`, in the order learnt.


class Prover:
    """Settles positions under any rules but a clock. Each thread needs its own.

    `progress` is called with the nodes of the deal in hand every few hundredths of a second. It
    may raise to stop the search, and the prover stays usable.
    """

    def __init__(
        self,
        rules: Rules,
        limits: Limits = DEFAULT_LIMITS,
        tuning: Tuning = DEFAULT_TUNING,
        *,
        search: Search | None = None,
    ) -> None:
        SCOPE.require(rules, "the search")
        check_search(search, rules)
        self.rules, self.limits = rules, limits
        self.provers = Provers.zeros()
        prunings = tuning.prunings(rules) & ~(LEARNING if search == "table" else 0)
        weights = np.array(tuning.weights)
        tune(self.provers, weights, tuning.restarts, tuning.first_round, prunings, tuning.dives)
        self._table = np.empty(min(FIRST_WORDS, limits.memory // _WORD_BYTES), np.int64)
        self._moves: Moves = np.empty(32 * MAX_LINE, np.int16)

    def prove(self, state: State, progress: Progress | None = None, *, goal: int = 0) -> Proof:
        """Settle an engine state, under the rules that it carries.

        It also counts as a win to turn up a card of the bitboard `goal`, or to play one from the
        talon. The line may then go on for a few moves after that, and need not win.
        """
        tasks = _tasks(1, goal)
        (line,) = self._run(state[None].copy(), tasks, self._moves, progress)
        task = tasks[0]
        return Proof(int(task.verdict), int(task.nodes), _LIMITS.get(int(task.stop)), line)

    def prove_deals(
        self, deals: Cards, lines: bool = False, progress: Progress | None = None
    ) -> Proofs:
        """Settle fresh deals, given as rows of 52 cards. The limits hold for each one."""
        return self._proofs(dealt_states(deals, self.rules), _tasks(len(deals)), lines, progress)

    def prove_states(
        self,
        states: State,
        lines: bool = False,
        progress: Progress | None = None,
        *,
        goal: Words | int = 0,
    ) -> Proofs:
        """Settle rows of engine states, with one `goal` or one each."""
        return self._proofs(states.copy(), _tasks(len(states), goal), lines, progress)

    def prove_relaxed(
        self,
        states: State,
        free: Words | int,
        ordered: Words | int = STOCK_SIZE,
        progress: Progress | None = None,
        *,
        goal: Words | int = 0,
    ) -> Proofs:
        """Settle a relaxation of each state: see `Game` in `common/root.py`.

        The cards of `free` are free, and only the first `ordered` slots stay in order. A loss
        holds however the free cards are exchanged among their places; a win says nothing.
        """
        tasks = _tasks(len(states), goal, free, ordered)
        return self._proofs(states.copy(), tasks, False, progress)

    def most_home(self, states: State, progress: Progress | None = None) -> tuple[Words, Proofs]:
        """The most cards that were brought home from each state. `LOST` proves that no more can."""
        tasks = _tasks(len(states))
        tasks["target"] = 1
        proofs = self._proofs(states.copy(), tasks, False, progress)
        return np.where(proofs.verdicts == WON, PACK_SIZE, tasks["target"] - 1), proofs

    def learn(
        self, state: State, progress: Progress | None = None, *, false_wins: int = MAX_FALSE_WINS
    ) -> Learnt:
        """Run the learning search with no hand-over. It must know the state's rules."""
        provers, learning, tasks = self.provers, self.provers.learning, _tasks(1)
        if not can_learn(learning, state):
            raise ValueError("the learning search is off, or does not know these rules")
        provers.hands_over, learning.max_false_wins = False, false_wins
        try:
            self._run(state[None].copy(), tasks, NO_LINE, progress)
        finally:
            provers.hands_over, learning.max_false_wins = True, MAX_FALSE_WINS
        nogoods = np.array(learning.nogoods[: learning.stored]).view(np.int64).reshape(-1, 4)
        return Learnt(int(tasks[0].verdict), int(tasks[0].nodes), Stop(tasks[0].stop), nogoods)

    def _proofs(
        self, states: State, tasks: Tasks, lines: bool, progress: Progress | None
    ) -> Proofs:
        found = self._run(states, tasks, self._moves if lines else NO_LINE, progress)
        effort = tasks["nodes"].copy(), tasks["nanoseconds"].copy()
        return Proofs(tasks["verdict"].astype(np.int8), *effort, found if lines else None)

    def _run(
        self, states: State, tasks: Tasks, moves: Moves, progress: Progress | None
    ) -> list[Moves]:
        """Call the kernel until every task has ended. Returns the lines, if `moves` has room."""
        max_nodes, timeout = self.limits.max_nodes, self.limits.timeout
        nanoseconds = ENDLESS if timeout is None else round(min(timeout * 1e9, ENDLESS))
        budget, table = Budget(max_nodes or ENDLESS, nanoseconds), self._table
        lines: list[Moves] = []
        while len(tasks):
            ended = settle_rows(self.provers, table, states, tasks, budget, moves)
            if ended:
                table = self._table
            if ended < len(tasks) and tasks[ended].stop == Stop.TABLE_FULL:
                longer = self._longer(table)
                table, ended = (self._table, ended + 1) if longer is None else (longer, ended)
            if len(moves):
                lines += _cut_lines(moves, tasks["length"][:ended].tolist())
            if ended == len(tasks):
                break
            states, tasks = states[ended:], tasks[ended:]
            if progress:
                progress(int(tasks[0].nodes))
        return lines

    def _longer(self, table: Words) -> Words | None:
        """The table in an array that lets it grow, if the memory allows one."""
        needed = int(words_to_grow(self.provers.table))
        # The old array lives until it is copied, when only that much of the new one is touched.
        if needed * _WORD_BYTES > self.limits.memory:
            return None
        try:
            longer = np.empty(needed, np.int64)
        except MemoryError:
            return None
        used = 2 << int(self.provers.table.table_bits)
        longer[:used] = table[:used]
        return longer


def _tasks(
    count: int, goal: Words | int = 0, free: Words | int = 0, ordered: Words | int = STOCK_SIZE
) -> Tasks:
    tasks = np.zeros(count, _TASK)
    tasks["goal"], tasks["free"], tasks["ordered"] = goal, free, ordered
    return tasks


def _cut_lines(moves: Moves, lengths: list[int]) -> list[Moves]:
    """Copy out the lines that the last call wrote."""
    if -1 in lengths:
        raise RuntimeError("a win was found that could not be written out")
    moves = moves[: sum(lengths)].copy()
    return [moves[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]
