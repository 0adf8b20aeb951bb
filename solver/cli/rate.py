"""`klondike rate`: the share of deals that can be won, across rule variants."""

from typing import Any

import click

import solver
from solver.cli.options import limit_options, search_option
from solver.cli.study_options import run_and_show, study_options


@click.command()
@study_options
@click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    help="Take enough deals for intervals within ± this many percentage points.",
)
@click.option("--shortest", is_flag=True, help="Also find the length of each shortest win.")
@click.option("--best", is_flag=True, help="Also find the most cards home, and the Vegas score.")
@click.option("--verify", is_flag=True, help="Replay every win, and check a proof of every loss.")
@click.option(
    "--imply/--no-imply",
    default=True,
    help="Let a verdict under one rule set settle others.  [default: on]",
)
@search_option
@limit_options
def rate(**options: Any) -> None:
    """Measure how many deals can be won by a player who knows every card.

    Every combination of the rule options is solved on the same deals. With no options, it
    compares draw 1 with draw 3.

    \b
    klondike rate --draw 1,3 --passes 1,3,unlimited --deals 1-100000 --store study.db
    """
    plots_effort = bool(options["plot"]) and not (options["best"] or options["vegas"])
    run_and_show(solver.rate, sample_effort=plots_effort or options["histograms"], **options)
