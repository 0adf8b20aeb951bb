"""Processor instructions for kernels. Each has a plain Python body that says what it does.

Masks are never negative. In compiled code all of these take and return int64.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import lower_builtin, type_callable

from solver.jit import Function, inline
from solver.jit.cache import host_features

_WORD = ir.IntType(64)
_FALSE = ir.Constant(ir.IntType(1), 0)


def _instruction(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """In kernels, replace calls of a function of integers with `emit(builder, *integers)`."""

    def register(function: Function) -> Function:
        count = function.__code__.co_argcount
        typers = [lambda: types.int64, lambda a: types.int64, lambda a, b: types.int64]
        type_callable(function)(lambda _context: typers[count])

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            typed = zip(values, signature.args, strict=True)
            return emit(builder, *(context.cast(builder, v, t, types.int64) for v, t in typed))

        lower_builtin(function, *[types.Number] * count)(lower)
        return function

    return register


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    module = builder.module
    return builder.call(module.globals.get(name) or ir.Function(module, kind, name), values)


def _local_words(builder: Any, count: int) -> Any:
    with builder.goto_entry_block():
        return builder.alloca(_WORD, size=count)


def _bmi2(name: str) -> Callable[[Function], Function]:
    """Use a BMI2 instruction where the processor has it, and the function's own body elsewhere."""
    if config.CPU_NAME or config.CPU_FEATURES or "bmi2" not in host_features():
        return inline
    return _instruction(lambda builder, *values: _call(builder, name, _WORD, *values))


@_instruction(lambda builder, mask: builder.ctpop(mask))
def popcount(mask: int) -> int:
    """How many bits are set."""
    return int(mask).bit_count()


@_instruction(lambda builder, mask: builder.cttz(mask, _FALSE))
def lowest(mask: int) -> int:
    """The index of the lowest set bit, or 64."""
    return int(mask & -mask).bit_length() - 1 if mask else 64


@_instruction(lambda builder, mask: builder.sub(_WORD(63), builder.ctlz(mask, _FALSE)))
def highest(mask: int) -> int:
    """The index of the highest set bit, or -1."""
    return int(mask).bit_length() - 1


@_instruction(lambda builder, a, b: builder.mul(a, b))
def wrapping_mul(a: int, b: int) -> int:
    """The product, wrapped to int64."""
    return (int(a) * int(b) + 2**63) % 2**64 - 2**63


@_instruction(lambda builder, a, b: builder.add(a, b))
def wrapping_add(a: int, b: int) -> int:
    """The sum, wrapped to int64."""
    return (int(a) + int(b) + 2**63) % 2**64 - 2**63


@_instruction(lambda builder, word, count: builder.lshr(word, count))
def shift_right(word: int, count: int) -> int:
    """Shift by 1 to 63 places, filling with zeros whatever the sign."""
    return (int(word) % 2**64) >> int(count)


@_instruction(lambda builder, value: value)
def wide(value: int | np.integer[Any]) -> int:
    """An array's element as an int64, or in plain Python as an `int`, which cannot overflow."""
    return int(value)


@_bmi2("llvm.x86.bmi.pdep.64")
def deposit(bits: int, mask: int) -> int:
    """Spread the low `bits` over the set bits of `mask`, lowest first."""
    result = 0
    while mask:
        if bits & 1:
            result |= mask & -mask
        bits >>= 1
        mask &= mask - 1
    return result


@_bmi2("llvm.x86.bmi.pext.64")
def extract(bits: int, mask: int) -> int:
    """Gather the `bits` that lie under `mask` at the low end: the reverse of `deposit`."""
    result, place = 0, 1
    while mask:
        if bits & mask & -mask:
            result |= place
        place <<= 1
        mask &= mask - 1
    return result


def _read_clock(builder: Any) -> Any:
    spec = _local_words(builder, 2)
    _call(builder, "clock_gettime", ir.IntType(32), ir.IntType(32)(time.CLOCK_MONOTONIC), spec)
    seconds, rest = (builder.load(builder.gep(spec, [_WORD(i)])) for i in range(2))
    return builder.add(builder.mul(seconds, _WORD(10**9)), rest)


def _read_windows_clock(builder: Any) -> Any:
    ticks, rate = (_local_words(builder, 1) for _ in range(2))
    _call(builder, "QueryPerformanceCounter", ir.IntType(32), ticks)
    _call(builder, "QueryPerformanceFrequency", ir.IntType(32), rate)
    return builder.mul(builder.load(ticks), builder.sdiv(_WORD(10**9), builder.load(rate)))


@_instruction(_read_windows_clock if sys.platform == "win32" else _read_clock)
def nanoseconds() -> int:
    """A monotonic clock."""
    return time.monotonic_ns()
