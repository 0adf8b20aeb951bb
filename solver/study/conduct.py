"""What every study does around its sweeps: open the store and the workers, and sum up."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules, canonical
from solver.search.limits import Limits
from solver.study.deals import Deals
from solver.study.jobs import Job, Numbers, Rows, missing_rows
from solver.study.results import Findings, Study, StudyInterrupted, finished
from solver.study.runner import Run
from solver.study.store import Store, StoredJob, open_store, pack_rows, unpack_rows
from solver.study.summary.records import deal_chunks
from solver.study.tables import Chunk, Table
from solver.study.workers import Pool

MOST_JOBS = 1000


class Plan(NamedTuple):
    """A study whose options are checked: its jobs, how to do them and how to sum them up.

    Work that is `in_python` is better on processes: threads would share one core, and Ctrl-C
    could not stop one in the middle of a game.
    """

    deals: Deals
    jobs: Sequence[Job]
    work: Callable[[Run, Sequence[StoredJob]], None]
    sum_up: Callable[[Store, Sequence[StoredJob]], Findings]
    in_python: bool = False


def conduct(
    plan: Plan,
    workers: AbstractContextManager[Pool],
    path: str | os.PathLike[str] | None,
    *,
    progress: bool,
) -> Study:
    """Carry out a plan, going on from whatever the store at `path` already has."""
    if len(plan.jobs) > MOST_JOBS:
        raise InvalidOptionError(
            f"a study takes up to {MOST_JOBS:,} combinations of options, not {len(plan.jobs):,}"
        )
    with workers as pool, open_store(path, write=True) as store:
        stored = store.enrol(plan.deals, plan.jobs)
        try:
            plan.work(Run(store, plan.deals, pool, progress), stored)
        except KeyboardInterrupt:
            if path is not None:
                raise
            raise StudyInterrupted(study_of(store, stored, plan.sum_up(store, stored))) from None
        return study_of(store, stored, plan.sum_up(store, stored))


def study_of(store: Store, stored: Sequence[StoredJob], findings: Findings) -> Study:
    """Add the table of deals. A store on disk is read again when that table is used."""
    jobs = [each for each in stored if each.job.kind == findings.kind]
    size = sum(map(finished, findings.summary))
    if store.path is None:
        packed = [
            (int(n[0]), rows.shape, pack_rows(rows.ravel())) for n, rows in store.blocks(jobs)
        ]
        return Study(findings, Table(lambda: deal_chunks(jobs, starmap(_unpacked, packed)), size))
    path = store.path.absolute()
    return Study(findings, Table(lambda: _stored_chunks(path, jobs), size))


def _unpacked(first: int, shape: tuple[int, int], data: bytes) -> tuple[Numbers, Rows]:
    rows = missing_rows(*shape)
    unpack_rows(data, rows.ravel(), 0)
    return first + np.arange(shape[1]), rows


def _stored_chunks(path: Path, jobs: Sequence[StoredJob]) -> Iterator[Chunk]:
    with open_store(path, write=False) as store:
        yield from deal_chunks(jobs, store.blocks(jobs))


def rule_sets(rules: Rules | Iterable[Rules]) -> list[Rules]:
    """One or several rule sets, each once. Without a clock the pace means nothing."""
    given = list(rules) if isinstance(rules, Iterable) else [rules]
    if not given or not all(isinstance(each, Rules) for each in given):
        raise InvalidOptionError(f"rules must be one or more Rules, not {rules!r}")
    return list(dict.fromkeys(map(canonical, given)))


def check_limits(limits: object) -> Limits:
    if not isinstance(limits, Limits):
        raise InvalidOptionError(f"limits must be a Limits, not {limits!r}")
    return limits
