"""The tables of a store, their checksums, and the way up from each earlier format."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import groupby
from typing import Any

from solver.game.rules import OPTIONS, Rules, rule_fields
from solver.study.jobs import FIELDS, LOST, OPEN, WON, missing_rows
from solver.study.packs import BLOCK_SIZE, block_start, pack_rows

APPLICATION_ID = int.from_bytes(b"Klon")
FORMAT_VERSION = 3

# Every record also has an `id`, and a `checksum` of all its other columns.
# sources   A family of numbers, or a list, which is known by the `digest` of its `size` deals.
# jobs      A `Job` on one source.
# plans     The deals that a run asked of a job, so that a report can tell an unfinished one.
# packs     A job's rows from deal `first` on. A later pack is merged over an earlier one.
# features  The value of a feature in each of a job's deals: `data` holds indexes into `seen`.
_COLUMNS = {
    "sources": "name TEXT, size INTEGER, digest TEXT, labels TEXT",
    "jobs": "source INTEGER, kind TEXT, rules TEXT, player TEXT, code TEXT, seed TEXT, "
    "stock_known INTEGER, restarts INTEGER, search TEXT",
    "budgets": "timeout REAL, max_nodes INTEGER, memory INTEGER, version TEXT",
    "plans": "job INTEGER, first INTEGER, last INTEGER, extras TEXT DEFAULT '{}'",
    "packs": "job INTEGER, first INTEGER, data BLOB",
    "features": "job INTEGER, name TEXT, first INTEGER, last INTEGER, seen TEXT, data BLOB",
}
_SCHEMA = [
    *(
        f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns}, checksum INTEGER)"
        for table, columns in _COLUMNS.items()
    ),
    "CREATE UNIQUE INDEX plans_by_job ON plans (job, first, last, extras)",
    "CREATE INDEX packs_by_deal ON packs (job, first)",
    "CREATE INDEX features_by_deal ON features (job, name, first)",
]
_OLD_FIELDS = 8  # A row of formats 1 and 2 has the first so many of `FIELDS`.


def rules_text(rules: Rules) -> str:
    return json.dumps(rule_fields(rules), sort_keys=True)


def put(connection: sqlite3.Connection, table: str, record: Mapping[str, object]) -> int:
    """Add or replace a record, under its checksum. Returns its id."""
    names, marks = ", ".join(record), ", ".join("?" * len(record))
    added = connection.execute(
        f"REPLACE INTO {table} ({names}) VALUES ({marks})", [*record.values()]
    )
    key = added.lastrowid or 0
    *values, _ = connection.execute(f"SELECT * FROM {table} WHERE id = ?", [key]).fetchone()
    connection.execute(f"UPDATE {table} SET checksum = ? WHERE id = ?", (_checksum(values), key))
    return key


def check_records(connection: sqlite3.Connection) -> None:
    """Raise `ValueError` unless the tables and all their records are as we wrote them."""
    if not set(_SCHEMA) <= {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master")}:
        raise ValueError("its tables are not those of a store")
    for table in _COLUMNS:
        with closing(connection.execute(f"SELECT * FROM {table}")) as records:
            for *values, checksum in records:
                if checksum != _checksum(values):
                    raise ValueError(f"record {values[0]} of its {table} fails its checksum")


def _checksum(values: list[object]) -> int:
    # `ascii`, unlike `repr`, does not depend on the version of Unicode.
    return zlib.crc32(b",".join(v if isinstance(v, bytes) else ascii(v).encode() for v in values))


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """Bring a blank database (version 0) or an older store to today's format, in a transaction."""
    small = ["sources", "jobs", "budgets", "plans"]
    old_tables = {0: [], 1: [*small, "results"], 2: [*small, "results", "packs"]}[version]
    for table in old_tables:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in _SCHEMA:
        connection.execute(statement)
    if version == 2:
        _move_old_packs(connection)
    if version > 0:
        _pack_old_results(connection)
        for table in small:
            for record in _records(connection, f"old_{table}"):
                is_old_job = (version, table) == (1, "jobs")
                put(connection, table, _with_rules_as_text(record) if is_old_job else record)
    for table in old_tables:
        connection.execute(f"DROP TABLE old_{table}")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _records(connection: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    found = connection.execute(f"SELECT * FROM {table}")
    found.row_factory = sqlite3.Row
    return map(dict, found)


def _with_rules_as_text(job: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a column for each rule."""
    job["take_back"] = bool(job["take_back"])
    job["rules"] = rules_text(Rules(**{name: job.pop(name) for name in OPTIONS if name in job}))
    return job


def _move_old_packs(connection: sqlite3.Connection) -> None:
    """Format 2 packed whole blocks of shorter rows, with a checksum of the rows alone."""
    for old in _records(connection, "old_packs"):
        first, data = old["block"] * BLOCK_SIZE, old["data"]
        if zlib.crc32(data) != old["checksum"]:
            raise ValueError(f"the rows from deal {first} on fail their checksum")
        data = data[:_OLD_FIELDS].ljust(len(FIELDS), b"\0") + data[_OLD_FIELDS:]
        put(connection, "packs", {"job": old["job"], "first": first, "data": data})


def _pack_old_results(connection: sqlite3.Connection) -> None:
    """Format 1 kept every row as a record of its own, and format 2 the rows not yet packed."""
    results = _records(connection, "old_results ORDER BY job, deal")
    for (job, first), group in groupby(results, lambda old: (old["job"], block_start(old["deal"]))):
        (rows,) = missing_rows(1, BLOCK_SIZE)
        for old in group:
            outcome, *counts = values = tuple(old.get(name, 0) for name in FIELDS)
            if outcome not in (WON, LOST, OPEN) or any(type(n) is not int or n < 0 for n in counts):
                raise ValueError(f"deal {old['deal']} has an impossible value")
            rows[old["deal"] - first] = values
        put(connection, "packs", {"job": job, "first": first, "data": pack_rows(rows)})
