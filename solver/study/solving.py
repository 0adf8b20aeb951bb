"""The work of searching deals: under several rule sets, or with several move orders."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import solver
from solver.game.rules import strictest_first, win_carries
from solver.search.limits import Limits
from solver.search.prove.tuning import Tuning
from solver.study.errors import ProofError
from solver.study.jobs import LOST, MISSING, OPEN, WON, Budget, Job, Mask, Rows, cpu_share
from solver.study.runner import Batch, Run, sweep
from solver.study.store import StoredJob
from solver.study.workers import Halt

if TYPE_CHECKING:
    from solver.engine.moves import Moves
    from solver.search.prove.prover import Proofs

# The budget of the first sweep. A deal that outlasts it starts again, so a small one wastes work.
QUICK_NODES = 1_000_000
EFFORT_SAMPLE = 1000  # For a plot, so many deals are searched even where their verdict is implied.


def solve_all(
    run: Run,
    jobs: Sequence[StoredJob],
    limits: Limits,
    *,
    verify: bool,
    imply: bool,
    sample_effort: bool = False,
) -> None:
    """Give every deal a small budget, then come back to the hard ones with all of `limits`."""
    quick = replace(limits, max_nodes=min(limits.max_nodes or QUICK_NODES, QUICK_NODES))
    whole = run.store.budget_key(Budget(limits, solver.__version__))

    def work(within: Limits) -> Solving:
        budget = Budget(within, solver.__version__)
        key = run.store.budget_key(budget)
        spent = tuple(key for key, other in run.store.budgets().items() if other.covers(budget))
        return Solving(
            jobs=tuple(stored.job for stored in jobs),
            limits=within,
            budget=key,
            whole_budget=whole,
            spent=spent,
            verify=verify,
            imply=imply,
            memory=None if within is quick else within.memory,
        )

    hard = sweep(run, jobs, work(quick)).open_deals
    if quick != limits and (hard or verify or not imply):
        sweep(run, jobs, work(limits), hard)
    if sample_effort and imply:
        sample = run._replace(deals=run.deals.head(min(run.deals.size, EFFORT_SAMPLE)))
        sweep(sample, jobs, replace(work(quick), verify=False, imply=False))


@dataclass(frozen=True, kw_only=True)
class Solving:
    """One sweep of searches.

    Attributes:
        budget: The store's number for `limits`.
        whole_budget: Its number for the limits of the whole study.
        spent: The budgets whose unknowns this one could not settle either.
    """

    jobs: tuple[Job, ...]
    limits: Limits
    budget: int
    whole_budget: int
    spent: tuple[int, ...]
    verify: bool
    imply: bool
    memory: int | None

    @property
    def label(self) -> str:
        return "solving" if self.memory is None else "hard deals"

    def wanted(self, rows: Rows) -> Mask:
        outcome, is_spent = rows["outcome"], np.isin(rows["budget"], self.spent)
        wanted: Mask = (outcome == MISSING) | (outcome == OPEN) & ~is_spent
        if self.verify:  # Lines are not stored, so a win is found again to be replayed.
            wanted |= (outcome == WON) & (rows["verified"] == 0)
        if not self.imply:
            wanted |= (rows["implied"] != 0) & ~(is_spent & (rows["effort"] > 0))
        return wanted

    def answer(self, batch: Batch, halt: Halt) -> Rows:
        batch = batch._replace(rows=batch.rows.copy())
        order = sorted(range(len(self.jobs)), key=lambda i: strictest_first(self.jobs[i].rules))
        for index in order:
            self._pass_on(batch, index, {})
        for index in order:
            chosen = np.flatnonzero(self.wanted(batch.rows[index]))
            if len(chosen):
                self._pass_on(batch, index, self._search(batch, index, chosen, halt))
        self._check_agreement(batch)
        return batch.rows

    def _search(
        self, batch: Batch, index: int, chosen: NDArray[np.intp], halt: Halt
    ) -> "dict[int, Moves]":
        """Search the chosen deals for one job. Returns the winning lines, if they are replayed."""
        start = time.thread_time_ns()
        proofs = _prove(self.jobs[index], self.limits, batch.cards[chosen], self.verify, halt)
        rows = batch.rows[index, chosen]
        rows["nanoseconds"] += cpu_share(proofs.nanoseconds, start)
        was_settled, is_settled = rows["outcome"] >= LOST, proofs.verdicts != OPEN
        if (clash := was_settled & is_settled & (rows["outcome"] != proofs.verdicts)).any():
            self._contradiction(batch, chosen[clash][0], "an earlier verdict", self.jobs[index])
        new = is_settled | ~was_settled
        tried = new | (rows["implied"] != 0)  # An implied verdict stands if its search ends open.
        rows["outcome"][new], rows["implied"][new] = proofs.verdicts[new], 0
        rows["effort"][tried] = proofs.nodes[tried]
        # A search that ran out of time has had the study's whole budget.
        is_final = is_settled | (proofs.nanoseconds >= 1e9 * (self.limits.timeout or np.inf))
        rows["budget"][tried] = np.where(is_final, self.whole_budget, self.budget)[tried]
        batch.rows[index, chosen] = rows
        if proofs.lines is None:
            return {}
        lines = {int(chosen[i]): proofs.lines[i] for i in np.flatnonzero(proofs.verdicts == WON)}
        self._replay(batch, lines, index, index)
        return lines

    def _pass_on(self, batch: Batch, index: int, lines: "dict[int, Moves]") -> None:
        """Fill in what one job's verdicts imply for the others. To be replayed, wins need lines."""
        if not self.imply:
            return
        rules, outcome = self.jobs[index].rules, batch.rows["outcome"][index]
        for other, job in enumerate(self.jobs):
            if other == index:
                continue
            rows = batch.rows[other]
            if win_carries(job.rules, rules):
                self._imply(rows, outcome == LOST, LOST)
            if win_carries(rules, job.rules):
                self._imply(rows, outcome == WON, WON)
                unchecked = {deal: lines[deal] for deal in lines if not rows["verified"][deal]}
                self._replay(batch, unchecked, index, other)

    def _imply(self, rows: Rows, chosen: Mask, outcome: int) -> None:
        chosen = chosen & (rows["outcome"] < LOST)
        rows["outcome"][chosen], rows["implied"][chosen] = outcome, 1
        rows["effort"][chosen], rows["budget"][chosen] = 0, self.whole_budget

    def _replay(self, batch: Batch, lines: "dict[int, Moves]", found_by: int, index: int) -> None:
        if lines:
            from solver.study.verify import check_win

            for deal, line in lines.items():
                check_win(
                    batch.cards[deal], line, self.jobs[found_by].rules, self.jobs[index].rules
                )
            batch.rows["verified"][index, list(lines)] = 1

    def _check_agreement(self, batch: Batch) -> None:
        """No deal may be won under one job and lost under another that its wins carry to."""
        won, lost = (batch.rows["outcome"] == outcome for outcome in (WON, LOST))
        for strict, job in enumerate(self.jobs):
            for loose, other in enumerate(self.jobs):
                if (
                    win_carries(job.rules, other.rules)
                    and (clash := won[strict] & lost[loose]).any()
                ):
                    self._contradiction(batch, clash.argmax(), f"its win at {job.label()}", other)

    def _contradiction(self, batch: Batch, deal: np.intp, what: str, job: Job) -> None:
        name = batch.name(deal)
        raise ProofError(f"the verdict on deal {name} at {job.label()} contradicts {what}")


def _prove(job: Job, limits: Limits, cards: NDArray[np.int8], lines: bool, halt: Halt) -> "Proofs":
    tuning = Tuning()
    if job.kind == "order":
        tuning = Tuning(order=json.loads(job.code), restarts=job.restarts)
    if job.rules.clock is None:
        from solver.search.prove.prover import Prover

        return Prover(job.rules, limits, tuning).prove_deals(cards, lines, halt.check)
    from solver.search.clock import ClockProver

    return ClockProver(job.rules, limits, tuning).prove_deals(cards, lines, halt.check)
