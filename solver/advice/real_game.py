"""A real game so far: its start, with every card learnt in its place, and the moves that stand.

This module imports no Numba.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from solver.advice import recount
from solver.advice.recount import Pile
from solver.formats.entry import is_fresh
from solver.game.cards import PACK, Card
from solver.game.errors import IllegalMoveError, InvalidDealError, InvalidMoveError, KlondikeError
from solver.game.moves import DRAW, RECYCLE, Move, length
from solver.game.position import Layout, Observation, Position, all_cards, lay_out
from solver.game.rules import Rules, after_moves
from solver.game.table import Table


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
        held: Moves that came after those, until a correction made the first of them illegal.
            A later correction restores them if it can. Playing on discards them.
        table: The cards as they lie now.
    """

    def __init__(
        self,
        start: Layout[Card | None],
        rules: Rules,
        moves: Iterable[Move | str] | str = (),
        held: Iterable[Move | str] = (),
    ) -> None:
        self.rules = rules
        self._restart(_layout_of(lay_out(start, rules)))
        for move in moves.split() if isinstance(moves, str) else moves:
            self.play(move)
        self.held: list[Move] = [Move.parse(str(move)) for move in held]

    def copy(self) -> "GameRecord":
        return GameRecord(self.start, self.rules, self.moves, self.held)

    def at(self, point: int) -> "GameRecord":
        """The record as it would be with only so many of its moves."""
        return GameRecord(self.start, self.rules, self.moves[:point])

    @property
    def is_under_way(self) -> bool:
        """Whether the game had begun before its start was written down."""
        return not is_fresh(self.start)

    @property
    def now(self) -> Position | Observation:
        """The last position. Raises `InvalidDealError` if a card that could move has no name."""
        if question := self._first_unknown(waste_in_sight=1):
            raise InvalidDealError(
                f"{question} is face up after move {len(self.moves)}, so it cannot be unknown"
            )
        return _layout_of(self.table).with_rules(self.rules_now)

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
        return after_moves(self.rules, length(self.moves))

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
        self.held = []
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

        The moves follow the cards. Returns how many no longer stand, and are `held`, because the
        first of them would now be illegal.
        """
        names: dict[Card | None, Card | None] = {old: new} if new is None else {old: new, new: old}
        first = lay_out(self.start, self.rules)
        if self.where(old) is None:
            raise InvalidDealError(f"{old} has not been seen, so there is nothing to correct")
        moves, standing = self.moves + self.held, len(self.moves)
        if new is None and any(move.card == old for move in moves):
            raise InvalidDealError(f"that card has been played as {old}, so it needs a name")
        if new is None and moves and first.waste[-1:] == [old]:
            raise InvalidDealError("that card was on top of the waste at first, so it needs a name")
        if new is None and any(old in run for run in self.table.shown):
            raise InvalidDealError("that card is face up, so it needs a name")
        for card in filter(None, names):
            if card.rank <= first.home[card.suit]:
                raise InvalidDealError(f"{card} was on its foundation at the start")
        for pile in recount.piles(first):
            pile[:] = [names.get(card, card) for card in pile]
        moves = [move._replace(card=names.get(move.card, move.card)) for move in moves]
        self._replay(_layout_of(first), moves)
        return max(standing - len(self.moves), 0)

    def correct_table(self, now: Layout[Card | None] | Table) -> bool:
        """Take the table to lie like this now: its piles, its foundations and its cards.

        Returns whether the moves still stand, from a corrected start. If they cannot have led to
        this table, it becomes the start.
        """
        wanted = now if isinstance(now, Table) else lay_out(now, self.rules)
        renamed = self.copy()
        renamed._take_names(wanted)
        first = lay_out(renamed.start, self.rules)
        first.recycles += wanted.recycles - self.table.recycles
        for start in recount.possible_starts(first, renamed.table, wanted):
            if self.moves and start.waste[-1:] == [None]:  # It was in sight, so it has a name.
                continue
            with suppress(KlondikeError):
                trial = GameRecord(_layout_of(start), self.rules, renamed.moves, renamed.held)
                trial._take_names(wanted)
                is_whole = len(trial.moves) == len(self.moves)
                if is_whole and recount.looks_like(trial.table, wanted):
                    vars(self).update(vars(trial))
                    return True
        had_moves = bool(self.moves)
        vars(self).update(vars(GameRecord(_layout_of(wanted), self.rules_now)))
        return not had_moves

    def _take_names(self, wanted: Table) -> None:
        """Name cards as another table does, in each pile that is as large there."""
        for number, theirs in enumerate(recount.piles(wanted)):
            for at, card in enumerate(theirs):
                ours = recount.piles(self.table)[number]
                if card is None or len(ours) != len(theirs) or ours[at] == card:
                    continue
                if old := ours[at]:
                    with suppress(InvalidDealError):
                        if not self.copy().correct(old, card):
                            self.correct(old, card)
                elif card in self.unseen:
                    self._fill(ours, at, card)

    def _restart(self, start: Position | Observation) -> None:
        self.start, self.table = start, lay_out(start, self.rules)
        self.moves: list[Move] = []
        self.held = []
        self._max_moves = self.rules.max_moves
        self._waste_in_sight = 1

    def _replay(self, start: Position | Observation, moves: list[Move]) -> None:
        """Start again, and play these moves as far as they are legal. The others are held."""
        self._restart(start)
        for made, move in enumerate(moves):
            if self.table.fault(move):
                self.held = moves[made:]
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


class Plan(NamedTuple):
    """Go back to a point of the game, and make these moves."""

    point: int
    moves: tuple[Move, ...]


def as_plan(record: GameRecord, point: int, moves: Iterable[Move]) -> Plan:
    """Replay a line by the plain rules, as far as it takes to show an unknown card or to win.

    Raises `IllegalMoveError` if it does neither. Moves that it would undo and make again stand.
    """
    if not 0 <= point <= len(record.moves):
        raise IllegalMoveError(f"a plan starts after move {point}, of {len(record.moves)}")
    trial = record.at(point)
    for move in moves:
        trial.play(move)
        if trial.question or trial.table.is_won:
            last = min(len(trial.moves) - 1, len(record.moves))
            while point < last and trial.moves[point] == record.moves[point]:
                point += 1
            return Plan(point, tuple(trial.moves[point:]))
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
        "rules": table.rules,
    }
    kind = Observation if any(_unknown_places(table)) else Position
    return kind(**piles)  # type: ignore[arg-type]
