"""What `rate` and `compare` return: a study and its tables, for plain Python and for pandas."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from solver.game.rules import OPTIONS
from solver.game.values import Unlimited
from solver.study.findings import Findings, Record, finished

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# Some rows by column: each value is an array, masked where it is null, or is shared by all rows.
Chunk = dict[str, Any]

_LIMITS = [name for name, option in OPTIONS.items() if isinstance(option.kind, Unlimited)]


class StudyTable:
    """Rows with the same fields. Iterating gives each as a `dict`."""

    def __init__(self, chunks: Callable[[], Iterable[Chunk]], size: int) -> None:
        self._chunks = chunks
        self._size = size

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Record]:
        for chunk in self._chunks():
            size = max(map(len, _arrays(chunk)), default=1)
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
        chunks = map(_without_gaps, self._chunks())
        frames = [pd.DataFrame(chunk if _arrays(chunk) else [chunk]) for chunk in chunks]
        return pd.concat(frames, ignore_index=True).infer_objects() if frames else pd.DataFrame()


def table_of(records: Sequence[Record]) -> StudyTable:
    return StudyTable(records.__iter__, len(records))


def _arrays(chunk: Chunk) -> list[Any]:
    return [value for value in chunk.values() if isinstance(value, np.ndarray)]


def _without_gaps(chunk: Chunk) -> Chunk:
    return {
        name: value if value is not None else math.inf if name in _LIMITS else math.nan
        for name, value in chunk.items()
    }


@dataclass(frozen=True)
class Study:
    """The results of many deals. Each table has `to_pandas()`, and iterates as `dict`s."""

    _findings: Findings = field(repr=False)
    _deals: StudyTable = field(repr=False)

    @property
    def deals(self) -> StudyTable:
        """One row for each deal under each row of the summary."""
        return self._deals

    @property
    def summary(self) -> StudyTable:
        """One row for each rule set, and for each strategy or move order."""
        return table_of(self._findings.summary)

    @property
    def pairs(self) -> StudyTable:
        """Rows of the summary, named by their `label`, compared on the same deals."""
        return table_of(self._findings.pairs)

    @property
    def ablation(self) -> StudyTable:
        """With `ablate=True`, what each tip adds alone and among the other four."""
        return table_of(self._findings.ablation)

    @property
    def by(self) -> StudyTable:
        """With `by`, the rate among the deals that have each value of each feature."""
        return table_of(self._findings.by)

    @property
    def losses(self) -> StudyTable:
        """With `losses=True`, how many games each cause lost, how early, and in which deals."""
        return table_of(self._findings.losses)

    @property
    def histograms(self) -> StudyTable:
        """The deals in each bin of search effort, cards home, length and losing move."""
        return table_of(self._findings.histograms)

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the results, and save them if a `.png`, `.svg` or `.pdf` file is named."""
        from solver.study.plots import draw

        return draw(self._findings, path)

    def __repr__(self) -> str:
        rows = [
            f"  {row['label']}: {row['won']:,} of {finished(row):,} won"
            for row in self._findings.summary
        ]
        return "\n".join(["<Study with tables such as summary, pairs and deals", *rows]) + ">"


def findings_of(study: Study) -> Findings:
    return study._findings


class StudyInterrupted(KeyboardInterrupt):
    """Ctrl-C in a study that has no store. `study` holds the deals that were finished."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
