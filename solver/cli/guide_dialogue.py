"""What `klondike guide` says to a player, and how it reads the answers."""

import re
import sys
from copy import copy

import click

import solver
from solver.advice.guide import wording
from solver.advice.guide.guided_game import GuidedGame
from solver.advice.guide.saves import Save
from solver.advice.real_game import GameRecord, Plan
from solver.advice.results import Hint
from solver.cli.hint import thinking
from solver.cli.output import say, say_board
from solver.formats.entry import first_sight
from solver.formats.move_lists import read_moves
from solver.formats.spelling import count_cards, read_cards
from solver.game.cards import SYMBOLS, Card
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.moves import COLUMN_COUNT, Move
from solver.game.rules import Rules
from solver.search.limits import DEFAULT_LIMITS, Limits

_MAX_LINE = 10_000
_LONGER = 4  # How many times as long it thinks when it is asked to try again.
_HELP = """\
  7h, 10 of spades   the card that turned up, once you have done every step
  did 2              you did the steps up to that one, and no more
  7H-4, AS-F, draw   a move that you or your app made instead (F is a foundation)
  undo, undo 5       you took moves back in your game
  back               your last answer here was a slip
  fix 9H 7D          the card that you named 9H is really 7D
  fix stock 12       the stock really holds 12 cards now (also: fix waste 11)
  fix column 3 5     column 3 really holds 5 cards, face down and face up
  fix foundation 5H  that foundation's top card is really 5H (or: hearts empty)
  board              show the table
  quit               stop; the game is saved"""
_UNDO, _DID = re.compile(r"undo ?([0-9]{1,6})?"), re.compile(r"did ?([0-9]{1,6})")
_FIX = re.compile(r"(?:fix|correct)\b(.*)")
_FILLER = re.compile(r"\b(?:the|is|to|was|has|holds|really|and|cards?)\b|->|[=:,;]")
_PILE = re.compile(r"\b(stock|waste|column ?[1-7]\b|foundations?)")
_NONE_HOME = re.compile(r"([cdhs])[a-z]* (?:empty|none|0)")
_LETTERS = str.maketrans({symbol: suit.lower() for suit, symbol in SYMBOLS.items()})
_CARD_MOVE = re.compile(r"(?:move )?(.+?)(?: ?-?> ?| ?- ?| to | )(?:column )?([1-7]|f|home)")
_MOVE_LIST = re.compile(r"draw|recycle|-[1-7f]\b")


def ask_for_seven_cards(rules: Rules, undo: bool) -> GuidedGame:
    cards: list[Card] = []
    while len(cards) < COLUMN_COUNT:
        left = COLUMN_COUNT - len(cards)
        line = _ask(f"And the other {left}?" if cards else "The 7 face-up cards, from the left?")
        try:
            more = _cards_in(line)
            if len(more) > left:
                raise InvalidDealError(f"that is {len(more)} cards, and not {left}")
            if twice := next((card for card in more if [*cards, *more].count(card) > 1), None):
                raise InvalidDealError(f"{twice} is there twice")
            cards += more
        except KlondikeError as error:
            _refuse(error)
    return GuidedGame.begin(first_sight([*cards]).layout(rules), rules, undo)


