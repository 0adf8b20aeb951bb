"""The work of searching deals: under several rule sets, or with several move orders."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import Moves, decode_line
from solver.engine.state import dealt_states
from solver.game.cards import PACK
from solver.game.errors import IllegalMoveError
from solver.game.moves import COLUMN_COUNT, DRAW
from solver.game.position import DEAL_STARTS
from solver.game.replay import play_line
from solver.game.rules import Rules, strictest_first, win_carries
from solver.game.table import Table
from solver.search.limits import Limits
from solver.search.prover import Proofs
from solver.search.solve import most_home, settle_states
from solver.search.tuning import Tuning
from solver.study.errors import ProofError
from solver.study.jobs import (
    LOST,
    MISSING,
    OPEN,
    WON,
    Job,
    Mask,
    Numbers,
    Rows,
    cpu_share,
    unsettled,
)
from solver.study.runner import DealBatch, StudyRun, sweep
from solver.study.store import Budget, StoredJob
from solver.study.workers import TaskControl

Lines = dict[int, Moves]  # Winning lines, by their deal's place in a batch.

# The budget of the first sweep. A deal that outlasts it starts again, so a small one wastes work.
QUICK_NODES = 1_000_000
EFFORT_SAMPLE = 1000  # For a plot, so many deals are searched even where their verdict is implied.


def solve_all(
    run: StudyRun,
    jobs: Sequence[StoredJob],
    limits: Limits,
    *,
    verify: bool = False,
    imply: bool = True,
    sample_effort: bool = False,
) -> None:
    """Give every deal a small budget, then come back to the hard ones with all of `limits`."""
    quick = replace(limits, max_nodes=min(limits.max_nodes or QUICK_NODES, QUICK_NODES))
    rules = [stored.job.rules for stored in jobs]
    carries = np.array([[win_carries(strict, loose) for loose in rules] for strict in rules])

    def work(within: Limits) -> SearchWork:
        return (BestWork if jobs[0].job.kind == "best" else SearchWork)(
            jobs=tuple(stored.job for stored in jobs),
            carries=carries,
            whole_budget=run.store.budget(limits).key,  # First, so that the next can list it.
            budget=run.store.budget(within),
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
class SearchWork:
    """One sweep of searches.

    Attributes:
        carries: For each pair of jobs, whether a win of the first is one of the second.
        whole_budget: The store's number for the limits of the whole study.
    """

    jobs: tuple[Job, ...]
    carries: Mask
    budget: Budget
    whole_budget: int
    verify: bool
    imply: bool
    memory: int | None

    @property
    def label(self) -> str:
        return "solving" if self.memory is None else "hard deals"

    def wanted(self, rows: Rows) -> Mask:
        return self._needs_verdict(rows)

    def _needs_verdict(self, rows: Rows) -> Mask:
        outcome, is_spent = rows["outcome"], np.isin(rows["budget"], self.budget.spent)
        wanted: Mask = (outcome == MISSING) | (outcome == OPEN) & ~is_spent
        if self.verify:  # Lines are not stored, so a win is found again to be replayed.
            wanted |= (outcome == WON) & (rows["verified"] == 0)
        if not self.imply:
            wanted |= (rows["implied"] != 0) & ~(is_spent & (rows["effort"] > 0))
        return wanted

    def answer(self, batch: DealBatch, control: TaskControl) -> Rows:
        batch = batch._replace(rows=batch.rows.copy())
        order = sorted(range(len(self.jobs)), key=lambda i: strictest_first(self.jobs[i].rules))
        for index in order:
            self._pass_on(batch, index, {})
        for index in order:
            chosen = np.flatnonzero(self._needs_verdict(batch.rows[index]))
            if len(chosen):
                self._pass_on(batch, index, self._search(batch, index, chosen, control))
        self._check_agreement(batch)
        return batch.rows

    def _search(
        self, batch: DealBatch, index: int, chosen: NDArray[np.intp], control: TaskControl
    ) -> Lines:
        """Search the chosen deals for one job. Returns the winning lines, if they are replayed."""
        start, job = time.thread_time_ns(), self.jobs[index]
        proofs = _prove(job, self.budget.limits, batch.cards[chosen], self.verify, control)
        rows = batch.rows[index, chosen]
        rows["nanoseconds"] += cpu_share(proofs.nanoseconds, start)
        was_settled, is_settled = rows["outcome"] >= LOST, proofs.verdicts != OPEN
        if (clash := was_settled & is_settled & (rows["outcome"] != proofs.verdicts)).any():
            self._contradiction(batch, chosen[clash][0], "an earlier verdict", job)
        new = is_settled | ~was_settled
        tried = new | (rows["implied"] != 0)  # An implied verdict stands if its search ends open.
        rows["outcome"][new], rows["implied"][new] = proofs.verdicts[new], 0
        rows["effort"][tried] = proofs.nodes[tried]
        rows["budget"][tried] = self._budgets(is_settled, proofs.nanoseconds)[tried]
        batch.rows[index, chosen] = rows
        if proofs.lines is None:
            return {}
        lines = {int(chosen[i]): proofs.lines[i] for i in np.flatnonzero(proofs.verdicts == WON)}
        self._replay(batch, lines, index, index)
        return lines

    def _budgets(self, is_settled: Mask, nanoseconds: Numbers) -> Numbers:
        """A search that ran out of time has had the study's whole budget."""
        is_final = is_settled | (nanoseconds >= 1e9 * (self.budget.limits.timeout or np.inf))
        return np.where(is_final, self.whole_budget, self.budget.key)

    def _pass_on(self, batch: DealBatch, index: int, lines: Lines) -> None:
        """Fill in what one job's verdicts imply for the others. To be replayed, wins need lines."""
        if not self.imply:
            return
        outcome = batch.rows["outcome"][index]
        for stricter in np.flatnonzero(self.carries[:, index]):
            self._imply(batch.rows[stricter], outcome == LOST, LOST)
        for looser in np.flatnonzero(self.carries[index]).tolist():
            rows = batch.rows[looser]
            self._imply(rows, outcome == WON, WON)
            unchecked = {deal: lines[deal] for deal in lines if not rows["verified"][deal]}
            self._replay(batch, unchecked, index, looser)

    def _imply(self, rows: Rows, chosen: Mask, outcome: int) -> None:
        chosen = chosen & (rows["outcome"] < LOST)
        rows["outcome"][chosen], rows["implied"][chosen] = outcome, 1
        rows["effort"][chosen], rows["budget"][chosen] = 0, self.whole_budget

    def _replay(self, batch: DealBatch, lines: Lines, found_by: int, index: int) -> None:
        for deal, line in lines.items():
            check_win(batch.cards[deal], line, self.jobs[found_by].rules, self.jobs[index].rules)
            batch.rows["verified"][index, deal] = 1

    def _check_agreement(self, batch: DealBatch) -> None:
        """No deal may be won under one job and lost under another that its wins carry to."""
        won, lost = (batch.rows["outcome"] == outcome for outcome in (WON, LOST))
        for strict, loose in np.argwhere(self.carries):
            if (clash := won[strict] & lost[loose]).any():
                win = f"its win at {self.jobs[strict].label()}"
                self._contradiction(batch, clash.argmax(), win, self.jobs[loose])

    def _contradiction(self, batch: DealBatch, deal: np.intp, what: str, job: Job) -> None:
        name = batch.name(deal)
        raise ProofError(f"the verdict on deal {name} at {job.label()} contradicts {what}")


