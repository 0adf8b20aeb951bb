"""Strategies by name. Finding one compiles nothing, and imports no Numba."""

import os
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from solver.game.errors import InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation
from solver.game.rules import Rules, whole_number
from solver.play.errors import StrategyError
from solver.play.fingerprint import function_fingerprint, package_fingerprint
from solver.play.loading import check_signature, load_function
from solver.play.switches import TIPS, Ablation, ablations, read_switches

if TYPE_CHECKING:
    from solver.engine.cards import Cards
    from solver.play.games import Games

__all__ = ["STRATEGIES", "TIPS", "Ablation", "Chooser", "Strategy", "ablations", "find_strategy"]

Chooser = Callable[[Observation, random.Random], Move | str | None]
OnSlow = Callable[[StrategyError], None]

STRATEGIES = {
    "random": "any of greedy's moves, but for idle take-backs",
    "greedy": "the published order of six kinds of move",
    "plain": "any move that makes progress, following no tip",
    "tips": "plain, following all five tips; switch them as in plain+3b or tips-2",
    "tuned": "the strongest rule-based player",
    "expert": "searches samples of the hidden cards; strongest, and slow",
}


@dataclass(frozen=True)
class Strategy(ABC):
    """A way to play. It can be pickled, and shared between threads.

    Attributes:
        name: What results call it.
        fingerprint: Changes when its code does.
        batch: How many games make a task of well under a second.
        compiled: Whether it lets other threads run while it plays.
    """

    name: str
    fingerprint: str
    batch: int
    compiled: ClassVar[bool] = True

    def play(
        self,
        deals: "Cards",
        rules: Rules,
        *,
        stock_known: bool = False,
        seed: int = 0,
        lines: bool = False,
        on_slow: OnSlow | None = None,
    ) -> "Games":
        """Play each row of 52 cards once. With `lines`, keep the moves of each game.

        If a user's strategy is slow to answer, another thread tells `on_slow` where. Play goes on.
        """
        seed = whole_number("seed", seed, 0, 2**64 - 1)
        return self._play(deals, rules, stock_known, (seed + 2**63) % 2**64 - 2**63, lines, on_slow)

    @abstractmethod
    def _play(
        self,
        deals: "Cards",
        rules: Rules,
        stock_known: bool,
        seed: int,
        lines: bool,
        on_slow: OnSlow | None,
    ) -> "Games": ...


@dataclass(frozen=True)
class _Compiled(Strategy):
    player: str  # The name that it was found by: a study may give it another.
    switches: int | None

    def _play(
        self,
        deals: "Cards",
        rules: Rules,
        stock_known: bool,
        seed: int,
        lines: bool,
        on_slow: OnSlow | None,
    ) -> "Games":
        from solver.play.compiled import published, referee, tips, tuned

        terms = referee.new_table(rules, stock_known), deals, seed, lines
        if self.switches is not None:
            return referee.run(tips.play_all, tips.new_mind(self.switches), *terms)
        if self.player == "tuned":
            mind = tuned.new_mind(clock=_is_short_of_time(rules))
            return referee.run(tuned.play_all, mind, *terms)
        greedy = self.player == "greedy"
        return referee.run(published.play_all, published.new_mind(greedy=greedy), *terms)


@dataclass(frozen=True)
class _Function(Strategy):
    function: Chooser
    compiled: ClassVar[bool] = False

    def _play(
        self,
        deals: "Cards",
        rules: Rules,
        stock_known: bool,
        seed: int,
        lines: bool,
        on_slow: OnSlow | None,
    ) -> "Games":
        from solver.play.referee import Referee

        referee = Referee(self.name, lambda: self.function, rules, stock_known)
        with referee.watching(deals, on_slow) if on_slow else nullcontext():
            return referee.run(deals, seed, lines)


@dataclass(frozen=True)
class _Expert(Strategy):
    effort: int

    def _play(
        self,
        deals: "Cards",
        rules: Rules,
        stock_known: bool,
        seed: int,
        lines: bool,
        on_slow: OnSlow | None,
    ) -> "Games":
        from solver.play.expert.player import Expert
        from solver.play.referee import Referee

        referee = Referee(self.name, lambda: Expert(rules, self.effort), rules, stock_known)
        return referee.run(deals, seed, lines)


def find_strategy(spec: str | Chooser, *, effort: int | None = None) -> Strategy:
    """A built-in strategy by name, or a user's: a function, `module:name` or `path.py:name`.

    Only `expert` heeds `effort`.
    """
    if callable(spec):
        return _own(getattr(spec, "__name__", type(spec).__name__), spec)
    if not isinstance(spec, str):
        raise InvalidOptionError(f"a strategy is a name or a function, not {spec!r}")
    if ":" in spec:
        return _own(spec, load_function(spec))
    if spec == "expert":
        return _expert(effort)
    switches = read_switches(spec)
    if switches is None and spec not in STRATEGIES:
        hint = f"{spec}:NAME" if os.path.isfile(spec) else "module:name"
        raise InvalidOptionError(
            f"no strategy is called {spec[:40]!r}: use {', '.join(STRATEGIES)}, or {hint}"
        )
    return _Compiled(spec, package_fingerprint(), 5000, spec, switches)


def _is_short_of_time(rules: Rules) -> bool:
    """Whether the clock would cut off many of the wins that `tuned` finds at its leisure."""
    return rules.max_moves is not None and rules.max_moves < (270 if rules.draw == 1 else 190)


def _expert(effort: int | None) -> Strategy:
    from solver.play.expert.effort import DEFAULT_EFFORT

    effort = DEFAULT_EFFORT if effort is None else whole_number("effort", effort, 0)
    return _Expert("expert", f"{package_fingerprint()}-{effort}", 1, effort)


def _own(name: str, function: Chooser) -> Strategy:
    check_signature(name, function)
    return _Function(name, function_fingerprint(function), 10, function)
