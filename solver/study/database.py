"""A store's SQLite file: opening it, without harming a file that is not ours."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from solver.study.errors import StoreError, notify
from solver.study.schema import APPLICATION_ID, FORMAT_VERSION, check_records, upgrade

_WAIT_SECONDS, _QUIET_SECONDS = 60, 3


class StoreConnection(sqlite3.Connection):
    """Waits for locks in Python. SQLite's own wait is deaf to Ctrl-C, and skips some locks."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        start, is_announced = time.monotonic(), False
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                waited = time.monotonic() - start
                if _code(error) != sqlite3.SQLITE_BUSY or waited > _WAIT_SECONDS:
                    raise
            if waited > _QUIET_SECONDS and not is_announced:
                notify(f"Another program has locked the store. Waiting up to {_WAIT_SECONDS} s.")
                is_announced = True
            time.sleep(0.02)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none, with other writers kept waiting."""
        with self:
            self.execute("BEGIN IMMEDIATE")
            yield
            self.execute("COMMIT")


@contextmanager
def reading(path: Path, *, to_write: bool = False) -> Iterator[StoreConnection]:
    """One checked view of a store, in today's format, while a run may go on writing it."""
    _check_path(path, to_write)
    with ExitStack() as stack:
        with stored_values():
            connection = stack.enter_context(closing(_reader(path.resolve())))
            version = _checked_version(connection, path, blank_allowed=to_write)
            if version < FORMAT_VERSION:
                connection = stack.enter_context(closing(_copy(connection)))
                with connection.transaction():
                    upgrade(connection, version)
            check_records(connection)
        yield connection


def writer(path: Path | None) -> StoreConnection:
    """Make a store, or open one that `reading` has passed. `None` is a temporary one."""
    if path is not None:
        _check_path(path, write=True)
    with ExitStack() as on_failure:
        connection = _open(path and path.resolve(), "mode=rwc")
        on_failure.callback(connection.close)
        if path is not None and connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # The switch writes one page. Without a journal, a kill leaves nothing to repair.
            connection.execute("PRAGMA journal_mode = MEMORY")
            if connection.execute("PRAGMA journal_mode = WAL").fetchone() != ("wal",):
                connection.execute("PRAGMA journal_mode = DELETE")
        connection.execute("PRAGMA synchronous = NORMAL")
        with connection.transaction():
            version = _identity(connection)[1]
            if path is not None and 0 < version < FORMAT_VERSION:
                kept = _keep_copy(path, version)
                notify(f"Upgrading {path} to format {FORMAT_VERSION}. {kept} is a copy as it was.")
            if version < FORMAT_VERSION:
                upgrade(connection, version)
        on_failure.pop_all()
    return connection


@contextmanager
def store_errors(path: Path | None) -> Iterator[None]:
    """Turn SQLite's errors into a `StoreError` that names the file and the cause."""
    name = "the temporary store" if path is None else path
    try:
        yield
    except sqlite3.Error as error:
        code = _code(error)
        if code == sqlite3.SQLITE_NOTADB:
            raise StoreError(f"{name} is not a klondike store") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            kept = "" if path is None else "What was saved is kept. "
            raise StoreError(
                f"cannot write to {name}: the disk is full or failing ({error}). "
                f"{kept}Make room and run the same command again"
            ) from None
        if code == sqlite3.SQLITE_BUSY:
            raise StoreError(f"{name} is locked by another program") from None
        if code in (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CONSTRAINT):
            raise StoreError(f"{name} is damaged: {error}") from None
        raise StoreError(f"cannot open {name}: {error}") from None


@contextmanager
def stored_values() -> Iterator[None]:
    """Blame the file for values that we could not have written."""
    try:
        yield
    except StoreError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise sqlite3.DatabaseError(error) from None


