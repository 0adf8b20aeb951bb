"""`klondike compare`: strategies in play, or move orders in the search."""

import click

from solver.cli.options import is_vegas, limit_options, seed_option
from solver.cli.study_options import Setup, Variants, run_and_show, study_options
from solver.search.limits import Limits


@click.command()
@click.option(
    "--strategy",
    multiple=True,
    metavar="NAME,...",
    help="random, greedy, plain, tips, tuned, expert, tips switched as in plain+3b or tips-2, "
    "or your own as module:name.  [default: greedy,tips]",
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
@click.option("--orderings", is_flag=True, help="Compare move orders inside the solver instead.")
@click.option(
    "--order",
    multiple=True,
    metavar="ORDER",
    help="Only this move order: a name, or FEATURE=WEIGHT,... Repeat it; the first is the "
    "baseline.",
)
@click.option(
    "--resume",
    is_flag=True,
    help="Keep the stored games of your own strategies that have no @VERSION.",
)
@limit_options
def compare(
    strategy: tuple[str, ...],
    stock_known: bool,
    seed: int,
    effort: int | None,
    ceiling: bool,
    ablate: bool,
    orderings: bool,
    order: tuple[str, ...],
    resume: bool,
    limits: Limits,
    variants: Variants,
    setup: Setup,
) -> None:
    """Play the same deals with several strategies, none of which sees a hidden card.

    The draw is 3 unless given. The limits bound the search for the ceiling and for move orders.
    To see one game move by move, use `klondike watch`.

    \b
    klondike compare --strategy greedy,tips --draw 1,3 --deals 1-10000
    """
    from solver.players.loading import split_names
    from solver.study.compare import GameOptions, plan_compare
    from solver.study.deals import find_deals

    chosen = find_deals(variants.deals)
    names = [name for given in strategy for name in split_names(given)]
    rules = chosen.rule_sets(variants.choices(), is_vegas())
    options = GameOptions(
        stock_known, seed, effort, ceiling, ablate, is_vegas() or chosen.states_vegas, resume
    )
    plan = plan_compare(chosen, names or None, order or orderings, rules, limits, options)
    run_and_show(plan, setup, needs_resume=not resume and any(":" in name for name in names))
