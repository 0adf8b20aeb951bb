"""The options that `rate`, `compare` and `report` share, and running a study with them."""

import sys
from contextlib import AbstractContextManager
from functools import wraps
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from solver.cli.options import (
    Callback,
    Decorator,
    is_given,
    json_option,
    line_order_option,
    open_batch,
    rule_option,
    vegas_option,
)
from solver.cli.output import announce_compiling, note
from solver.formats.families import DealRange
from solver.formats.sources import DealList
from solver.game.rules import OPTIONS
from solver.game.values import Seconds, Switch

if TYPE_CHECKING:
    from solver.study.run import StudyPlan
    from solver.study.workers import WorkerPool


class Variants(NamedTuple):
    """The deals, if any were named, and the values of each rule option that has any."""

    deals: DealRange | DealList | None
    values: dict[str, list[Any]]

    def choices(self) -> list[dict[str, Any]]:
        """Every combination of the values."""
        return [
            dict(zip(self.values, each, strict=True)) for each in product(*self.values.values())
        ]


class Setup(NamedTuple):
    """Where a study runs, and where its results go."""

    workers: int | None
    scheduler: str | None
    store: Path | None
    plot: Path | None
    progress: bool | None
    as_json: bool


def _rule_list_option(name: str) -> Decorator:
    """The flag for one field of `Rules`, which takes values separated by commas."""
    option, kind = OPTIONS[name], OPTIONS[name].kind
    if isinstance(kind, Switch):
        return rule_option(name)
    is_time = isinstance(getattr(kind, "limit", kind), Seconds)
    usual = "" if name == "draw" else f"  [default: {kind.write(option.default)}]"
    return click.option(
        f"--{name.replace('_', '-')}",
        callback=lambda _context, _parameter, text: (
            None if text is None else [option.read(item) for item in text.split(",")]
        ),
        metavar=("|".join(kind.choices) or ("S" if is_time else "N")) + ",...",
        help=option.help + usual,
    )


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
_SETUP = (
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
    """Add the options of every study, and pass them on as `variants` and `setup`."""

    @wraps(callback)
    def gather(**given: Any) -> Any:
        flags = {name: given.pop(name) for name in OPTIONS}
        typed = {name: value for name, value in flags.items() if is_given(name)}
        values = {name: each if isinstance(each, list) else [each] for name, each in typed.items()}
        source = given.pop("deals")
        variants = Variants(None if source is None else open_batch(source), values)
        setup = Setup(*map(given.pop, Setup._fields))
        return callback(**given, variants=variants, setup=setup)

    decorated: Callback = gather
    rules = map(_rule_list_option, OPTIONS)
    for option in reversed((deals_option, line_order_option, *rules, vegas_option, *_SETUP)):
        decorated = option(decorated)
    return decorated


def check_plot(plot: Path | None, store: Path | None) -> None:
    """Refuse a picture that could not be saved, before any time is spent."""
    from solver.study.results import picture_format

    if plot is not None:
        picture_format(plot)
        if store is not None and plot.resolve() == store.resolve():
            raise click.UsageError("the plot would overwrite the store: name another file")


def run_and_show(plan: "StudyPlan", setup: Setup, *, needs_resume: bool = False) -> None:
    """Carry out a plan and show its results; after Ctrl-C, those that no store has kept."""
    from solver.cli.study_output import show
    from solver.study.results import StudyInterrupted
    from solver.study.run import run_study

    check_plot(setup.plot, setup.store)
    for text in plan.notes:
        note(text)
    announce_compiling()
    progress = sys.stderr.isatty() if setup.progress is None else setup.progress
    try:
        study = run_study(plan, _pool(plan, setup), setup.store, progress=progress)
    except StudyInterrupted as interrupt:
        show(interrupt.study, as_json=setup.as_json)
        raise
    except KeyboardInterrupt:
        if setup.store is not None and setup.store.exists():
            how = " if you add --resume" * needs_resume
            note(f"The results so far are in {setup.store}. The same command resumes{how}.")
        raise
    show(study, as_json=setup.as_json)
    if setup.plot is not None:
        study.plot(setup.plot)


def _pool(plan: "StudyPlan", setup: Setup) -> "AbstractContextManager[WorkerPool]":
    from solver.study.workers import cluster_pool, process_pool, thread_pool

    if setup.scheduler is not None:
        return cluster_pool(setup.scheduler, setup.workers)
    return (process_pool if plan.in_python else thread_pool)(setup.workers)
