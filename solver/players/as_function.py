"""The built-in players as functions `(observation, rng) -> move`, which a user may wrap."""

import os
import random
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from solver.game.errors import InvalidDealError, InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation
from solver.game.rules import Rules
from solver.game.values import check_type
from solver.players.interface import BuiltIn, Chooser
from solver.players.plan_follower import PlanFollower
from solver.players.rule_based.points import is_points_file
from solver.players.strategies import STRATEGIES, find_strategy


def strategy(
    name: str | os.PathLike[str], *, rules: Rules | None = None, effort: int | None = None
) -> Chooser:
    """A built-in player as a function `(observation, rng) -> move`, or `None` when it gives up.

    It may be asked about any position, and its advice may be ignored. Followed throughout, it plays
    the game that its name does in `compare`.

    Args:
        name: `random`, `greedy`, `plain`, `tips`, `tuned` or `expert`; tips as in `plain+3b`; or
            a points file.
        rules: By default those of each observation.
        effort: How hard `expert` thinks.
    """
    name = os.fspath(name) if isinstance(name, os.PathLike) else name
    is_ours = isinstance(name, str) and (":" not in name or is_points_file(name))
    found = find_strategy(name, effort=effort) if is_ours else None
    if not isinstance(found, BuiltIn):
        raise InvalidOptionError(f"{name!r} is no built-in player: use {', '.join(STRATEGIES)}")
    check_type("rules", rules, Rules, optional=True)
    return _BuiltInChooser(found, rules)


@dataclass(frozen=True)
class _BuiltInChooser:
    """It holds no game itself, so it can be pickled and shared."""

    strategy: BuiltIn
    rules: Rules | None

    @property
    def __name__(self) -> str:
        return self.strategy.name

    def __call__(self, observation: Observation, rng: random.Random) -> Move | None:
        if not isinstance(observation, Observation):
            given = type(observation).__name__
            raise InvalidDealError(f"a player needs an Observation, as from observe(), not {given}")
        if not isinstance(rng, random.Random):
            raise InvalidOptionError(f"rng must be a random.Random, not {rng!r}")
        if None in observation.waste or (None in observation.stock and any(observation.stock)):
            raise InvalidDealError("a player needs the whole waste, and all of the stock or none")
        players = _PLAYERS.setdefault(rng, {})
        if self not in players:
            players[self] = PlanFollower(self.strategy, self.rules)
        return players[self](observation, rng)


# Each game has an rng of its own, under which its players are kept until it is over.
_PLAYERS: WeakKeyDictionary[random.Random, dict[object, PlanFollower]] = WeakKeyDictionary()
