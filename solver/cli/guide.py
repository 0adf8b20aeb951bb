"""`klondike guide`."""

import io
import re
import sys
from pathlib import Path

import click
from platformdirs import user_state_path

from solver.advice.guide.guided_game import GuidedGame
from solver.advice.real_game import GameRecord, Way
from solver.cli.hint import effort_option
from solver.cli.options import (
    is_given,
    line_order_option,
    open_game,
    rule_options,
    rules_in_force,
    seed_option,
)
from solver.cli.output import announce_compiling, say, say_board
from solver.formats.entry import first_sight
from solver.formats.move_lists import read_moves
from solver.formats.sources import STDIN
from solver.formats.spelling import count_cards, read_cards
from solver.game.cards import Card
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.moves import COLUMN_COUNT, Move
from solver.game.rules import Rules

_MAX_LINE = 10_000
_HELP = """\
  7h, 10 of spades   the card that turned up, once you have done every step
  did 2              you did the steps up to that one, and no more
  7H-4, AS-F, draw   a move that you made instead (F is a foundation; also recycle)
  undo, undo 5       you took moves back
  fix 9H 7D          the card that you named 9H is really 7D
  board              show the table
  quit               stop; the game is saved"""
_UNDO, _DID = re.compile(r"undo ?([0-9]{1,6})?"), re.compile(r"did ?([0-9]{1,6})")
_FIX = re.compile(r"(?:fix|correct)\b(.*)")
_CARD_MOVE = re.compile(r"(?:move )?(.+?)(?: ?-?> ?| ?- ?| to | )(?:column )?([1-7]|f|home)")
_MOVE_LIST = re.compile(r"draw|recycle|-[1-7f]\b")


@click.command()
@click.argument("source", metavar="[BOARD]", required=False)
@click.option(
    "--undo/--no-undo",
    default=True,
    help="Whether moves can be taken back. At a real table they cannot.  [default: they can]",
)
@click.option("--new", is_flag=True, help="Start a game, though the saved one is not over.")
@click.option(
    "--save",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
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
    path: Path | None,
    rules: Rules,
    effort: int | None,
    seed: int,
) -> None:
    """Win a real game step by step, naming each card that turns up.

    It asks for the seven face-up cards, unless BOARD is a file with a game under way. With undo,
    it wins every game that can be won. The game is saved after every step, and resumes by itself.
    """
    if source == STDIN:
        raise click.UsageError("Standard input is for your answers, so BOARD must be a file.")
    path = (path or user_state_path("klondike-solver", appauthor=False) / "guide.json").resolve()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    given = None
    if source is not None:
        entry, rules = open_game(source, rules)
        given = GuidedGame.begin(entry.layout, rules, undo)
    game = None if new else _resumed(path, given, rules, undo)
    try:
        if game is None:
            game = given or _from_seven_cards(rules_in_force({}, rules), undo)
            _set_aside(path, new)
        _Dialogue(game, path, effort, seed).run()
    except (EOFError, KeyboardInterrupt) as stop:
        if game and not game.is_over:
            again = "the command again, without --new," if new else "the same command"
            say(f"\nThe game is saved in {path}. Run {again} to go on.")
        if isinstance(stop, KeyboardInterrupt):
            raise


def _resumed(path: Path, given: GuidedGame | None, rules: Rules, undo: bool) -> GuidedGame | None:
    """The saved game, if it is not over and no other is given."""
    try:
        game = GuidedGame.load(path)
    except InvalidDealError as error:
        raise InvalidDealError(f"{error}. Add --new to set it aside, or --save FILE") from None
    if game is None or game.is_over or (given and given.origin != game.origin):
        return None
    if rules_in_force(vars(game.record.rules), rules) != game.record.rules:
        raise click.UsageError(
            f"The saved game has other rules ({game.record.rules}). "
            "Leave the rules out to go on with it, or add --new."
        )
    if is_given("undo") and undo != game.can_undo:
        game.can_undo, game.plan = undo, None
    say("Going on with the saved game. To start another, add --new.")
    return game


def _set_aside(path: Path, new: bool) -> None:
    """Keep what a new game would overwrite, unless that is a game that is over."""
    if path.exists() and (new or ((saved := GuidedGame.load(path)) and not saved.is_over)):
        kept = path.replace(path.with_name(f"{path.stem}-previous{path.suffix}"))
        say(f"The game that was saved is kept in {kept}.")


def _from_seven_cards(rules: Rules, undo: bool) -> GuidedGame:
    cards: list[Card] = []
    while True:
        left = COLUMN_COUNT - len(cards)
        line = _ask(f"And the other {left}?" if cards else "The 7 face-up cards, from the left?")
        try:
            more = _cards_in(line)
            if len(more) > left:
                raise InvalidDealError(f"that is {len(more)} cards, and not {left}")
            if twice := next((card for card in more if [*cards, *more].count(card) > 1), None):
                raise InvalidDealError(f"{twice} is there twice")
        except KlondikeError as error:
            say(f"Not taken: {error}.")
            continue
        cards += more
        if len(cards) == COLUMN_COUNT:
            return GuidedGame.begin(first_sight([*cards]).layout(rules), rules, undo)


