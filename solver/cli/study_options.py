"""The options that `rate`, `compare` and `report` share, and running a study with them."""

import sys
from collections.abc import Callable
from functools import wraps
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import solver
from solver.cli.options import (
    Callback,
    is_given,
    is_vegas,
    json_option,
    line_order_option,
    open_batch,
    rule_option,
    vegas_option,
)
from solver.cli.output import announce_compiling, note
from solver.game.rules import OPTIONS

if TYPE_CHECKING:
    from solver import Study


deals_option = click.option(
    "--deals",
    metavar="DEALS",
    help="A range such as 1-100000 or solvitaire:1-1000, a file, or -.  [default: 1-1000]",
)
plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Draw the results in a .png, .svg or .pdf file.",
)
histograms_option = click.option(
    "--histograms", is_flag=True, help="Also show how effort, cards home and losing moves spread."
)
_SETUP = (
    click.option(
        "--by",
        multiple=True,
        metavar="FEATURE,...",
        help="Split the rates by features of the deal, such as first_moves, aces_up, kings_up, "
        "aces_down or no_move; or by all, or those that are visible.",
    ),
    histograms_option,
    click.option("--workers", type=int, metavar="N", help="Cores to use.  [default: all]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option(
        "--store",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Save results in this SQLite file, and resume from it.",
    ),
    plot_option,
    click.option(
        "--progress/--no-progress",
        default=None,
        help="Show the running estimate.  [default: on a terminal]",
    ),
    json_option,
)


def study_options(callback: Callback) -> Callback:
    """Add the options of every study. `deals`, `rules` and `vegas` arrive as a study takes them."""

    @wraps(callback)
    def gather(deals: str | None, **given: Any) -> Any:
        flags = {name: given.pop(name) for name in OPTIONS}
        typed = [name for name in OPTIONS if is_given(name)]
        values = (flags[name] if isinstance(flags[name], list) else [flags[name]] for name in typed)
        rules = [dict(zip(typed, each, strict=True)) for each in product(*values)]
        batch = None if deals is None else open_batch(deals)
        return callback(**given, deals=batch, rules=rules, vegas=is_vegas())

    decorated: Callback = gather
    rules = (rule_option(name, several=True) for name in OPTIONS)
    for option in reversed((deals_option, line_order_option, *rules, vegas_option, *_SETUP)):
        decorated = option(decorated)
    return decorated


def check_plot(plot: Path | None, store: Path | None) -> None:
    """Refuse a picture that could not be saved, before any time is spent."""
    from solver.study.findings import picture_format

    if plot is not None:
        picture_format(plot)
        if store is not None and plot.resolve() == store.resolve():
            raise click.UsageError("the plot would overwrite the store: name another file")


def run_and_show(
    study_of: Callable[..., "Study"],
    resume_flag: str = "",
    *,
    plot: Path | None,
    as_json: bool,
    histograms: bool,
    progress: bool | None,
    **options: Any,
) -> None:
    """Run a study and show its results; after Ctrl-C, those that no store has kept."""
    from solver.cli.study_output import show

    check_plot(plot, store := options["store"])
    announce_compiling()
    progress = sys.stderr.isatty() if progress is None else progress
    try:
        study = study_of(executor="auto", progress=progress, **options)
    except solver.StudyInterrupted as interrupt:
        show(interrupt.study, as_json=as_json, histograms=histograms)
        raise
    except KeyboardInterrupt:
        if store is not None and store.exists():
            how = resume_flag and f" if you add {resume_flag}"
            note(f"The results so far are in {store}. The same command resumes{how}.")
        raise
    try:  # The plot comes first, since printing ends the command if a pipe is closed.
        if plot is not None:
            study.plot(plot)
    finally:
        show(study, as_json=as_json, histograms=histograms)
