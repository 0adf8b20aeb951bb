"""Every strategy by its name."""

import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from solver.engine.cards import Cards
from solver.game.errors import InvalidOptionError
from solver.game.rules import USUAL_GAME, Rules
from solver.game.values import whole_number
from solver.jit.digest import package_digest
from solver.players.expert.planner import Planner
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
from solver.players.loading import Versioned, check_signature, load_function, name_of
from solver.players.plan_follower import PlanFollower
from solver.players.referee import Referee
from solver.players.rule_based import published, tips, tuned
from solver.players.rule_based.points import Points, is_points_file, read_points
from solver.players.rule_based.referee import CompiledPlayer
from solver.players.rule_based.switches import read_switches

Spec = str | os.PathLike[str] | Chooser
Specs = Spec | Iterable[Spec] | Mapping[str, Spec]

STRATEGIES = ("random", "greedy", "plain", "tips", "tuned", "expert")


@dataclass(frozen=True)
class _RuleBased(BuiltIn):
    new_player: Callable[[Rules], CompiledPlayer]
    compiled = True

    def player(self, rules: Rules) -> CompiledPlayer:
        return self.new_player(rules)

    def _play(self, deals: Cards, terms: Terms) -> Games:
        return self.player(terms.rules).play(deals, terms)


@dataclass(frozen=True)
class _Expert(BuiltIn):
    effort: int
    for_score: bool

    def player(self, rules: Rules) -> Player:
        return Planner(rules, self.effort, for_score=self.for_score)

    def _play(self, deals: Cards, terms: Terms) -> Games:
        return Referee(self.name, lambda: PlanFollower(self), terms).run(deals)


@dataclass(frozen=True)
class _Function(Strategy):
    function: Chooser
    scope = ANY_RULES

    def _play(self, deals: Cards, terms: Terms) -> Games:
        referee = Referee(self.name, lambda: self.function, terms)
        with referee.watching(deals, terms.on_slow) if terms.on_slow else nullcontext():
            return referee.run(deals)


def find_strategy(spec: Spec, *, effort: int | None = None, vegas: bool = False) -> Strategy:
    """A built-in strategy by name, or a user's: a points file, a function or `module:name`.

    Only `expert` heeds `effort`, and `vegas`: with that it plays for the score, not for the win.
    """
    spec = os.fspath(spec) if isinstance(spec, os.PathLike) else spec
    if callable(spec):
        return _own(name_of(spec), spec)
    if not isinstance(spec, str):
        raise InvalidOptionError(f"a strategy is a name or a function, not {spec!r}")
    if is_points_file(spec):
        return points_strategy(spec, read_points(spec))
    if ":" in spec:
        return _own(spec, load_function(spec), spec)
    ours = package_digest()
    if spec == "expert":
        effort = DEFAULT_EFFORT if effort is None else whole_number("effort", effort, 0)
        return _Expert(spec, f"{ours}-{effort}{'-vegas' if vegas else ''}", effort, bool(vegas))
    if spec == "tuned":
        return points_strategy(spec, Points("tuned"))
    if spec in ("random", "greedy"):
        return _RuleBased(spec, ours, partial(published.new_player, spec == "greedy"))
    if (switches := read_switches(spec)) is not None:
        return _RuleBased(spec, ours, partial(tips.new_player, switches))
    hint = f"or {spec}:NAME" if os.path.isfile(spec) else "FILE.toml or module:name"
    raise InvalidOptionError(
        f"no strategy is called {spec[:40]!r}: use {', '.join(STRATEGIES)}, {hint}"
    )


def points_strategy(name: str, points: Points) -> Strategy:
    """It carries its points, so no worker needs the file, and a store knows it by them."""
    return _RuleBased(
        name,
        f"{package_digest()}-{points.digest()}",
        partial(tuned.new_player, points),
        fitted_on=USUAL_GAME if points == Points("tuned") else ANY_RULES,
    )


def find_strategies(
    given: Specs, *, effort: int | None = None, vegas: bool = False
) -> dict[str, Strategy]:
    """One strategy, several, or a mapping from names to them. Two that differ are never merged."""
    if isinstance(given, Mapping):
        named = [(str(name), spec) for name, spec in given.items()]
    else:
        specs = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        # The same text or the very same function, given twice, is one strategy.
        once = {spec if isinstance(spec, str) else id(spec): spec for spec in specs}
        named = [("", spec) for spec in once.values()]
    found: dict[str, Strategy] = {}
    for name, spec in named:
        strategy = find_strategy(spec, effort=effort, vegas=vegas)
        if (name := name or strategy.name) in found:
            raise InvalidOptionError(
                f"2 strategies are called {name!r}: name them, as in {{'mine': function}}"
            )
        found[name] = replace(strategy, name=name)
    if not found:
        raise InvalidOptionError("strategies is empty")
    return found


def _own(name: str, function: Chooser, spec: str | None = None) -> Strategy:
    """What a function does may rest on any file or library, so only its author can vouch for it."""
    if not isinstance(function, Versioned):
        check_signature(name, function)
        return _Function(name, f"once-{secrets.token_hex(8)}", function, resumable=False, spec=spec)
    check_signature(name, function.function)
    return _Function(name, f"{package_digest()}@{function.version}", function.function, spec=spec)
