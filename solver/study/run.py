"""Carry out a study around its store and its workers, or read the studies in a store."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.game.errors import InvalidOptionError
from solver.search.limits import Limits
from solver.study.deals import Deals
from solver.study.errors import StoreError
from solver.study.jobs import KINDS, Extras, Job, Numbers, Rows
from solver.study.packs import pack_rows, unpack_rows
from solver.study.results import Findings, Study, StudyInterrupted, StudyTable, finished
from solver.study.runner import StudyRun
from solver.study.store import Store, StoredJob, open_store
from solver.study.summary import ablation_players, deal_chunks, sum_games, sum_orders, sum_rates
from solver.study.workers import WorkerPool

MAX_JOBS = 1000


class StudyPlan(NamedTuple):
    """A study whose options are checked: its jobs, how to do them and how to sum them up.

    Work that is `in_python` is better on processes: threads would share one core, and Ctrl-C
    could not stop one in the middle of a game. `notes` are to be shown before it runs.
    The players in `resumed` keep their stored games, whatever code played those.
    """

    deals: Deals
    jobs: Sequence[Job]
    work: Callable[[StudyRun, Sequence[StoredJob]], None]
    sum_up: Callable[[Store, Sequence[StoredJob]], Findings]
    extras: Extras
    in_python: bool = False
    notes: Sequence[str] = ()
    resumed: Collection[str] = ()


def run_study(
    plan: StudyPlan,
    workers: AbstractContextManager[WorkerPool],
    path: str | os.PathLike[str] | None,
    *,
    progress: bool,
) -> Study:
    """Carry out a plan, going on from whatever the store at `path` already has."""
    if len(plan.jobs) > MAX_JOBS:
        raise InvalidOptionError(
            f"a study takes up to {MAX_JOBS:,} combinations of options, not {len(plan.jobs):,}"
        )
    with workers as pool, open_store(path, write=True) as store:
        stored = store.register(plan.deals, plan.jobs, plan.extras, plan.resumed)
        try:
            plan.work(StudyRun(store, plan.deals, pool, progress), stored)
        except KeyboardInterrupt:
            if path is not None:
                raise
            raise StudyInterrupted(study_of(store, stored, plan.sum_up(store, stored))) from None
        return study_of(store, stored, plan.sum_up(store, stored))


def study_of(store: Store, stored: Sequence[StoredJob], findings: Findings) -> Study:
    """Add the table of deals. A store on disk is read again when that table is used."""
    jobs = [each for each in stored if each.job.kind == findings.kind]
    size = sum(map(finished, findings.summary))
    path = store.path and store.path.absolute()
    packed = [] if path else [(n[0], r.shape, pack_rows(r.ravel())) for n, r in store.blocks(jobs)]

    def blocks() -> Iterator[tuple[Numbers, Rows]]:
        if path is not None:
            with open_store(path, write=False) as again:
                yield from again.blocks(jobs)
        for first, shape, data in packed:
            yield first + np.arange(shape[1]), unpack_rows(data).reshape(shape)

    return Study(findings, StudyTable(lambda: deal_chunks(jobs, blocks()), size))


def check_limits(limits: object, default_nodes: int | None = None) -> Limits:
    """The limits, with the default bound on nodes if they have none on nodes or time."""
    if not isinstance(limits, Limits):
        raise InvalidOptionError(f"limits must be a Limits, not {limits!r}")
    return (
        limits if limits.max_nodes or limits.timeout else replace(limits, max_nodes=default_nodes)
    )


def read_studies(path: str | os.PathLike[str], kinds: Collection[str] = KINDS) -> list[Study]:
    """A study for each source of deals and kind of job.

    A player's results from each earlier code are a study apart.
    """
    with open_store(path, write=False) as store:
        jobs = store.jobs()
        groups: defaultdict[tuple[object, ...], list[StoredJob]] = defaultdict(list)
        for age, each in _by_age(jobs):
            if each.spans and each.job.kind in kinds:
                job = each.job
                groups[job.kind, each.source_key, job.seed, job.stock_known, age].append(each)
        if not groups:
            raise StoreError(f"{path} holds no {'' if kinds == KINDS else 'such '}results")
        return [study_of(store, group, _sum_up(store, group, jobs)) for group in groups.values()]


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


def _sum_up(store: Store, group: Sequence[StoredJob], jobs: Sequence[StoredJob]) -> Findings:
    kind, source = group[0].job.kind, group[0].source_key
    if kind != "play":
        return (sum_orders if kind == "order" else sum_rates)(store, group)
    ceilings = [each for each in jobs if (each.job.kind, each.source_key) == ("solve", source)]
    variants = set(ablation_players())
    is_ablation = variants <= {each.job.player for each in group}
    return sum_games(store, group, ceilings, variants - {"tips"} if is_ablation else ())
