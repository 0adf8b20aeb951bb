"""Sweep over the deals: hand batches to the workers, and save each as it comes back."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from solver.engine.cards import Cards
from solver.game.rules import Rules
from solver.study.deals import Deals, DealSource
from solver.study.features import Column, Features, measure_built_in, measure_own
from solver.study.jobs import Mask, Numbers, Rows, missing_rows, short_labels
from solver.study.packs import BLOCK_SIZE, block_end
from solver.study.progress import SweepProgress
from solver.study.store import Store, StoredJob
from solver.study.workers import TaskControl, WorkerPool

_TASK_SECONDS = 0.25  # Long beside a cluster's cost for a task, short beside a person's patience.
_TICK_SECONDS = 0.2


class DealBatch(NamedTuple):
    """Some deals, with the rows that the store has for them."""

    numbers: Numbers
    cards: Cards
    rows: Rows
    source: DealSource

    def name(self, index: int | np.intp) -> str:
        return self.source.label(int(self.numbers[index]))


class SweepWork(Protocol):
    """One sweep over the deals. A deal's new rows must not depend on the rest of its batch."""

    @property
    def label(self) -> str:
        """What the progress bar calls it."""

    @property
    def memory(self) -> int | None:
        """Set for a sweep over hard deals: the bytes that one of them may take."""

    def wanted(self, rows: Rows) -> Mask:
        """The rows that are still to be worked out."""

    def answer(self, batch: DealBatch, control: TaskControl) -> Rows:
        """The batch's rows, with the wanted ones worked out."""


class StudyRun(NamedTuple):
    """What the sweeps of a study share."""

    store: Store
    deals: Deals
    pool: WorkerPool
    progress: bool
    features: Features


def sweep(
    run: StudyRun, jobs: Sequence[StoredJob], work: SweepWork, total: int | None = None
) -> SweepProgress:
    """Do the work wherever it is wanted. `total` is the number of such deals, if it is known."""
    at_once = 2 * run.pool.size if work.memory is None else run.pool.searches_at_once(work.memory)
    sizes, names = _BatchSizes(run, work), short_labels([stored.job for stored in jobs])

    def save(batch: DealBatch, rows: Rows) -> None:
        run.store.write(jobs, batch.numbers, rows, rows != batch.rows)
        progress.replace(batch.rows, rows)

    def finish(batch: DealBatch, answer: tuple[Rows, float]) -> None:
        rows, seconds = answer
        sizes.learn(len(batch.numbers), seconds)
        save(batch, rows)

    def batches() -> Iterator[DealBatch]:
        """The deals on which work is wanted. A block's features are begun on the way."""
        for first, last in _blocks(run.deals):
            rows = run.store.read(jobs, first, last)
            cards = _start_features(run, jobs, first, last, tasks)
            offsets = np.flatnonzero(work.wanted(rows).any(axis=0))
            progress.add(rows, skipped=rows.shape[1] - len(offsets))
            while len(offsets):
                size = sizes.choose(len(offsets) + run.deals.last - last)
                chosen, offsets = offsets[:size], offsets[size:]
                numbers = first + chosen
                dealt = run.deals.cards(numbers) if cards is None else cards[chosen]
                yield DealBatch(numbers, dealt, rows[:, chosen], run.deals.source.only(numbers))

    with (
        SweepProgress(work.label, names, run.deals.size, total, shown=run.progress) as progress,
        closing(_Tasks(run.pool, at_once, progress.tick)) as tasks,
    ):
        for index, batch in enumerate(batches()):
            if index == 0 and work.memory is None and run.pool.is_own:
                # One deal here: the kernels load once, and where Ctrl-C can stop them.
                save(batch, work.answer(batch, tasks.control))
            else:
                tasks.start(partial(finish, batch), _timed, work, batch)
        tasks.wait_until_under(1)
    return progress


class _Tasks:
    """The tasks that are running, each with what is to be done with its answer."""

    def __init__(self, pool: WorkerPool, at_once: int, tick: Callable[[], None]) -> None:
        self.control = TaskControl()
        self._pool, self._at_once, self._tick = pool, at_once, tick
        self._running: dict[Future[Any], Callable[[Any], None]] = {}

    def start(self, then: Callable[[Any], None], task: Callable[..., Any], *arguments: Any) -> None:
        self._running[self._pool.submit(task, *arguments, control=self.control)] = then
        self.wait_until_under(self._at_once)

    def wait_until_under(self, count: int) -> None:
        while len(self._running) >= count:
            if not (done := wait(self._running, _TICK_SECONDS, FIRST_COMPLETED).done):
                self._pool.check()
            for future in done:
                self._running.pop(future)(self._pool.result(future))
            self._tick()

    def close(self) -> None:
        self.control.set()
        for future in self._running:
            future.cancel()


class _BatchSizes:
    """Chooses how many deals make a task, from how long the latest tasks took."""

    def __init__(self, run: StudyRun, work: SweepWork) -> None:
        self._workers = run.pool.size
        self._largest = BLOCK_SIZE if work.memory is None else 1
        self._size = 1
        self._deals = self._seconds = 0.0

    def learn(self, deals: int, seconds: float) -> None:
        self._deals = 0.8 * self._deals + deals
        self._seconds = 0.8 * self._seconds + seconds + 1e-6
        fitting = int(_TASK_SECONDS * self._deals / self._seconds)
        self._size = max(1, min(fitting, 8 * max(deals, self._size // 8), self._largest))

    def choose(self, left: int) -> int:
        """Tasks shrink near the end, so that the workers finish together."""
        if self._workers == 1:
            return self._size
        return min(self._size, max(self._size // 16, left // (2 * self._workers), 1))


def _blocks(deals: Deals) -> Iterator[tuple[int, int]]:
    """The first and last deal in each block."""
    for end in range(block_end(deals.first), deals.last + BLOCK_SIZE, BLOCK_SIZE):
        yield max(end - BLOCK_SIZE + 1, deals.first), min(end, deals.last)


def _start_features(
    run: StudyRun, jobs: Sequence[StoredJob], first: int, last: int, tasks: _Tasks
) -> Cards | None:
    """Have the features measured that a block lacks. Returns its cards, if this dealt them."""
    lacking = [
        (each.key, name, each.job.rules)
        for each in jobs
        for name in each.extras.by
        if not run.store.has_feature(each, name, first, last)
    ]
    if not lacking:
        return None
    numbers = first + np.arange(last - first + 1)
    cards, source = run.deals.cards(numbers), run.deals.source.only(numbers)
    block = DealBatch(numbers, cards, missing_rows(0, 0), source)
    tasks.start(partial(run.store.write_features, first), _measure, run.features, lacking, block)
    return cards


def _measure(
    features: Features,
    wanted: Sequence[tuple[int, str, Rules]],
    block: DealBatch,
    control: TaskControl,
) -> dict[tuple[int, str], Column]:
    """Columns by their job's key and name. Jobs with the same rules share the work."""

    def named_deals() -> Iterator[tuple[str, Cards]]:
        for index, cards in enumerate(block.cards):
            control.check()
            yield block.name(index), cards

    @cache
    def column(name: str, rules: Rules) -> Column:
        if (function := features[name]) is None:
            return measure_built_in(name, block.cards, rules)
        return measure_own(name, function, named_deals(), rules)

    return {(job, name): column(name, rules) for job, name, rules in wanted}


def _timed(work: SweepWork, batch: DealBatch, control: TaskControl) -> tuple[Rows, float]:
    start = time.perf_counter()
    return work.answer(batch, control), time.perf_counter() - start
