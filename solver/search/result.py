"""What `solve` returns."""

from dataclasses import dataclass
from typing import Literal

from solver.game.cards import PACK, Card
from solver.game.moves import Move, length
from solver.game.rules import VEGAS_PRIZE as VEGAS_PRIZE  # MOVED
from solver.game.rules import VEGAS_STAKE as VEGAS_STAKE  # MOVED
from solver.game.rules import vegas_score

Verdict = Literal["winnable", "unwinnable", "unknown"]
Limit = Literal["timeout", "nodes", "memory", "interrupt"]


@dataclass(frozen=True, kw_only=True)
class Result:
    """What is known about a position, for a player who knows every card.

    Attributes:
        verdict: `winnable` comes with a line, `unwinnable` is proved, and `unknown` means that a
            limit came first.
        moves: A win, replayed by the plain rules. With `best=True` and no win, the line that
            brings `cards_home` cards home. Otherwise empty.
        nodes: Positions searched.
        seconds: Time spent, but for compiling.
        limit: The limit that stopped the search, if one did. A verdict can be settled before a
            limit stops the search for the shortest or the best line.
        blockers: Cards that block each other, when a loss has such a simple cause.
        lower_bound: No win has fewer moves than this. `None` if no bound was sought. With
            `best` and `shortest` it holds for every line that brings `cards_home` cards home.
        cards_home: Cards on the foundations after `moves`. More may go home, unless `is_best`.
        is_best: Whether it is proved that no line brings more cards home.
        too_slow: Whether the clock alone makes it unwinnable: there is a win, but none that fits.
    """

    verdict: Verdict
    moves: tuple[Move, ...] = ()
    nodes: int = 0
    seconds: float = 0.0
    limit: Limit | None = None
    blockers: tuple[Card, ...] = ()
    lower_bound: int | None = None
    cards_home: int = 0
    is_best: bool = False
    too_slow: bool = False

    @property
    def length(self) -> int:
        """How many moves the line takes: each draw and card move counts one, a recycle none."""
        return length(self.moves)

    @property
    def is_shortest(self) -> bool:
        """Whether it is proved that no line brings more cards home, or as many in fewer moves."""
        return (self.is_best or self.cards_home == len(PACK)) and self.lower_bound == self.length

    @property
    def vegas_score(self) -> int:
        """What `moves` scores in Vegas, even if it is empty. See `best_score` for the deal's."""
        return vegas_score(self.cards_home)

    @property
    def best_score(self) -> int | None:
        """The highest Vegas score that any line reaches, or `None` unless that is proved."""
        return self.vegas_score if self.is_best else None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `solve`. `result` is what was known by then, with the best line so far."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
