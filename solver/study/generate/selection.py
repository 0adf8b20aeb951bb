"""Go through shuffles in order, grade them, and keep the winnable ones until each level is full.

Workers look ahead, but only the deals' own order decides which are kept. So the set is the same
for any number of workers.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import decode_line
from solver.game.errors import InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.players.strategies import find_strategy
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.solve import solve, tidy
from solver.study.deals import DealsLike, find_deals
from solver.study.errors import notify
from solver.study.generate.records import LEVELS, GradedDeal, level_of, read_deals
from solver.study.generate.request import (
    MAX_GAP,
    SetProgress,
    SetRequest,
    format_for,
    make_request,
    open_output,
    seeded_deals,
)
from solver.study.playing import player_notes
from solver.study.solving import check_win
from solver.study.workers import ordered_map, worker_count

_SMALLEST_BATCH, _LARGEST_BATCH = 10, 200

# Each player's games of a deal. `tuned` uses no chance, so one game tells all.
PANEL = {"plain": 12, "tips": 12, "tuned": 1}
_GAMES = [(find_strategy(name), seed) for name, count in PANEL.items() for seed in range(count)]
_WEIGHTS = np.array([1 / PANEL[player.name] / len(PANEL) for player, _ in _GAMES])


def generate(
    count: int = 10,
    *,
    levels: str | Iterable[str] = LEVELS,
    rules: Rules | None = None,
    seed: int = 0,
    deals: DealsLike | None = None,
    limits: Limits = DEFAULT_LIMITS,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
) -> list[GradedDeal]:
    """Find winnable deals, each with a replayed solution, graded by how often players win them.

    Args:
        count: Deals in all, which the `levels` (`easy`, `medium`, `hard`) share evenly.
        rules: By default those that a file of `deals` states, or else the usual ones.
        seed: Each seed goes through other shuffles.
        deals: Choose from these, as `rate` takes them, and not by `seed`.
        limits: Bounds on the search of a deal that no player wins; by default 100,000 nodes.
        output: Also write to this JSON Lines or `.csv` file, and resume from what it holds.
        workers: Threads to use; by default one for each core.
    """
    if deals is not None and seed:
        raise InvalidOptionError("seed and deals both choose the shuffles: give one")
    if not isinstance(rules, Rules | None):
        raise InvalidOptionError(f"rules must be one Rules, not {rules!r}")
    source = seeded_deals(seed) if deals is None else find_deals(deals)
    request = make_request(count, levels, source, rules or Rules(**source.stated), limits)
    for note in panel_notes(request.rules):
        notify(note)
    held = SetProgress(source.first)
    found = select_deals(request, held, worker_count(workers), lambda: None)
    if output is None:
        return list(found)
    path = Path(output)
    with open_output(path, format_for(path), request, held) as append, closing(found):
        for deal in found:
            append(deal)
    with path.open(encoding="utf-8") as lines:
        return [deal for _, deal in read_deals(lines)]


class _Candidate(NamedTuple):
    """A deal of a wanted level that is not proved lost. `deal` is `None` if it is unknown."""

    number: int
    level: str
    deal: GradedDeal | None


def select_deals(
    request: SetRequest, held: SetProgress, workers: int | None, progress: Callable[[], object]
) -> Generator[GradedDeal, None, None]:
    """Yield the deals that are not yet held, adding each. Raises if they cannot be found."""
    grader = _Grader(request, frozenset(held.lacking(request)))
    if not grader.wanted:
        return
    reported, last_kept = len(held.unknown), held.next_number
    try:
        for numbers, finds in ordered_map(grader.examine, _batches(request, held), workers):
            for number, level, deal in finds:
                if level in grader.wanted and deal is None:
                    held.unknown.append(number)
                elif level in grader.wanted and deal and held.is_new(deal):
                    held.add(deal)
                    grader.wanted = frozenset(held.lacking(request))
                    yield replace(deal, skipped=tuple(held.unknown[reported:]))
                    reported, last_kept = len(held.unknown), number
            if not grader.wanted:
                return
            held.next_number = numbers.stop
            progress()
            if request.is_endless and numbers.stop - last_kept > MAX_GAP:
                raise _shortfall(request, held, f"the last {MAX_GAP:,} deals held none")
        raise _shortfall(request, held, "the deals ran out")
    finally:
        grader.wanted = frozenset()


def _batches(request: SetRequest, held: SetProgress) -> Iterator[range]:
    size = min(max(request.count, _SMALLEST_BATCH), _LARGEST_BATCH)
    end = request.deals.last + 1
    return (range(first, min(first + size, end)) for first in range(held.next_number, end, size))


def _shortfall(request: SetRequest, held: SetProgress, cause: str) -> InvalidOptionError:
    lacking = " and ".join(f"{n:,} {level}" for level, n in held.lacking(request).items())
    return InvalidOptionError(
        f"the set still lacks {lacking} at {request.rules}, and {cause}: "
        "ask for other levels or rules, or give a longer range with --deals"
    )


class _Grader:
    """The workers' part. `wanted` only ever shrinks, and spares them work that would be unused."""

    def __init__(self, request: SetRequest, wanted: frozenset[str]) -> None:
        self.request, self.wanted = request, wanted

    def examine(self, numbers: range) -> tuple[range, list[_Candidate]]:
        deals = self.request.deals.cards(numbers.start + np.arange(len(numbers)))
        graded = zip(numbers, deals, *grade_deals(deals, self.request.rules), strict=True)
        finds = (self._find(*each) for each in graded)
        return numbers, [find for find in finds if find is not None]

    def _find(self, number: int, deal: Cards, grade: float, game: int) -> _Candidate | None:
        level, rules = level_of(grade), self.request.rules
        if level not in self.wanted:
            return None
        cards = tuple(decode_cards(deal))
        if grade > 0:
            moves = _winning_moves(deal, rules, game)
        else:
            position, limits = Position.from_cards(cards), self.request.limits
            result = solve(
                position, rules=rules, limits=limits, shorten=False, progress=self._stop_if_done
            )
            if result.verdict != "winnable":
                return _Candidate(number, level, None) if result.verdict == "unknown" else None
            moves = tidy(position, result.moves, rules)
        found = GradedDeal(
            family=self.request.family,
            number=number,
            level=level,
            grade=grade,
            rules=rules,
            cards=cards,
            moves=moves,
            id=self.request.deals.source.labels.get(number),
        )
        return _Candidate(number, level, found)

    def _stop_if_done(self, _so_far: object) -> None:
        """Stop a search whose run has ended."""
        if not self.wanted:
            raise CancelledError


class Grades(NamedTuple):
    """For each deal, the mean of the players' win rates, and the shortest game that won it."""

    grades: list[float]
    shortest: NDArray[np.intp]


def panel_notes(rules: Rules) -> list[str]:
    return player_notes(map(find_strategy, PANEL), [rules])


def grade_deals(deals: Cards, rules: Rules) -> Grades:
    played = [player.play(deals, rules, seed=seed) for player, seed in _GAMES]
    won = np.array([games.won for games in played])
    moves = np.array([games.moves for games in played])
    grades = (won * _WEIGHTS[:, None]).sum(axis=0).round(3)
    return Grades(grades.tolist(), np.where(won, moves, moves.max() + 1).argmin(axis=0))


def _winning_moves(deal: Cards, rules: Rules, game: int) -> tuple[Move, ...]:
    """Play one of the panel's games again, for its moves, and replay them by the plain rules."""
    player, seed = _GAMES[game]
    lines = player.play(deal[None], rules, seed=seed, lines=True).lines
    assert lines is not None
    check_win(deal, lines[0], rules, rules)
    return tuple(decode_line(lines[0]))
