"""A user's strategy: loading it from `module:name` or `path.py:name`, and naming its version."""

import ast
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

# source:name, then perhaps (arguments), then perhaps @version
_SPEC = re.compile(r"(.+?):([\w.]+)(\(.*\))?(?:@([^\s:()]+))?", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1?""")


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
        raise InvalidOptionError(
            f"{spec!r} needs both parts of module:name, as in mine.py:play, mine.py:play@2 "
            "or mine.py:make(lead=3)"
        )
    source, name, arguments, version = parts.groups()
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
    if arguments:
        function = _make(spec, function, arguments)
    return versioned(function, version) if version else function


def split_names(text: str) -> list[str]:
    """The strategies of a list with commas. One between a function's arguments does not count."""
    names: list[str] = []
    for piece in text.split(","):
        arguments = _QUOTED.sub("", "".join(names[-1].partition("(")[1:])) if names else ""
        is_open = arguments.count("(") > arguments.count(")")
        names.append(f"{names.pop()},{piece}" if is_open else piece)
    return [name.strip() for name in names]


def _make(spec: str, factory: Callable[..., object], arguments: str) -> Chooser:
    """Call a function that makes a strategy. Its arguments are read as data, and never run."""
    try:
        call = ast.parse(f"make{arguments}", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError
        given = [ast.literal_eval(value) for value in call.args]
        named = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
        if len(named) < len(call.keywords) or not all(word.arg for word in call.keywords):
            raise ValueError
    except (SyntaxError, ValueError, TypeError):
        raise InvalidOptionError(
            f"the arguments in {spec!r} must be plain values, each given once, "
            "as in (3, lead=0.5, suit='H')"
        ) from None
    try:
        made = factory(*given, **named)
    except (Exception, SystemExit) as error:
        raise InvalidOptionError(f"{spec!r} raised {type(error).__name__}: {error}") from error
    if not callable(made):
        raise InvalidOptionError(f"{spec!r} must return a strategy, not {repr(made)[:60]}")
    return made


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
