"""Sweep over the deals: hand batches to the workers, and save each as it comes back."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards
from solver.game.rules import Rules
from solver.study.deals import Deals, DealSource
from solver.study.features import Column, Features, measure_built_in, measure_own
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
    running: dict[Future[Any], Callable[[Any], None]] = {}  # What is to be done with each answer.
    at_once = 2 * run.pool.size if work.memory is None else run.pool.searches_at_once(work.memory)

    def start(then: Callable[[Any], None], task: Callable[..., Any], *arguments: Any) -> None:
        running[run.pool.submit(task, *arguments, control=control)] = then
        while len(running) >= at_once:
            collect()

    def collect() -> None:
        if not (done := wait(running, _TICK_SECONDS, FIRST_COMPLETED).done):
            run.pool.check()
        for future in done:
            running.pop(future)(run.pool.result(future))
        progress.tick()

    def finish(batch: DealBatch, answer: tuple[Rows, float]) -> None:
        sizes.learn(len(batch.numbers), answer[1])
        save(batch, answer[0])

    def save(batch: DealBatch, rows: Rows) -> None:
        run.store.write(jobs, batch.numbers, rows, rows != batch.rows)
        progress.replace(batch.rows, rows)

    names = short_labels([stored.job for stored in jobs])
    with SweepProgress(work.label, names, run.deals.size, total, shown=run.progress) as progress:
        try:
            # The first deal is done here: the kernels load once, and where Ctrl-C can stop them.
            is_first = work.memory is None and run.pool.is_own
            for first, last in _blocks(run.deals):
                rows, cards = run.store.read(jobs, first, last), None
                if lacking := _lacking_features(run.store, jobs, first, last):
                    block = _batch(run.deals, first, np.arange(rows.shape[1]), rows, None)
                    cards, then = block.cards, partial(run.store.write_features, first)
                    start(then, _measure, run.features, lacking, block._replace(rows=rows[:0]))
                offsets = np.flatnonzero(work.wanted(rows).any(axis=0))
                progress.add(rows, skipped=rows.shape[1] - len(offsets))
                while len(offsets):
                    size = sizes.choose(len(offsets) + run.deals.last - last)
                    batch, offsets = (
                        _batch(run.deals, first, offsets[:size], rows, cards),
                        offsets[size:],
                    )
                    if is_first:
                        save(batch, work.answer(batch, control))
                        is_first = False
                    else:
                        start(partial(finish, batch), _timed, work, batch)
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


def _blocks(deals: Deals) -> Iterator[tuple[int, int]]:
    """The first and last deal in each block."""
    for end in range(block_end(deals.first), deals.last + BLOCK_SIZE, BLOCK_SIZE):
        yield max(end - BLOCK_SIZE + 1, deals.first), min(end, deals.last)


def _batch(
    deals: Deals, first: int, offsets: Numbers, rows: Rows, cards: Cards | None
) -> DealBatch:
    """Some deals of the block that begins at `first`, from its rows and, if it is dealt, cards."""
    numbers = first + offsets
    cards = deals.cards(numbers) if cards is None else cards[offsets]
    return DealBatch(numbers, cards, rows[:, offsets], deals.source.only(numbers))


def _lacking_features(
    store: Store, jobs: Sequence[StoredJob], first: int, last: int
) -> list[tuple[int, str, Rules]]:
    return [
        (each.key, name, each.job.rules)
        for each in jobs
        for name in each.extras.by
        if not store.has_feature(each, name, first, last)
    ]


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
