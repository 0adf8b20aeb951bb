"""Where tasks run: threads, processes, or the caller's executor."""

import multiprocessing
import os
import platform
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import psutil

import solver
from solver.game.values import whole_number
from solver.jit.digest import package_digest
from solver.study.errors import WorkerError, notify

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_WORKERS = 4096
_MAX_WINDOWS_PROCESSES = 61  # `ProcessPoolExecutor` refuses more.


class TaskControl(threading.Event):
    """Asks running tasks to stop. It reaches threads only: another process gets a blank copy."""

    def check(self, _nodes: int = 0) -> None:
        if self.is_set():
            raise CancelledError

    def notify(self, text: str) -> None:
        """Tell the user something from inside a task."""
        notify(text)

    def __reduce__(self) -> tuple[type["TaskControl"], tuple[()]]:
        return TaskControl, ()


class WorkerPool:
    """An executor, the tasks that it runs at once, and its bytes of memory if it is our own."""

    def __init__(self, executor: Executor, size: int, memory: int | None) -> None:
        self.executor, self.size, self.memory = executor, size, memory

    @property
    def is_own(self) -> bool:
        """Whether these are our own threads or processes, on this machine."""
        return self.memory is not None

    def searches_at_once(self, memory: int) -> int:
        """How many searches fit side by side, if each may grow to this many bytes."""
        return self.size if self.memory is None else max(1, min(self.size, self.memory // memory))

    def submit(
        self, function: Callable[..., Any], *arguments: Any, control: TaskControl
    ) -> Future[Any]:
        """Start `function(*arguments, control)`."""
        if not self.is_own:
            function = partial(_run_checked, code_digest(), function)
        try:
            return self.executor.submit(function, *arguments, control)
        except RuntimeError as error:
            raise WorkerError(f"the workers take no more tasks: {error}") from error

    def result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except Exception as error:
            from_dask = type(error).__module__.partition(".")[0] == "distributed"
            if from_dask or isinstance(error, BrokenExecutor | CancelledError):
                cause = str(error) or "a task was cancelled"
                raise WorkerError(f"the workers were lost: {cause}") from error
            raise

    def check(self) -> None:
        """Called while no task ends. Raises `WorkerError` if none ever will."""


def code_digest() -> str:
    """What must be the same on every worker: our code, and the Python that runs it."""
    python = ".".join(platform.python_version_tuple()[:2])
    return f"{solver.__version__}+{package_digest()} on Python {python}"


def check_code(digest: str) -> None:
    """On a worker: refuse to work for a study whose code is not this worker's."""
    if code_digest() != digest:
        raise WorkerError(
            f"a worker on {platform.node()} has another version of klondike-solver "
            f"({code_digest()}, not {digest}): install the same on every machine, and restart "
            "the workers"
        )


def _run_checked(digest: str, function: Callable[..., Answer], *arguments: Any) -> Answer:
    check_code(digest)
    return function(*arguments)


def worker_count(workers: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, 1, MAX_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Answer], items: Iterable[Item], workers: int | None = None
) -> Iterator[Answer]:
    """`map` on threads. It reads only a few items ahead, so `items` may be endless."""
    with thread_pool(workers) as pool:
        waiting: deque[Future[Answer]] = deque()
        for item in items:
            waiting.append(pool.executor.submit(function, item))
            if len(waiting) >= 2 * pool.size:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def thread_pool(workers: int | None) -> Iterator[WorkerPool]:
    """Threads, which suit the kernels: they release the GIL."""
    size = worker_count(workers)
    executor = ThreadPoolExecutor(size, thread_name_prefix="klondike")
    try:
        yield WorkerPool(executor, size, _machine_memory())
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


@contextmanager
def process_pool(workers: int | None) -> Iterator[WorkerPool]:
    """Processes, for work in plain Python. They end with the block, or with this process."""
    size = min(
        worker_count(workers), _MAX_WINDOWS_PROCESSES if sys.platform == "win32" else MAX_WORKERS
    )
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield WorkerPool(executor, size, _machine_memory())
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.terminate()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and end when it does, however it dies."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _machine_memory() -> int:
    """The bytes that searches may fill together: three quarters of this machine's memory."""
    return psutil.virtual_memory().total * 3 // 4
