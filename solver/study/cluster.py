"""Run tasks on a Dask cluster, whose workers may die, stall, or hold other code than ours."""

import logging
import platform
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from typing import Any

from distributed import Client

from solver.study.cluster_tasks import CALL, pickled
from solver.study.errors import WorkerError, notify
from solver.study.workers import TaskControl, WorkerPool, code_digest, worker_count

_CONNECT_SECONDS = 10
_WAIT_SECONDS = 60  # For a worker that can work, and for the scheduler's answer.
_SILENT_SECONDS = 10  # A worker reports to the scheduler about twice a second.
_POLL_SECONDS = 2


@contextmanager
def cluster_pool(cluster: Any, workers: int | None) -> Iterator[WorkerPool]:
    """The workers at a scheduler's address, or of a client, which is left running."""
    opened = connect(cluster) if isinstance(cluster, str) else nullcontext(cluster)
    with opened as client, closing(ClusterPool(client, workers)) as pool:
        yield pool


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at this address. Dask's own log gives way to our messages."""
    with ExitStack() as stack:
        for name in [*logging.root.manager.loggerDict]:
            if name.startswith(("distributed", "tornado", "asyncio")):
                logger = logging.getLogger(name)
                stack.callback(logger.setLevel, logger.level)
                logger.setLevel(logging.CRITICAL + 1)
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise WorkerError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close()  # type: ignore[no-untyped-call]


