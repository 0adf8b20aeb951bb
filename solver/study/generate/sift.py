"""Go through shuffles in order, and keep the winnable ones of each level until it is full.

Workers look ahead, but only the deals' own order decides which are kept. So the set is the same
for any number of workers.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.engine.cards import Cards, decode_cards
from solver.game.errors import IllegalMoveError, InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.replay import replay
from solver.search.solve import solve
from solver.study.errors import ProofError
from solver.study.generate.grading import grade_deals, moves_of_game
from solver.study.generate.order import Order, Tally
from solver.study.generate.record import GradedDeal, level_of
from solver.study.workers import ordered_map

PATIENCE = 100_000  # With no end to the deals, a level that is rarer than this is given up.
_SMALLEST_BATCH, _LARGEST_BATCH = 10, 200


class _Find(NamedTuple):
    """A deal of a wanted level that is not proved lost. `deal` is `None` if it is unknown."""

    number: int
    level: str
    deal: GradedDeal | None


def sift(
    order: Order, tally: Tally, workers: int | None, progress: Callable[[], object]
) -> Generator[GradedDeal, None, None]:
    """Yield the deals that the tally lacks, adding each to it. Raises if they cannot be found."""
    sieve = _Sieve(order, frozenset(tally.lacking(order)))
    if not sieve.wanted:
        return
    reported, last_kept = len(tally.unknown), tally.next_number
    try:
        for numbers, finds in ordered_map(sieve.examine, _batches(order, tally), workers):
            for number, level, deal in finds:
                if level in sieve.wanted and deal is None:
                    tally.unknown.append(number)
                elif level in sieve.wanted and deal and tally.is_new(deal):
                    tally.add(deal)
                    sieve.wanted = frozenset(tally.lacking(order))
                    yield replace(deal, skipped=tuple(tally.unknown[reported:]))
                    reported, last_kept = len(tally.unknown), number
            if not sieve.wanted:
                return
            tally.next_number = numbers.stop
            progress()
            if order.is_endless and numbers.stop - last_kept > PATIENCE:
                raise _shortfall(order, tally, f"the last {PATIENCE:,} deals held none")
        raise _shortfall(order, tally, "the deals ran out")
    finally:
        sieve.wanted = frozenset()


def _batches(order: Order, tally: Tally) -> Iterator[range]:
    size = min(max(order.count, _SMALLEST_BATCH), _LARGEST_BATCH)
    end = order.deals.last + 1
    return (range(first, min(first + size, end)) for first in range(tally.next_number, end, size))


def _shortfall(order: Order, tally: Tally, cause: str) -> InvalidOptionError:
    lacking = " and ".join(f"{n:,} {level}" for level, n in tally.lacking(order).items())
    return InvalidOptionError(
        f"the set still lacks {lacking} at {order.rules}, and {cause}: "
        "ask for other levels or rules, or give a longer range with --deals"
    )


class _Sieve:
    """The workers' part. `wanted` only ever shrinks, and spares them work that would be unused."""

    def __init__(self, order: Order, wanted: frozenset[str]) -> None:
        self.order, self.wanted = order, wanted

    def examine(self, numbers: range) -> tuple[range, list[_Find]]:
        deals = self.order.deals.cards(numbers.start + np.arange(len(numbers)))
        graded = zip(numbers, deals, *grade_deals(deals, self.order.rules), strict=True)
        finds = (self._find(*each) for each in graded)
        return numbers, [find for find in finds if find is not None]

    def _find(self, number: int, deal: Cards, grade: float, game: int) -> _Find | None:
        level, rules = level_of(grade), self.order.rules
        if level not in self.wanted:
            return None
        cards = tuple(decode_cards(deal))
        position = Position.from_cards(cards)
        if grade > 0:
            moves = self._checked(position, moves_of_game(deal, rules, game), number)
        else:
            limits = self.order.limits
            result = solve(position, rules=rules, limits=limits, shorten=False, progress=self._heed)
            if result.verdict != "winnable":
                return _Find(number, level, None) if result.verdict == "unknown" else None
            moves = result.moves
        found = GradedDeal(
            family=self.order.family,
            number=number,
            level=level,
            grade=grade,
            rules=rules,
            cards=cards,
            moves=moves,
            id=self.order.deals.source.labels.get(number),
        )
        return _Find(number, level, found)

    def _checked(
        self, position: Position, moves: tuple[Move, ...], number: int
    ) -> tuple[Move, ...]:
        try:
            if replay(position, moves, rules=self.order.rules).is_won:
                return moves
        except IllegalMoveError as error:
            raise ProofError(f"a win of deal {number} does not replay: {error}") from None
        raise ProofError(f"a win of deal {number} stops short of the last card")

    def _heed(self, _so_far: object) -> None:
        """Stop a search whose run has ended."""
        if not self.wanted:
            raise CancelledError