class BestWork(SearchWork):
    """One sweep that finds the verdicts, and then the most cards home where there is no win."""

    def wanted(self, rows: Rows) -> Mask:
        return self._needs_verdict(rows) | self._needs_best(rows)

    def _needs_best(self, rows: Rows) -> Mask:
        is_new: Mask = rows["outcome"] == MISSING
        return is_new | unsettled(rows) & ~np.isin(rows["budget"], self.budget.spent)

    def answer(self, batch: DealBatch, control: TaskControl) -> Rows:
        before, wanted = batch.rows, self._needs_best(batch.rows)
        rows = super().answer(batch, control)
        won, lost = rows["outcome"] == WON, rows["outcome"] == LOST
        rows["home_bound"][before["outcome"] == MISSING] = len(PACK)
        rows["home_bound"][lost] = np.minimum(rows["home_bound"][lost], len(PACK) - 1)
        rows["home"][won] = len(PACK)
        kept = unsettled(rows) & ~wanted  # A new search for the verdict adds nothing to these.
        rows["budget"][kept] = before["budget"][kept]
        batch = batch._replace(rows=rows)
        for index, chosen in enumerate(map(np.flatnonzero, wanted & unsettled(rows))):
            if len(chosen):
                self._bring_home(batch, index, chosen, control)
        for deal in np.flatnonzero((rows["home"] > rows["home_bound"]).any(axis=0))[:1]:
            job = self.jobs[np.argmax(rows["home"][:, deal] > rows["home_bound"][:, deal])]
            self._contradiction(batch, deal, "the bound on its cards home", job)
        return rows

    def _bring_home(
        self, batch: DealBatch, index: int, chosen: NDArray[np.intp], control: TaskControl
    ) -> None:
        start, rules, cards = time.thread_time_ns(), self.jobs[index].rules, batch.cards[chosen]
        found = most_home(cards, rules, self.budget.limits, self.verify, control.check)
        rows = batch.rows[index, chosen]
        rows["nanoseconds"] += cpu_share(found.nanoseconds, start)
        rows["home"] = np.maximum(rows["home"], found.home)
        rows["home_bound"] = np.minimum(rows["home_bound"], found.bound)
        rows["outcome"][rows["home_bound"] < len(PACK)] = LOST
        rows["outcome"][found.home == len(PACK)] = WON
        rows["budget"] = self._budgets(~unsettled(rows), found.nanoseconds)
        for row, line in enumerate(found.lines or ()):
            check_win(cards[row], line, rules, rules, found.home[row])
            rows["verified"][row] = found.home[row] == len(PACK)
        batch.rows[index, chosen] = rows


