"""What `rate` and `compare` return."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from solver.game.rules import OPTIONS, rule_fields
from solver.study.jobs import Job, Numbers, short_labels
from solver.study.tables import Record, Table, table_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Findings(NamedTuple):
    """A study summed up.

    Attributes:
        jobs: The job of each row of `summary`, all of one kind.
        spread: By verdict, how many of each job's deals fall in each bin of search effort.
        unpaired: The players that are there only for the ablation.
    """

    jobs: Sequence[Job]
    summary: list[Record]
    pairs: list[Record]
    spread: Mapping[int, Numbers]
    ablation: Sequence[Record] = ()
    unpaired: Collection[str] = ()

    @property
    def kind(self) -> str:
        return self.jobs[0].kind

    def featured(self) -> list[Record]:
        """The summary, without the players that are there only for an ablation."""
        return [row for row in self.summary if row.get("strategy") not in self.unpaired]

    def short_labels(self) -> dict[str, str]:
        """From each label to the words that set it apart from the other jobs."""
        return dict(zip((job.label() for job in self.jobs), short_labels(self.jobs), strict=True))

    def setting(self) -> str:
        """The deals, and the rules that all of the jobs share."""
        sources = "; ".join(dict.fromkeys(row["source"] for row in self.summary))
        traits = [job.traits() for job in self.jobs]
        names = [name for name in OPTIONS if any(name in rule_fields(j.rules) for j in self.jobs)]
        shared = [traits[0][name] for name in names if len({t[name] for t in traits}) == 1]
        return ", ".join(filter(None, [f"Deals {sources}", *shared]))


@dataclass(frozen=True)
class Study:
    """The results of many deals. Each table has `to_pandas()`, and iterates as `dict`s."""

    _findings: Findings = field(repr=False)
    _deals: Table = field(repr=False)

    @property
    def deals(self) -> Table:
        """One row for each deal under each row of the summary."""
        return self._deals

    @property
    def summary(self) -> Table:
        """One row for each rule set, and for each strategy or move order."""
        return table_of(self._findings.summary)

    @property
    def pairs(self) -> Table:
        """Rows of the summary, named by their `label`, compared on the same deals."""
        return table_of(self._findings.pairs)

    @property
    def ablation(self) -> Table:
        """With `ablate=True`, what each tip adds alone and among the other four."""
        return table_of(self._findings.ablation)

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the results, and save them if a `.png`, `.svg` or `.pdf` file is named."""
        from solver.study.plots.figure import draw

        return draw(self._findings, path)

    def __repr__(self) -> str:
        rows = [
            f"  {row['label']}: {row['won']:,} of {finished(row):,} won"
            for row in self._findings.summary
        ]
        return "\n".join(["<Study with the tables deals, summary and pairs", *rows]) + ">"


def finished(row: Record) -> int:
    """The deals that a row of a summary counts."""
    return int(row["deals" if "deals" in row else "games"])


def findings_of(study: Study) -> Findings:
    return study._findings


class StudyInterrupted(KeyboardInterrupt):
    """Ctrl-C in a study that has no store. `study` holds the deals that were finished."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
