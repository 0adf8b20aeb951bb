"""`klondike report`: the results in a store."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

import solver
from solver.cli.options import json_option
from solver.cli.output import note, say, say_json, say_utf8
from solver.cli.study_options import check_plot, histograms_option, plot_option
from solver.study.generate.records import as_text

if TYPE_CHECKING:
    from solver.study.findings import Record
    from solver.study.results import Study

_ROWS_AT_ONCE = 1000


@click.command()
@click.argument("store", type=click.Path(path_type=Path))
@click.option(
    "--rows",
    type=click.Choice(["csv", "jsonl"]),
    help="Print a row for each deal, in place of the totals.",
)
@click.option(
    "--only", type=click.Choice(["rate", "compare", "orderings"]), help="Only this kind of study."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write every study to one .html page, in place of printing the totals.",
)
@histograms_option
@plot_option
@json_option
def report(
    store: Path,
    rows: str | None,
    only: str | None,
    output: Path | None,
    histograms: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Show what `rate` or `compare` saved with --store, without solving again.

    The run may be unfinished, or still going.

    \b
    klondike report study.db -o report.html
    """
    from solver.cli.study_output import show

    if as_json and rows == "csv":
        raise click.UsageError("choose either --json or --rows csv")
    check_plot(plot, store)
    if output is not None and output.exists() and store.exists() and output.samefile(store):
        raise click.UsageError("the report would overwrite the store: name another file")
    studies = solver.read_studies(store, only)
    _note_players(studies)
    if plot is not None:  # Files come first, since printing ends if its reader does.
        _plot(studies, plot)
    if output is not None:
        solver.write_report(studies, output, title=f"Klondike studies: {store.name}")
        note(f"Wrote {output}.")
    if rows == "csv":
        _write_csv([study.deals for study in studies])
    elif rows == "jsonl":
        for row in chain.from_iterable(study.deals for study in studies):
            say_json(row)
    elif as_json or output is None:
        for index, study in enumerate(studies):
            if index and not as_json:
                say()
            show(study, as_json=as_json, histograms=histograms)


def _note_players(studies: Sequence["Study"]) -> None:
    """Say which built-in players were fitted on other rules, as the run did."""
    from solver.players.strategies import STRATEGIES, find_strategy
    from solver.study.results import findings_of

    jobs = [job for study in studies for job in findings_of(study).jobs if job.kind == "play"]
    notes = (find_strategy(job.player).note(job.rules) for job in jobs if job.player in STRATEGIES)
    for text in dict.fromkeys(filter(None, notes)):
        note(text)


def _write_csv(tables: Sequence[Iterable["Record"]]) -> None:
    """One table, with the columns of all. A cell that does not apply is empty."""
    names = dict.fromkeys(name for table in tables for name in next(iter(table), ()))
    text = io.StringIO()
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    rows = map(_csv_row, chain.from_iterable(tables))
    while text.tell():
        say_utf8(text.getvalue().removesuffix("\n"))
        text.seek(0)
        text.truncate()
        writer.writerows(islice(rows, _ROWS_AT_ONCE))


def _csv_row(row: "Record") -> "Record":
    row["passes"] = row["passes"] or "unlimited"
    for name in ("source", "deal", "strategy", "label"):
        if isinstance(row.get(name), str):
            row[name] = as_text(row[name])
    return row


def _plot(studies: Sequence["Study"], path: Path) -> None:
    studies[-1].plot(path)
    if len(studies) > 1:
        note(f"{path} shows the last of these {len(studies)} studies; --only chooses a kind.")
