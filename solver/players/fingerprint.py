"""Fingerprints of strategies, so that stored games of older code are not taken for new ones.

A fingerprint may change although play does not, which only costs games played again.
"""

import dis
import hashlib
import importlib.util
import pickle
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType

_ROOT = Path(__file__).resolve().parents[1]
_ABOVE_PLAY = ("cli", "web", "study")  # The layers that no player may import.
_LENGTH = 16
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_PLAIN = (str, bytes, int, float, complex, type(None))


@cache
def package_fingerprint(root: Path = _ROOT) -> str:
    """A hash of all our code and data that a player or its referee can reach."""
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*"), key=lambda path: path.parts):
        if path.relative_to(root).parts[0] in _ABOVE_PLAY:
            continue
        if path.suffix in (".py", ".json"):
            digest.update(path.read_text("utf-8").encode())  # The same with any line ends.
        elif path.suffix == ".npz":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:_LENGTH]


def function_fingerprint(function: object) -> str:
    """A hash of a callable's code, of the user's own code and values that it refers to, and ours.

    Libraries count by name alone. Files that the function reads as it plays are not followed.
    """
    digest = hashlib.sha256(package_fingerprint().encode())
    seen: dict[int, tuple[int, object]] = {}  # Holding each value keeps its id from being reused.
    waiting = [function]
    while waiting:
        value = waiting.pop()
        if type(value) in _PLAIN or isinstance(value, bool):
            digest.update(ascii(value).encode() + b"\0")
        elif id(value) in seen and not isinstance(value, tuple | frozenset):
            digest.update(b"#%d" % seen[id(value)][0])
        else:
            seen[id(value)] = len(seen), value
            parts = list(_parts(value, is_root=value is function))
            digest.update(f"{type(value).__name__} {len(parts)}".encode())
            waiting += parts
    return digest.hexdigest()[:_LENGTH]


def _parts(value: object, *, is_root: bool) -> Iterator[object]:
    """The values that decide how this one behaves."""
    if isinstance(value, FunctionType):
        yield value.__name__
        if is_root or is_users_file(value.__code__.co_filename):
            yield from _function_parts(value)
        else:  # A library's decorator holds the user's function in its closure.
            yield getattr(value, "__wrapped__", None)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_consts, value.co_names)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if is_users_file(getattr(value, "__file__", None)):
            yield from _members(value)
    elif isinstance(value, type):
        yield value.__qualname__
        if _is_users_class(value):
            yield from (*value.__bases__, *_members(value))
    elif isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list | tuple):
        yield from (type(value), *value)
    elif isinstance(value, set | frozenset):
        yield from sorted(value, key=repr)
    else:
        yield from _object_parts(value)


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            yield cell.cell_contents
    for instruction in _instructions(function.__code__):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(instruction.argval)
        elif instruction.opname == "IMPORT_NAME":
            yield _module_source(instruction.argval, function.__globals__.get("__package__"))


def _object_parts(value: object) -> Iterator[object]:
    yield type(value)
    if isinstance(value, property):
        yield value.fget
    elif hasattr(type(value), "__get__") and hasattr(value, "__wrapped__"):
        yield value.__wrapped__  # A static method, a cached function or a Numba function.
    else:
        try:  # What pickle would save: an array's data, a partial's arguments, any attributes.
            saved = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
            yield [list(part) if isinstance(part, Iterator) else part for part in saved]
        except Exception:  # An object may refuse with any exception.
            yield from (_ADDRESS.sub("", repr(value)), getattr(value, "func", None))


def _members(owner: object) -> Iterator[object]:
    for name, member in vars(owner).items():
        if callable(member) or not name.startswith("__"):
            yield name, member


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _module_source(name: str, package: str | None) -> list[bytes]:
    """The text of a user's module, or package, that a function imports as it runs."""
    with suppress(ImportError, ValueError, OSError):
        top = name.partition(".")[0]
        spec = (top and importlib.util.find_spec(top)) or importlib.util.find_spec(package or "")
        if spec and spec.origin and is_users_file(spec.origin):
            path = Path(spec.origin)
            paths = sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]
            return [path.read_bytes() for path in paths]
    return []


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    if module is None or kind.__module__ == "__main__":
        return True
    return is_users_file(getattr(module, "__file__", None))


@cache
def is_users_file(file: str | None) -> bool:
    """Whether code from this file is neither Python's, an installed library's nor ours."""
    if file is None or file.startswith("<frozen") or file in ("built-in", "frozen"):
        return False
    path = Path(file).resolve()
    homes = (_ROOT, Path(sysconfig.get_path("stdlib")).resolve())
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(map(path.is_relative_to, homes))
