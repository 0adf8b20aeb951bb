"""Carry out a study around its store and its workers, or read the studies in a store."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from solver.game.errors import InvalidOptionError
from solver.game.values import check_type
from solver.search.limits import Limits
from solver.study.deal_rows import deal_chunks
from solver.study.deals import Deals
from solver.study.errors import StoreError, WorkerError
from solver.study.features import Features
from solver.study.findings import finished
from solver.study.jobs import KINDS, Extras, Job
from solver.study.results import Chunk, Study, StudyInterrupted, StudyTable
from solver.study.runner import StudyRun
from solver.study.store import Store, StoredJob, open_store
from solver.study.summary import ablation_players, sum_up
from solver.study.workers import WorkerPool, process_pool, thread_pool, worker_count

MAX_JOBS = 1000
_ONLY = {"rate": ("solve", "best"), "compare": ("play",), "orderings": ("order",)}


class StudyPlan(NamedTuple):
    """A study whose options are checked.

    Attributes:
        features: Those that `extras` names.
        work: Does the jobs.
        in_python: Whether the work is better on processes: threads would share one core, and
            Ctrl-C could not stop one in the middle of a game.
        resumed: The players that keep their stored games, whatever code played those.
        unpaired: The players that are there only for an ablation.
    """

    deals: Deals
    jobs: Sequence[Job]
    extras: Extras
    features: Features
    work: Callable[[StudyRun, Sequence[StoredJob]], None]
    in_python: bool = False
    resumed: Collection[str] = ()
    unpaired: Collection[str] = ()


class Setup(NamedTuple):
    """Where a study runs and where its results go, as `rate` describes them."""

    store: str | os.PathLike[str] | None
    workers: int | None
    executor: Any
    scheduler: str | None
    progress: bool

    def pool(self, in_python: bool) -> AbstractContextManager[WorkerPool]:
        executor = None if self.executor == "auto" else self.executor
        if self.scheduler is not None and executor is not None:
            raise InvalidOptionError("give either an executor or a scheduler")
        if self.scheduler is not None or hasattr(executor, "get_executor"):
            try:
                from solver.study.cluster import cluster_pool
            except ImportError:
                raise WorkerError(
                    "a cluster needs Dask: pip install 'klondike-solver[dask]'"
                ) from None
            return cluster_pool(executor or str(self.scheduler), self.workers)
        if self.executor == "auto" and in_python:
            return process_pool(self.workers)
        if executor is None:
            return thread_pool(self.workers)
        if not hasattr(executor, "submit"):
            raise InvalidOptionError(
                f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}"
            )
        return nullcontext(WorkerPool(executor, worker_count(self.workers), None))


def run_study(plan: StudyPlan, setup: Setup) -> Study:
    """Carry out a plan, going on from whatever the store already has."""
    if len(plan.jobs) > MAX_JOBS:
        raise InvalidOptionError(
            f"a study takes up to {MAX_JOBS:,} combinations of options, not {len(plan.jobs):,}"
        )
    with setup.pool(plan.in_python) as pool, open_store(setup.store, write=True) as store:
        stored = store.register(plan.deals, plan.jobs, plan.extras, plan.resumed)
        own = [each for each in stored if each.job.kind == plan.jobs[0].kind]
        try:
            plan.work(StudyRun(store, plan.deals, pool, setup.progress, plan.features), stored)
        except KeyboardInterrupt:
            if setup.store is not None:
                raise
            raise StudyInterrupted(_study_of(store, own, stored, plan.unpaired)) from None
        return _study_of(store, own, stored, plan.unpaired)


def _study_of(
    store: Store, jobs: Sequence[StoredJob], others: Sequence[StoredJob], unpaired: Collection[str]
) -> Study:
    """Sum up jobs of one kind and source. Their ceilings are among the `others`."""
    findings, reopen = sum_up(store, jobs, others, unpaired), store.reopener()

    def chunks() -> Iterator[Chunk]:
        with reopen() as again:
            yield from deal_chunks(again, jobs, findings.extras)

    return Study(findings, StudyTable(chunks, sum(map(finished, findings.summary))))


def check_limits(limits: Limits, default_nodes: int | None = None) -> Limits:
    """The limits, with the default bound on nodes if they have none on nodes or time."""
    check_type("limits", limits, Limits)
    return (
        limits if limits.max_nodes or limits.timeout else replace(limits, max_nodes=default_nodes)
    )


def read_studies(path: str | os.PathLike[str], only: str | None = None) -> list[Study]:
    """The studies in a store, the one most lately run last. The run may still be going.

    There is one for each kind of job and source of deals. A player's results from each earlier
    code are a study apart.

    Args:
        path: A file that `rate` or `compare` was given as its `store`.
        only: Just the studies of `"rate"`, of `"compare"` or of `"orderings"`.
    """
    kinds = KINDS if only is None else _ONLY.get(only)
    if kinds is None:
        raise InvalidOptionError(f"only must be one of {', '.join(_ONLY)}, not {only!r}")
    with open_store(path, write=False) as store:
        jobs = store.jobs()
        groups: defaultdict[object, list[StoredJob]] = defaultdict(list)
        for age, each in _by_age(jobs):
            if each.spans and (job := each.job).kind in kinds:
                terms = job.kind, job.seed, job.stock_known, job.search
                groups[each.source_key, terms, age].append(each)
        if not groups:
            raise StoreError(f"{path} holds no {'such ' if only else ''}results")
        return [_study_of(store, group, jobs, _unpaired(group)) for group in groups.values()]


def _by_age(jobs: Sequence[StoredJob]) -> list[tuple[int, StoredJob]]:
    """Each job with the number of later codes of its player."""
    later: Counter[object] = Counter()
    aged = []
    for each in reversed(jobs):
        player = each.source_key, replace(each.job, code="")
        name = each.job.player + " (earlier code)" * bool(later[player])
        aged.append((later[player], each._replace(job=replace(each.job, player=name))))
        later[player] += 1
    return aged[::-1]


def _unpaired(group: Sequence[StoredJob]) -> set[str]:
    variants = set(ablation_players())
    return variants - {"tips"} if variants <= {each.job.player for each in group} else set()
