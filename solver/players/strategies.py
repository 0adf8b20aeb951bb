"""Every strategy by its name. Finding one loads no compiled code."""

import os
from abc import abstractmethod
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solver.game.errors import InvalidOptionError
from solver.game.rules import USUAL_GAME, Rules
from solver.game.values import whole_number
from solver.players.fingerprint import function_fingerprint, package_fingerprint
from solver.players.interface import (
    ANY_RULES,
    DEFAULT_EFFORT,
    BuiltIn,
    Chooser,
    Games,
    Player,
    Strategy,
    Terms,
)
from solver.players.interface import MAX_EFFORT as MAX_EFFORT
from solver.players.loading import check_signature, load_function
from solver.players.rule_based.switches import TIPS as TIPS
from solver.players.rule_based.switches import ablations as ablations
from solver.players.rule_based.switches import read_switches

if TYPE_CHECKING:
    from solver.engine.cards import Cards
    from solver.players.rule_based.referee import CompiledPlayer

STRATEGIES = ("random", "greedy", "plain", "tips", "tuned", "expert")


@dataclass(frozen=True)
class _RuleBased(BuiltIn):
    batch = 5000
    compiled = True

    @abstractmethod
    def player(self, rules: Rules) -> "CompiledPlayer": ...

    def _play(self, deals: "Cards", terms: Terms) -> Games:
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

    def _play(self, deals: "Cards", terms: Terms) -> Games:
        from solver.players.plan_follower import PlanFollower
        from solver.players.referee import Referee

        return Referee(self.name, lambda: PlanFollower(self, terms.rules), terms).run(deals)


@dataclass(frozen=True)
class _Function(Strategy):
    function: Chooser
    batch = 10
    scope = ANY_RULES

    def _play(self, deals: "Cards", terms: Terms) -> Games:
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
