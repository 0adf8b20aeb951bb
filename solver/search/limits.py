"""Bounds on the search of one deal, and the meter that holds all its searches to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from solver.game.errors import InvalidOptionError
from solver.game.values import seconds, whole_number

Limit = Literal["timeout", "nodes", "memory", "interrupt"]

LEAST_MEMORY = 2**20
_LARGEST = 2**62
_REPORT_INTERVAL = 0.05
_SLICE = 20_000  # Nodes between looks at the time: about a hundredth of a second.


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on the search of each deal, not on the game. Reaching one gives `unknown`.

    Attributes:
        timeout: Seconds, or `None`. Results that it cuts short differ from machine to machine.
        max_nodes: Positions searched, or `None`.
        memory: Bytes for the search's tables, at least 1 MB.
    """

    timeout: float | None = None
    max_nodes: int | None = None
    memory: int = 2 * 2**30

    def __post_init__(self) -> None:
        checked: dict[str, object] = {"memory": whole_number("memory", self.memory, 1, _LARGEST)}
        if self.memory < LEAST_MEMORY:
            raise InvalidOptionError(f"memory must be at least 1MB, not {self.memory} bytes")
        if self.timeout is not None:
            checked["timeout"] = seconds("timeout", self.timeout)
        if self.max_nodes is not None:
            checked["max_nodes"] = whole_number("max_nodes", self.max_nodes, 1, _LARGEST)
        for name, value in checked.items():
            object.__setattr__(self, name, value)


DEFAULT_LIMITS = Limits()


class LimitReached(Exception):
    """Unwinds a search. It never reaches the user."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit: Limit = limit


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
        from solver.jit import search_seconds  # Not at the top: reading options needs no NumPy.

        self.limits, self._clock = limits, search_seconds
        self.nodes = 0
        self._listeners = [listener for listener in (_watcher.get(), report) if listener]
        self._started = self._reported = self._clock()

    @property
    def seconds(self) -> float:
        return self._clock() - self._started

    def add(self, nodes: int, seconds: float) -> None:
        """Count a search that was made before the meter."""
        self.nodes += nodes
        self._started -= seconds

    def tick(self) -> None:
        """Report progress, if that is due."""
        if self._listeners and self._clock() - self._reported >= _REPORT_INTERVAL:
            for listener in self._listeners:
                listener()
            self._reported = self._clock()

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
