"""The Python side of the search: memory, limits and progress."""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards
from solver.engine.moves import Moves
from solver.engine.state import State, dealt_states
from solver.game.rules import STOCK_SIZE, Rules
from solver.jit import Words, if_uncompiled
from solver.search.limits import DEFAULT_LIMITS, Limit, Limits
from solver.search.prove.batch import MAX_LINE, Batch
from solver.search.prove.learning.rounds import learn_rows
from solver.search.prove.plain import search_plainly
from solver.search.prove.rounds import prove_rows
from solver.search.prove.search_state import LOST, OPEN, WON, SearchState
from solver.search.prove.table import words_to_grow
from solver.search.tuning import (
    DEADLINES,
    DEFAULT_TUNING,
    FEATURES,
    NOGOODS,
    SCOPE,
    Search,
    Tuning,
    check_search,
)

__all__ = ["LOST", "OPEN", "WON", "Proof", "Proofs", "Prover"]

Progress = Callable[[int], object]
_Kernel = Callable[[SearchState, Words, Batch, int, bool], int]

_WORD_BYTES = 8
_STARTING_WORDS = 5 << 18
# What one process may search as plain Python, in about two seconds. Setting a deal up and writing
# its line count as some nodes more.
_PLAIN_PYTHON_NODES, _SETTING_UP = 4000, 200
_NO_LINE: Moves = np.zeros(0, np.int16)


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
    """What the learning search found by itself. `verdict` is `OPEN` if it stopped short."""

    verdict: int
    nodes: int
    nogoods: Words  # A row for each, in the order learnt: `stay`, `gone`, `far` and `time`.


