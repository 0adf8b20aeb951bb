"""Hashes that tell whether stored work came from the code that is running now."""

import hashlib
import sys
from collections.abc import Callable, Collection
from enum import Enum, EnumType
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any, NamedTuple

import numpy as np

PACKAGE = Path(__file__).resolve().parents[1]
_INTERFACES = ("cli", "web")  # They only ask for results and show them.
_LIBRARIES = {"numpy", *sys.stdlib_module_names}
_CONSTANTS = (int, str, NoneType, float, complex, bytes, Enum, slice, range, np.generic, np.dtype)


@cache
def package_digest(root: Path = PACKAGE) -> str:
    """A hash of all our code and data that a result can depend on. Line ends do not count."""
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*"), key=lambda path: path.parts):
        if path.relative_to(root).parts[0] in _INTERFACES:
            continue
        if path.suffix in (".py", ".json", ".toml"):
            digest.update(path.read_text("utf-8").encode())
        elif path.suffix == ".npz":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def source_digest(*names: str) -> str:
    """A hash of some of the modules in this folder."""
    return digest_of([(PACKAGE / "jit" / f"{name}.py").read_text("utf-8") for name in names])


def digest_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


class Body(NamedTuple):
    """All that Numba reads in one function."""

    text: str  # Its bytecode and the values of its constants, without its comments or its place.
    callees: list[Any]


def bodies_reached(function: Callable[..., Any]) -> dict[Any, Body]:
    """A function, and every compiled function that it calls, however indirectly."""
    bodies: dict[Any, Body] = {}
    waiting = [function]
    while waiting:
        if (function := waiting.pop()) not in bodies:
            bodies[function] = _body(function)
            waiting += bodies[function].callees
    return bodies


def code_digest(function: Callable[..., Any]) -> str:
    """A hash of a kernel as it is in memory. An edit to anything else leaves it as it is."""
    bodies = bodies_reached(function)
    places = {function: place for place, function in enumerate(bodies)}
    graph = [(text, [places[callee] for callee in callees]) for text, callees in bodies.values()]
    return digest_of(sys.implementation.cache_tag, graph)


def _body(function: Any) -> Body:
    callees: list[Any] = []
    if hasattr(function, "py_func"):  # One kernel calls another.
        return Body("", [function.py_func])

    def describe(value: Any, names: Collection[str] = (), modules: Any = ()) -> object:
        if isinstance(value, _CONSTANTS):
            return None if value is function.__doc__ else value
        if isinstance(value, FunctionType) and "is_inline" in vars(value):
            callees.append(value)
            return value.__name__
        if isinstance(value, CodeType):
            # The names of attributes are among these. To look them up as well does no harm.
            used = members(function.__globals__, value.co_names)
            words = " ".join((*value.co_varnames, ";", *value.co_names))
            return hashlib.sha256(value.co_code).hexdigest(), words, describe(value.co_consts), used
        if isinstance(value, tuple):
            return getattr(value, "_fields", None), [describe(item) for item in value]
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, EnumType):
            return list(value.__members__.items())
        if isinstance(value, type) and hasattr(value, "_fields"):
            return value._fields, describe(tuple(value._field_defaults.items()))  # type: ignore[attr-defined]
        if isinstance(value, ModuleType) and value.__name__.split(".")[0] not in _LIBRARIES:
            # Modules may refer to one another.
            return None if value in modules else members(vars(value), names, (*modules, value))
        if hasattr(value, "py_func"):  # One of Numba's own functions.
            callees.append(value)
        return getattr(value, "__name__", type(value).__name__)

    def members(space: dict[str, Any], names: Collection[str], modules: Any = ()) -> list[object]:
        return [(name, describe(space[name], names, modules)) for name in names if name in space]

    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    parts = getattr(function, "is_inline", None), function.__code__, function.__defaults__, cells
    return Body(repr(describe(parts)), callees)
