"""Processor instructions for kernels. Each has a plain Python body that says what it does.

Masks are never negative. In compiled code all of these take and return int64: see `lowering.py`.
"""

import time
from typing import Any

import numpy as np


def popcount(mask: int) -> int:
    """How many bits are set."""
    return int(mask).bit_count()


def lowest(mask: int) -> int:
    """The index of the lowest set bit, or 64."""
    return int(mask & -mask).bit_length() - 1 if mask else 64


def highest(mask: int) -> int:
    """The index of the highest set bit, or -1."""
    return int(mask).bit_length() - 1


def wrapping_mul(a: int, b: int) -> int:
    """The product, wrapped to int64."""
    return (int(a) * int(b) + 2**63) % 2**64 - 2**63


def wrapping_add(a: int, b: int) -> int:
    """The sum, wrapped to int64."""
    return (int(a) + int(b) + 2**63) % 2**64 - 2**63


def shift_right(word: int, count: int) -> int:
    """Shift by 1 to 63 places, filling with zeros whatever the sign."""
    return (int(word) % 2**64) >> int(count)


def wide(value: int | np.integer[Any]) -> int:
    """An array's element as an int64, or in plain Python as an `int`, which cannot overflow."""
    return int(value)


def deposit(bits: int, mask: int) -> int:
    """Spread the low `bits` over the set bits of `mask`, lowest first."""
    result = 0
    while mask:
        if bits & 1:
            result |= mask & -mask
        bits >>= 1
        mask &= mask - 1
    return result


def extract(bits: int, mask: int) -> int:
    """Gather the `bits` that lie under `mask` at the low end: the reverse of `deposit`."""
    result, place = 0, 1
    while mask:
        if bits & mask & -mask:
            result |= place
        place <<= 1
        mask &= mask - 1
    return result


def nanoseconds() -> int:
    """A monotonic clock."""
    return time.monotonic_ns()
