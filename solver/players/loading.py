"""Find a user's strategy from `module:name` or `path.py:name`."""

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from solver.game.errors import InvalidOptionError


def load_function(spec: str) -> Callable[..., Any]:
    """Import the function that `spec` names. A module may lie in the current folder."""
    source, _, name = spec.rpartition(":")
    if not source or not name:
        raise InvalidOptionError(f"{spec!r} needs both parts of module:name")
    try:
        module = _load(source)
    except (Exception, SystemExit) as error:
        raise InvalidOptionError(
            f"cannot load {source!r} for strategy {spec!r}: {type(error).__name__}: {error}"
        ) from error
    try:
        function: object = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InvalidOptionError(f"{source!r} has no function called {name!r}") from None
    if not callable(function):
        raise InvalidOptionError(f"{spec!r} is not a function")
    return function


def check_signature(name: str, function: Callable[..., Any]) -> None:
    """Raise `InvalidOptionError` unless the function can be called as a strategy."""
    try:
        inspect.signature(function).bind(None, None)
    except ValueError:  # A function written in C may not tell.
        return
    except TypeError:
        raise InvalidOptionError(
            f"strategy {name!r} must take two arguments: (observation, rng)"
        ) from None


def _load(source: str) -> ModuleType:
    is_file = source.endswith(".py")
    folder = str(Path(source).resolve().parent if is_file else Path.cwd())
    # It stays on the path for imports that the strategy makes later. Last, so it shadows nothing.
    if folder not in sys.path:
        sys.path.append(folder)
    if is_file:
        return _run_file(Path(source))
    importlib.invalidate_caches()
    return importlib.import_module(source)


def _run_file(path: Path) -> ModuleType:
    """Run a file as it is now. Its module has a name that no import can reach."""
    module = ModuleType(f"<{path.stem}>")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]  # So that a cluster is sent the code, and not its name.
    return module
