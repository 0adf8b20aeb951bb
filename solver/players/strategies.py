"""The one interface of all players, and their names. Finding one imports no Numba."""

import os
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from solver.game.errors import InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation
from solver.game.rules import HOUSE_RULES, OPTIONS, USUAL_GAME, Rules, Scope
from solver.game.values import whole_number
from solver.players.errors import StrategyError
from solver.players.fingerprint import function_fingerprint, package_fingerprint
from solver.players.loading import check_signature, load_function

if TYPE_CHECKING:
    from solver.engine.cards import Cards
    from solver.engine.state import State
    from solver.players.rule_based.referee import CompiledPlayer, Games

Chooser = Callable[[Observation, random.Random], Move | str | None]
OnSlow = Callable[[StrategyError], None]

STRATEGIES = ("random", "greedy", "plain", "tips", "tuned", "expert")
DEFAULT_EFFORT = 10_000  # Nodes of looking ahead for one of the expert's plans.
MAX_EFFORT = 10**7
_ANY_RULES = Scope(**dict.fromkeys(OPTIONS))

# A `b` marks a tip's second reading. Bit i of a player's switches is the i-th entry.
TIPS = {
    "1": "columns before the stock",
    "1b": "foundations, then columns, then stock",
    "2": "look first, then make room for the stock",
    "2b": "look first, then take only useful cards",
    "3": "uncover the most face-down cards",
    "3b": "uncover the rightmost column",
    "4": "keep the foundations level",
    "4b": "keep the columns level",
    "5": "leave a turn's last card if it is idle",
    "5b": "always leave a turn's last card",
}
_BASES = {"plain": frozenset[str](), "tips": frozenset("12345")}
_NAME = re.compile(r"(plain|tips)((?:[+-]\w*)*)")


class Terms(NamedTuple):
    """The arguments of `Strategy.play`, checked. The seed is an int64."""

    rules: Rules
    stock_known: bool
    seed: int
    lines: bool
    on_slow: OnSlow | None


@dataclass(frozen=True)
class Strategy(ABC):
    """A way to play. It can be pickled, and shared between threads.

    Attributes:
        name: What results call it.
        fingerprint: Changes when its code does.
        batch: How many games make a task of well under a second.
        compiled: Whether it lets other threads run while it plays.
        scope: The rules that it can play. It refuses any others.
        fitted_on: The rules that its weights were fitted on.
    """

    name: str
    fingerprint: str
    batch: ClassVar[int]
    compiled: ClassVar[bool] = False
    scope: ClassVar[Scope] = HOUSE_RULES
    fitted_on: ClassVar[Scope] = _ANY_RULES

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
    ) -> "Games":
        """Play each row of 52 cards once. With `lines`, keep the moves of each game.

        If a user's strategy is slow to answer, another thread tells `on_slow` where. Play goes on.
        """
        self.check(rules)
        seed = (whole_number("seed", seed, 0, 2**64 - 1) + 2**63) % 2**64 - 2**63
        return self._play(deals, Terms(rules, bool(stock_known), seed, lines, on_slow))

    @abstractmethod
    def _play(self, deals: "Cards", terms: Terms) -> "Games": ...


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


@dataclass(frozen=True)
class _RuleBased(BuiltIn):
    batch = 5000
    compiled = True

    @abstractmethod
    def player(self, rules: Rules) -> "CompiledPlayer": ...

    def _play(self, deals: "Cards", terms: Terms) -> "Games":
        return self.player(terms.rules).play(deals, terms)


@dataclass(frozen=True)
class _Published(_RuleBased):
    greedy: bool

    def player(self, rules: Rules) -> "CompiledPlayer":
        from solver.players.rule_based.published import new_player

        return new_player(greedy=self.greedy)


@dataclass(frozen=True)
class _Tips(_RuleBased):
    switches: int

    def player(self, rules: Rules) -> "CompiledPlayer":
        from solver.players.rule_based.tips import new_player

        return new_player(self.switches)


