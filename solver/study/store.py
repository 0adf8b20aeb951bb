"""The result store: rows in and out, a block of deals at a time."""

import json
import os
import sqlite3
import weakref
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

import solver
from solver.formats.families import FAMILIES
from solver.game.cards import PACK
from solver.game.rules import OPTIONS, Rules
from solver.search.limits import Limits
from solver.study.database import StoreConnection, reading, store_errors, stored_values, writer
from solver.study.deals import Deals, DealSource
from solver.study.errors import StoreError
from solver.study.features import OWN, Column, Value
from solver.study.jobs import KINDS, Extras, Job, Mask, Numbers, Rows, covers, missing_rows
from solver.study.packs import (
    BLOCK_SIZE,
    block_end,
    block_start,
    merge_rows,
    pack_rows,
    unpack_rows,
)
from solver.study.schema import put, rules_text

Span = tuple[int, int]  # The first and last deal number.

# A few rows are quicker to save as a pack of their own than to merge with the rest of their block.
_FEW_ROWS, _MAX_PACKS = 256, 16
_PACKS = "FROM packs WHERE job = ? AND first BETWEEN ? AND ?"
_FEATURE = "FROM features WHERE job = ? AND name = ?"


class StoredJob(NamedTuple):
    """A job on one source of deals: its number in the store, and the deals asked of it."""

    key: int
    job: Job
    source: DealSource
    source_key: int
    spans: tuple[Span, ...]
    extras: Extras


class Budget(NamedTuple):
    """The limits of a search, and the number that stands for them in a row."""

    limits: Limits
    key: int
    spent: tuple[int, ...]  # The budgets whose unknowns these limits could not settle either.


@contextmanager
def open_store(path: str | os.PathLike[str] | None, *, write: bool) -> Iterator["Store"]:
    """Open a store, or a temporary one for `None`. Its faults raise `StoreError`."""
    file = None if path is None else Path(path)
    with store_errors(file):
        if file is not None and (file.exists() or not write):
            with reading(file, to_write=write) as connection:
                store = Store(connection, file)
                store.jobs()  # Refuses a rule that this version does not know.
                if not write:
                    yield store
                    return
        with closing(writer(file)) as connection:
            yield Store(connection, file)


