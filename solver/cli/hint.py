"""`klondike hint`, and the options that `review` and `guide` share with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import click

import solver
from solver.advice.real_game import GameRecord, seen_in_play
from solver.advice.results import EXPERT_WINS, Hint
from solver.cli.options import (
    is_vegas,
    json_option,
    limit_options,
    line_order_option,
    open_game,
    rule_options,
    seed_option,
)
from solver.cli.output import announce_compiling, say, say_deal, say_json
from solver.cli.progress import Ticker
from solver.formats.move_lists import open_moves
from solver.formats.sources import STDIN
from solver.game.cards import PACK
from solver.game.position import Position
from solver.game.rules import VEGAS_PRIZE, Rules, rule_fields
from solver.players.interface import DEFAULT_EFFORT, MAX_EFFORT
from solver.search.limits import Limit, Limits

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


@contextmanager
def thinking() -> Iterator[Callable[[float], None]]:
    """A `progress` for advice, which shows that it is still at work once that takes a while."""
    announce_compiling()
    with Ticker() as ticker:
        yield lambda seconds: ticker.show(f"Still thinking, after {seconds:.0f} s...")


@click.command()
@click.argument("source", metavar="BOARD")
@click.option(
    "--moves",
    "move_list",
    metavar="LIST",
    help="The moves made since BOARD: a list, a file, or - for standard input.",
)
@click.option("--undo", is_flag=True, help="They may be taken back. That wins any winnable game.")
@rule_options
@line_order_option
@click.option("--no-peek", is_flag=True, help="Given every card, use only those seen so far.")
@stock_known_option
@effort_option
@seed_option
@limit_options
@json_option
def hint(
    source: str,
    move_list: str | None,
    undo: bool,
    rules: Rules,
    no_peek: bool,
    stock_known: bool,
    effort: int | None,
    seed: int,
    limits: Limits,
    as_json: bool,
) -> None:
    """Advise on what to do next, and give the chances of winning.

    BOARD is a file or - with board text, in which ?? is a card not seen; or any deal. Write in
    every card that you have seen, face down or not. --clock is the time that was left at BOARD.
    """
    if source == move_list == STDIN:
        raise click.UsageError("The board and the moves cannot both come from standard input.")
    entry, rules = open_game(source, rules)
    moves = open_moves([move_list], entry.layout, rules) if move_list and move_list.strip() else []
    moves = moves or list(entry.opening)
    record = GameRecord(entry.layout, rules, moves)
    if (no_peek or stock_known) and isinstance(entry.layout, Position):
        record = seen_in_play(entry.layout, rules, moves, stock_known=stock_known)
    now = record.now  # So that bad input is named before anything is printed.
    if not as_json:
        say_deal(replace(entry, layout=now), rules)
    with thinking() as progress:
        advice = solver.hint(
            record.start,
            moves=moves,
            undo=undo,
            rules=rules,
            effort=effort,
            seed=seed,
            limits=limits,
            vegas=is_vegas(),
            progress=progress,
        )
    if as_json:
        say_json(advice.to_json() | rule_fields(rules))
    else:
        _say_moves(advice)
        _say_chances(advice, rules, undo)


def _say_moves(advice: Hint) -> None:
    say(advice.text)
    if advice.undo:
        say(f"Undo: {advice.undo}")
    if advice.move:
        say(f"Move: {advice.move}")
    if advice.plan[1:]:
        say(f"Plan: {' '.join(map(str, advice.plan))}")
    if advice.certainly_lost:
        return
    unit, scale = "points of winning chance", 100
    if is_vegas():
        unit, scale = "dollars", VEGAS_PRIZE * len(PACK)
    if advice.options[1:]:
        say(f"\nOther moves, with the {unit} that each may cost:")
    for option in advice.options[1 : 1 + _OTHERS_SHOWN]:
        say(f"  {option.cost * scale:3.0f}  {option.text}")


def _say_chances(advice: Hint, rules: Rules, undo: bool) -> None:
    aside = "" if rules.clock is None else ", leaving the clock aside"
    if advice.certainly_lost:
        say("\nThat the game is lost is proved, however any unseen cards lie.")
    elif advice.status != "won" and undo:
        say(f"\nWinnable with undo{aside}: {advice.winnable}")
    elif advice.status != "won":
        say(f"\nWinnable by a player who knows every card{aside}: {advice.winnable}")
        say(f"{EXPERT_WINS}: {advice.expert_wins}")
    if advice.limit:
        say_cut_short(advice.limit)


def say_cut_short(limit: Limit, what: str = "this") -> None:
    flag = {"timeout": "--timeout", "nodes": "--max-nodes or --effort"}.get(limit, "--memory")
    say(f"The search was cut short, so {what} is unsettled. Try a larger {flag}.")
