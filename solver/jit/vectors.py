"""A weighted sum of rows, in vector registers.

Numba would keep the sum in memory, as it cannot tell that the arrays do not overlap. The terms are
added in a fixed order and nothing is fused, so every machine gets the same result.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indexes = NDArray[np.int32]

WIDTH = 64  # Of a row.


def sum_rows(total: Floats, table: Floats, rows: Indexes, scales: Floats, count: int) -> None:
    """Set `total` to the sum of `count` of the table's rows, at least one, each times its scale."""
    total[:WIDTH] = (table[rows[:count]] * scales[:count, None]).sum(axis=0)
