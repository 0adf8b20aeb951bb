"""The work of playing deals with strategies."""

import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import ClassVar

import numpy as np

from solver.game.rules import Rules
from solver.players.errors import StrategyError
from solver.players.interface import Strategy
from solver.players.strategies import find_strategy
from solver.search.limits import DEFAULT_LIMITS
from solver.study.jobs import MISSING, Job, Mask, Rows, cpu_share
from solver.study.runner import DealBatch, StudyRun, sweep
from solver.study.store import StoredJob
from solver.study.workers import TaskControl


def play_all(run: StudyRun, stored: Sequence[StoredJob], players: Mapping[str, Strategy]) -> None:
    """Play the games that the store lacks."""
    jobs = tuple(each.job for each in stored)
    by_spec = isinstance(run.pool.executor, ProcessPoolExecutor)
    sent = {name: (by_spec and each.spec) or each for name, each in players.items()}
    codes = {name: each.fingerprint for name, each in players.items()}
    budget = run.store.budget_key(DEFAULT_LIMITS)
    sweep(run, stored, PlayWork(jobs=jobs, players=sent, codes=codes, budget=budget))


@cache
def _load(spec: str, _fingerprint: str) -> Strategy:
    return find_strategy(spec)


@dataclass(frozen=True, kw_only=True)
class PlayWork:
    """One sweep of games.

    Attributes:
        players: Each name's strategy, or the text that loads one that pickle cannot carry.
        codes: Their fingerprints, by which a process tells that a file must be loaded again.
        budget: The store's number for this version.
    """

    jobs: tuple[Job, ...]
    players: Mapping[str, Strategy | str]
    codes: Mapping[str, str]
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
        job, rows = self.jobs[index], batch.rows
        if isinstance(strategy := self.players[job.player], str):
            strategy = _load(strategy, self.codes[job.player])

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
