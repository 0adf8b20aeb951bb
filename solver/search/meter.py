"""The effort spent on one deal, over all the searches that it takes."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from numba.core import event

from solver.search.limits import Limits
from solver.search.result import Limit

_REPORT_INTERVAL = 0.05
_SLICE = 20_000  # Nodes between looks at the time: about a hundredth of a second.


class LimitReached(Exception):
    """Unwinds a search. It never reaches the user."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit: Limit = limit


class _Stopwatch(threading.local):
    """Each thread's time, which stands still while that thread compiles or loads a kernel."""

    depth = 0
    idle = stopped = 0.0

    def read(self) -> float:
        return time.monotonic() - self.idle


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _event: object) -> None:
        if _STOPWATCH.depth == 0:
            _STOPWATCH.stopped = time.monotonic()
        _STOPWATCH.depth += 1

    def on_end(self, _event: object) -> None:
        _STOPWATCH.depth -= 1
        if _STOPWATCH.depth == 0:
            _STOPWATCH.idle += time.monotonic() - _STOPWATCH.stopped


_STOPWATCH = _Stopwatch()
event.register("numba:compiler_lock", _CompileListener())


_watcher: ContextVar[Callable[[], object] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(check: Callable[[], object]) -> Iterator[None]:
    """Have every meter made in this block call `check` every so often. It may raise to stop."""
    token = _watcher.set(check)
    try:
        yield
    finally:
        _watcher.reset(token)


class Meter:
    """Counts nodes and time against the limits, and calls `report` every so often."""

    def __init__(self, limits: Limits, report: Callable[[], object] | None = None) -> None:
        self.limits = limits
        self.nodes = 0
        self._listeners = [listener for listener in (_watcher.get(), report) if listener]
        self._started = self._reported = _STOPWATCH.read()

    @property
    def seconds(self) -> float:
        return _STOPWATCH.read() - self._started

    def tick(self) -> None:
        """Report progress, if that is due."""
        if self._listeners and _STOPWATCH.read() - self._reported >= _REPORT_INTERVAL:
            for listener in self._listeners:
                listener()
            self._reported = _STOPWATCH.read()

    def allowance(self) -> int:
        """How many nodes to search before asking again. Raises `LimitReached` if none."""
        self.tick()
        if self.limits.timeout is not None and self.seconds >= self.limits.timeout:
            raise LimitReached("timeout")
        if self.limits.max_nodes is None:
            return _SLICE
        if self.nodes >= self.limits.max_nodes:
            raise LimitReached("nodes")
        return min(_SLICE, self.limits.max_nodes - self.nodes)