class Dialogue:
    """Tells the player what to do, and takes the answers."""

    def __init__(self, game: GuidedGame, save: Save, effort: int | None, seed: int) -> None:
        self._game, self._save, self._effort, self._seed = game, save, effort, seed
        self._earlier: list[GuidedGame] = []  # The game before each answer that changed it.
        self._told: GameRecord | None = None  # The record for which the steps were last said.
        self._ending: Hint | None = None  # The last hint, if it had no plan.

    def run(self) -> None:
        """Raises `EOFError` if the player stops before the game is over."""
        self.save()
        say(f"\nRules: {self._game.record.rules}. Type help for what else you can say.")
        say(f"{wording.AUTO_HOME_ADVICE}\n")
        _say_table(self._game.record)
        while not (self._game.record.table.is_won or self._game.is_over):
            if self._told is not self._game.record:
                self._advise()
            line, before = _ask(self._question()), copy(self._game)
            try:
                self._take(line)
            except KlondikeError as error:
                self._game = before
                _refuse(error)
            if line != "back" and self._game.record is not before.record:
                self._earlier.append(before)
            self.save()
        self._game.is_over = True
        self.save()
        if self._game.record.table.is_won:
            say(f"{wording.WON} For the next game, run klondike guide again.")

    def save(self) -> None:
        path = self._save.path
        self._save.write(self._game)
        if self._save.path != path:
            say(f"Another guide has changed {path}, so this game goes on in {self._save.path}.")

    def _advise(self, limits: Limits = DEFAULT_LIMITS) -> None:
        """Say the plan, which is saved first: the player may do it before naming its card."""
        game, record = self._game, self._game.record
        self._told, self._ending = record, None
        if record.question:
            return
        say()
        if game.plan is None:
            self._think(limits)
        steps = game.steps()
        for number, step in enumerate(steps, 1):
            say(f"{number:>2}. {step.words}" if len(steps) > 1 else step.words)
            if number == 1 and game.plan and game.plan.point < len(record.moves):
                say()
                _say_table(game.after(1))
                say()

    def _think(self, limits: Limits) -> None:
        game, record = self._game, self._game.record
        with thinking() as progress:
            advice = solver.hint(
                record.start,
                moves=record.moves,
                undo=game.can_undo,
                rules=record.rules,
                vegas=game.vegas,
                effort=self._effort,
                seed=self._seed,
                limits=limits,
                progress=progress,
            )
        if not advice.plan:
            self._ending = advice
            say(advice.text)
            return
        game.plan = Plan(len(record.moves) - advice.undo, advice.plan)
        self.save()
        if advice.unlikely:
            say(wording.UNLIKELY_IN_VEGAS if game.vegas and not game.can_undo else wording.UNLIKELY)
        if advice.limit:
            say(wording.UNSETTLED)

    def _question(self) -> str:
        if self._ending and self._ending.certainly_lost:
            return f"{wording.TRUSTS_NAMES} Otherwise press Enter."
        if self._ending and self._ending.limit:
            return "Your move? To let the guide think for longer, press Enter."
        record = self._game.after()
        if record.table.is_won:
            return "That wins. Press Enter when it is done."
        if not (question := record.question):
            return "Your move?"
        if not question.column and (count := record.table.waste[question.height :].count(None)) > 1:
            return f"Which {count} cards turned up, ending with the top one?"
        return wording.question(record)

    def _take(self, line: str) -> None:
        game = self._game
        if line in ("help", "?"):
            say(_HELP)
        elif line in ("board", "table"):
            _say_table(game.record)
        elif line in ("", "done"):
            self._go_on()
        elif line == "back":
            self._step_back()
        elif match := _UNDO.fullmatch(line):
            game.undo(int(match[1] or 1))
        elif match := _DID.fullmatch(line):
            game.follow(int(match[1]))
        elif match := _FIX.fullmatch(line):
            words = _FILLER.sub(" ", match[1])
            if _PILE.search(words):
                self._fix_piles(words)
            else:
                self._fix_card(_cards_in(words))
        elif moves := _moves_in(line):
            game.play(moves)
        else:
            self._name(_cards_in(line))

    def _go_on(self) -> None:
        if self._ending and self._ending.certainly_lost:
            self._game.is_over = True
        elif self._ending and self._ending.limit:
            self._advise(Limits(timeout=_LONGER * max(self._ending.seconds, 1)))
        elif self._game.after().table.is_won:
            self._game.follow()

    def _step_back(self) -> None:
        if not self._earlier:
            raise InvalidDealError("no answer has been given since the guide was started")
        self._game = self._earlier.pop()
        say("Your last answer is withdrawn. Before it, the table was this:\n")
        _say_table(self._game.record)

    def _name(self, cards: list[Card]) -> None:
        """A name says that the plan was done, even if it is then refused."""
        game = self._game
        if game.plan and game.after().question:
            game.follow()
        seen = [card for card in cards if game.record.where(card)]
        if seen and game.record.question:
            heading, advice = wording.clash(game.record, seen[0])
            say(
                f"Not taken: {heading}. {advice} To rename that one, type fix {seen[0]} and a card."
            )
        else:
            game.name(cards)

    def _fix_card(self, cards: list[Card]) -> None:
        if len(cards) != 2:
            raise InvalidDealError("fix needs the wrong name and then the right one: fix 9H 7D")
        before, game = self._game, copy(self._game)
        game.correct(*cards)
        cost = wording.would_drop(before.record, game.record)
        if cost and not _agrees(cost):
            return
        self._game = game
        say(wording.corrected(before.record, game.record, *cards))
        if len(game.record.moves) != len(before.record.moves) or (before.plan and not game.plan):
            say("Go on from this table:\n")
            _say_table(game.record)

    def _fix_piles(self, words: str) -> None:
        sizes, home = _piles_in(words)
        game = copy(self._game)
        if steps := game.steps():  # The sizes are those of the player's table as it lies now.
            done = _ask(f"How many of the steps above have you done, from 0 to {len(steps)}?")
            game.follow(_count_in(done))
        if game.recount(sizes, home) or _agrees(wording.STARTED_AFRESH):
            self._game = game
            say("Go on from this table:\n")
            _say_table(game.record)


def _agrees(cost: str) -> bool:
    return _ask(f"{cost} Go on? (y/n)").startswith("y")


def _refuse(error: KlondikeError) -> None:
    say(f"Not taken: {wording.in_symbols(str(error))}.")


def _piles_in(words: str) -> tuple[dict[int | str, int], dict[str, int]]:
    """The sizes of piles and of foundations, from words such as `stock 12 foundation 5h`."""
    sizes: dict[int | str, int] = {}
    home: dict[str, int] = {}
    first, *parts = (" ".join(part.split()) for part in _PILE.split(words))
    if first:
        raise InvalidDealError("name the pile first: fix stock 12")
    for pile, value in zip(parts[::2], parts[1::2], strict=True):
        if not pile.startswith("foundation"):
            sizes[int(pile[-1]) if pile[-1].isdigit() else pile] = _count_in(value)
        elif empty := _NONE_HOME.fullmatch(value.translate(_LETTERS)):
            home[empty[1].upper()] = 0
        else:
            home |= {card.suit: card.rank for card in _cards_in(value)}
    return sizes, home


def _count_in(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text):
        raise InvalidDealError(f"{text[:20]!r} is not a count")
    return int(text)


def _say_table(record: GameRecord) -> None:
    if question := record.question:
        say(f"The table is shown once you have named {question}.")
    else:
        say_board(record.now, face_down=False)


def _ask(question: str) -> str:
    """One line of input, in lower case with single spaces. Raises `EOFError` to quit."""
    say(question, end=" ")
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
