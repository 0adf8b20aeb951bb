"""Find the move after which a game could no longer be won, for one game or for thousands."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.advice.results import CAUSES
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    RECYCLE,
    WASTE,
    Moves,
    move_source,
    move_target,
    play,
)
from solver.engine.state import State, decode
from solver.game.rules import Rules, after_moves
from solver.jit import Rows, Words, kernel
from solver.jit.intrinsics import wide
from solver.search.limits import Limits
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.solve import solve

Verdicts = NDArray[np.int8]
# The verdicts of some games, each after so many of its moves.
Judge = Callable[[Words, Words], Verdicts]

VERDICTS = {"winnable": WON, "unwinnable": LOST, "unknown": OPEN}


class Losses(NamedTuple):
    """A row for each game.

    Attributes:
        causes: An index into `CAUSES`.
        points: The moves of the line before the losing one, recycles included; or -1 for none.
        numbers: The losing move's number as a table counts them, from 1; or 0 for none.
    """

    causes: Words
    points: Words
    numbers: Words


def bisect_games(judge: Judge, won: Words, lost: Words) -> tuple[Words, Words]:
    """Narrow, for each game, a point that is known to be won and a later one known to be lost.

    A win from a later point is a win from every earlier one, so halving finds where they meet.
    The two points end one move apart, unless a verdict between them stayed open.
    """
    won, lost = won.copy(), lost.copy()
    games = np.flatnonzero(lost - won > 1)
    while games.size:
        middle = (won[games] + lost[games]) // 2
        verdicts = judge(games, middle)
        won[games] = np.where(verdicts == WON, middle, won[games])
        lost[games] = np.where(verdicts == LOST, middle, lost[games])
        games = games[(verdicts != OPEN) & (lost[games] - won[games] > 1)]
    return won, lost


def move_kind(move: int) -> str:
    """One of `CAUSES`, for a move of the engine."""
    if move >= DRAW:
        return "turning the stock"
    if move_source(move) == FOUNDATION:
        return "take-back"
    source = "waste" if move_source(move) == WASTE else "column"
    return f"{source} {'home' if move_target(move) == FOUNDATION else 'to column'}"


def find_losses(
    starts: State,
    lines: Sequence[Moves],
    rules: Rules,
    limits: Limits,
    progress: Callable[[int], object] | None = None,
) -> Losses:
    """Why each of these games was lost. The limits hold for each proof.

    Args:
        starts: A row for each game.
        lines: The moves that were made in each.
        progress: Called with a count of nodes every so often. It may raise to stop.
    """
    games = _Games(starts, lines, rules, limits, progress)
    every, zeros = np.arange(len(lines)), np.zeros(len(lines), np.int64)
    first = games.judge(every, zeros)
    last, live = np.full(len(lines), LOST, np.int8), np.flatnonzero(first != LOST)
    last[live] = games.judge(live, games.sizes[live])
    is_thrown = (first == WON) & (last == LOST)
    won, lost = bisect_games(games.judge, zeros, np.where(is_thrown, games.sizes, 0))
    causes = np.full(len(lines), CAUSES.index("unknown"))
    causes[first == LOST] = CAUSES.index("never winnable")
    causes[last == WON] = CAUSES.index("gave up")
    points, numbers = np.where(lost - won == 1, won, -1), zeros.copy()
    for game in np.flatnonzero(points >= 0).tolist():
        line, point = lines[game], points[game]
        causes[game] = CAUSES.index(move_kind(int(line[point])))
        numbers[game] = _length(line[:point]) + 1
    return Losses(causes, points, numbers)


class _Games:
    """Games whose positions can be judged."""

    def __init__(
        self,
        starts: State,
        lines: Sequence[Moves],
        rules: Rules,
        limits: Limits,
        progress: Callable[[int], object] | None,
    ) -> None:
        self._starts, self._lines = starts, lines
        self._rules, self._limits, self._progress = rules, limits, progress
        self._prover = Prover(replace(rules, clock=None), limits)
        self._moves = np.concatenate([np.zeros(0, np.int16), *lines])
        self.sizes = np.array(list(map(len, lines)), np.int64)
        self._firsts = np.cumsum(self.sizes, dtype=np.int64) - self.sizes

    def judge(self, games: Words, points: Words) -> Verdicts:
        states = self._starts[games]
        _play_lines(states, self._moves, self._firsts[games], points)
        proofs = self._prover.prove_states(states, progress=self._progress)
        if self._rules.clock is not None:  # Which the prover ignores.
            for row in np.flatnonzero(proofs.verdicts != LOST):
                proofs.verdicts[row] = self._on_the_clock(states[row], games[row], points[row])
        return proofs.verdicts

    def _on_the_clock(self, state: State, game: int, point: int) -> int:
        report = self._progress
        result = solve(
            decode(state),
            rules=after_moves(self._rules, _length(self._lines[game][:point])),
            limits=self._limits,
            shorten=False,
            progress=(lambda so_far: report(so_far.nodes)) if report else None,
        )
        return VERDICTS[result.verdict]


def _length(line: Moves) -> int:
    return int(np.count_nonzero(line != RECYCLE))


@kernel
def _play_lines(states: Rows[State], moves: Moves, firsts: Words, counts: Words) -> None:
    for row in range(len(states)):
        for at in range(firsts[row], firsts[row] + counts[row]):
            play(states[row], wide(moves[at]))
