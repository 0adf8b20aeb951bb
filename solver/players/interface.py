"""What every strategy offers, be it ours or a user's. Importing this loads no compiled code."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from solver.formats.entry import is_fresh
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Observation, Position, all_cards
from solver.game.rules import HOUSE_RULES, OPTIONS, Rules, Scope
from solver.game.values import whole_number
from solver.players.errors import StrategyError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from solver.engine.cards import Cards
    from solver.engine.moves import Moves
    from solver.engine.state import State
    from solver.jit import Words

Chooser = Callable[[Observation, random.Random], Move | str | None]
OnSlow = Callable[[StrategyError], None]

DEFAULT_EFFORT = 10_000  # Nodes of looking ahead for one of the expert's plans.
MAX_EFFORT = 10**7
ANY_RULES = Scope(**dict.fromkeys(OPTIONS))


class Games(NamedTuple):
    """One entry for each deal.

    Attributes:
        home: The cards on the foundations at the end.
        moves: The draws and card moves. A recycle is not counted.
        lines: If asked for, the engine's moves, with every draw and recycle.
    """

    home: "Words"
    moves: "Words"
    nanoseconds: "Words"
    lines: "list[Moves] | None"

    @property
    def won(self) -> "NDArray[np.bool_]":
        won: NDArray[np.bool_] = self.home == len(PACK)
        return won


class Terms(NamedTuple):
    """The arguments of `Strategy.play`, checked. The seed is an int64."""

    rules: Rules
    stock_known: bool
    seed: int
    lines: bool
    on_slow: OnSlow | None


def new_terms(
    rules: Rules, stock_known: bool, seed: int, lines: bool = False, on_slow: OnSlow | None = None
) -> Terms:
    signed = (whole_number("seed", seed, 0, 2**64 - 1) + 2**63) % 2**64 - 2**63
    return Terms(rules, bool(stock_known), signed, lines, on_slow)


@dataclass(frozen=True)
class Strategy(ABC):
    """A way to play. It can be pickled, and shared between threads.

    Attributes:
        name: What results call it.
        fingerprint: What a store keeps its games under, beside the name.
        resumable: Whether the fingerprint stays the same for as long as the play does. If that
            cannot be known, the fingerprint is random, and matches no stored game.
        spec: The text that loads a user's function, which `pickle` may be unable to carry.
        compiled: Whether it lets other threads run while it plays.
        scope: The rules that it can play. It refuses any others.
        fitted_on: The rules that its weights were fitted on.
    """

    name: str
    fingerprint: str
    resumable: bool = field(default=True, kw_only=True)
    spec: str | None = field(default=None, kw_only=True)
    fitted_on: Scope = field(default=ANY_RULES, kw_only=True, compare=False)
    compiled: ClassVar[bool] = False
    scope: ClassVar[Scope] = HOUSE_RULES

    def check(self, rules: Rules) -> None:
        """Raise `InvalidOptionError` unless it can play these rules."""
        self.scope.require(rules, self.name)

    def note(self, rules: Rules) -> str | None:
        """A sentence to show beside its results, if it was not fitted on these rules."""
        if new := self.fitted_on.outside(rules):
            return (
                f"{self.name} was fitted on the usual game, not on these rules ({', '.join(new)}): "
                "it plays them legally, but could be stronger."
            )
        return None

    def play(
        self,
        deals: "Cards",
        rules: Rules,
        *,
        stock_known: bool = False,
        seed: int = 0,
        lines: bool = False,
        on_slow: OnSlow | None = None,
    ) -> Games:
        """Play each row of 52 cards once. With `lines`, keep the moves of each game.

        If a user's strategy is slow to answer, another thread tells `on_slow` where. Play goes on.
        """
        self.check(rules)
        return self._play(deals, new_terms(rules, stock_known, seed, lines, on_slow))

    def play_deal(
        self,
        position: Position,
        rules: Rules | None = None,
        *,
        stock_known: bool = False,
        seed: int = 0,
        on_slow: OnSlow | None = None,
    ) -> list[Move]:
        """The moves of the game that `play` makes of one deal."""
        from solver.engine.cards import encode_cards
        from solver.engine.moves import decode_line

        if not is_fresh(position):
            raise InvalidDealError(
                "this game is part-played: for advice on it, use `klondike hint`"
            )
        deals, rules = encode_cards(all_cards(position))[None], rules or position.rules
        lines = self.play(
            deals, rules, stock_known=stock_known, seed=seed, lines=True, on_slow=on_slow
        ).lines
        assert lines is not None
        return decode_line(lines[0])

    @abstractmethod
    def _play(self, deals: "Cards", terms: Terms) -> Games: ...


class Player(Protocol):
    """A built-in strategy in one game. A view is a state whose unseen cards are `UNKNOWN`."""

    def next_moves(self, view: "State", moves_left: int | None, rng: random.Random) -> list[int]:
        """Exact moves, which end when a card is seen or sooner; or none, to give up."""

    def forget(self) -> None:
        """Drop what it remembers of its earlier moves: the game has gone another way."""


@dataclass(frozen=True)
class BuiltIn(Strategy):
    """A strategy of ours."""

    @abstractmethod
    def player(self, rules: Rules) -> Player: ...
