"""Run tasks on a Dask cluster, whose machines may die, or hold other code than ours."""

import dis
import io
import logging
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client, get_worker

from solver.players.fingerprint import is_users_file
from solver.study.errors import WorkerError, notify
from solver.study.workers import TaskControl, WorkerPool, check_code, code_digest, worker_count

_CONNECT_SECONDS = 10
_WAIT_SECONDS = 60  # For a first worker, for a new one after the last is lost, and for an answer.
_POLL_SECONDS = 2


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
    """The workers of a Dask client. Making it waits for one, and checks the code of all."""

    def __init__(self, client: Any, workers: int | None) -> None:
        self._client = client
        self._topic = f"klondike-{uuid.uuid4()}"
        self._address = getattr(client.scheduler, "address", None)
        self._polled = 0.0
        size = None if workers is None else worker_count(workers)
        threads = self._wait_for_workers()
        super().__init__(client.get_executor(pure=False), size or threads, None)
        with self._scheduler_errors():
            client.run(_entry_point(), code_digest(), None, self._topic)
            client.subscribe_topic(self._topic, lambda event: notify(event[1]["text"]))

    def close(self) -> None:
        with suppress(Exception):  # Nothing is left to undo if the scheduler is gone.
            self._client.unsubscribe_topic(self._topic)

    def submit(
        self, function: Callable[..., Any], *arguments: Any, control: TaskControl
    ) -> Future[Any]:
        """The scheduler sees only bytes, so it needs neither our package nor the user's code."""
        task = _pickled((function, arguments))
        with self._scheduler_errors():
            return self.executor.submit(_entry_point(), code_digest(), task, self._topic)

    def result(self, future: Future[Any]) -> Any:
        with self._scheduler_errors():
            return super().result(future)

    def check(self) -> None:
        if time.monotonic() - self._polled >= _POLL_SECONDS:
            self._wait_for_workers()

    def _wait_for_workers(self) -> int:
        """The cluster's threads, once it has any."""
        deadline = None
        while True:
            with self._scheduler_errors():
                threads = sum(self._client.nthreads(callback_timeout=_WAIT_SECONDS).values())
            self._polled = time.monotonic()
            if threads:
                return int(threads)
            if deadline is None:
                deadline = self._polled + _WAIT_SECONDS
                notify(f"The cluster has no workers. Waiting up to {_WAIT_SECONDS} s for one.")
            elif self._polled > deadline:
                raise WorkerError(f"the Dask scheduler at {self._address!r} has no workers")
            time.sleep(0.2)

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
            if isinstance(error, ImportError) and error.name == __name__:
                raise WorkerError(str(error)) from None
            raise


def _entry_point() -> Callable[[str, bytes | None, str], Any]:
    """A nested function travels as code, so a worker with any version or none can run it."""

    def klondike(digest: str, task: bytes | None, topic: str) -> Any:
        try:
            from solver.study.cluster import run_task
        except ImportError:
            import socket

            raise ImportError(
                f"a worker on {socket.gethostname()} has another version of klondike-solver, or "
                "none: install the same on every machine, and restart the workers",
                name="solver.study.cluster",
            ) from None
        return run_task(digest, task, topic)

    return klondike


def run_task(digest: str, task: bytes | None, topic: str) -> Any:
    """On a worker: check its code, and run the task if there is one."""
    check_code(digest)
    if task is None:
        return None
    unpickler = pickle.Unpickler(io.BytesIO(task))
    try:
        function, arguments = unpickler.load()
        while imported := unpickler.load():
            sys.modules.update(imported)
    except Exception as error:
        raise WorkerError(
            f"a worker cannot load the strategy ({type(error).__name__}: {error}): "
            "install what it imports on every machine"
        ) from None
    return function(*arguments, _ClusterControl(topic))


class _ClusterControl(TaskControl):
    """Dask only marks a running task as cancelled, also when its client dies. This obeys."""

    def __init__(self, topic: str) -> None:
        super().__init__()
        self._worker, self._topic = get_worker(), topic
        self._task = self._worker.state.tasks[self._worker.get_current_task()]

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")

    def notify(self, text: str) -> None:
        self._worker.log_event(self._topic, {"text": text})


def _pickled(task: object) -> bytes:
    """The task, then the modules that it will import. What cannot go as code goes by name."""
    for kind in (_UsersCodePickler, _Pickler):
        file = io.BytesIO()
        try:
            kind(file).dump_task(task)
        except Exception as error:  # An object may refuse with any exception.
            fault = error
        else:
            return file.getvalue()
    raise WorkerError(f"the strategy cannot be sent to the workers: {fault}")


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.imported: dict[str, ModuleType] = {}
        self.undo = ExitStack()

    def dump_task(self, task: object) -> None:
        sent: set[str] = set()
        with self.undo:
            self.dump(task)
            while new := {name: m for name, m in self.imported.items() if name not in sent}:
                sent.update(new)
                self.dump(new)
            self.dump(None)


class _UsersCodePickler(_Pickler):
    """Sends the user's modules as code, so that no worker lacks them or has older ones."""

    def reducer_override(self, value: object) -> Any:
        is_code = isinstance(value, type | FunctionType)
        module = sys.modules.get(value.__module__) if is_code else value
        if (
            isinstance(module, ModuleType)
            and is_users_file(getattr(module, "__file__", None))
            and module.__name__ in sys.modules
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(module)
            self.undo.callback(cloudpickle.unregister_pickle_by_value, module)
        if isinstance(value, FunctionType) and is_users_file(value.__code__.co_filename):
            for instruction in dis.get_instructions(value):
                if instruction.opname == "IMPORT_NAME":
                    self._import(instruction.argval)
        return super().reducer_override(value)

    def _import(self, name: str) -> None:
        """Take along a module of the user's that a function imports only as it runs."""
        top = name.partition(".")[0]
        with suppress(ImportError, ValueError):
            if (spec := find_spec(top)) and is_users_file(spec.origin):
                self.imported |= {each: import_module(each) for each in (name, top)}
