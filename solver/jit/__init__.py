"""From Numba source to callable code: the decorators, and the structures that kernels take.

A kernel goes through three steps, and the result of the first two is kept:

1. `compiler.py` has Numba compile it to portable LLVM code. A wheel comes with that done.
2. `emit.py` turns the portable code into machine code for one processor.
3. `load.py` loads the machine code and calls it.

Only the first step imports Numba. Compiled code cannot allocate or return an array, so Python
allocates them and passes them in. With `NUMBA_DISABLE_JIT=1` everything runs as plain Python.
`docs/how-it-works/compiling.md` has the rules for writing a kernel.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from solver.jit.events import on_compile, search_seconds
from solver.jit.load import caller_of
from solver.jit.signature import Record, Rows, Words

__all__ = ["Record", "Rows", "Words", "inline", "kernel", "on_compile", "routine", "search_seconds"]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, for the types in its annotations.

    A call releases the GIL. The function as it was written stays in the attribute `py_func`.
    """
    if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
        return function
    vars(function).setdefault("is_inline", False)
    return cast(Function, caller_of(function))


def inline(function: Function) -> Function:
    """Let kernels call a function, compiled into each caller. From Python it stays Python."""
    vars(function)["is_inline"] = True
    return function


def routine(function: Function) -> Function:
    """Like `inline`, for a large function with several callers: it is compiled once."""
    vars(function)["is_inline"] = False
    return function
