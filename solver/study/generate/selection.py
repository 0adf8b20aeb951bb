"""Go through shuffles in order, grade them, and keep the winnable ones until each level is full.

Workers look ahead, but only the deals' own order decides which are kept. So the set is the same
for any number of workers.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.engine.cards import Cards, decode_cards
from solver.game.errors import InvalidOptionError
from solver.game.position import Position
from solver.game.rules import Rules
from solver.game.stated import Stated
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.solve import solve, tidy
from solver.study.deals import DealsLike, find_deals
from solver.study.errors import notify
from solver.study.generate.grading import difficulties, panel_notes, play_panel, winning_moves
from solver.study.generate.records import FORMATS, LEVELS, GradedDeal, level_of
from solver.study.generate.request import (
    MAX_GAP,
    SetProgress,
    SetRequest,
    make_request,
    seeded_deals,
)
from solver.study.generate.set_file import open_output, read_set, rewrite
from solver.study.workers import ordered_map, worker_count

_SMALLEST_BATCH, _LARGEST_BATCH = 10, 200


def generate(
    count: int = 10,
    *,
    levels: str | Iterable[str] = LEVELS,
    rules: Rules | Stated | None = None,
    vegas: bool = False,
    seed: int = 0,
    deals: DealsLike | None = None,
    limits: Limits = DEFAULT_LIMITS,
    output: str | os.PathLike[str] | None = None,
    rising: bool = False,
    workers: int | None = None,
) -> list[GradedDeal]:
    """Find winnable deals, each with a replayed solution, graded by how often players win them.

    Args:
        count: Deals in all, which the `levels` (`easy`, `medium`, `hard`) share evenly.
        rules: By default those that `deals` state, or else the usual ones. A mapping such as
            `{"draw": 1}` changes only the rules that it names.
        vegas: Allow only the passes that Vegas does.
        seed: Each seed goes through other shuffles.
        deals: Choose from these, as `rate` takes them, and not by `seed`.
        limits: Bounds on the search of a deal that no player wins; by default 100,000 nodes.
        output: Also write to this JSON Lines or `.csv` file, and resume from what it holds.
        rising: Sort them by `difficulty`, the easiest first, and not by number.
        workers: Threads to use; by default one for each core.
    """
    wanted = DealSet(
        count, levels=levels, rules=rules, vegas=vegas, seed=seed, deals=deals, limits=limits
    )
    found = list(wanted.find(output, rising=rising, workers=workers))
    return found if output is None else read_set(Path(output))


class DealSet:
    """A set that `find` fills a deal at a time. It takes the arguments of `generate`.

    `str()` says how far it has come.
    """

    def __init__(
        self,
        count: int = 10,
        *,
        levels: str | Iterable[str] = LEVELS,
        rules: Rules | Stated | None = None,
        vegas: bool = False,
        seed: int = 0,
        deals: DealsLike | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        if deals is not None and seed:
            raise InvalidOptionError("seed and deals both choose the shuffles: give one")
        if not isinstance(rules, Rules | Mapping | None):
            raise InvalidOptionError(f"rules must be one Rules, not {rules!r}")
        source = seeded_deals(seed) if deals is None else find_deals(deals)
        (self.rules,) = source.rule_sets(rules, vegas)
        self._request = make_request(count, levels, source, self.rules, limits)
        self._held = SetProgress(source.first)

    @property
    def skipped(self) -> list[str]:
        """The names of the deals that were left out so far because their verdict is unknown."""
        return list(map(self._request.deals.source.label, self._held.unknown))

    def __str__(self) -> str:
        request, kept = self._request, self._held.kept
        levels = ", ".join(f"{kept[level]:,} {level}" for level in request.shares)
        shuffles = self._held.next_number - request.deals.first
        return f"{kept.total():,} of {request.count:,} deals ({levels}) from {shuffles:,} shuffles"

    def find(
        self,
        output: str | os.PathLike[str] | None = None,
        *,
        format: str | None = None,
        rising: bool = False,
        workers: int | None = None,
        progress: Callable[[], object] = lambda: None,
    ) -> Generator[GradedDeal, None, None]:
        """Yield each deal that `output` does not hold yet, and add it there.

        `format` is `jsonl` or `csv`, by default after the file's name. `progress` is called often.
        With `rising` the whole set comes at the end, sorted, and the file is sorted too.
        """
        path = None if output is None else Path(output)
        form = format or ("csv" if path and path.suffix.lower() == ".csv" else "jsonl")
        if form not in FORMATS:
            raise InvalidOptionError(f"format must be {' or '.join(FORMATS)}, not {form!r:.20}")
        request, workers = self._request, worker_count(workers)
        held = self._held = SetProgress(request.deals.first)
        for note in panel_notes(request.rules):
            notify(note)
        found = []
        with ExitStack() as stack:
            append = path and stack.enter_context(open_output(path, form, request, held))
            if held.kept:
                notify(
                    f"{path} already holds {held.kept.total():,} of the {request.count:,} deals."
                )
            for deal in stack.enter_context(closing(_select(request, held, workers, progress))):
                if append:
                    append(deal)
                if not rising:
                    yield deal
                elif not path:
                    found.append(deal)
        if rising:
            found = sorted(
                read_set(path) if path else found, key=attrgetter("difficulty", "number")
            )
            if path:
                rewrite(path, form, found)
            yield from found
        if held.lacking(request):
            raise _shortfall(request, held)


class _Candidate(NamedTuple):
    """A deal of a wanted level that is not proved lost. `deal` is `None` if it is unknown."""

    number: int
    level: str
    deal: GradedDeal | None


def _select(
    request: SetRequest, held: SetProgress, workers: int | None, progress: Callable[[], object]
) -> Generator[GradedDeal, None, None]:
    """Yield the deals that are not yet held, adding each, for as long as there is hope."""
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
                return
    finally:
        grader.wanted = frozenset()


def _batches(request: SetRequest, held: SetProgress) -> Iterator[range]:
    size = min(max(request.count, _SMALLEST_BATCH), _LARGEST_BATCH)
    end = request.deals.last + 1
    return (range(first, min(first + size, end)) for first in range(held.next_number, end, size))


def _shortfall(request: SetRequest, held: SetProgress) -> InvalidOptionError:
    cause = f"the last {MAX_GAP:,} deals held none" if request.is_endless else "the deals ran out"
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
        rules = self.request.rules
        games = play_panel(deals, rules)
        graded = zip(numbers, deals, games.grades(), games.shortest(), strict=True)
        finds = [find for each in graded if (find := self._find(*each))]
        rows = [find.number - numbers.start for find in finds]
        measured = difficulties(deals[rows], rules, games.of(rows))
        return numbers, [
            find._replace(deal=find.deal and replace(find.deal, difficulty=difficulty))
            for find, difficulty in zip(finds, measured, strict=True)
        ]

    def _find(self, number: int, deal: Cards, grade: float, game: int) -> _Candidate | None:
        level, rules = level_of(grade), self.request.rules
        if level not in self.wanted:
            return None
        cards = tuple(decode_cards(deal))
        if grade > 0:
            moves = winning_moves(deal, rules, game)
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
