"""`klondike review`."""

import click

from solver.cli.hint import effort_option, stock_known_option
from solver.cli.options import (
    json_option,
    limit_options,
    line_order_option,
    open_game,
    rule_options,
    seed_option,
)
from solver.cli.output import announce_compiling, say, say_board, say_deal, say_json
from solver.formats.move_lists import open_moves
from solver.formats.sources import STDIN
from solver.game.drawing import picture
from solver.game.moves import length
from solver.game.replay import replay
from solver.game.rules import Rules, rule_fields
from solver.search.limits import Limits


@click.command()
@click.argument("source", metavar="DEAL")
@click.argument("words", nargs=-1, required=True, metavar="MOVES...")
@rule_options
@line_order_option
@stock_known_option
@effort_option
@seed_option
@limit_options
@json_option
def review(
    source: str,
    words: tuple[str, ...],
    rules: Rules,
    stock_known: bool,
    effort: int | None,
    seed: int,
    limits: Limits,
    as_json: bool,
) -> None:
    """Find the move that lost a game, and say whether it was a mistake or bad luck.

    MOVES is a list such as "draw 7H-4 AS-F", a file, or - for standard input.
    """
    if source == STDIN and words == (STDIN,):
        raise click.UsageError("The deal and the moves cannot both come from standard input.")
    entry, rules = open_game(source, rules)
    moves = open_moves(words, entry.position, rules)
    replay(entry.position, moves, rules=rules)  # So that a bad move is named before any compiling.
    announce_compiling()
    from solver.advice.review import review as examine

    found = examine(
        entry.position,
        moves,
        rules=rules,
        stock_known=stock_known,
        effort=effort,
        seed=seed,
        limits=limits,
    )
    if as_json:
        say_json(found.to_json() | rule_fields(rules))
        return
    say_deal(entry, rules)
    if found.position and found.last_winnable:
        say(f"The last winnable position, after move {length(moves[: found.last_winnable])}:\n")
        say_board(found.position)
        say()
    if found.position and found.losing_move and found.core:
        after = found.position.play(found.losing_move, rules=rules)
        say(f"After {found.losing_move}, with only the cards that lose the game:\n")
        say(f"{picture(after, core=found.core)}\n")
    say(found.text)
