"""Follow Numba as it compiles: to tell the user, and to keep that time out of a search's."""

import threading
import time
from collections.abc import Callable

from numba.core import event


class _FirstCompile(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[], None]) -> None:
        self._waiting = [tell]

    def on_start(self, _event: object) -> None:
        while self._waiting:
            self._waiting.pop()()

    def on_end(self, _event: object) -> None:
        pass


def on_compile(listener: Callable[[], None]) -> None:
    """Call `listener` once, when a kernel is first missing from the cache."""
    event.register("numba:compile", _FirstCompile(listener))


class _Stopwatch(threading.local, event.Listener):  # type: ignore[misc]
    """Each thread's time, which stands still while that thread compiles or loads a kernel."""

    depth = 0
    idle = stopped = 0.0

    def on_start(self, _event: object) -> None:
        if self.depth == 0:
            self.stopped = time.perf_counter()
        self.depth += 1

    def on_end(self, _event: object) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.idle += time.perf_counter() - self.stopped


_STOPWATCH = _Stopwatch()
event.register("numba:compiler_lock", _STOPWATCH)


def search_seconds() -> float:
    """A clock that leaves out the time this thread spends compiling or loading kernels."""
    return time.perf_counter() - _STOPWATCH.idle
