"""How many searches run at once. This bounds the server's memory and keeps its answers quick.

Every `solve` starts in the quick pool. One that proves hard must change to the long pool, so hard
deals never fill the places that easy ones need. Hints and reviews have a pool of their own.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import BoundedSemaphore

MAX_WAIT = 0.5
QUICK_SECONDS = 0.25


class BusyError(Exception):
    """The server has no room for this search now."""


class SearchPool:
    """Room for `places` searches, and for `queue` more to wait briefly."""

    def __init__(self, work: str, *, places: int, queue: int = 0) -> None:
        self.places = places
        self.requests = places + queue
        self._work = work
        self._admitted = BoundedSemaphore(self.requests)
        self._running = BoundedSemaphore(places)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, or raise `BusyError`."""
        with self._holding(self._admitted, 0), self._holding(self._running, MAX_WAIT):
            yield

    @contextmanager
    def _holding(self, room: BoundedSemaphore, wait: float) -> Iterator[None]:
        if not room.acquire(timeout=wait):
            raise BusyError(f"the server is busy with other {self._work}: try again in a moment")
        try:
            yield
        finally:
            room.release()


class Capacity:
    """All the pools of one server."""

    def __init__(self) -> None:
        self.quick = SearchPool("deals", places=4, queue=16)
        self.long = SearchPool("hard deals", places=2)
        self.advice = SearchPool("hints and reviews", places=2, queue=4)
        pools = (self.quick, self.long, self.advice)
        self.places = sum(pool.places for pool in pools)
        self.requests = sum(pool.requests for pool in pools)

    @contextmanager
    def solving(self) -> Iterator[Callable[[], None]]:
        """Hold a quick place. Call what this yields for as long as the deal is not settled."""
        with ExitStack() as quick, ExitStack() as long:
            quick.enter_context(self.quick.place())
            # This thread's own time, so that a loaded machine makes no deal look hard.
            hard_from = time.thread_time() + QUICK_SECONDS

            def still_searching() -> None:
                nonlocal hard_from
                if time.thread_time() >= hard_from:
                    hard_from = float("inf")
                    long.enter_context(self.long.place())
                    quick.close()

            yield still_searching
