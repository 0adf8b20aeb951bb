"""The result store: rows in and out, a block of deals at a time."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.formats.families import FAMILIES
from solver.game.cards import PACK
from solver.game.rules import OPTIONS, Rules
from solver.search.limits import Limits
from solver.study.database import (
    StoreConnection,
    reading,
    rules_text,
    store_errors,
    stored_values,
    writer,
)
from solver.study.deals import Deals, DealSource
from solver.study.errors import StoreError
from solver.study.jobs import (
    FIELDS,
    KINDS,
    LOST,
    MISSING,
    ROW,
    Budget,
    Job,
    Mask,
    Numbers,
    Rows,
    missing_rows,
)

Span = tuple[int, int]  # The first and last deal number.

BLOCK_SIZE = 4096  # Block n holds the deals from n * BLOCK_SIZE on.
_MIN_PACKED = 256  # Fewer rows of a block are quicker to save one by one than to pack.
_NAMES = ", ".join(FIELDS)
_LOOSE = "FROM results WHERE job = ? AND deal BETWEEN ? AND ?"
_NEXT = (
    f"SELECT min(deal) {_LOOSE} UNION ALL SELECT min(block) * {BLOCK_SIZE} FROM packs "
    f"WHERE job = ? AND block BETWEEN ? / {BLOCK_SIZE} AND ? / {BLOCK_SIZE}"
)
_WRITE = f"REPLACE INTO results (job, deal, {_NAMES}) VALUES (?, ?{', ?' * len(FIELDS)})"


class StoredJob(NamedTuple):
    """A job on one source of deals: its number in the store, and the deals asked of it."""

    key: int
    job: Job
    source: DealSource
    source_key: int
    spans: tuple[Span, ...]


@contextmanager
def open_store(path: str | os.PathLike[str] | None, *, write: bool) -> Iterator["Store"]:
    """Open a store, or a temporary one for `None`. Its faults raise `StoreError`."""
    file = None if path is None else Path(path)
    with store_errors(file):
        if file is not None and (file.exists() or not write):
            with reading(file, to_write=write) as connection:
                store = Store(connection, file)
                store.check()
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

    def check(self) -> None:
        """Find any damage that SQLite itself does not see."""
        self.jobs()
        self.budgets()
        with stored_values():
            for block, checksum, data in self._connection.execute(
                "SELECT block, checksum, data FROM packs"
            ):
                if zlib.crc32(data) != checksum:
                    raise ValueError(f"the rows from deal {block * BLOCK_SIZE} on are altered")

    def register(self, deals: Deals, jobs: Sequence[Job]) -> list[StoredJob]:
        """Record that these jobs are asked of these deals.

        Jobs of another kind than the first only serve it, as a ceiling does: they get no plan.
        """
        stored = []
        span = deals.first, deals.last
        with self._connection.transaction():
            source = self._source_key(deals)
            for job in jobs:
                texts = {"rules": rules_text(job.rules), "seed": str(job.seed)}
                key = self._key("jobs", asdict(job) | texts | {"source": source})
                if job.kind == jobs[0].kind:
                    self._connection.execute("REPLACE INTO plans VALUES (NULL,?,?,?)", (key, *span))
                stored.append(StoredJob(key, job, deals.source, source, (span,)))
        return stored

    def budget_key(self, budget: Budget) -> int:
        with self._connection.transaction():
            return self._key("budgets", asdict(budget.limits) | {"version": budget.version})

    def budgets(self) -> dict[int, Budget]:
        found = self._connection.execute(
            "SELECT id, timeout, max_nodes, memory, version FROM budgets"
        )
        with stored_values():
            return {
                key: Budget(Limits(timeout=timeout, max_nodes=nodes, memory=memory), version)
                for key, timeout, nodes, memory, version in found
            }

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
            return [self._stored_job(row, sources[row["source"]]) for row in found]

    def read(self, jobs: Sequence[StoredJob], first: int, last: int) -> Rows:
        """The rows of deals `first` to `last` of one block, with `MISSING` where there is none."""
        rows = missing_rows(len(jobs), last - first + 1)
        block, start = divmod(first, BLOCK_SIZE)
        with stored_values():
            for job, own in zip(jobs, rows, strict=True):
                # Loose rows first, so that none is missed if another run packs them meanwhile.
                found = self._connection.execute(
                    f"SELECT deal, {_NAMES} {_LOOSE}", (job.key, first, last)
                )
                loose = np.fromiter(chain.from_iterable(found), "<i8").reshape(-1, 1 + len(FIELDS))
                for (data,) in self._connection.execute(
                    "SELECT data FROM packs WHERE job = ? AND block = ?", (job.key, block)
                ):
                    unpack_rows(data, own, start)
                if len(loose):
                    own[loose[:, 0] - first] = loose[:, 1:].copy().view(ROW)[:, 0]
        return rows

    def write(self, jobs: Sequence[StoredJob], numbers: Numbers, rows: Rows, chosen: Mask) -> None:
        """Save the chosen rows of some rising deal numbers of one block."""
        with self._connection.transaction():
            for job, own, wanted in zip(jobs, rows, chosen, strict=True):
                if wanted.any():
                    self._write(job, numbers[wanted], own[wanted])

    def blocks(self, jobs: Sequence[StoredJob]) -> Iterator[tuple[Numbers, Rows]]:
        """The rows of jobs on one source, in deal order. Blocks without rows are skipped."""
        for first, last in join_spans([span for job in jobs for span in job.spans]):
            while first <= last and (start := self._next_deal(jobs, first, last)) is not None:
                end = min(block_end(start), last)
                yield start + np.arange(end - start + 1), self.read(jobs, start, end)
                first = end + 1

    def _write(self, job: StoredJob, numbers: Numbers, rows: Rows) -> None:
        first, last = int(numbers[0]), int(numbers[-1])
        whole = job.key, first - first % BLOCK_SIZE, block_end(first)
        (loose,) = self._connection.execute(f"SELECT count(*) {_LOOSE}", whole).fetchone()
        if is_packed := loose + len(numbers) >= _MIN_PACKED:
            _, first, last = whole
        (saved,) = self.read([job], first, last)
        is_news = _supersedes(rows, saved[numbers - first])
        numbers, rows = numbers[is_news], rows[is_news]
        if is_packed:
            saved[numbers - first] = rows
            data = pack_rows(saved)
            values = job.key, first // BLOCK_SIZE, zlib.crc32(data), data
            self._connection.execute("REPLACE INTO packs VALUES (?, ?, ?, ?)", values)
            self._connection.execute(f"DELETE {_LOOSE}", whole)
        else:
            each = zip(numbers.tolist(), rows.tolist(), strict=True)
            self._connection.executemany(_WRITE, ((job.key, deal, *row) for deal, row in each))

    def _next_deal(self, jobs: Sequence[StoredJob], first: int, last: int) -> int | None:
        """A deal from `first` to `last` before which there is no row, if there are rows."""
        found = (self._connection.execute(_NEXT, (job.key, first, last) * 2) for job in jobs)
        starts = [max(deal, first) for (deal,) in chain.from_iterable(found) if deal is not None]
        return min(starts, default=None)

    def _key(self, table: str, fields: Mapping[str, object]) -> int:
        """The id of the row with these fields, which is added if it is new."""
        values = tuple(fields.values())
        match = " AND ".join(f"{name} IS ?" for name in fields)
        found = self._connection.execute(f"SELECT id FROM {table} WHERE {match}", values).fetchone()
        if found:
            return int(found[0])
        marks = ", ".join("?" * len(fields))
        insert = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({marks})"
        return self._connection.execute(insert, values).lastrowid or 0

    def _source_key(self, deals: Deals) -> int:
        """A list is known by its cards. One that begins with a stored list continues it."""
        name = deals.source.name.encode(errors="replace").decode()
        if not deals.source.listed:
            return self._key("sources", {"name": name, "digest": None})
        size = len(deals.packs) // len(PACK)
        shorter = "SELECT id, size, digest FROM sources WHERE size <= ? ORDER BY size DESC"
        found = self._connection.execute(shorter, (size,)).fetchall()
        key = next((key for key, known, digest in found if deals.digest(known) == digest), None)
        values = key, name, size, deals.digest(size), json.dumps([*deals.source.labels.values()])
        replace = "REPLACE INTO sources (id, name, size, digest, labels) VALUES (?, ?, ?, ?, ?)"
        return self._connection.execute(replace, values).lastrowid or 0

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
        )
        plans = self._connection.execute("SELECT first, last FROM plans WHERE job = ?", [row["id"]])
        spans = join_spans([(int(first), int(last)) for first, last in plans])
        return StoredJob(row["id"], job, source, row["source"], spans)


def _supersedes(new: Rows, old: Rows) -> Mask:
    """Two runs may share a store, and what one found must not be replaced by less."""
    keeps_verdict = (new["outcome"] >= LOST) & (new["verified"] >= old["verified"])
    keeps_bound = (new["home_bound"] <= old["home_bound"]) | (old["outcome"] == MISSING)
    keeps_cards = keeps_bound & (new["home"] >= old["home"])
    supersedes: Mask = (keeps_verdict | (old["outcome"] < LOST)) & keeps_cards
    return supersedes


def pack_rows(rows: Rows) -> bytes:
    """Rows in under 4 bytes each, since like bytes are compressed side by side.

    Plane i is byte i of every row, with `outcome` counted from `MISSING`. A bit for each plane
    says whether any of it is not zero, and zlib's stream of those planes follows.
    """
    rows = rows.copy()
    rows["outcome"] -= MISSING
    used = np.bitwise_or.reduce(rows.view("<i8").reshape(len(rows), -1)).view(np.uint8) != 0
    planes = rows.view(np.uint8).reshape(len(rows), -1).T[used]
    stream = zlib.compressobj(strategy=zlib.Z_RLE)
    parts = (stream.compress(plane.tobytes()) + stream.flush(zlib.Z_BLOCK) for plane in planes)
    return b"".join([np.packbits(used).tobytes(), *parts, stream.flush()])


def unpack_rows(data: bytes, rows: Rows, start: int) -> None:
    """Fill missing rows from the packed ones, from row `start` on."""
    used = np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8, len(FIELDS))))
    planes = np.frombuffer(zlib.decompress(data[len(FIELDS) :]), np.uint8)
    rows["outcome"] = 0
    cells = rows.view(np.uint8).reshape(len(rows), -1)
    for index, plane in zip(used, planes.reshape(len(used), -1), strict=True):
        cells[:, index] = plane[start : start + len(rows)]
    rows["outcome"] += MISSING


def block_end(deal: int) -> int:
    """The last deal of this deal's block."""
    return deal - deal % BLOCK_SIZE + BLOCK_SIZE - 1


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


def spans_without(spans: Sequence[Span], others: Sequence[Span]) -> tuple[Span, ...]:
    for start, end in others:
        parts = (
            ((first, min(last, start - 1)), (max(first, end + 1), last)) for first, last in spans
        )
        spans = [(first, last) for first, last in chain.from_iterable(parts) if first <= last]
    return tuple(spans)
