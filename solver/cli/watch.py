"""`klondike watch`: one game of a strategy, move by move."""

from collections.abc import Sequence
from dataclasses import asdict

import click

from solver.cli.options import (
    is_vegas,
    json_option,
    line_order_option,
    open_game,
    rule_options,
    seed_option,
)
from solver.cli.output import announce_compiling, note, say, say_board, say_json
from solver.formats.line import deal_line
from solver.formats.words import narrate
from solver.game.cards import PACK
from solver.game.moves import Move, length
from solver.game.position import Position
from solver.game.replay import replay
from solver.game.rules import Rules, vegas_score
from solver.players.errors import StrategyError
from solver.search.result import count_moves


@click.command()
@click.argument("source", metavar="DEAL")
@click.option(
    "--strategy",
    default="tuned",
    metavar="NAME",
    help="Any strategy that compare takes.  [default: tuned]",
)
@rule_options
@line_order_option
@click.option("--stock-known", is_flag=True, help="Show the player the stock's order at the start.")
@seed_option
@click.option("--effort", type=int, metavar="N", help="How hard the expert thinks.")
@click.option("--boards", is_flag=True, help="Draw what the player sees after every card move.")
@json_option
def watch(
    source: str,
    strategy: str,
    rules: Rules,
    stock_known: bool,
    seed: int,
    effort: int | None,
    boards: bool,
    as_json: bool,
) -> None:
    """Show a strategy's game of one deal, move by move.

    With the same options, it is the very game that `compare` counted.
    """
    entry, rules = open_game(source, rules)
    position = entry.position
    name, moves = game_of(strategy, position, rules, stock_known, effort, seed)
    end = replay(position, moves, rules=rules)
    if as_json:
        game = {"strategy": name, "deal": deal_line(position), **asdict(rules)}
        terms = {"stock_known": stock_known, "seed": seed}
        outcome = {"won": end.is_won, "cards_home": end.cards_home, "length": length(moves)}
        if is_vegas():
            outcome["vegas_score"] = vegas_score(end.cards_home)
        say_json({**game, **terms, **outcome, "moves": list(map(str, moves))})
        return
    stock = "known from the start" if stock_known else "unseen until turned"
    say(f"{name} plays deal {entry.name}; {rules}; the stock is {stock}.\n")
    # The words start after the turn of the stock that some apps make by themselves.
    line, made = entry.opening_first(moves)
    _say_game(replay(position, line[:made], rules=rules), line[made:], rules, stock_known, boards)
    say(_outcome(end, length(moves), rules))
    if is_vegas():
        say(f"Vegas score: {vegas_score(end.cards_home):+}.")


def game_of(
    strategy: str, start: Position, rules: Rules, stock_known: bool, effort: int | None, seed: int
) -> tuple[str, list[Move]]:
    """A strategy's name, and the moves of its game."""
    from solver.players.strategies import find_strategy  # Which loads NumPy.

    player = find_strategy(strategy, effort=effort, vegas=is_vegas())
    if caveat := player.note(rules):
        note(caveat)
    announce_compiling()
    moves = player.play_deal(start, rules, stock_known=stock_known, seed=seed, on_slow=_say_waiting)
    return player.name, moves


def _say_waiting(slow: StrategyError) -> None:
    note(f"Still waiting: {slow}")


def _say_game(
    position: Position, moves: Sequence[Move], rules: Rules, stock_known: bool, boards: bool
) -> None:
    say_board(position.observe(stock_known=stock_known))
    say()
    steps = narrate(position, moves, rules=rules)
    for number, step in enumerate(steps, 1):
        before, position = position, replay(position, step.moves, rules=rules)
        say(f"{number:>3}. {step.words}{_turned_up(before, position)}")
        if (boards or number == len(steps)) and not position.is_won:
            say()
            say_board(position.observe(stock_known=stock_known))
            say()


def _turned_up(before: Position, after: Position) -> str:
    for down, left in zip(before.hidden, after.hidden, strict=True):
        if len(left) < len(down):
            return f"; {down[-1].symbol} turns up"
    return ""


def _outcome(end: Position, made: int, rules: Rules) -> str:
    if end.is_won:
        return f"\nWon in {made} moves."
    cause = "the clock ran out" if made == rules.max_moves else "the player found no way on"
    home = f"{end.cards_home} of {len(PACK)} cards home"
    return f"Lost after {count_moves(made)}, with {home}: {cause}."
