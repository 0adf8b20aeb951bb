"""The work of playing deals with strategies."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import ClassVar

import numpy as np

from solver.game.rules import Rules
from solver.players.errors import StrategyError
from solver.players.interface import Strategy
from solver.players.strategies import find_strategy
from solver.study.jobs import MISSING, Job, Mask, Rows, cpu_share
from solver.study.runner import DealBatch
from solver.study.workers import TaskControl


@cache
def _load(spec: str, _fingerprint: str) -> Strategy:
    return find_strategy(spec)


@dataclass(frozen=True, kw_only=True)
class PlayWork:
    """One sweep of games.

    Attributes:
        strategies: Each job's strategy, or its `path.py:name`, which pickle cannot carry.
        budget: The store's number for this version.
    """

    jobs: tuple[Job, ...]
    strategies: tuple[Strategy | str, ...]
    budget: int
    label: ClassVar[str] = "playing"
    memory: ClassVar[None] = None

    def wanted(self, rows: Rows) -> Mask:
        wanted: Mask = rows["outcome"] == MISSING
        return wanted

    def answer(self, batch: DealBatch, control: TaskControl) -> Rows:
        rows = batch.rows.copy()
        for index, wanted in enumerate(self.wanted(rows)):
            control.check()
            if len(chosen := np.flatnonzero(wanted)):
                deals = batch.numbers[chosen], batch.cards[chosen], rows[index, chosen]
                rows[index, chosen] = self._play(index, DealBatch(*deals, batch.source), control)
        return rows

    def _play(self, index: int, batch: DealBatch, control: TaskControl) -> Rows:
        job, strategy, rows = self.jobs[index], self.strategies[index], batch.rows
        if isinstance(strategy, str):
            strategy = _load(strategy, job.code)

        def with_deal(error: StrategyError) -> str:
            return f"deal {batch.name(error.row)}, {job.rules}: {error}"

        start = time.thread_time_ns()
        try:
            games = strategy.play(
                batch.cards,
                job.rules,
                stock_known=job.stock_known,
                seed=job.seed,
                on_slow=lambda slow: control.notify(f"Still waiting for {with_deal(slow)}"),
            )
        except StrategyError as error:
            raise StrategyError(with_deal(error)) from error.__cause__
        rows["nanoseconds"] = cpu_share(games.nanoseconds, start)
        rows["outcome"], rows["effort"], rows["home"] = games.won, games.moves, games.home
        rows["budget"] = self.budget
        return rows


def player_notes(players: Iterable[Strategy], rule_sets: Iterable[Rules]) -> list[str]:
    """Which players were fitted on other rules. Raises if one cannot play these at all."""
    games = list(product(players, rule_sets))
    for player, rules in games:
        player.check(rules)
    return list(dict.fromkeys(filter(None, (player.note(rules) for player, rules in games))))