class Store:
    """An open store. Each write is one transaction, so it is saved whole or not at all."""

    def __init__(self, connection: StoreConnection, path: Path | None) -> None:
        self._connection = connection
        self.path = path

    def reopener(self) -> Callable[[], AbstractContextManager["Store"]]:
        """A way to read the store once it is closed. A temporary one is copied into memory."""
        if self.path is not None:
            return partial(open_store, self.path.absolute(), write=False)
        copy = sqlite3.connect(":memory:", factory=StoreConnection, check_same_thread=False)
        self._connection.backup(copy)
        store = Store(copy, None)
        weakref.finalize(store, copy.close)
        return lambda: nullcontext(store)

    def register(
        self, deals: Deals, jobs: Sequence[Job], extras: Extras, resumed: Collection[str] = ()
    ) -> list[StoredJob]:
        """Record that these jobs are asked of these deals.

        Jobs of another kind than the first only serve it, as a ceiling does: they get no plan.
        A player named in `resumed` goes on with its latest stored games, whatever their code.
        """
        stored = []
        plan = {"first": deals.first, "last": deals.last, "extras": json.dumps(asdict(extras))}
        with self._connection.transaction():
            source, spans = self._source_key(deals), ((deals.first, deals.last),)
            known = (
                [each.job for each in self.jobs() if each.source_key == source] if resumed else []
            )
            latest = {replace(job, code=""): job for job in known if job.player in resumed}
            for job in (latest.get(replace(each, code=""), each) for each in jobs):
                texts = {"rules": rules_text(job.rules), "seed": str(job.seed)}
                key = self._key("jobs", asdict(job) | texts | {"source": source})
                asked = extras if job.kind == jobs[0].kind else Extras()
                if asked is extras:
                    put(self._connection, "plans", {"job": key, **plan})
                for name in filter(lambda name: name.endswith(OWN), asked.by):
                    # Nothing shows that a user's function is still the one that gave these.
                    self._connection.execute(f"DELETE {_FEATURE}", (key, name))
                stored.append(StoredJob(key, job, deals.source, source, spans, asked))
        return stored

    def budget(self, limits: Limits) -> Budget:
        """These limits as the store knows them, for this version of the solver."""
        with self._connection.transaction():
            own = self._key("budgets", asdict(limits) | {"version": solver.__version__})
        query = "SELECT id, timeout, max_nodes, memory FROM budgets WHERE version = ?"
        spent = tuple(
            key
            for key, timeout, nodes, memory in self._connection.execute(query, [solver.__version__])
            if covers(Limits(timeout=timeout, max_nodes=nodes, memory=memory), limits)
        )
        return Budget(limits, own, spent)

    def jobs(self) -> list[StoredJob]:
        """Every job in the store, the one most lately run last."""
        found = self._connection.execute(
            "SELECT * FROM jobs ORDER BY (SELECT max(id) FROM plans WHERE job = jobs.id)"
        )
        found.row_factory = sqlite3.Row
        with stored_values():
            sources = {
                key: DealSource(str(name), bool(listed), dict(enumerate(json.loads(labels), 1)))
                for key, name, listed, labels in self._connection.execute(
                    "SELECT id, name, digest IS NOT NULL, ifnull(labels, '[]') FROM sources"
                )
            }
            return [self._stored_job(row, sources[row["source"]]) for row in found.fetchall()]

    def read(self, jobs: Sequence[StoredJob], first: int, last: int) -> Rows:
        """The rows of deals `first` to `last` of one block, with `MISSING` where there is none."""
        rows = missing_rows(len(jobs), last - first + 1)
        for job, own in zip(jobs, rows, strict=True):
            packs = f"SELECT first, data {_PACKS} ORDER BY id"
            for start, data in self._connection.execute(packs, (job.key, block_start(first), last)):
                packed = unpack_rows(data)[max(first - start, 0) : last - start + 1]
                merge_rows(own[max(start - first, 0) :][: len(packed)], packed)
        return rows

    def write(self, jobs: Sequence[StoredJob], numbers: Numbers, rows: Rows, chosen: Mask) -> None:
        """Save the chosen rows of some rising deal numbers of one block."""
        with self._connection.transaction():
            for job, own, wanted in zip(jobs, rows, chosen, strict=True):
                if wanted.any():
                    self._write(job, numbers[wanted], own[wanted])

    def has_feature(self, job: StoredJob, name: str, first: int, last: int) -> bool:
        query = f"SELECT count(*) {_FEATURE} AND first BETWEEN ? AND ? AND last >= ?"
        found = self._connection.execute(query, (job.key, name, block_start(first), first, last))
        return bool(found.fetchone()[0])

    def read_features(self, job: StoredJob, first: int, last: int) -> dict[str, Column]:
        """The features asked of a job, for deals `first` to `last` of one block."""
        query = f"SELECT first, seen, data {_FEATURE} AND first BETWEEN ? AND ?"
        columns = {}
        for name in job.extras.by:
            values: list[Value | None] = [None]
            codes = np.zeros(BLOCK_SIZE, np.int64)
            block = job.key, name, block_start(first), last
            for start, seen, data in self._connection.execute(query, block):
                part = np.frombuffer(zlib.decompress(data), np.uint8).astype(np.int64)
                codes[start % BLOCK_SIZE :][: len(part)] = part + len(values)
                values += json.loads(seen)
            columns[name] = Column(values, codes[first % BLOCK_SIZE : last % BLOCK_SIZE + 1])
        return columns

    def write_features(self, first: int, columns: Mapping[tuple[int, str], Column]) -> None:
        """Save columns of deals from `first` on, within one block, by their job's key and name."""
        with self._connection.transaction():
            for (job, name), (values, codes) in columns.items():
                last = first + len(codes) - 1
                within = f"DELETE {_FEATURE} AND first BETWEEN ? AND ? AND last <= ?"
                self._connection.execute(within, (job, name, first, last, last))
                place = {"job": job, "name": name, "first": first, "last": last}
                stream = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
                data = stream.compress(codes.tobytes()) + stream.flush()
                put(
                    self._connection, "features", place | {"seen": json.dumps(values), "data": data}
                )

    def blocks(self, jobs: Sequence[StoredJob]) -> Iterator[tuple[Numbers, Rows]]:
        """The rows of jobs on one source, in deal order. Blocks without rows are skipped."""
        for first, last in join_spans([span for job in jobs for span in job.spans]):
            while first <= last and (start := self._next_deal(jobs, first, last)) is not None:
                end = min(block_end(start), last)
                yield start + np.arange(end - start + 1), self.read(jobs, start, end)
                first = end + 1

    def _write(self, job: StoredJob, numbers: Numbers, rows: Rows) -> None:
        first, last = int(numbers[0]), int(numbers[-1])
        (packed,) = missing_rows(1, last - first + 1)
        packed[numbers - first] = rows
        block = job.key, block_start(first), block_end(first)
        (packs,) = self._connection.execute(f"SELECT count(*) {_PACKS}", block).fetchone()
        if packs >= (_MAX_PACKS if len(rows) < _FEW_ROWS else 1):
            (whole,) = self.read([job], *block[1:])
            merge_rows(whole[first % BLOCK_SIZE : last % BLOCK_SIZE + 1], packed)
            self._connection.execute(f"DELETE {_PACKS}", block)
            first, packed = block_start(first), whole
        put(self._connection, "packs", {"job": job.key, "first": first, "data": pack_rows(packed)})

    def _next_deal(self, jobs: Sequence[StoredJob], first: int, last: int) -> int | None:
        """A deal from `first` to `last` before which there is no row, if there are rows."""
        query = f"SELECT min(first) {_PACKS}"
        found = (self._connection.execute(query, (j.key, block_start(first), last)) for j in jobs)
        return min((max(deal, first) for ((deal,),) in found if deal is not None), default=None)

    def _key(self, table: str, fields: Mapping[str, object]) -> int:
        """The id of the row with these fields, which is added if it is new."""
        match = " AND ".join(f"{name} IS ?" for name in fields)
        query = f"SELECT id FROM {table} WHERE {match}"
        found = self._connection.execute(query, [*fields.values()]).fetchone()
        return int(found[0]) if found else put(self._connection, table, fields)

    def _source_key(self, deals: Deals) -> int:
        """A list is known by its cards. One that begins with a stored list continues it."""
        name = deals.source.name.encode(errors="replace").decode()
        if not deals.source.listed:
            return self._key("sources", {"name": name, "digest": None})
        size = len(deals.listing.packs) // len(PACK)
        shorter = "SELECT id, size, digest FROM sources WHERE size <= ? ORDER BY size DESC"
        found = self._connection.execute(shorter, (size,)).fetchall()
        key = next((key for key, known, digest in found if deals.digest(known) == digest), None)
        labels = json.dumps([*deals.source.labels.values()])
        record = {"name": name, "size": size, "digest": deals.digest(size), "labels": labels}
        return put(self._connection, "sources", {"id": key, **record})

    def _stored_job(self, row: sqlite3.Row, source: DealSource) -> StoredJob:
        if row["kind"] not in KINDS or not (source.listed or source.name in FAMILIES):
            raise ValueError(f"job {row['id']} is of no known kind")
        rules = json.loads(row["rules"])
        if unknown := set(rules) - set(OPTIONS):
            raise StoreError(f"{self.path} uses the rule {min(unknown)!r}: upgrade klondike-solver")
        job = Job(
            kind=row["kind"],
            rules=Rules(**rules),
            player=str(row["player"]),
            code=str(row["code"]),
            seed=int(row["seed"]),
            stock_known=bool(row["stock_known"]),
            restarts=bool(row["restarts"]),
            search=row["search"],
        )
        query = "SELECT first, last, extras FROM plans WHERE job = ? ORDER BY id"
        plans = self._connection.execute(query, [row["id"]]).fetchall()
        spans = join_spans([(int(first), int(last)) for first, last, _ in plans])
        extras = reduce(Extras.joined, (Extras.read(text) for *_, text in plans), Extras())
        return StoredJob(row["id"], job, source, row["source"], spans, extras)


def span_size(spans: Sequence[Span]) -> int:
    return sum(last - first + 1 for first, last in spans)


def join_spans(spans: list[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)
