"""A task on its way to a Dask worker: packed with the user's own modules, unpacked and run."""

import dis
import io
import pickle
import sys
import sysconfig
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
from distributed import get_worker

from solver.study.errors import WorkerError
from solver.study.workers import TaskControl, check_code

# What a worker evaluates. As text it needs none of our code on the scheduler, and it is safe on
# any Python, where a pickled function would be bytecode that crashes another version.
CALL = f"__import__('importlib').import_module('{__name__}').run_task(*arguments)"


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


def pickled(task: object) -> bytes:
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
            and _is_users_file(getattr(module, "__file__", None))
            and module.__name__ in sys.modules
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(module)
            self.undo.callback(cloudpickle.unregister_pickle_by_value, module)
        if isinstance(value, FunctionType) and _is_users_file(value.__code__.co_filename):
            for instruction in dis.get_instructions(value):
                if instruction.opname == "IMPORT_NAME":
                    self._import(instruction.argval)
        return super().reducer_override(value)

    def _import(self, name: str) -> None:
        """Take along a module of the user's that a function imports only as it runs."""
        top = name.partition(".")[0]
        with suppress(ImportError, ValueError):
            if (spec := find_spec(top)) and _is_users_file(spec.origin):
                self.imported |= {each: import_module(each) for each in (name, top)}


@cache
def _is_users_file(file: str | None) -> bool:
    """Whether code from this file is neither Python's, an installed library's nor ours."""
    if file is None or file.startswith("<frozen") or file in ("built-in", "frozen"):
        return False
    path = Path(file).resolve()
    homes = (Path(__file__).resolve().parents[1], Path(sysconfig.get_path("stdlib")).resolve())
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(map(path.is_relative_to, homes))
