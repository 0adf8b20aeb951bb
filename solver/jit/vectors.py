"""Sums of rows, in vector registers.

Numba would keep a sum in memory, as it cannot tell that the arrays do not overlap. The terms are
added in a fixed order and nothing is fused, so every machine gets the same result.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Shorts = NDArray[np.int16]
Indexes = NDArray[np.int32]

WIDTH = 64  # Of a row.


def sum_rows(total: Floats, table: Shorts, rows: Indexes, count: int) -> None:
    """Set `total` to the sum of `count` of the table's rows, at least one. It wraps at 16 bits."""
    total[:WIDTH] = table[rows[:count]].sum(axis=0, dtype=np.int16)


def weigh_rows(total: Floats, table: Floats, scales: Floats, count: int) -> None:
    """Set `total` to the sum of the table's first `count` rows, each times its scale."""
    total[:WIDTH] = (table[:count] * scales[:count, None]).sum(axis=0)
