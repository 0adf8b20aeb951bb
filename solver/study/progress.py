"""The bar that shows a sweep's running estimates."""

import sys
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from solver.study.jobs import MISSING, WON, Rows, unsettled

_MAX_NAMED = 3


class SweepProgress:
    """Counts the outcomes that a sweep has seen, and shows them on standard error.

    The bar runs over all `deals`, or else over the `total` that are known to need work.
    """

    def __init__(
        self, label: str, names: Sequence[str], deals: int, total: int | None, *, shown: bool
    ) -> None:
        self.open_deals = 0
        self._names = names
        self._counts = np.zeros((2, len(names)), np.int64)
        self._counts_skipped = total is None
        self._bar = None
        if shown:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=label,
                total=deals if total is None else total,
                unit=" deals",
                file=sys.stderr,
                leave=False,
                dynamic_ncols=True,
                miniters=0,
                smoothing=0.05,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def add(self, rows: Rows, skipped: int) -> None:
        """Count rows read from the store, of which so many deals need no work."""
        self._count(rows, 1)
        self.tick(skipped if self._counts_skipped else 0)

    def replace(self, old: Rows, new: Rows) -> None:
        """Count a finished batch."""
        self._count(old, -1)
        self._count(new, 1)
        self.tick(new.shape[1])

    def tick(self, deals: int = 0) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(self._estimate(), refresh=False)
            self._bar.update(deals)

    def _count(self, rows: Rows, sign: int) -> None:
        outcome: NDArray[np.int64] = rows["outcome"]
        self._counts += sign * np.sum([outcome == WON, outcome != MISSING], axis=2)
        self.open_deals += sign * int(unsettled(rows).any(axis=0).sum())

    def _estimate(self) -> str:
        shares = [f"{won / seen:.2%}" if seen else "?" for won, seen in self._counts.T]
        if len(shares) <= _MAX_NAMED:
            shares = [f"{name}: {share}" for name, share in zip(self._names, shares, strict=True)]
        return ", ".join(shares + ([f"{self.open_deals} open"] if self.open_deals else []))
