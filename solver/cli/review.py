"""`klondike review`."""

import click

import solver
from solver.advice.results import Review
from solver.cli.hint import effort_option, say_cut_short, stock_known_option, thinking
from solver.cli.options import (
    json_option,
    limit_options,
    line_order_option,
    open_game,
    rule_options,
    seed_option,
)
from solver.cli.output import say, say_board, say_deal, say_json
from solver.cli.watch import game_of
from solver.formats import move_lists
from solver.formats.sources import STDIN
from solver.game.drawing import picture
from solver.game.moves import Move, length
from solver.game.position import Position
from solver.game.rules import Rules, rule_fields
from solver.search.limits import Limits
from solver.search.result import count_moves


@click.command()
@click.argument("source", metavar="DEAL")
@click.argument("words", nargs=-1, metavar="[MOVES]...")
@click.option("--strategy", metavar="NAME", help="Review this strategy's game, in place of MOVES.")
@click.option("--explain", is_flag=True, help="Give the full chain of reasons for the loss.")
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
    strategy: str | None,
    explain: bool,
    rules: Rules,
    stock_known: bool,
    effort: int | None,
    seed: int,
    limits: Limits,
    as_json: bool,
) -> None:
    """Find the move that lost a game, and say whether it was a mistake or bad luck.

    MOVES is a list such as "draw 7H-4 AS-F", a file, or - for standard input. With --strategy and
    the same options, it is the very game that `compare` counted.
    """
    if bool(words) == (strategy is not None):
        raise click.UsageError("Give either the MOVES that were played, or --strategy NAME.")
    if source == STDIN and words == (STDIN,):
        raise click.UsageError("The deal and the moves cannot both come from standard input.")
    entry, rules = open_game(source, rules)
    start = entry.position.with_rules(rules)
    if strategy is None:
        moves = move_lists.open_moves(words, start, rules)
    else:
        strategy, moves = game_of(strategy, start, rules, stock_known, effort, seed)
    end = solver.replay(start, moves)
    with thinking() as progress:
        found = solver.review(
            start,
            moves,
            stock_known=stock_known,
            effort=effort,
            seed=seed,
            limits=limits,
            progress=progress,
        )
    if as_json:
        game = {"strategy": strategy, "moves": list(map(str, moves))} if strategy else {}
        say_json(found.to_json() | game | rule_fields(rules))
        return
    say_deal(entry, rules, face_down=False)
    if strategy:
        made = count_moves(length(moves))
        say(f"{strategy} brought {end.cards_home} cards home in {made}.")
        say(f"{move_lists.LABEL}: {' '.join(map(str, moves))}\n")
    _say_findings(found, start, moves, explain)
    if strategy and found.status == "still winnable":
        say(f"So no move lost it: {strategy} gave up.")


def _say_findings(found: Review, start: Position, moves: list[Move], explain: bool) -> None:
    if found.position and found.last_winnable:
        say(f"The last winnable position, after move {length(moves[: found.last_winnable])}:\n")
        say_board(found.position, face_down=False)
        say()
    say(found.text)
    if found.losing_move and found.kind:
        say(f"The losing move: {found.losing_move} ({found.kind})")
    if cards := found.core if explain else found.cause_cards:
        lost = (
            found.position.play(found.losing_move)
            if found.position and found.losing_move
            else start
        )
        say(f"\nThe cards to blame{', after that move' * bool(found.position)}:\n")
        say(picture(lost, core=cards))
    if explain and found.reasons:
        say("\n" + "\n".join(found.reasons))
    if found.limit:
        say_cut_short(
            found.limit, "this" if found.status == "unknown" else "the reason for the loss"
        )
