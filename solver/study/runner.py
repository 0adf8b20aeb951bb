"""Sweep over the deals: hand batches to the workers, and save each as it comes back."""

import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from solver.study.deals import Deals, DealSource
from solver.study.jobs import MISSING, WON, Mask, Numbers, Rows, short_labels, unsettled
from solver.study.packs import BLOCK_SIZE, block_end
from solver.study.store import Store, StoredJob
from solver.study.workers import TaskControl, WorkerPool

_TASK_SECONDS = 0.25  # Long beside a cluster's cost for a task, short beside a person's patience.
_TICK_SECONDS = 0.2
_MAX_NAMED = 3


class DealBatch(NamedTuple):
    """Some deals, with the rows that the store has for them."""

    numbers: Numbers
    cards: NDArray[np.int8]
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


class SweepProgress:
    """Counts the outcomes that a sweep has seen, and shows them on standard error.

    The bar runs over all `deals`, or else over the `total` that are known to need work.
    """

    def __init__(
        self, label: str, names: Sequence[str], deals: int, total: int | None, *, shown: bool
    ) -> None:
        self.open_deals = 0
        self._names = names
        self._counts = np.zeros((2, len(names)), np.int64)
        self._counts_skipped = total is None
        self._bar = None
        if shown:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=label,
                total=deals if total is None else total,
                unit=" deals",
                file=sys.stderr,
                leave=False,
                dynamic_ncols=True,
                miniters=0,
                smoothing=0.05,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def add(self, rows: Rows, skipped: int) -> None:
        """Count rows read from the store, of which so many deals need no work."""
        self._count(rows, 1)
        self.tick(skipped if self._counts_skipped else 0)

    def replace(self, old: Rows, new: Rows) -> None:
        """Count a finished batch."""
        self._count(old, -1)
        self._count(new, 1)
        self.tick(new.shape[1])

    def tick(self, deals: int = 0) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(self._estimate(), refresh=False)
            self._bar.update(deals)

    def _count(self, rows: Rows, sign: int) -> None:
        outcome: NDArray[np.int64] = rows["outcome"]
        self._counts += sign * np.sum([outcome == WON, outcome != MISSING], axis=2)
        self.open_deals += sign * int(unsettled(rows).any(axis=0).sum())

    def _estimate(self) -> str:
        shares = [f"{won / seen:.2%}" if seen else "?" for won, seen in self._counts.T]
        if len(shares) <= _MAX_NAMED:
            shares = [f"{name}: {share}" for name, share in zip(self._names, shares, strict=True)]
        return ", ".join(shares + ([f"{self.open_deals} open"] if self.open_deals else []))


def sweep(
    run: StudyRun, jobs: Sequence[StoredJob], work: SweepWork, total: int | None = None
) -> SweepProgress:
    """Do the work wherever it is wanted. `total` is the number of such deals, if it is known."""
    sizes, control = _BatchSizes(run, work), TaskControl()
    running: dict[Future[tuple[Rows, float]], DealBatch] = {}
    at_once = 2 * run.pool.size if work.memory is None else run.pool.searches_at_once(work.memory)

    def save(batch: DealBatch, rows: Rows) -> None:
        run.store.write(jobs, batch.numbers, rows, rows != batch.rows)
        progress.replace(batch.rows, rows)

    def collect() -> None:
        if not (done := wait(running, _TICK_SECONDS, FIRST_COMPLETED).done):
            run.pool.check()
        for future in done:
            batch, (rows, seconds) = running.pop(future), run.pool.result(future)
            sizes.learn(len(batch.numbers), seconds)
            save(batch, rows)
        progress.tick()

    names = short_labels([stored.job for stored in jobs])
    with SweepProgress(work.label, names, run.deals.size, total, shown=run.progress) as progress:
        try:
            for index, batch in enumerate(_batches(run, jobs, work, sizes, progress)):
                if index == 0 and work.memory is None and run.pool.is_own:
                    # One deal here: the kernels compile once, and where Ctrl-C can stop them.
                    save(batch, work.answer(batch, control))
                    continue
                running[run.pool.submit(_timed, work, batch, control=control)] = batch
                while len(running) >= at_once:
                    collect()
            while running:
                collect()
        finally:
            control.set()
            for future in running:
                future.cancel()
    return progress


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


def _batches(
    run: StudyRun,
    jobs: Sequence[StoredJob],
    work: SweepWork,
    sizes: _BatchSizes,
    progress: SweepProgress,
) -> Iterator[DealBatch]:
    """The deals on which work is wanted, read from the store a block at a time."""
    for end in range(block_end(run.deals.first), run.deals.last + BLOCK_SIZE, BLOCK_SIZE):
        first, last = max(end - BLOCK_SIZE + 1, run.deals.first), min(end, run.deals.last)
        rows = run.store.read(jobs, first, last)
        offsets = np.flatnonzero(work.wanted(rows).any(axis=0))
        progress.add(rows, skipped=rows.shape[1] - len(offsets))
        while len(offsets):
            size = sizes.choose(len(offsets) + run.deals.last - last)
            chosen, offsets = offsets[:size], offsets[size:]
            numbers = first + chosen
            source = run.deals.source.only(numbers)
            yield DealBatch(numbers, run.deals.cards(numbers), rows[:, chosen], source)


def _timed(work: SweepWork, batch: DealBatch, control: TaskControl) -> tuple[Rows, float]:
    start = time.perf_counter()
    return work.answer(batch, control), time.perf_counter() - start
