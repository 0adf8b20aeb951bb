"""Many states for a kernel to settle, a slice at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.moves import Moves
from solver.engine.state import State
from solver.jit import Words, inline
from solver.jit.intrinsics import nanoseconds
from solver.search.prove.search_state import OPEN, WON, SearchState

SLICE = 1 << 16  # Nodes between pauses. A pause changes the search, so each deal counts its own.
MAX_LINE = 4096


class Batch(NamedTuple):
    """States, what is asked about them, and what has been found."""

    states: State  # One row each. A row is played out when its line is written.
    goals: Words  # Each row's `SearchState.goal`.
    free: Words  # Its free cards,
    ordered: Words  # and how many of its talon's slots are kept in order.
    max_nodes: Words
    verdicts: NDArray[np.int8]
    nodes: Words
    nanoseconds: Words
    moves: Moves  # The lines written in one call, end to end; empty if none are wanted.
    lengths: Words


@inline
def run_rows(
    begin: Callable[[SearchState, Words, State, int, int], None],
    advance: Callable[[SearchState, Words, int], int],
    write_line: Callable[[SearchState, State, Moves], int],
    search: SearchState,
    table: Words,
    batch: Batch,
    row: int,
    resume: bool,
) -> int:
    """Work from this row on for about a slice, and return the first row that is not done.

    A row is done when it is settled or has used its `max_nodes`. If the row returned has been
    begun, its nodes are not 0, and a call with `resume` goes on with it.
    """
    spent = written = 0
    while row < len(batch.states) and spent < SLICE:
        if 0 < len(batch.moves) < written + MAX_LINE:
            break
        start = nanoseconds()
        if not resume:
            search.goal, search.max_nodes = batch.goals[row], batch.max_nodes[row]
            search.nodes = search.rounds = search.noise = search.seed = 0
            search.overflowed = search.crowded = False
            search.round_size = search.round_end = search.first_round
            begin(search, table, batch.states[row], batch.free[row], batch.ordered[row])
        verdict = advance(search, table, search.nodes + SLICE)
        if verdict == WON and len(batch.moves):
            line = batch.moves[written : written + MAX_LINE]
            batch.lengths[row] = write_line(search, batch.states[row], line)
            written += max(batch.lengths[row], 0)
        batch.verdicts[row], batch.nodes[row] = verdict, search.nodes
        batch.nanoseconds[row] += nanoseconds() - start
        if verdict == OPEN and search.nodes < search.max_nodes:
            break
        row, resume, spent = row + 1, False, spent + search.nodes + 16
    return row