class ClusterPool(WorkerPool):
    """The workers of a Dask client. Making it waits for one, and checks the code of all.

    Dask leaves a task with a worker that is paused or stopped. So the futures that this gives are
    its own, and it sends such a task again, to another worker.
    """

    def __init__(self, client: Any, workers: int | None) -> None:
        self._client = client
        self._topic = f"klondike-{uuid.uuid4()}"
        self._address = getattr(client.scheduler, "address", None)
        self._polled = 0.0
        self._threads: dict[str, int] = {}  # Of each worker that can work, by its address.
        self._stalled: dict[str, str] = {}  # What is wrong with each of the others.
        self._heard: dict[str, tuple[float, float]] = {}  # Its last report, and when we saw that.
        self._sent: dict[Future[Any], tuple[bytes, Any]] = {}  # The task, and Dask's future.
        size = None if workers is None else worker_count(workers)
        self._check_workers()
        super().__init__(client, size or sum(self._threads.values()), None)
        with self._scheduler_errors():
            client.subscribe_topic(self._topic, lambda event: notify(event[1]["text"]))

    def close(self) -> None:
        with suppress(Exception):  # Nothing is left to undo if the scheduler is gone.
            self._client.cancel([remote for _, remote in self._sent.values()])
            self._client.unsubscribe_topic(self._topic)

    def submit(
        self, function: Callable[..., Any], *arguments: Any, control: TaskControl
    ) -> Future[Any]:
        """The scheduler sees only bytes, so it needs neither our package nor the user's code."""
        future: Future[Any] = Future()
        self._send(future, pickled((function, arguments)))
        self.check()
        return future

    def result(self, future: Future[Any]) -> Any:
        with self._scheduler_errors():
            try:
                return super().result(future)
            except ImportError as error:
                raise _not_installed("a worker", error) from None
            finally:
                del self._sent[future]

    def check(self) -> None:
        if time.monotonic() - self._polled < _POLL_SECONDS:
            return
        self._wait_for_workers()
        if self._stalled:
            with self._scheduler_errors():
                held = self._client.processing(), self._client.has_what()
                stuck = {key for keys in held for at in self._stalled for key in keys.get(at, ())}
                for future, (task, remote) in list(self._sent.items()):
                    if remote.key in stuck:
                        self._send(future, task)
                        remote.cancel()

    def _send(self, future: Future[Any], task: bytes) -> None:
        where = {"workers": [*self._threads], "allow_other_workers": True} if self._stalled else {}
        with self._scheduler_errors():
            remote = self._client.submit(
                eval, CALL, self._names(task), key=f"klondike-{uuid.uuid4()}", **where
            )
        self._sent[future] = task, remote
        self._client.loop.add_callback(self._finish, future, remote)

    async def _finish(self, future: Future[Any], remote: Any) -> None:
        """In Dask's event loop: pass on an outcome, unless the task has been sent again."""
        with suppress(InvalidStateError, KeyError):
            try:
                future.set_result(await self._client.gather(remote, asynchronous=True))
            except BaseException as error:
                if self._sent[future][1] is remote:
                    future.set_exception(error)

    def _names(self, task: bytes | None) -> dict[str, object]:
        return {"arguments": [code_digest(), task, self._topic]}

    def _check_workers(self) -> None:
        """Refuse another Python or other code before a store is made. Each task checks again."""
        ours = ".".join(platform.python_version_tuple()[:2])
        for address, theirs in self._ask_all(platform.python_version).items():
            if isinstance(theirs, str) and not theirs.startswith(f"{ours}."):
                raise WorkerError(
                    f"the worker at {address} runs Python {theirs}, but this is Python {ours}: "
                    "start every worker with the same"
                )
        for address, answer in self._ask_all(eval, CALL, self._names(None)).items():
            if isinstance(answer, ImportError):
                raise _not_installed(f"the worker at {address}", answer)
            if isinstance(answer, WorkerError):
                raise answer

    def _ask_all(self, *call: Any) -> dict[str, Any]:
        """What a call returns or raises on each worker that can work."""
        while True:
            self._wait_for_workers()
            with self._scheduler_errors(), suppress(TimeoutError):
                options = {"on_error": "return", "callback_timeout": _SILENT_SECONDS}
                return dict(self._client.run(*call, workers=[*self._threads], **options))

    def _wait_for_workers(self) -> None:
        self._poll()
        deadline = self._polled + _WAIT_SECONDS
        lack = "no workers that can work" if self._stalled else "no workers"
        if not self._threads:
            notify(f"The cluster has {lack}. Waiting up to {_WAIT_SECONDS} s for one.")
        while not self._threads:
            if self._polled > deadline:
                causes = "".join(f"; {each} {fault}" for each, fault in self._stalled.items())
                raise WorkerError(f"the Dask scheduler at {self._address!r} has {lack}{causes}")
            time.sleep(0.2)
            self._poll()

    def _poll(self) -> None:
        """Learn from the scheduler which workers can work, and name each that has just stalled."""
        with self._scheduler_errors():
            identity = self._client.scheduler.identity
            workers = self._client.sync(identity, callback_timeout=_WAIT_SECONDS)["workers"]
        self._polled = time.monotonic()
        stalled = {each: fault for each in workers if (fault := self._fault(each, workers[each]))}
        for address, fault in stalled.items() - self._stalled.items():
            notify(f"The worker at {address} {fault}. Its deals go to any others.")
        self._stalled = stalled
        self._threads = {each: workers[each]["nthreads"] for each in workers.keys() - stalled}

    def _fault(self, address: str, worker: dict[str, Any]) -> str | None:
        report, since = self._heard.get(address, (None, 0.0))
        if report != worker["last_seen"]:  # The scheduler's clock need not agree with ours.
            self._heard[address] = worker["last_seen"], self._polled
        elif self._polled - since >= _SILENT_SECONDS:
            return "has stopped answering"
        # A paused worker still finishes the task that it has begun.
        is_busy = worker["metrics"].get("task_counts", {}).get("executing")
        if worker["status"] == "paused" and not is_busy:
            return "is paused for lack of memory (see its --memory-limit)"
        return None

    @contextmanager
    def _scheduler_errors(self) -> Iterator[None]:
        """Dask tells of a lost scheduler by many kinds of exception, and often without words."""
        lost = WorkerError(f"the connection to the Dask scheduler at {self._address!r} was lost")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:
            if self._client.status != "running" or isinstance(error, OSError):
                raise lost from error
            raise


def _not_installed(worker: str, error: ImportError) -> WorkerError:
    return WorkerError(
        f"{worker} has another version of klondike-solver, or none ({error}): install the same "
        "on every machine, and restart the workers"
    )
