"""The games that the network learns from."""

from typing import NamedTuple

import numpy as np

from benchmarks.fit_expert.lessons import PLANS, new_lessons, practise
from solver.engine.shuffle import own_deals
from solver.engine.state import TAKE_BACK, dealt_states
from solver.engine.stock import ALL_SLOTS
from solver.game.rules import Rules
from solver.players.expert.node import NO_CLOCK, PLY_COST, Network, new_workspace, spare_moves
from solver.players.expert.plans import QUICK_NODES

_DEALS = 10**12, 10**15  # Far from any deal that is used to measure the player.
_WITHOUT_TAKE_BACKS, _STOCK_KNOWN = 0.08, 0.15
_TIMED_PLY_COST = 25  # The shipped weights were fitted with it. They play better with `PLY_COST`.


class Kind(NamedTuple):
    """A kind of game, and how many a step has. Each step takes the next of its rule sets."""

    name: str
    games: int
    rules: list[Rules]
    for_score: bool = False


_HOUSES = [("any", "alternate"), ("any", "same-suit"), ("king", "same-suit"), ("none", "any-suit")]
_HOUSES += [("any", "alternate"), ("king", "any-suit"), ("none", "alternate"), ("any", "any-suit")]
KINDS = [
    Kind("draw 3", 64, [Rules()]),
    Kind("3 passes", 64, [Rules(passes=3)]),
    Kind("draw 1", 48, [Rules(draw=1)]),
    Kind("Vegas, 1", 36, [Rules(draw=1, passes=1)], True),
    Kind("clock", 13, [Rules(clock=clock) for clock in (300, 240, 300, 400, 300)]),
    Kind("clock, 1", 12, [Rules(draw=1, clock=clock) for clock in (300, 420, 300, 300, 600)]),
    Kind("passes, 1", 10, [Rules(draw=1, passes=p) for p in (3, 1, 3, 2, 3, 5, 3, 8)]),
    Kind("Vegas", 8, [Rules(passes=p) for p in (3, 3, 3, 1, 3, 3, 3, None)], True),
    Kind("house", 6, [Rules(draw=d, spaces=s, build=b) for d in (3, 3, 1) for s, b in _HOUSES]),
    Kind("draws", 3, [Rules(draw=draw) for draw in (2, 4, 2, 5, 2, 7)]),
    Kind("passes", 2, [Rules(draw=d, passes=p) for d in (3, 2, 3, 4) for p in (2, 4, 5, 8)]),
    Kind("score, 1", 1, [Rules(draw=1, passes=p) for p in (2, 3, None)], True),
]


class Practice:
    """One kind's games. They depend only on the network, the seed and the step."""

    def __init__(self, kind: Kind, network: Network, seed: int) -> None:
        self.lessons = new_lessons(kind.games)
        self._kind, self._seed = kind, (seed, KINDS.index(kind))
        self._work = new_workspace(network, QUICK_NODES, PLANS)
        self._work.status.for_score = kind.for_score

    def play(self, step: int) -> float:
        """Fill `lessons`, and return the share of games won, or of cards home."""
        rng, games = np.random.default_rng((*self._seed, step)), self._kind.games
        rules = self._kind.rules[step % len(self._kind.rules)]
        states = dealt_states(own_deals(rng.integers(*_DEALS, games)), rules)
        states[:, TAKE_BACK] = rng.random(games) >= _WITHOUT_TAKE_BACKS
        unseen = np.where(rng.random(games) < _STOCK_KNOWN, 0, ALL_SLOTS)
        status = self._work.status
        status.spare = spare_moves(rules.max_moves, 0, rules.draw)
        status.ply_cost = PLY_COST if status.spare == NO_CLOCK else _TIMED_PLY_COST
        self.lessons.tally.rng = rng.integers(2**63)
        return practise(self._work, states, unseen, self.lessons)