class _Dialogue:
    """Tells the player what to do, and takes the answers."""

    def __init__(self, game: GuidedGame, path: Path, effort: int | None, seed: int) -> None:
        self._game, self._path, self._effort, self._seed = game, path, effort, seed
        self._is_lost = False

    def run(self) -> None:
        game = self._game
        game.save(self._path)
        say(f"\nRules: {game.record.rules}. Type help for what else you can say.\n")
        _say_table(game.record)
        told: object = None
        while not game.record.table.is_won:
            if told != (game.record, game.plan):
                self._advise()
                told = game.record, game.plan
            line = _ask(self._question())
            if self._is_lost and not line:
                break
            try:
                self._take(line)
            except KlondikeError as error:
                say(f"Not taken: {error}.")
            game.save(self._path)
        game.is_over = True
        game.save(self._path)
        if game.record.table.is_won:
            say("Every card is home: the game is won.")

    def _advise(self) -> None:
        """Say the plan, which is saved first: the player may do it before naming its card."""
        game, record = self._game, self._game.record
        self._is_lost = False
        if record.question:
            return
        say()
        if game.plan is None:
            announce_compiling()
            from solver.advice.hint import hint

            advice = hint(
                record.start,
                moves=record.moves,
                undo=game.can_undo,
                rules=record.rules,
                effort=self._effort,
                seed=self._seed,
            )
            if advice.plan:
                game.plan = Way(len(record.moves) - advice.undo, advice.plan)
            self._is_lost = advice.certainly_lost
            game.save(self._path)
            if not advice.plan:
                say(advice.text)
            elif advice.unlikely:
                say(f"A win is now very unlikely, so you may stop: {advice.winnable}.")
        steps = game.steps()
        for number, (words, after) in enumerate(steps, 1):
            say(f"{number:>2}. {words}" if len(steps) > 1 else words)
            if number == 1 and game.plan and game.plan.point < len(record.moves):
                say("    The table then looks like this:\n")
                _say_table(after)
                say()

    def _question(self) -> str:
        game = self._game
        if self._is_lost:
            return "If a card was misnamed, fix it. Otherwise press Enter."
        record = game.steps()[-1][1] if game.plan else game.record
        if record.table.is_won:
            return "That wins. Press Enter when it is done."
        if not (question := record.question):
            return "Your move?"
        if question.column:
            return f"Which card turned up in column {question.column}?"
        count = record.table.waste[question.height :].count(None)
        if count > 1:
            return f"Which {count} cards turned up, ending with the top one?"
        under = len(record.table.waste) - 1 - question.height
        return f"Which card turned up on the waste{f', {under} under the top' if under else ''}?"

    def _take(self, line: str) -> None:
        game = self._game
        if line in ("help", "?"):
            say(_HELP)
        elif line in ("board", "table"):
            _say_table(game.record)
        elif line in ("", "done"):
            if game.plan and game.steps()[-1][1].table.is_won:
                game.follow()
        elif match := _UNDO.fullmatch(line):
            game.undo(int(match[1] or 1))
        elif match := _DID.fullmatch(line):
            game.follow(int(match[1]))
        elif match := _FIX.fullmatch(line):
            self._fix(_cards_in(re.sub(r"\b(?:is|to|was|really)\b|->|=", " ", match[1])))
        elif moves := _moves_in(line):
            game.play(moves)
        else:
            self._name(_cards_in(line))

    def _name(self, cards: list[Card]) -> None:
        """A name says that the plan was done, even if it is then refused."""
        game = self._game
        if game.plan and game.steps()[-1][1].question:
            game.follow()
        try:
            game.name(cards)
        except InvalidDealError as error:
            seen = next((card for card in cards if game.record.where(card)), None)
            if seen is None or not game.record.question:
                raise
            raise InvalidDealError(
                f"{error}. If that one was misnamed, type fix {seen} and its true name"
            ) from None

    def _fix(self, cards: list[Card]) -> None:
        if len(cards) != 2:
            raise InvalidDealError("fix needs the wrong name and then the right one: fix 9H 7D")
        game, (old, new) = self._game, cards
        place, other_place = map(game.record.where, cards)
        if dropped := game.record.copy().correct(old, new):
            first = len(game.record.moves) - dropped
            say(f"Then move {first + 1}, {game.record.moves[first]}, could not have been made.")
            if _ask(f"Drop the last {dropped} of the moves, and keep every card? (y/n)")[:1] != "y":
                return
        had_plan = game.plan is not None
        game.correct(old, new)
        swapped = f", and the one {other_place} is {old.symbol}" if other_place else ""
        say(f"The card {place} is now {new.symbol}{swapped}.")
        if dropped or (had_plan and game.plan is None):
            say("Go on from this table:\n")
            _say_table(game.record)


def _say_table(record: GameRecord) -> None:
    if question := record.question:
        say(f"The table is shown once you have named {question}.")
    else:
        say_board(record.now, face_down=False)


def _ask(question: str) -> str:
    """One line of input, in lower case with single spaces. Raises `EOFError` to quit."""
    click.echo(f"{question} ", nl=False)
    line = sys.stdin.readline(_MAX_LINE)
    if len(line) == _MAX_LINE:
        raise click.UsageError(f"An answer is longer than the limit of {_MAX_LINE:,} characters.")
    words = " ".join(line.replace("\ufeff", "").lower().split())
    if not sys.stdin.isatty():
        say(words)
    if not line or words in ("quit", "exit"):
        raise EOFError
    return words


def _cards_in(line: str) -> list[Card]:
    cards = read_cards(line)
    if None in cards:
        raise InvalidDealError("a card that is face up cannot be unknown")
    return list(filter(None, cards))


def _moves_in(line: str) -> list[Move]:
    """The moves in an answer: one that is loosely spelt, or a list. Empty if it has none."""
    match = _CARD_MOVE.fullmatch(line)
    if match and count_cards(match[1]) == 1 and not _MOVE_LIST.search(match[1]):
        (card,) = _cards_in(match[1])
        return [Move("column", card, int(match[2])) if match[2].isdigit() else Move("home", card)]
    return read_moves(line) if _MOVE_LIST.search(line) else []