class Prover:
    """Settles positions under any rules but a clock. Each thread needs its own.

    `progress` is called with the nodes of the deal in hand every few hundredths of a second. It
    may raise to stop the search, and the prover stays usable.

    With `defer_compiling`, a first run tries an easy position as plain Python, which gives the same
    proof sooner. It is for a prover that is asked about one position at a time.
    """

    _plain_python_nodes = _PLAIN_PYTHON_NODES

    def __init__(
        self,
        rules: Rules,
        limits: Limits = DEFAULT_LIMITS,
        tuning: Tuning = DEFAULT_TUNING,
        *,
        search: Search | None = None,
        defer_compiling: bool = False,
    ) -> None:
        check_search(search, rules)
        self.chosen = search
        self._defers = defer_compiling and limits.timeout is None
        self.rules, self.limits = rules, limits
        state = self.search = SearchState.zeros()
        state.prunings, state.restarts = tuning.prunings(rules), tuning.restarts
        state.first_round = tuning.first_round
        state.weights[:] = [tuning.order.get(name, 0) for name in FEATURES]
        self._is_in_scope = rules in SCOPE
        self._learns = tuning.prunings(rules) & (DEADLINES if rules.passes else NOGOODS) != 0
        self._learns &= search != "table"
        self._table = np.empty(min(_STARTING_WORDS, limits.memory // _WORD_BYTES), np.int64)
        self._moves: Moves = np.empty(32 * MAX_LINE, np.int16)

    def prove(self, state: State, progress: Progress | None = None, *, goal: int = 0) -> Proof:
        """Settle an engine state, under the rules that it carries.

        It also counts as a win to turn up a card of the bitboard `goal`, or to play one from the
        talon. The line may then go on for a few moves after that, and need not win.
        """
        proofs, limit = self._run(self._batch(state[None].copy(), True, goal), progress)
        assert proofs.lines is not None
        return Proof(int(proofs.verdicts[0]), int(proofs.nodes[0]), limit, proofs.lines[0])

    def learn(self, state: State, progress: Progress | None = None) -> Learnt:
        """Run the learning search alone."""
        batch = self._batch(state[None].copy(), False)
        self._run_slices(learn_rows, batch, progress)
        nogoods = self._table[: 4 * self.search.stored].reshape(-1, 4).copy()
        return Learnt(int(batch.verdicts[0]), int(batch.nodes[0]), nogoods)

    def prove_deals(
        self, deals: Cards, lines: bool = False, progress: Progress | None = None
    ) -> Proofs:
        """Settle fresh deals, given as rows of 52 cards. The limits hold for each one."""
        return self._run(self._batch(dealt_states(deals, self.rules), lines), progress)[0]

    def prove_states(
        self,
        states: State,
        lines: bool = False,
        progress: Progress | None = None,
        *,
        goal: Words | int = 0,
    ) -> Proofs:
        """Settle rows of engine states, with one `goal` or one each."""
        return self._run(self._batch(states.copy(), lines, goal), progress)[0]

    def prove_relaxed(
        self,
        states: State,
        free: Words | int,
        ordered: Words | int = STOCK_SIZE,
        progress: Progress | None = None,
        *,
        goal: Words | int = 0,
    ) -> Proofs:
        """Settle a relaxation of each state: see `Game` in `search_state.py`.

        The cards of `free` are free, and only the first `ordered` slots stay in order. A loss
        holds however the free cards are exchanged among their places; a win says nothing.
        """
        return self._run(self._batch(states.copy(), False, goal, free, ordered), progress)[0]

    def _batch(
        self,
        states: State,
        lines: bool,
        goal: Words | int = 0,
        free: Words | int = 0,
        ordered: Words | int = STOCK_SIZE,
    ) -> Batch:
        goals, frees, kept, most, nodes, times, lengths = np.zeros((7, len(states)), np.int64)
        goals[:], frees[:], kept[:], most[:] = goal, free, ordered, self.limits.max_nodes or 2**62
        verdicts, moves = np.full(len(states), OPEN, np.int8), self._moves if lines else _NO_LINE
        return Batch(states, goals, frees, kept, most, verdicts, nodes, times, moves, lengths)

    def _run(self, batch: Batch, progress: Progress | None) -> tuple[Proofs, Limit | None]:
        """The proofs, and the limit that stopped the last of them."""
        run = self._run_fast if self._is_in_scope else self._run_plain
        lines, limit = run(batch, progress)
        proofs = Proofs(
            batch.verdicts, batch.nodes, batch.nanoseconds, lines if len(batch.moves) else None
        )
        return proofs, limit if len(batch.states) and batch.verdicts[-1] == OPEN else None

    def _run_fast(
        self, batch: Batch, progress: Progress | None
    ) -> tuple[list[Moves], Limit | None]:
        """Let the learning search settle what it can, and the other the rest."""
        if not self._learns or (batch.goals | batch.free | batch.ordered ^ STOCK_SIZE).any():
            return self._run_kernel(prove_rows, batch, progress)
        lines, limit = self._run_kernel(learn_rows, batch, progress)
        rows = np.flatnonzero(batch.verdicts == OPEN)
        if not len(rows):
            return lines, limit
        is_late = batch.nanoseconds[rows] >= (self.limits.timeout or np.inf) * 1e9
        is_spent = batch.nodes[rows] >= batch.max_nodes[rows]
        limit = "nodes" if is_spent[-1] else "timeout" if is_late[-1] else None
        if len(rows := rows[~(is_late | is_spent)]):
            rest = _rows_of(batch, rows)
            spent = rest.nodes.copy()
            rest.max_nodes[:], rest.nodes[:] = rest.max_nodes - spent, 0
            report = progress and (lambda nodes: progress(nodes + int(spent[0])))
            more_lines, last_limit = self._run_kernel(prove_rows, rest, report)
            batch.verdicts[rows], batch.nodes[rows] = rest.verdicts, rest.nodes + spent
            batch.nanoseconds[rows], limit = rest.nanoseconds, limit or last_limit
            for row, line in zip(rows.tolist(), more_lines, strict=False):
                lines[row] = line
        return lines, limit

    def _run_kernel(
        self, kernel: _Kernel, batch: Batch, progress: Progress | None
    ) -> tuple[list[Moves], Limit | None]:
        if self._defers and Prover._plain_python_nodes > 0 and (plain := if_uncompiled(kernel)):
            trial = _rows_of(batch, np.arange(len(batch.states)))
            trial.max_nodes.clip(max=Prover._plain_python_nodes, out=trial.max_nodes)
            found = self._run_slices(plain, trial, None)
            Prover._plain_python_nodes -= int(trial.nodes.sum()) + _SETTING_UP
            if OPEN not in trial.verdicts:
                batch.verdicts[:], batch.nodes[:] = trial.verdicts, trial.nodes
                return found
        return self._run_slices(kernel, batch, progress)

    def _run_slices(
        self, kernel: _Kernel, batch: Batch, progress: Progress | None
    ) -> tuple[list[Moves], Limit | None]:
        count, table, row, resume = len(batch.states), self._table, 0, False
        lines: list[Moves] = []
        limit: Limit | None = None
        while row < count:
            row = kernel(self.search, table, batch, row, resume)
            resume, limit = bool(row < count and batch.nodes[row]), "nodes"
            if resume:
                table = self._with_room(table)
                limit = self._limit_reached(table, batch.nanoseconds[row])
            if resume and limit:
                row, resume = row + 1, False
            if not resume:
                table = self._table
            if len(batch.moves):
                lines += self._cut_lines(batch, len(lines), row)
            if progress and row < count:
                progress(int(batch.nodes[row]))
        return lines, limit

    def _run_plain(
        self, batch: Batch, progress: Progress | None
    ) -> tuple[list[Moves], Limit | None]:
        """The plain search knows no relaxation, so it leaves those open."""
        lines: list[Moves] = []
        limit: Limit | None = None
        for row in np.flatnonzero((batch.free == 0) & (batch.ordered == STOCK_SIZE)):
            found = search_plainly(batch.states[row], self.limits, progress, int(batch.goals[row]))
            batch.verdicts[row], batch.nodes[row], limit = found.verdict, found.nodes, found.limit
            batch.nanoseconds[row] = round(found.seconds * 1e9)
            lines.append(found.line)
        return lines, limit

    def _with_room(self, table: Words) -> Words:
        """A longer array for the table, if it needs one and the memory allows it."""
        needed = int(words_to_grow(self.search))
        # The old array lives until it is copied, when only that much of the new one is touched.
        if not self.search.crowded or needed * _WORD_BYTES > self.limits.memory:
            return table
        try:
            longer = np.empty(needed, np.int64)
        except MemoryError:
            return table
        used = 2 << int(self.search.table_bits)
        longer[:used] = table[:used]
        return longer

    def _limit_reached(self, table: Words, nanoseconds: int) -> Limit | None:
        search = self.search
        if search.overflowed or (search.crowded and words_to_grow(search) > len(table)):
            return "memory"
        if self.limits.timeout is not None and nanoseconds >= self.limits.timeout * 1e9:
            return "timeout"
        return None

    def _cut_lines(self, batch: Batch, first: int, end: int) -> list[Moves]:
        """Copy out the lines that the last call wrote."""
        lengths = batch.lengths[first:end].tolist()
        if -1 in lengths:
            raise RuntimeError("a win was found that could not be written out")
        moves = batch.moves[: sum(lengths)].copy()
        return [moves[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]


def _rows_of(batch: Batch, rows: NDArray[np.intp]) -> Batch:
    """A copy of some rows."""
    return Batch._make(part if part is batch.moves else part[rows] for part in batch)
