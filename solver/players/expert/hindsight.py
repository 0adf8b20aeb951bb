"""Settling a close choice by how often each plan leaves a game that can still be won.

Looking ahead sees a card or two. The prover sees to the end of the game, but as a player who knows
every card, so it gives no credit for seeing one. The two err in different ways, and together they
choose better than either.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import sqrt

from solver.engine.samples import Samples
from solver.engine.state import State
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import OPEN, WON, Prover

_NODES_A_SAMPLE, _FEWEST_SAMPLES, _MOST_SAMPLES = 100, 40, 2000  # A sample for each 100 of effort.
_PROOF_NODES = 100  # A sample that is still open by then counts as half winnable.
_MOST_PLANS = 3
_DOUBT = 0.05  # A plan is tried if it trails by less than this times √(p(1-p)).


class Hindsight:
    def __init__(self, rules: Rules, effort: int) -> None:
        self._samples = min(effort // _NODES_A_SAMPLE, _MOST_SAMPLES)
        self._rules = rules

    @cached_property
    def _prover(self) -> Prover:
        return Prover(replace(self._rules, clock=None), Limits(max_nodes=_PROOF_NODES))

    def contenders(self, values: Sequence[float]) -> list[int]:
        """Which of these values, best first, are worth the samples. One stands for its equals."""
        if self._samples < _FEWEST_SAMPLES:
            return []
        floor = values[0] - _DOUBT * sqrt(values[0] * (1 - values[0]))
        close = [values.index(value) for value in dict.fromkeys(values) if value > floor]
        return close[:_MOST_PLANS] if close[1:] else []

    def worth(self, view: State, value: float, seed: int) -> float:
        """A plan's value, times the square root of the samples that are winnable where it ends.

        All plans get the same samples from one seed.
        """
        states = Samples(view, self._samples, seed).states()
        verdicts = self._prover.prove_states(states).verdicts.tolist()
        return value * sqrt(1 + verdicts.count(WON) + verdicts.count(OPEN) / 2)