@dataclass(frozen=True)
class _Tuned(_RuleBased):
    fitted_on = USUAL_GAME

    def player(self, rules: Rules) -> "CompiledPlayer":
        from solver.players.rule_based.tuned import new_player

        return new_player(rules)


@dataclass(frozen=True)
class _Expert(BuiltIn):
    effort: int
    for_score: bool
    batch = 1

    def player(self, rules: Rules) -> Player:
        from solver.players.expert.planner import Planner

        return Planner(rules, self.effort, for_score=self.for_score)

    def _play(self, deals: "Cards", terms: Terms) -> "Games":
        from solver.players.as_function import PlanFollower
        from solver.players.referee import Referee

        return Referee(self.name, lambda: PlanFollower(self, terms.rules), terms).run(deals)


@dataclass(frozen=True)
class _Function(Strategy):
    function: Chooser
    batch = 10
    scope = _ANY_RULES

    def _play(self, deals: "Cards", terms: Terms) -> "Games":
        from solver.players.referee import Referee

        referee = Referee(self.name, lambda: self.function, terms)
        with referee.watching(deals, terms.on_slow) if terms.on_slow else nullcontext():
            return referee.run(deals)


def find_strategy(
    spec: str | Chooser, *, effort: int | None = None, vegas: bool = False
) -> Strategy:
    """A built-in strategy by name, or a user's: a function, `module:name` or `path.py:name`.

    Only `expert` heeds `effort`, and `vegas`: with that it plays for the score, not for the win.
    """
    if callable(spec):
        return _own(getattr(spec, "__name__", type(spec).__name__), spec)
    if not isinstance(spec, str):
        raise InvalidOptionError(f"a strategy is a name or a function, not {spec!r}")
    if ":" in spec:
        return _own(spec, load_function(spec))
    ours = package_fingerprint()
    if spec == "expert":
        effort = DEFAULT_EFFORT if effort is None else whole_number("effort", effort, 0)
        return _Expert(spec, f"{ours}-{effort}{'-vegas' if vegas else ''}", effort, bool(vegas))
    if spec == "tuned":
        return _Tuned(spec, ours)
    if spec in ("random", "greedy"):
        return _Published(spec, ours, spec == "greedy")
    if (switches := read_switches(spec)) is not None:
        return _Tips(spec, ours, switches)
    hint = f"{spec}:NAME" if os.path.isfile(spec) else "module:name"
    raise InvalidOptionError(
        f"no strategy is called {spec[:40]!r}: use {', '.join(STRATEGIES)}, or {hint}"
    )


def _own(name: str, function: Chooser) -> Strategy:
    check_signature(name, function)
    return _Function(name, function_fingerprint(function), function)


class Ablation(NamedTuple):
    """Two pairs of players, each with a tip and without it: alone, and among the other four."""

    tip: str
    label: str
    alone: tuple[str, str]
    removed: tuple[str, str]


def ablations() -> list[Ablation]:
    """The players to compare for each reading of each tip."""
    found = []
    for tip, label in TIPS.items():
        others = f"tips-{tip[0]}"
        together = "tips" if tip in _BASES["tips"] else f"{others}+{tip}"
        found.append(Ablation(tip, label, (f"plain+{tip}", "plain"), (together, others)))
    return found


def read_switches(name: str) -> int | None:
    """The switches of a name such as `plain+3b` or `tips-2`, or `None` for any other name."""
    match = _NAME.fullmatch(name)
    if match is None:
        return None
    tips = set(_BASES[match[1]])
    for sign, tip in re.findall(r"([+-])(\w*)", match[2]):
        if tip not in TIPS:
            raise InvalidOptionError(f"{name!r} names no tip {tip!r}: use {', '.join(TIPS)}")
        if (tip in tips) == (sign == "+"):
            raise InvalidOptionError(
                f"in {name!r}, tip {tip} is already {'on' if tip in tips else 'off'}"
            )
        tips ^= {tip}
    return sum(map(switch, tips))


def switch(tip: str) -> int:
    return 1 << list(TIPS).index(tip)
