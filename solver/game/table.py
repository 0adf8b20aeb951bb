"""The rules of play, on cards that can be moved in place."""

from collections.abc import Iterable, Iterator

from solver.game.cards import KING, SUITS, Card
from solver.game.errors import IllegalMoveError
from solver.game.moves import COLUMN_COUNT, DRAW, RECYCLE, Move
from solver.game.rules import Rules, fills, fits

# Where a card can be lifted from, besides the columns 0 to 6.
WASTE, FOUNDATION = -1, -2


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

    @property
    def is_won(self) -> bool:
        return all(height == KING for height in self.home.values())

    def play(self, move: Move) -> None:
        """Make a move, or raise `IllegalMoveError` saying why not and change nothing."""
        fault = self.fault(move)
        if fault:
            raise IllegalMoveError(fault)
        if move.card is not None:
            cards = self._lift(move.card)
            if move.column is None:
                self.home[move.card.suit] += 1
            else:
                self.shown[move.column - 1] += cards
        elif move.kind == "draw":
            for _ in range(min(self.rules.draw, len(self.stock))):
                self.waste.append(self.stock.pop())
        else:
            self.stock, self.waste = self.waste[::-1], []
            self.recycles += 1

    def fault(self, move: Move) -> str | None:
        """Why the rules forbid a move, or `None` if they allow it."""
        kind, card, column = move
        if card is not None:
            if kind == "home" and column is None:
                return self._home_fault(card)
            if kind == "column" and column is not None and 1 <= column <= COLUMN_COUNT:
                return self._column_fault(card, column - 1)
        elif move == DRAW:
            return None if self.stock else "the stock is empty"
        elif move == RECYCLE:
            return self._recycle_fault()
        return f"{tuple(move)} is not a move"

    def legal_moves(self) -> Iterator[Move]:
        """Every move that the rules allow, useful or not."""
        cards = [card for run in self.shown for card in run] + self.waste[-1:]
        cards += [Card(height, suit) for suit, height in self.home.items() if height]
        moves = []
        for card in filter(None, cards):
            if card.rank == self.home[card.suit] + 1:
                moves.append(Move("home", card))
            for column in range(COLUMN_COUNT):
                if self.accepts(column, card):
                    moves.append(Move("column", card, column + 1))
        return (move for move in [*moves, DRAW, RECYCLE] if self.fault(move) is None)

    def accepts(self, column: int, card: Card) -> bool:
        """Whether a card may be put on a column, counted from 0."""
        run = self.shown[column]
        if not run:
            return fills(card, self.rules.spaces)
        return run[-1] is not None and fits(card, run[-1], self.rules.build)

    def source(self, card: Card) -> int | None:
        """The column (from 0), `WASTE` or `FOUNDATION` where a card lies within reach."""
        if self.waste and self.waste[-1] == card:
            return WASTE
        for column, run in enumerate(self.shown):
            if card in run:
                return column
        return FOUNDATION if self.home.get(card.suit) == card.rank > 0 else None

    def _recycle_fault(self) -> str | None:
        if self.stock:
            return "the stock is not empty yet"
        if not self.waste:
            return "the waste is empty"
        if self.rules.passes is not None and self.recycles + 1 >= self.rules.passes:
            return "no passes are left"
        return None

    def _home_fault(self, card: Card) -> str | None:
        source = self.source(card)
        if source is None:
            return self._out_of_reach(card)
        if source == FOUNDATION:
            return f"{card} is already on its foundation"
        if source != WASTE and self.shown[source][-1] != card:
            return f"{card} lies under {self.shown[source][-1]} in column {source + 1}"
        if card.rank != self.home[card.suit] + 1:
            return f"{card} cannot go home before {Card(self.home[card.suit] + 1, card.suit)}"
        return None

    def _column_fault(self, card: Card, column: int) -> str | None:
        source = self.source(card)
        if source is None:
            return self._out_of_reach(card)
        if source == FOUNDATION and not self.rules.take_back:
            return f"{card} is on its foundation, and take-backs are off"
        if source == column:
            return f"{card} is already in column {column + 1}"
        if self.accepts(column, card):
            return None
        if not self.shown[column]:
            allowed = (
                "only a king" if fills(Card(KING, card.suit), self.rules.spaces) else "no card"
            )
            return f"{allowed} may enter empty column {column + 1}"
        top = self.shown[column][-1]
        return f"{card} does not fit on {top or 'the unknown card'} in column {column + 1}"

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

    def _lift(self, card: Card) -> list[Card | None]:
        """Take a card, with all that lies on it, and turn up the card that this uncovers."""
        source = self.source(card)
        assert source is not None
        if source == WASTE:
            return [self.waste.pop()]
        if source == FOUNDATION:
            self.home[card.suit] -= 1
            return [card]
        run = self.shown[source]
        start = run.index(card)
        lifted = run[start:]
        del run[start:]
        if not run and self.hidden[source]:
            run.append(self.hidden[source].pop())
        return lifted
