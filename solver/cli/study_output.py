"""A study as tables for a person, or as JSON."""

import io
from collections import defaultdict
from collections.abc import Iterable

from solver.cli.output import say, say_json
from solver.study.findings import Findings, Record
from solver.study.jobs import identity
from solver.study.results import Study, findings_of
from solver.study.tables import Table, tables


def show(study: Study, *, as_json: bool, histograms: bool = False) -> None:
    findings = findings_of(study)
    if as_json:
        for row in _nested(findings, histograms):
            say_json(row)
        return
    for place, table in enumerate(tables(findings, histograms)):
        say(f"\n{table.title}" if place else f"{table.title}\n{findings.setting()}\n")
        say("\n".join([_aligned(table), *table.notes]))


def _nested(findings: Findings, histograms: bool) -> Iterable[Record]:
    """Each row of the summary, holding its breakdowns and the pairs in which it comes first."""
    extras, own = findings.extras, defaultdict(list)
    asked = {"by": extras.by, "losses": extras.losses, "histograms": histograms or extras.shortest}
    breakdowns = [name for name in asked if asked[name]]
    identities = {job.label(): identity(job) for job in findings.jobs}
    for name in breakdowns:
        for part in getattr(findings, name):
            shared = identities[part["label"]]
            own[name, part["label"]].append({key: part[key] for key in part if key not in shared})
    for row in findings.summary:
        nested = {
            name: [
                pair | {"against": identities[pair["second"]]}
                for pair in pairs
                if pair["first"] == row["label"]
            ]
            for name, pairs in (("pairs", findings.pairs), ("ablation", findings.ablation))
            if pairs or name == "pairs"
        }
        yield row | nested | {name: own[name, row["label"]] for name in breakdowns}


def _aligned(table: Table) -> str:
    """No cell is ever cut or wrapped to fit the terminal."""
    from rich import console, text
    from rich.table import Table as Grid

    grid, file = Grid(box=None, pad_edge=False), io.StringIO()
    for index, name in enumerate(table.columns):
        grid.add_column(text.Text(name), justify="left" if index < table.words else "right")
    for row in table.rows:
        grid.add_row(*map(text.Text, row))
    console.Console(file=file, width=10_000, force_terminal=False, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())
