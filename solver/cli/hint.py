"""`klondike hint`, and the options that `review` and `guide` share with it."""

from dataclasses import replace

import click

from solver.cli.options import json_option, limit_options, rule_options, rules_for, seed_option
from solver.cli.output import announce_compiling, say, say_deal, say_json
from solver.formats.sources import open_deal
from solver.game.rules import Rules
from solver.play.advice import Hint
from solver.play.strategies import DEFAULT_EFFORT, MAX_EFFORT
from solver.search.limits import Limits
from solver.search.summary import rule_fields

_OTHERS_SHOWN = 8

effort_option = click.option(
    "--effort",
    type=click.IntRange(0, MAX_EFFORT),
    metavar="N",
    help=f"Nodes of looking ahead. More also narrows the chances.  [default: {DEFAULT_EFFORT}]",
)
stock_known_option = click.option(
    "--stock-known", is_flag=True, help="The player knows the stock's order from the start."
)


@click.command()
@click.argument("source", metavar="BOARD")
@rule_options
@click.option("--no-peek", is_flag=True, help="Given every card, use only those seen so far.")
@stock_known_option
@effort_option
@seed_option
@limit_options
@json_option
def hint(
    source: str,
    rules: Rules,
    no_peek: bool,
    stock_known: bool,
    effort: int | None,
    seed: int,
    limits: Limits,
    as_json: bool,
) -> None:
    """Advise on the next move, and give the chances of winning.

    BOARD is a file or - with board text, in which ?? is a card not seen; or any deal. Write in
    every stock card that you have seen. --clock is the time that is left.
    """
    entry = open_deal(source)
    rules = rules_for(entry, rules)
    if no_peek or stock_known:
        entry = replace(entry, layout=entry.position.observe(stock_known=stock_known))
    announce_compiling()
    from solver.play.hint import hint as advise

    if not as_json:
        say_deal(entry, rules)
    advice = advise(entry.layout, rules=rules, effort=effort, seed=seed, limits=limits)
    if as_json:
        say_json(advice.to_json() | rule_fields(rules))
    else:
        _say_moves(advice)
        _say_chances(advice, rules)


def _say_moves(advice: Hint) -> None:
    say(advice.text)
    if advice.move:
        say(f"Move: {advice.move}")
    if advice.options[1:]:
        say("\nOther moves, with the points of winning chance that each may cost:")
    for option in advice.options[1 : 1 + _OTHERS_SHOWN]:
        say(f"  {option.cost * 100:3.0f}  {option.text}")


def _say_chances(advice: Hint, rules: Rules) -> None:
    if advice.certainly_lost:
        say("\nThe game is certainly lost: that is proved, however any unseen cards lie.")
    elif advice.status != "won":
        aside = "" if rules.clock is None else ", leaving the clock aside"
        say(f"\nWinnable by a player who knows every card{aside}: {advice.winnable}")
        say(f"Won by expert at its quickest, knowing what you know: {advice.expert_wins}")
    if advice.limit:
        say(f"The search reached its limit ({advice.limit}), so this advice is rougher than usual.")
