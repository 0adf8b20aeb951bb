"""A study summed up: what its tables, plots and report are made from."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from solver.game.errors import InvalidOptionError
from solver.game.rules import OPTIONS, rule_fields
from solver.study.jobs import Extras, Job, Numbers, short_labels
from solver.study.store import StoredJob

Record = dict[str, Any]


class Findings(NamedTuple):
    """A study summed up.

    Attributes:
        stored: The job of each row of `summary`, all of one kind and on one source of deals.
        spread: By verdict, how many of each job's deals fall in each bin of search effort.
        unpaired: The players that are there only for the ablation.
    """

    stored: Sequence[StoredJob]
    summary: list[Record]
    pairs: list[Record]
    spread: Mapping[int, Numbers]
    ablation: Sequence[Record] = ()
    unpaired: Collection[str] = ()
    by: Sequence[Record] = ()
    losses: Sequence[Record] = ()
    histograms: Sequence[Record] = ()

    @property
    def jobs(self) -> list[Job]:
        return [each.job for each in self.stored]

    @property
    def extras(self) -> Extras:
        return reduce(Extras.joined, (each.extras for each in self.stored))

    @property
    def kind(self) -> str:
        return self.jobs[0].kind

    @property
    def vegas(self) -> bool:
        return self.extras.vegas

    def featured(self) -> list[Record]:
        """The summary, without the players that are there only for an ablation."""
        return [row for row in self.summary if row.get("strategy") not in self.unpaired]

    def short_labels(self) -> dict[str, str]:
        """From each label to the words that set it apart from the other jobs."""
        return dict(zip((job.label() for job in self.jobs), short_labels(self.jobs), strict=True))

    def setting(self) -> str:
        """The deals, and the rules that all of the jobs share."""
        sources = "; ".join(dict.fromkeys(row["source"] for row in self.summary))
        jobs = self.jobs
        traits, search = [job.traits() for job in jobs], jobs[0].search
        names = [name for name in OPTIONS if any(name in rule_fields(j.rules) for j in jobs)]
        shared = [traits[0][name] for name in names if len({t[name] for t in traits}) == 1]
        return ", ".join(filter(None, [f"Deals {sources}", *shared, search and f"{search} search"]))


def finished(row: Record) -> int:
    """The deals that a row of a summary counts."""
    return int(row["deals" if "deals" in row else "games"])


def grouped(rows: Sequence[Record], *fields: str) -> list[list[Record]]:
    """The rows that agree in these fields, in the order in which they first come."""
    groups: dict[tuple[Any, ...], list[Record]] = {}
    for row in rows:
        groups.setdefault(tuple(row[field] for field in fields), []).append(row)
    return list(groups.values())


def picture_format(file: str | os.PathLike[str]) -> str:
    """`png`, `svg` or `pdf`, by the name of a file that can be written."""
    path = Path(file)
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InvalidOptionError(f"a plot is saved as .png, .svg or .pdf, not as {path}")
    if not path.parent.is_dir():
        raise InvalidOptionError(f"cannot make {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InvalidOptionError(f"cannot write to {path}: it is read-only")
    return kind
