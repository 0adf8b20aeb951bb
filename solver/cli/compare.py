"""`klondike compare`: strategies in play, or move orders in the search."""

from typing import Any

import click

import solver
from solver.cli.options import limit_options, seed_option
from solver.cli.study_options import run_and_show, study_options


@click.command()
@click.option(
    "--strategy",
    multiple=True,
    metavar="NAME,...",
    help="random, greedy, plain, tips, tuned, expert, tips switched as in plain+3b or tips-2, "
    "a file of points such as mine.toml, or your own function as mine.py:play or "
    "mine.py:make(lead=3).  [default: greedy,tips]",
)
@study_options
@click.option("--stock-known", is_flag=True, help="Show players the stock's order from the start.")
@seed_option
@click.option("--effort", type=int, metavar="N", help="How hard the expert thinks.")
@click.option(
    "--ceiling/--no-ceiling",
    default=True,
    help="Also solve the deals with every card known.  [default: on]",
)
@click.option("--ablate", is_flag=True, help="Measure each tip alone and among the other four.")
@click.option("--losses", is_flag=True, help="Find the move that lost each game, and its kind.")
@click.option("--orderings", is_flag=True, help="Compare move orders inside the solver instead.")
@click.option(
    "--order",
    multiple=True,
    metavar="ORDER",
    help="Only this move order: a name, FEATURE=WEIGHT,... or both, as in default,depth=60. "
    "Repeat it; the first is the baseline.",
)
@click.option(
    "--resume",
    is_flag=True,
    help="Keep the stored games of your own strategies that have no @VERSION.",
)
@limit_options
def compare(
    strategy: tuple[str, ...], order: tuple[str, ...], orderings: bool, **options: Any
) -> None:
    """Play the same deals with several strategies, none of which sees a hidden card.

    The draw is 3 unless given. The limits bound the search for the ceiling, losses and orders.
    To see one game move by move, use `klondike watch`.

    \b
    klondike compare --strategy greedy,tips --draw 1,3 --deals 1-10000
    """
    from solver.players.loading import split_names

    names = [name for given in strategy for name in split_names(given)]
    is_unversioned = any(":" in name and "@" not in name for name in names)
    flag = "--resume" if is_unversioned and not options["resume"] else ""
    run_and_show(
        solver.compare, flag, strategies=names or None, orderings=order or orderings, **options
    )
