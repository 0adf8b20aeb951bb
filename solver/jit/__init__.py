"""All that knows Numba: the decorators that compile a function, and the structures they take.

Compiled code counts no references, which makes small functions several times faster. So it cannot
allocate or return an array: Python allocates and passes arrays in. Keep to int64, and use no
recursion, which crashes when it is loaded from the cache.

With `NUMBA_DISABLE_JIT=1` the functions run as plain Python. If the installed Numba lacks the
private features that `internals.py` uses, or with `KLONDIKE_PUBLIC_NUMBA=1`, only its public ones
are used: the results are the same, but compiling and searching are slower.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Self, TypeVar, cast, get_args

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from solver.jit import cache
from solver.jit.events import on_compile, search_seconds

__all__ = [
    "Record",
    "Rows",
    "Words",
    "if_uncompiled",
    "inline",
    "kernel",
    "on_compile",
    "routine",
    "search_seconds",
]

Words = NDArray[np.int64]
_Row = TypeVar("_Row")
Rows = Annotated[_Row, "rows"]  # `Rows[Words]` has one more dimension than `Words`.
Function = TypeVar("Function", bound=Callable[..., Any])

_TESTED_NUMBA = "0.68."
_CONFIG_LOCK = threading.Lock()


def _has_internals() -> bool:
    """Whether Numba's private features work. An untested release is tried out, once."""
    if os.environ.get("KLONDIKE_PUBLIC_NUMBA") or numba.config.DISABLE_JIT:
        return False
    try:
        from solver.jit import internals

        if not numba.__version__.startswith(_TESTED_NUMBA):
            passed = cache.folder_for(internals.__name__)
            if not (passed and passed.exists()):
                internals.try_out()
                if passed:
                    with suppress(OSError):
                        passed.mkdir()
    except Exception:  # A changed private feature can raise anything.
        return False
    return True


HAS_INTERNALS = _has_internals()
_HELPER_OPTIONS: dict[str, object] = {"error_model": "numpy"}
if HAS_INTERNALS:
    from solver.jit import internals

    _HELPER_OPTIONS = internals.HELPER_OPTIONS


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    folder = cache.folder_for(function.__module__)
    if HAS_INTERNALS:
        return cast(Function, internals.compile_kernel(function, folder))
    with _CONFIG_LOCK:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled = numba.njit(nogil=True, error_model="numpy", cache=bool(folder))(function)
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


def if_uncompiled(compiled: Function) -> Function | None:
    """A kernel as plain Python, if to call it would mean compiling it first."""
    if HAS_INTERNALS and hasattr(compiled, "py_func") and internals.is_uncompiled(compiled):
        return cast(Function, compiled.py_func)
    return None


def inline(function: Function) -> Function:
    """Let kernels call a function, compiled into each caller. From Python it stays Python."""
    return cast(Function, register_jitable(forceinline=True, **_HELPER_OPTIONS)(function))


def routine(function: Function) -> Function:
    """Like `inline`, for a large function with several callers: it is compiled once."""
    return cast(Function, register_jitable(forceinline=False, **_HELPER_OPTIONS)(function))


class Record:
    """A mutable structure for kernels: a NumPy record, described by a class of annotations.

    Annotate fields as `int`, or as `Annotated[Words, length]` for an array.
    """

    @classmethod
    def zeros(cls) -> Self:
        fields: list[Any] = [
            (name, np.int64, get_args(kind)[1:]) for name, kind in cls.__annotations__.items()
        ]
        record: Self = np.zeros(1, np.dtype(fields, align=True)).view(np.recarray)[0]
        return record
