"""The rules of play, on cards that can be moved in place."""

from collections.abc import Iterable
from functools import cache

from solver.game.cards import KING, PACK, SUITS, Card
from solver.game.errors import IllegalMoveError
from solver.game.moves import COLUMN_COUNT, DRAW, RECYCLE, Move
from solver.game.rules import Build, Rules, Spaces, fills, fits

# Where a card can be lifted from, besides the columns 0 to 6.
WASTE, FOUNDATION = -1, -2
_COLUMNS = range(COLUMN_COUNT)
_EMPTY = "empty"  # In place of a column's top card.


@cache
def _welcome(build: Build, spaces: Spaces) -> dict[object, frozenset[Card]]:
    """The cards that may be put on each top card of a column."""
    on_cards = {top: frozenset(card for card in PACK if fits(card, top, build)) for top in PACK}
    return {_EMPTY: frozenset(c for c in PACK if fills(c, spaces)), None: frozenset(), **on_cards}  # type: ignore[dict-item]


class Table:
    """A game in progress. Every list ends with its top card; the stock's top is turned next.

    `None` is a card that the player has not seen. It cannot be moved, and nothing fits on it.
    """

    def __init__(
        self,
        rules: Rules,
        *,
        hidden: Iterable[Iterable[Card | None]],
        shown: Iterable[Iterable[Card | None]],
        stock: Iterable[Card | None],
        waste: Iterable[Card | None],
        foundations: Iterable[int],
        recycles: int,
    ) -> None:
        self.rules = rules
        self.hidden = [list(cards) for cards in hidden]
        self.shown = [list(cards) for cards in shown]
        self.stock = list(stock)
        self.waste = list(waste)
        self.home = dict(zip(SUITS, foundations, strict=True))
        self.recycles = recycles
        self._welcome = _welcome(rules.build, rules.spaces)

    @property
    def is_won(self) -> bool:
        return all(height == KING for height in self.home.values())

    def play(self, move: Move) -> None:
        """Make a move, or raise `IllegalMoveError` saying why not and change nothing."""
        card = move.card
        if card is None:
            if (stock := self.stock) and move == DRAW:
                draw = self.rules.draw
                self.waste += stock[: -draw - 1 : -1]
                del stock[-draw:]
                return
            if fault := self._turning_fault(move):
                raise IllegalMoveError(fault)
            self.stock, self.waste = self.waste[::-1], []
            self.recycles += 1
            return
        source = self.source(card)
        if fault := self._card_fault(move, card, source):
            raise IllegalMoveError(fault)
        cards = self._lift(card, source)  # type: ignore[arg-type]
        if move.column is None:
            self.home[card.suit] += 1
        else:
            self.shown[move.column - 1] += cards

    def fault(self, move: Move) -> str | None:
        """Why the rules forbid a move, or `None` if they allow it."""
        if move.card is None:
            return self._turning_fault(move)
        return self._card_fault(move, move.card, self.source(move.card))

    def legal_moves(self) -> list[Move]:
        """Every move that the rules allow, useful or not."""
        welcome = [self._welcome[run[-1] if run else _EMPTY] for run in self.shown]
        anywhere = frozenset[Card]().union(*welcome)
        moves = []
        for pile in (*self.shown, self.waste[-1:], self._returnable()):
            for card in pile:
                if card is not None and card is pile[-1] and card.rank == self.home[card.suit] + 1:
                    moves.append(Move("home", card))
                if card in anywhere:
                    moves += [
                        Move("column", card, n) for n, w in enumerate(welcome, 1) if card in w
                    ]
        if self.stock or not self._turning_fault(RECYCLE):
            moves.append(DRAW if self.stock else RECYCLE)
        return moves

    def accepts(self, column: int, card: Card) -> bool:
        """Whether a card may be put on a column, counted from 0."""
        run = self.shown[column]
        return card in self._welcome[run[-1] if run else _EMPTY]

    def source(self, card: Card) -> int | None:
        """The column (from 0), `WASTE` or `FOUNDATION` where a card lies within reach."""
        if self.waste and self.waste[-1] == card:
            return WASTE
        for column in _COLUMNS:  # Most moves take a column's top card, so look there first.
            if (run := self.shown[column]) and run[-1] is card:
                return column
        for column, run in enumerate(self.shown):
            if card in run:
                return column
        return FOUNDATION if self.home.get(card.suit) == card.rank > 0 else None

    def _returnable(self) -> list[Card | None]:
        if not self.rules.take_back:
            return []
        return [Card(height, suit) for suit, height in self.home.items() if height]

    def _turning_fault(self, move: Move) -> str | None:
        if move == DRAW:
            return None if self.stock else "the stock is empty"
        if move != RECYCLE:
            return f"{tuple(move)} is not a move"
        if self.stock:
            return "the stock is not empty yet"
        if not self.waste:
            return "the waste is empty"
        if self.rules.passes is not None and self.recycles + 1 >= self.rules.passes:
            return "no passes are left"
        return None

    def _card_fault(self, move: Move, card: Card, source: int | None) -> str | None:
        kind, column = move.kind, move.column
        if source is None:
            return self._out_of_reach(card)
        if kind == "home" and column is None:
            if source == FOUNDATION:
                return f"{card} is already on its foundation"
            if source != WASTE and self.shown[source][-1] != card:
                return f"{card} lies under {self.shown[source][-1]} in column {source + 1}"
            if card.rank != self.home[card.suit] + 1:
                return f"{card} cannot go home before {Card(self.home[card.suit] + 1, card.suit)}"
            return None
        if kind != "column" or column is None or not 1 <= column <= COLUMN_COUNT:
            return f"{tuple(move)} is not a move"
        if source == FOUNDATION and not self.rules.take_back:
            return f"{card} is on its foundation, and take-backs are off"
        if source == column - 1:
            return f"{card} is already in column {column}"
        if self.accepts(column - 1, card):
            return None
        if not (run := self.shown[column - 1]):
            allowed = "only a king" if self._welcome[_EMPTY] else "no card"
            return f"{allowed} may enter empty column {column}"
        return f"{card} does not fit on {run[-1] or 'the unknown card'} in column {column}"

    def _out_of_reach(self, card: Card) -> str:
        for column, cards in enumerate(self.hidden, 1):
            if card in cards:
                return f"{card} is face down in column {column}"
        if card in self.stock:
            return f"{card} is still in the stock"
        if card in self.waste:
            return f"{card} is not the waste's top card"
        if card.rank < self.home.get(card.suit, 0):
            return f"{card} is not its foundation's top card"
        return f"{card} is not in sight"

    def _lift(self, card: Card, source: int) -> list[Card | None]:
        """Take a card, with all that lies on it, and turn up the card that this uncovers."""
        if source == WASTE:
            return [self.waste.pop()]
        if source == FOUNDATION:
            self.home[card.suit] -= 1
            return [card]
        run = self.shown[source]
        start = -1 if run[-1] == card else run.index(card)
        lifted = run[start:]
        del run[start:]
        if not run and self.hidden[source]:
            run.append(self.hidden[source].pop())
        return lifted
