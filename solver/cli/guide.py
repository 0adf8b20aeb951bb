"""`klondike guide`: which game to play, and where it is saved."""

import io
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click
from platformdirs import user_state_path

from solver.advice.guide.guided_game import GuidedGame
from solver.advice.guide.saves import STEM, Save, claim_beside, saves_in
from solver.cli.guide_dialogue import Dialogue, ask_for_seven_cards
from solver.cli.hint import effort_option
from solver.cli.options import (
    is_given,
    is_vegas,
    line_order_option,
    open_game,
    rule_options,
    rules_in_force,
    seed_option,
)
from solver.cli.output import say
from solver.formats.sources import STDIN
from solver.game.errors import InvalidDealError
from solver.game.moves import length
from solver.game.rules import Rules, unusual_fields
from solver.search.result import count_moves


@click.command()
@click.argument("source", metavar="[BOARD]", required=False)
@click.option(
    "--undo/--no-undo",
    default=True,
    help="Whether moves can be taken back. At a real table they cannot.  [default: they can]",
)
@click.option("--new", is_flag=True, help="Start another game. The saved ones are kept.")
@click.option("--list", "lists", is_flag=True, help="List the saved games.")
@click.option("--resume", metavar="GAME", help="Go on with this game of the list.")
@click.option(
    "--save",
    "path",
    type=click.Path(dir_okay=False, path_type=Path, resolve_path=True),
    metavar="FILE",
    help="Where the game is saved, and resumed from.  [default: in your own data folder]",
)
@rule_options
@line_order_option
@effort_option
@seed_option
def guide(
    source: str | None,
    undo: bool,
    new: bool,
    lists: bool,
    resume: str | None,
    path: Path | None,
    rules: Rules,
    effort: int | None,
    seed: int,
) -> None:
    """Win a real game step by step, naming each card that turns up.

    It asks for the seven face-up cards, unless BOARD is a file with a game under way. With undo,
    it wins every game that can be won. Each game is saved after every step, in a file of its own,
    and the last one resumes by itself.
    """
    if source == STDIN:
        raise click.UsageError("Standard input is for your answers, so BOARD must be a file.")
    if resume is not None and (source or new or path):
        raise click.UsageError("--resume does not go with BOARD, --new or --save.")
    folder = user_state_path("klondike-solver", appauthor=False)
    saves = [Save(path)] if path else saves_in(folder)
    if lists:
        say("\n".join(map(_summary, saves)) or "No game is saved.")
        return
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    given = None
    if source is not None:
        entry, stated = open_game(source, rules)
        given = GuidedGame.begin(entry.layout, stated, undo, entry.opening)
    found = None if resume is None else _named(saves, resume)
    if not (found or new):
        found = _to_go_on_with(saves, given)
    if found and not _has_rules(found[1], given, rules):
        if path or resume is not None:
            raise click.UsageError(
                f"The saved game has other rules ({found[1].record.rules}). "
                "Leave the rules out to go on with it, or start another with --new."
            )
        found = None
    if found:
        save, game = found
        if is_given("undo") and undo != game.can_undo:
            game.can_undo, game.plan = undo, None
        game.is_over = False
        say("Going on with the saved game. To start another, add --new.")
    else:
        if path:
            saves[0].load()  # A file that is no game of ours is refused, and left alone.
        elif saves:
            say("This is a new game. The earlier ones are kept: klondike guide --list")
        try:
            game = given or ask_for_seven_cards(rules_in_force({}, rules), undo)
        except EOFError:
            return
        save = _cleared(path) if path else Save(claim_beside(folder / f"{STEM}.json"))
    game.vegas |= is_vegas()
    _play(game, save, folder, effort, seed)


def _play(game: GuidedGame, save: Save, folder: Path, effort: int | None, seed: int) -> None:
    dialogue = Dialogue(game, save, effort, seed)
    try:
        dialogue.run()
    except (EOFError, KeyboardInterrupt) as stop:
        dialogue.save()
        flag = f"--resume {save.name}" if save.path.parent == folder else f"--save {save.path}"
        say(f"\nThe game is saved in {save.path}. To go on: klondike guide {flag}")
        if isinstance(stop, KeyboardInterrupt):
            raise


def _named(saves: list[Save], name: str) -> tuple[Save, GuidedGame]:
    for save in saves:
        if save.name == name and (game := save.load()):
            return save, game
    raise click.UsageError(f"No saved game is called {name!r}. See klondike guide --list.")


def _to_go_on_with(saves: list[Save], given: GuidedGame | None) -> tuple[Save, GuidedGame] | None:
    """The game last played, or last played from the board given, unless that is over."""
    for save in saves:
        try:
            game = save.load()
        except InvalidDealError as error:
            if given and not is_given("path"):
                continue
            way_out = "give another file" if is_given("path") else "add --new"
            raise InvalidDealError(f"{error}. It is left alone. To play, {way_out}") from None
        if game and (given is None or given.origin == game.origin):
            return None if game.is_over else (save, game)
    return None


def _has_rules(game: GuidedGame, given: GuidedGame | None, flags: Rules) -> bool:
    """Whether a saved game agrees with the rules that were typed, and those that a board states."""
    saved = game.record.rules
    stated = unusual_fields(given.record.rules) if given else {}
    return rules_in_force(vars(saved) | stated, flags) == saved


def _cleared(path: Path) -> Save:
    """The file for a new game. One that is not over is moved out of it first."""
    if (game := Save(path).load()) and not game.is_over:
        say(f"The game that was saved is kept in {path.replace(claim_beside(path))}.")
    return Save(path)


def _summary(save: Save) -> str:
    """A line of the list: when a game was played, its first face-up cards, and how it stands."""
    with suppress(InvalidDealError):
        if not (game := save.load()):
            return f"{save.name:>3}  empty"
        record, played = game.record, datetime.fromtimestamp(save.path.stat().st_mtime)
        cards = " ".join(run[-1].symbol for run in record.start.shown if run)
        state = "won" if record.table.is_won else "lost" if game.is_over else "unfinished"
        moves = count_moves(length(record.moves))
        return (
            f"{save.name:>3}  {played:%Y-%m-%d %H:%M}  {cards}  {state}, {moves} ({record.rules})"
        )
    return f"{save.name:>3}  cannot be read: {save.path}"