def file_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so the server of a network path is part of the path."""
    text = path.as_posix()
    return f"file://{'' if text.startswith('/') else '/'}{quote(os.fsencode(text), '/:')}"


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _check_path(path: Path, write: bool) -> None:
    if not path.exists():
        if not write:
            raise StoreError(f"{path} does not exist")
        if not path.parent.is_dir():
            raise StoreError(f"cannot make {path}: there is no folder {path.parent}")
    elif not path.is_file():
        raise StoreError(f"{path} is not a file")
    elif write and not os.access(path, os.W_OK):
        raise StoreError(f"cannot write to {path}: it is read-only")
    elif path.stat().st_size == 1:  # SQLite takes any file of one byte for an empty one.
        raise StoreError(f"{path} is not a klondike store")


def _open(path: Path | None, options: str = "") -> StoreConnection:
    uri = "" if path is None else f"{file_uri(path)}?{options}"
    return sqlite3.connect(
        uri, uri=True, timeout=0.1, isolation_level=None, factory=StoreConnection
    )


def _reader(path: Path) -> StoreConnection:
    """A connection that changes no byte of the file, and leaves no new file beside it.

    Without the right to write, SQLite can take no lock on a store that has no log. Then the file
    is copied, and copied again if a run began or ended meanwhile.
    """
    while True:
        before = has_log, *_ = _file_state(path)
        try:
            if has_log:
                return _view(path, "mode=ro")  # A connection that could write would fold it in.
            if os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
                return _view(path, "mode=rw")  # A read-only one would not remove its empty log.
            with closing(_open(path, "immutable=1")) as unlocked:
                copy = _copy(unlocked)
            if _file_state(path) == before:
                return copy
            copy.close()
        except sqlite3.Error:
            if _file_state(path) == before:
                raise


def _file_state(path: Path) -> tuple[bool, int, int]:
    has_log = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
    status = path.stat()
    return has_log, status.st_size, status.st_mtime_ns


def _view(path: Path, options: str) -> StoreConnection:
    connection = _open(path, options)
    try:
        connection.execute("PRAGMA query_only = ON")
        connection.execute("BEGIN")
        _identity(connection)  # The first read fixes what the transaction sees.
    except BaseException:
        connection.close()
        raise
    return connection


def _copy(connection: StoreConnection) -> StoreConnection:
    copy = _open(None)
    connection.backup(copy)
    return copy


def _keep_copy(path: Path, version: int) -> Path:
    """Copy a store that we hold locked, under a name that is free. A kill leaves no part of one."""
    names = (f"{path.name}.format-{version}{f'-{n}' if n > 1 else ''}.bak" for n in count(1))
    kept = next(path.with_name(name) for name in names if not os.path.lexists(path.with_name(name)))
    try:
        with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
            partial = Path(folder, "copy").resolve()
            with closing(_view(path.resolve(), "mode=ro")) as old, closing(_open(partial)) as new:
                old.backup(new)
            shutil.copymode(path, partial)
            return partial.rename(kept)
    except OSError as error:
        raise StoreError(f"cannot copy {path} before its upgrade: {error.strerror}") from None


def _identity(connection: StoreConnection) -> tuple[int, int, int]:
    """The application's mark, the format's version and the number of tables, read at one time."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    return application, version, tables


def _checked_version(connection: StoreConnection, path: Path, *, blank_allowed: bool) -> int:
    application, version, _ = identity = _identity(connection)
    if identity == (0, 0, 0):
        if blank_allowed:
            return 0
        raise StoreError(f"{path} is empty: it holds no results")
    if application != APPLICATION_ID:
        raise StoreError(f"{path} is not a klondike store, but another program's database")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has the newer store format {version}, and this version reads up to "
            f"{FORMAT_VERSION}: upgrade klondike-solver"
        )
    (finding,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if finding != "ok" or version < 1:
        cause = finding.splitlines()[-1] if version > 0 else "it states no format"
        raise StoreError(f"{path} is damaged: {cause}")
    return version