def _prove(job: Job, limits: Limits, cards: Cards, lines: bool, control: TaskControl) -> Proofs:
    tuning = Tuning()
    if job.kind == "order":
        tuning = Tuning(order=json.loads(job.code), restarts=job.restarts, dives=False)
    states = dealt_states(cards, job.rules)
    return settle_states(
        states, job.rules, limits, tuning, search=job.search, lines=lines, progress=control.check
    )


def check_win(
    deal: Cards, line: Moves, found_at: Rules, rules: Rules, home: int = len(PACK)
) -> None:
    """Raise `ProofError` unless a line found under one rule set wins under one it carries to.

    With `home`, it need only bring that many cards home.
    """
    table = _dealt(deal, rules)
    try:
        if found_at.draw == rules.draw:
            play_line(table, decode_line(line))
        else:
            _imitate(table, line, found_at.draw // rules.draw)
        reached = sum(table.home.values())
        fault = None if reached == home else f"it brings {reached} cards home, not {home}"
    except IllegalMoveError as error:
        fault = str(error)
    if fault:
        cards = " ".join(map(str, decode_cards(deal)))
        raise ProofError(f"the line found for {cards} does not replay at {rules}: {fault}")


def _dealt(deal: Cards, rules: Rules) -> Table:
    """A table, made without the checks of a `Position`: they cost as much as the replay."""
    cards = decode_cards(deal)
    return Table(
        rules,
        hidden=[cards[DEAL_STARTS[i] : DEAL_STARTS[i + 1] - 1] for i in range(COLUMN_COUNT)],
        shown=[[cards[end - 1]] for end in DEAL_STARTS[1:]],
        stock=cards[DEAL_STARTS[-1] :][::-1],
        waste=(),
        foundations=(0, 0, 0, 0),
        recycles=0,
    )


def _imitate(table: Table, line: Moves, turns: int) -> None:
    """Play a line of a larger draw: each of its draws is several here, until the stock ends."""
    for move in decode_line(line):
        table.play(move)
        if move is DRAW:
            for _ in range(turns - 1):
                if table.stock:
                    table.play(DRAW)
