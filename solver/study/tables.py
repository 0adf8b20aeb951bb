"""Rows of results, for plain Python and for pandas."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from solver.game.rules import OPTIONS
from solver.game.values import Unlimited

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]
# Some rows by column: each value is an array, or one value that all of the rows share.
Chunk = dict[str, Any]

_LIMITS = [name for name, option in OPTIONS.items() if isinstance(option.kind, Unlimited)]


class Table:
    """Rows with the same fields. Iterating gives each as a `dict`."""

    def __init__(self, chunks: Callable[[], Iterable[Chunk]], size: int) -> None:
        self._chunks = chunks
        self._size = size

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Record]:
        for chunk in self._chunks():
            size = _size(chunk)
            columns = [
                value.tolist() if isinstance(value, np.ndarray) else repeat(value, size)
                for value in chunk.values()
            ]
            for values in zip(*columns, strict=True):
                yield dict(zip(chunk, values, strict=True))

    def __repr__(self) -> str:
        return f"<Table of {self._size:,} rows: iterate over it, or call to_pandas()>"

    def to_pandas(self) -> "pd.DataFrame":
        """A data frame. Unlimited `passes` and no `clock` are `inf`, which `groupby` keeps."""
        try:
            import pandas as pd
        except ImportError:
            raise ImportError(
                "to_pandas needs pandas: pip install 'klondike-solver[pandas]'"
            ) from None
        frames = [
            pd.DataFrame(_without_gaps(chunk), index=range(_size(chunk)))
            for chunk in self._chunks()
        ]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def table_of(records: Sequence[Record]) -> Table:
    return Table(records.__iter__, len(records))


def _size(chunk: Chunk) -> int:
    return next((len(value) for value in chunk.values() if isinstance(value, np.ndarray)), 1)


def _without_gaps(chunk: Chunk) -> Chunk:
    return {
        name: value if value is not None else math.inf if name in _LIMITS else math.nan
        for name, value in chunk.items()
    }
