"""The referee for strategies written in Python. It plays by the plain rules.

A strategy is handed a fresh, immutable observation in which every unseen card is `None`.
"""

import random
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import encode_line
from solver.engine.state import encode
from solver.game.cards import PACK
from solver.game.errors import IllegalMoveError, InvalidMoveError
from solver.game.moves import RECYCLE, Move, length
from solver.game.position import Observation, Position, lay_out
from solver.game.rules import Rules
from solver.players.errors import StrategyError
from solver.players.interface import Chooser, Games, OnSlow, Terms
from solver.players.rule_based.referee import game_rng

# A strategy that uses no chance is going round in a circle when it meets a position this often.
# Twice would do for a pure function; one with a memory may look through the stock and then play.
MAX_VISITS = 4
# Any strategy is stuck after this many moves without a new card seen or more cards home.
PATIENCE = 2000
# A strategy that has not answered in this many seconds may never do so.
SLOW_SECONDS = 10.0


@dataclass(frozen=True, kw_only=True)
class RefereedObservation(Observation):
    """What the referee shows. Its rules keep the whole clock, and `moves_left` runs down."""

    moves_left: int | None = field(default=None, compare=False)
    _legal: ClassVar[list[Move] | None] = None  # The referee sets its own list on each instance.

    def legal_moves(self, *, rules: Rules | None = None) -> list[Move]:
        """Every move that the rules allow here: by default, those of its game."""
        if rules is None and self._legal is not None:
            return self._legal.copy()
        return super().legal_moves(rules=rules)


def moves_left(seen: Observation, rules: Rules | None = None) -> int | None:
    """The moves that the clock still allows, or `None` without one."""
    if isinstance(seen, RefereedObservation):
        return seen.moves_left
    return (rules or seen.rules).max_moves


class GameRandom(random.Random):
    """A game's source of chance. It knows where it started, and whether it has been drawn from."""

    def __init__(self, start: int = 0) -> None:
        super().__init__(start % 2**64)
        self.start, self.is_used = start, False

    def random(self) -> float:
        self.is_used = True
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self.is_used = True
        return super().getrandbits(k)


class RefereedGame:
    """One game in progress.

    Attributes:
        seen: All that its player may be shown.
        legal: The moves that the rules allow now.
        line: The moves made.
        last_new, home: Moves made, and cards home, at the latest position not met before.
        visits: How often the present position has been met since chance was last used.
        idle: Moves since a card was seen or left the talon, or more cards than ever were home.
    """

    def __init__(self, position: Position, rules: Rules, stock_known: bool) -> None:
        self.line: list[Move] = []
        self.last_new = self.home = self.idle = 0
        self._table, self._stock_known = lay_out(position, rules), stock_known
        self._fields: dict[str, Any] = {
            "rules": rules,
            "build": rules.build,
            "moves_left": rules.max_moves,
        }
        self._tableaux: dict[object, int] = {}  # A number for each state of the columns.
        self._legal_at: dict[object, list[Move]] = {}
        self._visits: dict[object, int] = {}
        self._progress = (-len(PACK), 0, 0)
        self._read_columns()
        self._observe()

    @property
    def is_over(self) -> bool:
        """Whether it is won, or the rules or the clock allow no move."""
        return self._now_home == len(PACK) or not self.legal or self._fields["moves_left"] == 0

    def play(self, move: Move, used_chance: bool = False) -> None:
        """Make a move, or raise `IllegalMoveError` and change nothing."""
        self._table.play(move)
        self.line.append(move)
        self.idle += 1
        if used_chance:
            self._visits.clear()
        if self._fields["moves_left"] is not None and move != RECYCLE:
            self._fields["moves_left"] -= 1
        if move.card is not None:
            self._read_columns()
        self._observe()

    def _read_columns(self) -> None:
        table, fields = self._table, self._fields
        fields["hidden"] = tuple([(None,) * len(cards) for cards in table.hidden])
        fields["shown"] = shown = tuple(map(tuple, table.shown))
        fields["foundations"] = heights = tuple(table.home.values())
        self._tableau = self._tableaux.setdefault((shown, heights), len(self._tableaux))
        self._face_down, self._now_home = sum(map(len, table.hidden)), sum(heights)

    def _observe(self) -> None:
        table, fields = self._table, self._fields
        stock, waste = len(table.stock), len(table.waste)
        unseen = 0 if self._stock_known or table.recycles else stock
        # The talon only ever loses cards, so its sizes say which ones it holds.
        key = self._tableau, stock, waste, unseen, table.rules.passes and table.recycles
        if key not in self._legal_at:
            self.legal = self._legal_at[key] = table.legal_moves()
            self.last_new, self.home = len(self.line), self._now_home
        self.visits = self._visits[key] = self._visits.get(key, 0) + 1
        progress = -self._face_down - unseen, -stock - waste, self._now_home
        if progress > self._progress:
            self._progress, self.idle = progress, 0
        fields["stock"] = (None,) * unseen if unseen else tuple(table.stock[::-1])
        fields["waste"], fields["recycles"] = tuple(table.waste), table.recycles
        self.legal = fields["_legal"] = self._legal_at[key]
        # Legal moves lead only to valid layouts, and checking each would take most of the time.
        self.seen = object.__new__(RefereedObservation)
        vars(self.seen).update(fields)


