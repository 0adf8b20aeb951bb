"""A user's strategy: loading it from `module:name` or `path.py:name`, and naming its version."""

import importlib
import inspect
import random
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.game.moves import Move
from solver.game.position import Observation
from solver.players.interface import Chooser

_SPEC = re.compile(r"(?P<source>.+?):(?P<name>[\w.]+)(?:@(?P<version>[^\s:]+))?")


@dataclass(frozen=True)
class Versioned:
    """A strategy, and the version that its author has given it."""

    function: Chooser
    version: str

    @property
    def __name__(self) -> str:
        return name_of(self.function)

    def __call__(self, observation: Observation, rng: random.Random) -> Move | str | None:
        return self.function(observation, rng)


def versioned(function: Chooser, version: str | int) -> Chooser:
    """Your strategy with a version, so that a store resumes the games of that name and version.

    Give it a new version whenever its play changes, be it by its code, its weights or its data.
    """
    if not callable(function):
        raise InvalidOptionError(f"only a function takes a version, not {function!r}")
    if not isinstance(version, str | int) or not str(version).strip():
        raise InvalidOptionError(f"a version is some text or a whole number, not {version!r}")
    return Versioned(function, str(version))


def name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def load_function(spec: str) -> Chooser:
    """Import the function that `spec` names. A module may lie in the current folder."""
    if not (parts := _SPEC.fullmatch(spec)):
        raise InvalidOptionError(f"{spec!r} needs both parts of module:name")
    source, name, version = parts.groups()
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
    return versioned(function, version) if version else function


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
