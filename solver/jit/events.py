"""Follow the loading of kernels: to tell the user, and to keep that time out of a search's."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


def on_compile(listener: Callable[[], None]) -> None:
    """Call `listener` once, when a kernel first has to be compiled by Numba, which is slow."""
    _listeners.append(listener)


def announce_compile() -> None:
    while _listeners:
        _listeners.pop()()


class _Paused(threading.local):
    seconds = 0.0


_paused = _Paused()


@contextmanager
def clock_paused() -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    finally:
        _paused.seconds += time.perf_counter() - started


def search_seconds() -> float:
    """A clock that leaves out the time this thread spends compiling or loading kernels."""
    return time.perf_counter() - _paused.seconds