@dataclass
class Referee:
    """Plays the games of one strategy. `new_chooser` is called once for each game."""

    name: str
    new_chooser: Callable[[], Chooser]
    terms: Terms
    _asking: tuple[int, int] = (0, 1)  # The deal's row, and the number of the move.

    def run(self, deals: Cards) -> Games:
        """Play each deal, counting it up to its last new position, or raise `StrategyError`."""
        home, moves, nanoseconds = np.zeros((3, len(deals)), np.int64)
        lines = []
        for row, deal in enumerate(deals):
            position = Position.from_cards(decode_cards(deal))
            rng = GameRandom(game_rng(self.terms.seed, deal))
            start = time.perf_counter_ns()
            try:
                game = self._play(position, rng, row)
            except _Fault as fault:
                raise self._error(str(fault), deals) from fault.__cause__
            nanoseconds[row], line = time.perf_counter_ns() - start, game.line[: game.last_new]
            home[row], moves[row] = game.home, length(line)
            if self.terms.lines:
                lines.append(encode_line(encode(position, self.terms.rules), line))
        return Games(home, moves, nanoseconds, lines if self.terms.lines else None)

    @contextmanager
    def watching(self, deals: Cards, on_slow: OnSlow) -> Iterator[None]:
        """During the block, tell `on_slow` of the first move that takes `SLOW_SECONDS`."""

        def watch() -> None:
            asked, waited, step = self._asking, 0.0, SLOW_SECONDS / 8
            while waited < SLOW_SECONDS:
                if done.wait(step):
                    return
                waited = waited + step if asked == (asked := self._asking) else 0.0
            on_slow(self._error(f"has not answered for {SLOW_SECONDS:g} s", deals))

        done = threading.Event()
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _error(self, fault: str, deals: Cards) -> StrategyError:
        row, number = self._asking
        cards = " ".join(map(str, decode_cards(deals[row])))
        place = f"at move {number} of the deal {cards} ({self.terms.rules})"
        return StrategyError(f"strategy {self.name!r} {fault} {place}", row)

    def _play(self, position: Position, rng: GameRandom, row: int) -> RefereedGame:
        game = RefereedGame(position, self.terms.rules, self.terms.stock_known)
        choose = self.new_chooser()
        while not game.is_over and game.visits < MAX_VISITS and game.idle < PATIENCE:
            self._asking, rng.is_used = (row, len(game.line) + 1), False
            try:
                answer = choose(game.seen, rng)
            except (Exception, SystemExit) as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                place = f"{frame.filename}, line {frame.lineno}"
                raise _Fault(f"raised {type(error).__name__}: {error} ({place})") from error
            if answer is None:
                break
            _play_answer(game, answer, rng.is_used)
        return game


class _Fault(Exception):
    """What a strategy did wrong, worded to follow its name."""


def _play_answer(game: RefereedGame, answer: object, used_chance: bool) -> None:
    if isinstance(answer, Move) and answer in game.legal:
        game.play(game.legal[game.legal.index(answer)], used_chance)
        return
    if not isinstance(answer, Move | str):
        raise _Fault(f"returned {repr(answer)[:60]}, which is not a move,")
    try:
        game.play(Move.parse(str(answer)), used_chance)
    except (InvalidMoveError, IllegalMoveError) as error:
        raise _Fault(f"chose the illegal move {str(answer)[:20]!r} ({error})") from None
