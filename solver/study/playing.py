"""The work of playing deals with strategies."""

import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import ClassVar

import numpy as np

from solver.advice.losses import find_losses
from solver.advice.results import CAUSES
from solver.engine.state import dealt_states
from solver.game.rules import Rules
from solver.players.errors import StrategyError
from solver.players.interface import Strategy
from solver.players.strategies import find_strategy
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.study.jobs import LOST, MISSING, Job, Mask, Rows, cpu_share
from solver.study.runner import DealBatch, StudyRun, sweep
from solver.study.store import Budget, StoredJob
from solver.study.workers import TaskControl

_UNKNOWN_CAUSES = 0, 1 + CAUSES.index("unknown")


def play_all(
    run: StudyRun,
    stored: Sequence[StoredJob],
    players: Mapping[str, Strategy],
    examined: Mapping[Rules, Limits],
) -> None:
    """Play the games that the store lacks. `examined` has the limits for examining losses."""
    jobs = tuple(each.job for each in stored)
    by_spec = isinstance(run.pool.executor, ProcessPoolExecutor)
    sent = {name: (by_spec and each.spec) or each for name, each in players.items()}
    codes = {name: each.fingerprint for name, each in players.items()}
    searches = {rules: run.store.budget(limits) for rules, limits in examined.items()}
    sweep(run, stored, PlayWork(jobs, sent, codes, run.store.budget(DEFAULT_LIMITS).key, searches))


@cache
def _load(spec: str, _fingerprint: str) -> Strategy:
    return find_strategy(spec)


@dataclass(frozen=True)
class PlayWork:
    """One sweep of games.

    Attributes:
        players: Each name's strategy, or the text that loads one that pickle cannot carry.
        codes: Their fingerprints, by which a process tells that a file must be loaded again.
        budget: The store's number for this version.
        searches: How losses are examined, if they are.
    """

    jobs: tuple[Job, ...]
    players: Mapping[str, Strategy | str]
    codes: Mapping[str, str]
    budget: int
    searches: Mapping[Rules, Budget]
    label: ClassVar[str] = "playing"
    memory: ClassVar[None] = None

    def wanted(self, rows: Rows) -> Mask:
        wanted: Mask = rows["outcome"] == MISSING
        for job, own, chosen in zip(self.jobs, rows, wanted, strict=True):
            if search := self.searches.get(job.rules):  # Moves are not stored, so it plays again.
                is_open = (own["outcome"] == LOST) & np.isin(own["cause"], _UNKNOWN_CAUSES)
                chosen |= is_open & ~np.isin(own["later_budget"], search.spent)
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

        search, start = self.searches.get(job.rules), time.thread_time_ns()
        try:
            games = strategy.play(
                batch.cards,
                job.rules,
                stock_known=job.stock_known,
                seed=job.seed,
                lines=search is not None,
                on_slow=lambda slow: control.notify(f"Still waiting for {with_deal(slow)}"),
            )
        except StrategyError as error:
            raise StrategyError(with_deal(error)) from error.__cause__
        rows["nanoseconds"] = cpu_share(games.nanoseconds, start)
        rows["outcome"], rows["effort"], rows["home"] = games.won, games.moves, games.home
        rows["budget"] = self.budget
        if search and games.lines:
            lost = np.flatnonzero(~games.won)
            starts, lines = (
                dealt_states(batch.cards[lost], job.rules),
                [games.lines[i] for i in lost],
            )
            found = find_losses(starts, lines, job.rules, search.limits, progress=control.check)
            rows["later_budget"], rows["cause"], rows["losing_move"] = search.key, 0, 0
            rows["cause"][lost], rows["losing_move"][lost] = found.causes + 1, found.numbers
        return rows


def player_notes(players: Iterable[Strategy], rule_sets: Iterable[Rules]) -> list[str]:
    """Which players were fitted on other rules. Raises if one cannot play these at all."""
    games = list(product(players, rule_sets))
    for player, rules in games:
        player.check(rules)
    return list(dict.fromkeys(filter(None, (player.note(rules) for player, rules in games))))
