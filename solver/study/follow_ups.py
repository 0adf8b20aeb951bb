"""Searches that follow a verdict: for the shortest win, and for the proof of a loss."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from solver.engine.cards import decode_cards
from solver.game.position import Position
from solver.search.certify.losses import certify
from solver.search.limits import Limits, watched_by
from solver.search.solve import solve
from solver.study.errors import ProofError
from solver.study.jobs import LOST, PROOFS, WON, Job, Mask, Rows
from solver.study.runner import DealBatch, StudyRun, sweep
from solver.study.store import Budget, StoredJob
from solver.study.workers import TaskControl


def follow_up(
    kind: type["FollowUp"], run: StudyRun, stored: Sequence[StoredJob], limits: Limits
) -> None:
    sweep(run, stored, kind(tuple(each.job for each in stored), run.store.budget(limits)))


@dataclass(frozen=True)
class FollowUp(ABC):
    """A sweep that fills further columns of settled rows, one deal at a time."""

    jobs: tuple[Job, ...]
    budget: Budget
    label: ClassVar[str]

    @property
    def memory(self) -> int | None:
        return None

    @abstractmethod
    def is_open(self, rows: Rows) -> Mask: ...

    @abstractmethod
    def fill(self, row: np.void, job: Job, position: Position, control: TaskControl) -> bool:
        """Fill in one row. Returns whether its verdict still stands."""

    def wanted(self, rows: Rows) -> Mask:
        return self.is_open(rows) & ~np.isin(rows["later_budget"], self.budget.spent)

    def answer(self, batch: DealBatch, control: TaskControl) -> Rows:
        rows = batch.rows.copy()
        for index, deal in np.argwhere(self.wanted(rows)):
            control.check()
            job, row = self.jobs[index], rows[index, deal]
            position = Position.from_cards(decode_cards(batch.cards[deal]), rules=job.rules)
            if not self.fill(row, job, position, control):
                raise ProofError(
                    f"a second search contradicts the verdict on deal {batch.name(deal)} "
                    f"at {job.label()}"
                )
            row["later_budget"] = self.budget.key
        return rows


class ShortestWins(FollowUp):
    label = "shortest wins"

    @property
    def memory(self) -> int:
        return self.budget.limits.memory

    def is_open(self, rows: Rows) -> Mask:
        is_shortest = (rows["length"] > 0) & (rows["length"] == rows["length_bound"])
        is_open: Mask = (rows["outcome"] == WON) & ~is_shortest
        return is_open

    def fill(self, row: np.void, job: Job, position: Position, control: TaskControl) -> bool:
        start = time.thread_time_ns()
        result = solve(
            position,
            limits=self.budget.limits,
            shortest=True,
            search=job.search,
            progress=lambda _: control.check(),
        )
        row["length"] = min(filter(None, (row["length"], result.length)), default=0)
        row["length_bound"] = max(row["length_bound"], result.lower_bound or 0)
        row["nanoseconds"] += time.thread_time_ns() - start
        return result.verdict != "unwinnable"


class LossChecks(FollowUp):
    label = "checking losses"

    def is_open(self, rows: Rows) -> Mask:
        is_open: Mask = (rows["outcome"] == LOST) & (rows["proof"] != PROOFS.index("certified"))
        return is_open

    def fill(self, row: np.void, job: Job, position: Position, control: TaskControl) -> bool:
        with watched_by(control.check):
            evidence = certify(position, job.rules, self.budget.limits)
        if evidence == "refuted":
            return False
        row["proof"] = min(row["proof"] or len(PROOFS), PROOFS.index(evidence))
        return True
