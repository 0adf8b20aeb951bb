"""The referee for strategies written in Python. It plays by the plain rules.

A strategy is handed a fresh, immutable observation in which every unseen card is `None`.
"""

import random
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import encode_line
from solver.engine.state import encode
from solver.game.cards import PACK
from solver.game.errors import IllegalMoveError, InvalidMoveError
from solver.game.moves import RECYCLE, Move, length
from solver.game.position import Observation, Position, lay_out
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.table import Table
from solver.play.errors import StrategyError
from solver.play.rule_based.referee import Games, blank_games, game_rng
from solver.play.strategies import Chooser, OnSlow, Terms

# A strategy that uses no chance is going round in a circle when it meets a position this often.
# Twice would do for a pure function; one with a memory may look through the stock and then play.
MAX_VISITS = 4
# Any strategy is stuck after this many moves without a new card seen or more cards home.
PATIENCE = 2000
# A strategy that has not answered in this many seconds may never do so.
SLOW_SECONDS = 10.0


@dataclass(frozen=True, kw_only=True)
class RuledObservation(Observation):
    """An observation that knows the rules of its game, and the moves left on its clock."""

    rules: Rules = field(default=DEFAULT_RULES, compare=False)
    moves_left: int | None = field(default=None, compare=False)


@dataclass
class Referee:
    """Plays the games of one strategy. `new_chooser` is called once for each game."""

    name: str
    new_chooser: Callable[[], Chooser]
    terms: Terms
    _asking: tuple[int, int] = (0, 1)  # The deal's row, and the number of the move.

    def run(self, deals: Cards) -> Games:
        """Play each deal, or raise `StrategyError` at the first fault."""
        games = blank_games(len(deals))
        kept = []
        for row, deal in enumerate(deals):
            position = Position.from_cards(decode_cards(deal))
            rng = random.Random(game_rng(self.terms.seed, deal) % 2**64)
            start = time.perf_counter_ns()
            try:
                line, home = self._play(position, rng, row)
            except _Fault as fault:
                raise self._error(str(fault), deals) from fault.__cause__
            games.nanoseconds[row] = time.perf_counter_ns() - start
            games.won[row], games.home[row] = home == len(PACK), home
            games.moves[row] = length(line)
            if self.terms.lines:
                kept.append(encode_line(encode(position, self.terms.rules), line))
        return games._replace(lines=kept if self.terms.lines else None)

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

    def _play(self, position: Position, rng: random.Random, row: int) -> tuple[list[Move], int]:
        """The moves of one game and its cards home, both up to its last new position."""
        table = lay_out(position, self.terms.rules)
        choose = self.new_chooser()
        watch = _Repeats(self.terms.rules)
        line: list[Move] = []
        left = self.terms.rules.max_moves
        while True:
            observation = self._observe(table, left)
            if watch.is_stuck(observation, rng, len(line)) or table.is_won or left == 0:
                break
            self._asking = row, len(line) + 1
            move = _ask(choose, observation, rng, table)
            if move is None:
                break
            table.play(move)
            line.append(move)
            if left is not None and move != RECYCLE:
                left -= 1
        return line[: watch.last_new], watch.home

    def _observe(self, table: Table, left: int | None) -> RuledObservation:
        known = self.terms.stock_known or table.recycles > 0
        return RuledObservation(
            hidden=tuple((None,) * len(cards) for cards in table.hidden),
            shown=tuple(tuple(filter(None, run)) for run in table.shown),
            stock=tuple(table.stock[::-1]) if known else (None,) * len(table.stock),
            waste=tuple(table.waste),
            foundations=tuple(table.home.values()),
            recycles=table.recycles,
            rules=self.terms.rules,
            build=self.terms.rules.build,
            moves_left=left,
        )


class _Repeats:
    """Tells when a player can only go on repeating positions with nothing newly seen."""

    def __init__(self, rules: Rules) -> None:
        self.last_new = 0  # Moves made, and cards home, at the latest position not met before.
        self.home = 0
        self._counts_passes = rules.passes is not None
        self._met: set[object] = set()
        self._visits: Counter[object] = Counter()
        self._chance: object = None
        self._progress = (-len(PACK), 0, 0)
        self._last_progress = 0

    def is_stuck(self, now: Observation, rng: random.Random, made: int) -> bool:
        position = now.shown, now.stock, now.waste, now.foundations
        key = position, now.recycles * self._counts_passes
        if key not in self._met:
            self._met.add(key)
            self.last_new, self.home = made, now.cards_home
        if (chance := rng.getstate()) != self._chance:
            self._chance = chance
            self._visits.clear()
        self._visits[key] += 1
        unseen = sum(map(len, now.hidden)) + now.stock.count(None)
        progress = -unseen, -len(now.stock) - len(now.waste), now.cards_home
        if progress > self._progress:
            self._progress, self._last_progress = progress, made
        return self._visits[key] >= MAX_VISITS or made - self._last_progress >= PATIENCE


class _Fault(Exception):
    """What a strategy did wrong, worded to follow its name."""


def _ask(choose: Chooser, now: Observation, rng: random.Random, table: Table) -> Move | None:
    """The strategy's move, which is legal, or `None` if it resigns or has no move."""
    if table.fault(Move("draw")) and table.fault(RECYCLE) and not any(table.legal_moves()):
        return None
    try:
        answer = choose(now, rng)
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}, line {frame.lineno}"
        raise _Fault(f"raised {type(error).__name__}: {error} ({place})") from error
    if answer is None:
        return None
    if not isinstance(answer, Move | str):
        raise _Fault(f"returned {repr(answer)[:60]}, which is not a move,")
    try:
        move = Move.parse(str(answer))
        if fault := table.fault(move):
            raise IllegalMoveError(fault)
    except (InvalidMoveError, IllegalMoveError) as error:
        raise _Fault(f"chose the illegal move {str(answer)[:20]!r} ({error})") from None
    return move
