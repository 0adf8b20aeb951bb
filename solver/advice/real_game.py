"""A real game so far: its start, with every card learnt in its place, and the moves that stand.

This module imports no Numba.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from solver.game.cards import PACK, Card
from solver.game.errors import IllegalMoveError, InvalidDealError, InvalidMoveError
from solver.game.moves import DRAW, RECYCLE, Move, length
from solver.game.position import Layout, Observation, Position, all_cards, lay_out
from solver.game.rules import Rules, with_moves_left
from solver.game.table import Table

Pile = list[Card | None]


class Question(NamedTuple):
    """An unknown card in plain sight: in a column (from 1), or on the waste (`None`).

    `height` is the number of cards under it.
    """

    column: int | None
    height: int

    def __str__(self) -> str:
        where = f"in column {self.column}" if self.column else "on the waste"
        return f"the card that turned up {where}"


class GameRecord:
    """A game that can be played on, taken back and corrected. A card once named stays known.

    Bad input raises a `KlondikeError`, and changes nothing.

    Attributes:
        start: The first position, with every card that has been named since.
        moves: The moves that stand. A clock counts only these.
        table: The cards as they lie now.
    """

    def __init__(
        self, start: Layout[Card | None], rules: Rules, moves: Iterable[Move | str] | str = ()
    ) -> None:
        self.rules = rules
        self._restart(_layout_of(lay_out(start, rules)))
        for move in moves.split() if isinstance(moves, str) else moves:
            self.play(move)

    def copy(self) -> "GameRecord":
        return GameRecord(self.start, self.rules, self.moves)

    @property
    def now(self) -> Position | Observation:
        """The last position. Raises `InvalidDealError` if a card that could move has no name."""
        if question := self._first_unknown(waste_in_sight=1):
            raise InvalidDealError(
                f"{question} is face up after move {len(self.moves)}, so it cannot be unknown"
            )
        return _layout_of(self.table)

    @property
    def question(self) -> Question | None:
        """The next card to name. The cards of one turn of the stock come from the lowest up."""
        return self._first_unknown(self._waste_in_sight)

    @property
    def unseen(self) -> list[Card]:
        """The cards whose places are not known."""
        known = set(all_cards(self.start))
        return [card for card in PACK if card not in known]

    @property
    def moves_left(self) -> int | None:
        """How many more moves fit on the clock, or `None` without one."""
        return None if self._max_moves is None else self._max_moves - length(self.moves)

    @property
    def rules_now(self) -> Rules:
        """The rules, with only the time that is left on the clock."""
        left = self.moves_left
        return self.rules if left is None else with_moves_left(self.rules, left)

    def where(self, card: Card) -> str | None:
        """Where a card lies now, as in `face down in column 3`; or `None` if it is unseen."""
        table = self.table
        for number, (down, run) in enumerate(zip(table.hidden, table.shown, strict=True), 1):
            if card in down or card in run:
                return f"{'face down ' * (card in down)}in column {number}"
        if card in table.stock or card in table.waste:
            return "in the stock" if card in table.stock else "in the waste"
        return "on its foundation" if card.rank <= table.home[card.suit] else None

    def play(self, move: Move | str) -> None:
        """Make a move. An error gives its number, as `replay` does."""
        number, waste_size = len(self.moves) + 1, len(self.table.waste)
        try:
            move = move if isinstance(move, Move) else Move.parse(str(move))
            if self.moves_left == 0 and move != RECYCLE:
                raise IllegalMoveError(f"the clock allows only {self._max_moves} moves")
            self.table.play(move)
        except InvalidMoveError as error:
            raise InvalidMoveError(f"move {number}: {error}") from None
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {number} ({move}): {error}") from None
        self.moves.append(move)
        self._waste_in_sight = len(self.table.waste) - waste_size if move == DRAW else 1

    def undo(self, count: int) -> None:
        """Take back the last moves, of which recycles are some."""
        if not 0 <= count <= len(self.moves):
            raise IllegalMoveError(f"cannot undo {count} of {len(self.moves)} moves")
        self._replay(self.start, self.moves[: len(self.moves) - count])

    def name(self, card: Card) -> None:
        """Answer `question`. The last unseen card names itself."""
        question = self.question
        if question is None:
            raise InvalidDealError(f"no card in sight needs a name, so it cannot be {card}")
        if place := self.where(card):
            raise InvalidDealError(f"{card} cannot be {question}, as it lies {place}")
        if question.column is None:
            self._fill(self.table.waste, question.height, card)
        else:
            self._fill(self.table.shown[question.column - 1], 0, card)
        if len(unseen := self.unseen) == 1:
            self._fill(*next(_unknown_places(self.table)), unseen[0])

    def name_from(self, deal: Position) -> None:
        """Answer every question from the true start, as a referee does."""
        if self.question:
            table = GameRecord(deal, self.rules, self.moves).table
        while question := self.question:
            column, height = question
            card = table.waste[height] if column is None else table.shown[column - 1][0]
            assert card is not None
            self.name(card)

    def correct(self, old: Card, new: Card | None) -> int:
        """Give the card named `old` another name, or none. If `new` is in use, the two swap.

        The moves follow the cards. Returns how many are dropped from the end, because the first of
        them would now be illegal.
        """
        names: dict[Card | None, Card | None] = {old: new} if new is None else {old: new, new: old}
        first = lay_out(self.start, self.rules)
        if self.where(old) is None:
            raise InvalidDealError(f"{old} has not been seen, so there is nothing to correct")
        for card in filter(None, names):
            if card.rank <= first.home[card.suit]:
                raise InvalidDealError(f"{card} was on its foundation at the start")
        for pile in (*first.hidden, *first.shown, first.stock, first.waste):
            pile[:] = [names.get(card, card) for card in pile]
        moves = [move._replace(card=names.get(move.card, move.card)) for move in self.moves]
        self._replay(_layout_of(first), moves)
        return len(moves) - len(self.moves)

    def _restart(self, start: Position | Observation) -> None:
        self.start, self.table = start, lay_out(start, self.rules)
        self.moves: list[Move] = []
        self._max_moves = self.rules.max_moves
        self._waste_in_sight = 1

    def _replay(self, start: Position | Observation, moves: list[Move]) -> None:
        """Start again, and play these moves as far as they are legal."""
        self._restart(start)
        for move in moves:
            if self.table.fault(move):
                return
            self.play(move)

    def _first_unknown(self, waste_in_sight: int) -> Question | None:
        for column, run in enumerate(self.table.shown):
            if None in run:
                return Question(column + 1, len(self.table.hidden[column]))
        waste = self.table.waste
        covered = max(len(waste) - waste_in_sight, 0)
        return Question(None, waste.index(None, covered)) if None in waste[covered:] else None

    def _fill(self, pile: Pile, index: int, card: Card) -> None:
        """Put a card in an unknown place of the table, and in the same place of the start."""
        first = lay_out(self.start, self.rules)
        pairs = zip(_unknown_places(self.table), _unknown_places(first), strict=True)
        first_pile, first_index = next(
            then for (cards, at), then in pairs if cards is pile and at == index
        )
        pile[index] = first_pile[first_index] = card
        self.start = _layout_of(first)


class Way(NamedTuple):
    """Go back to a point of the game, and make these moves."""

    point: int
    moves: tuple[Move, ...]


def as_plan(record: GameRecord, point: int, moves: Iterable[Move]) -> Way:
    """Replay a line by the plain rules, as far as it takes to show an unknown card or to win.

    Raises `IllegalMoveError` if it does neither. Moves that it would undo and make again stand.
    """
    trial = GameRecord(record.start, record.rules, record.moves[:point])
    for move in moves:
        trial.play(move)
        if trial.question or trial.table.is_won:
            last = min(len(trial.moves) - 1, len(record.moves))
            while point < last and trial.moves[point] == record.moves[point]:
                point += 1
            return Way(point, tuple(trial.moves[point:]))
    raise IllegalMoveError("the line neither shows an unknown card nor wins")


def seen_in_play(
    deal: Position, rules: Rules, moves: Iterable[Move] = (), *, stock_known: bool = False
) -> GameRecord:
    """The record of one who made these moves, and knows only the cards that they showed."""
    record = GameRecord(deal.observe(stock_known=stock_known), rules)
    for move in moves:
        record.play(move)
        record.name_from(deal)
    return record


def _unknown_places(table: Table) -> Iterator[tuple[Pile, int]]:
    """Where the unknown cards lie, in an order that no move changes."""
    columns = [pile for pair in zip(table.hidden, table.shown, strict=True) for pile in pair]
    places = [(pile, at) for pile in (*columns, table.waste) for at in range(len(pile))]
    places += [(table.stock, at) for at in reversed(range(len(table.stock)))]
    return ((pile, at) for pile, at in places if pile[at] is None)


def _layout_of(table: Table) -> Position | Observation:
    piles = {
        "hidden": table.hidden,
        "shown": table.shown,
        "stock": table.stock[::-1],
        "waste": table.waste,
        "foundations": table.home.values(),
        "recycles": table.recycles,
        "build": table.rules.build,
    }
    kind = Observation if any(_unknown_places(table)) else Position
    return kind(**piles)  # type: ignore[arg-type]
