"""Run a study: hand batches of deals to the workers, and save each batch as it comes back."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from solver.study.deals import Deals, Source
from solver.study.jobs import Mask, Numbers, Rows, short_labels
from solver.study.progress import Meter
from solver.study.store import BLOCK_SIZE, Store, StoredJob, block_end
from solver.study.workers import Halt, Pool

_TASK_SECONDS = 0.25  # Long beside a cluster's cost for a task, short beside a person's patience.
_TICK_SECONDS = 0.2


class Batch(NamedTuple):
    """Some deals, with the rows that the store has for them."""

    numbers: Numbers
    cards: NDArray[np.int8]
    rows: Rows
    source: Source

    def name(self, index: int | np.intp) -> str:
        return self.source.label(int(self.numbers[index]))


class Work(Protocol):
    """One sweep over the deals. A deal's new rows must not depend on the rest of its batch."""

    @property
    def label(self) -> str:
        """What the progress bar calls it."""

    @property
    def memory(self) -> int | None:
        """Set for a sweep over hard deals: the bytes that one of them may take."""

    def wanted(self, rows: Rows) -> Mask:
        """The rows that are still to be worked out."""

    def answer(self, batch: Batch, halt: Halt) -> Rows:
        """The batch's rows, with the wanted ones worked out."""


class Run(NamedTuple):
    """What the sweeps of a study share."""

    store: Store
    deals: Deals
    pool: Pool
    progress: bool


def sweep(run: Run, jobs: Sequence[StoredJob], work: Work, total: int | None = None) -> Meter:
    """Do the work wherever it is wanted. `total` is the number of such deals, if it is known."""
    sizes, halt = _Sizes(run, work), Halt()
    running: dict[Future[tuple[Rows, float]], Batch] = {}
    at_once = 2 * run.pool.size if work.memory is None else run.pool.searches_at_once(work.memory)

    def save(batch: Batch, rows: Rows) -> None:
        run.store.write(jobs, batch.numbers, rows, rows != batch.rows)
        meter.replace(batch.rows, rows)

    def collect() -> None:
        if not (done := wait(running, _TICK_SECONDS, FIRST_COMPLETED).done):
            run.pool.check()
        for future in done:
            batch, (rows, seconds) = running.pop(future), run.pool.result(future)
            sizes.learn(len(batch.numbers), seconds)
            save(batch, rows)
        meter.tick()

    names = short_labels([stored.job for stored in jobs])
    with Meter(work.label, names, run.deals.size, total, shown=run.progress) as meter:
        try:
            for index, batch in enumerate(_batches(run, jobs, work, sizes, meter)):
                if index == 0 and work.memory is None and run.pool.is_own:
                    # One deal here: the kernels compile once, and where Ctrl-C can stop them.
                    save(batch, work.answer(batch, halt))
                    continue
                running[run.pool.submit(_timed, work, batch, halt=halt)] = batch
                while len(running) >= at_once:
                    collect()
            while running:
                collect()
        finally:
            halt.set()
            for future in running:
                future.cancel()
    return meter


class _Sizes:
    """Chooses how many deals make a task, from how long the latest tasks took."""

    def __init__(self, run: Run, work: Work) -> None:
        self._workers = run.pool.size
        self._most = BLOCK_SIZE if work.memory is None else 1
        self._size = 1
        self._deals = self._seconds = 0.0

    def learn(self, deals: int, seconds: float) -> None:
        self._deals = 0.8 * self._deals + deals
        self._seconds = 0.8 * self._seconds + seconds + 1e-6
        fitting = int(_TASK_SECONDS * self._deals / self._seconds)
        self._size = max(1, min(fitting, 8 * max(deals, self._size // 8), self._most))

    def choose(self, left: int) -> int:
        """Tasks shrink near the end, so that the workers finish together."""
        if self._workers == 1:
            return self._size
        return min(self._size, max(self._size // 16, left // (2 * self._workers), 1))


def _batches(
    run: Run, jobs: Sequence[StoredJob], work: Work, sizes: _Sizes, meter: Meter
) -> Iterator[Batch]:
    """The deals on which work is wanted, read from the store a block at a time."""
    for end in range(block_end(run.deals.first), run.deals.last + BLOCK_SIZE, BLOCK_SIZE):
        first, last = max(end - BLOCK_SIZE + 1, run.deals.first), min(end, run.deals.last)
        rows = run.store.read(jobs, first, last)
        offsets = np.flatnonzero(work.wanted(rows).any(axis=0))
        meter.add(rows, skipped=rows.shape[1] - len(offsets))
        while len(offsets):
            size = sizes.choose(len(offsets) + run.deals.last - last)
            chosen, offsets = offsets[:size], offsets[size:]
            numbers = first + chosen
            source = run.deals.source.only(numbers)
            yield Batch(numbers, run.deals.cards(numbers), rows[:, chosen], source)


def _timed(work: Work, batch: Batch, halt: Halt) -> tuple[Rows, float]:
    start = time.perf_counter()
    return work.answer(batch, halt), time.perf_counter() - start
