"""`klondike rate`: the share of deals that can be won, across rule variants."""

import click

from solver.cli.options import is_vegas, limit_options
from solver.cli.study_options import Setup, Variants, run_and_show, study_options
from solver.search.limits import Limits


@click.command()
@study_options
@click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    help="Take enough deals for intervals within ± this many percentage points.",
)
@click.option("--best", is_flag=True, help="Also find the most cards home, and the Vegas score.")
@click.option("--verify", is_flag=True, help="Replay every win by the plain rules.")
@click.option(
    "--imply/--no-imply",
    default=True,
    help="Let a verdict under one rule set settle others.  [default: on]",
)
@limit_options
def rate(
    precision: float | None,
    best: bool,
    verify: bool,
    imply: bool,
    limits: Limits,
    variants: Variants,
    setup: Setup,
) -> None:
    """Measure how many deals can be won by a player who knows every card.

    Every combination of the rule options is solved on the same deals. With no options, it
    compares draw 1 with draw 3.

    \b
    klondike rate --draw 1,3 --passes 1,3,unlimited --deals 1-100000 --store study.db
    """
    from solver.study.rate import DEFAULT_DRAWS, choose_deals, plan_rate

    chosen = choose_deals(variants.deals, precision)
    rules = chosen.rule_sets(variants.choices(), is_vegas(), DEFAULT_DRAWS)
    vegas = is_vegas() or chosen.states_vegas
    best = best or vegas
    switches = {"verify": verify, "imply": imply, "sample_effort": bool(setup.plot) and not best}
    run_and_show(plan_rate(chosen, rules, limits, best=best, vegas=vegas, **switches), setup)
