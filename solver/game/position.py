"""Immutable snapshots of a game: with every card known, or as its player has seen it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic, Self, TypeVar

from solver.game import validate
from solver.game.cards import PACK, Card
from solver.game.drawing import board_html, board_text
from solver.game.errors import IllegalMoveError, InvalidDealError
from solver.game.moves import COLUMN_COUNT, RECYCLE, Move
from solver.game.rules import DEFAULT_RULES, Build, Rules, after_moves, with_moves_left
from solver.game.table import Table
from solver.game.values import check_type, whole_number

Face = TypeVar("Face", bound=Card | None, covariant=True)

# Where each column starts in a deal line, and then the stock.
DEAL_STARTS = tuple(size * (size + 1) // 2 for size in range(COLUMN_COUNT + 1))


@dataclass(frozen=True, kw_only=True)
class Layout(Generic[Face]):
    """Where the cards lie. Making one checks it, and raises `InvalidDealError` naming the fault.

    Attributes:
        hidden: Each column's face-down cards, bottom card first.
        shown: Each column's face-up run, bottom card first.
        stock: The cards not yet turned, next card first.
        waste: The turned cards, playable card last.
        foundations: How many cards are home in clubs, diamonds, hearts and spades.
        recycles: How often the waste has been turned over.
        rules: The rules of this game, which hold wherever no others are given. Its clock is the
            time left. They are not compared.
        build: The `build` of `rules`, by which the runs are checked. If given, it replaces that.
    """

    hidden: tuple[tuple[Face, ...], ...]
    shown: tuple[tuple[Card, ...], ...]
    stock: tuple[Face, ...] = ()
    waste: tuple[Face, ...] = ()
    foundations: tuple[int, ...] = (0, 0, 0, 0)
    recycles: int = 0
    rules: Rules = field(default=DEFAULT_RULES, compare=False, repr=False)
    build: Build | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("hidden", "shown"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))
        for name in ("stock", "waste", "foundations"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        check_type("rules", self.rules, Rules)
        if self.build not in (None, self.rules.build):
            object.__setattr__(self, "rules", replace(self.rules, build=self.build))
        object.__setattr__(self, "build", self.rules.build)
        whole_number("recycles", self.recycles, 0)
        validate.check_pack(all_cards(self))
        validate.check_columns(self.hidden, self.shown)
        validate.check_runs(self.shown, self.rules.build)
        validate.check_talon(self.stock, self.waste)

    @property
    def cards_home(self) -> int:
        return sum(self.foundations)

    @property
    def is_won(self) -> bool:
        return self.cards_home == len(PACK)

    def legal_moves(self, *, rules: Rules | None = None) -> list[Move]:
        """Every move that the rules allow here."""
        return lay_out(self, rules_of(self, rules)).legal_moves()

    def with_rules(self, rules: Rules) -> Self:
        """The same cards, in a game with other rules."""
        return self if rules == self.rules else replace(self, rules=rules, build=None)

    def __str__(self) -> str:
        return board_text(self)

    def _repr_html_(self) -> str:
        return board_html(self)


@dataclass(frozen=True, kw_only=True)
class Observation(Layout[Card | None]):
    """What a player has seen of a game. A card not yet seen is `None`."""


@dataclass(frozen=True, kw_only=True)
class Position(Layout[Card]):
    """A game with every card known."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if None in all_cards(self):
            raise InvalidDealError("a Position needs every card: use an Observation")

    @classmethod
    def from_cards(cls, cards: Sequence[Card], *, rules: Rules = DEFAULT_RULES) -> Self:
        """Deal 52 cards in deal-line order: column by column from the bottom, then the stock."""
        validate.check_pack(cards)
        columns = [tuple(cards[start:end]) for start, end in pairwise(DEAL_STARTS)]
        return cls(
            hidden=tuple(column[:-1] for column in columns),
            shown=tuple(column[-1:] for column in columns),
            stock=tuple(cards[DEAL_STARTS[-1] :]),
            rules=rules,
        )

    def play(self, move: Move | str, *, rules: Rules | None = None) -> "Position":
        """The position after a move. Raises `IllegalMoveError` saying why, if it is forbidden."""
        table = lay_out(self, rules or self.rules)
        move = Move.parse(move) if isinstance(move, str) else move
        if move != RECYCLE and table.rules.max_moves == 0:
            raise IllegalMoveError("the clock has run out")
        table.play(move)
        return snapshot(table, made=move != RECYCLE)

    def observe(self, *, stock_known: bool = False) -> Observation:
        """What a player sees. The stock's order is known if given, or after a recycle."""
        stock_known = stock_known or self.recycles > 0
        return Observation(
            hidden=tuple((None,) * len(cards) for cards in self.hidden),
            shown=self.shown,
            stock=self.stock if stock_known else (None,) * len(self.stock),
            waste=self.waste,
            foundations=self.foundations,
            recycles=self.recycles,
            rules=self.rules,
        )


def all_cards(layout: Layout[Card | None]) -> list[Card | None]:
    """All 52 places: the columns from the bottom, the stock, the waste and the foundations.

    For a fresh deal this is its deal line.
    """
    # Not strict: a wrong number of columns has its own message in `check_columns`.
    columns = zip(layout.hidden, layout.shown, strict=False)
    tableau = [card for down, run in columns for card in (*down, *run)]
    return [*tableau, *layout.stock, *layout.waste, *validate.cards_home(layout.foundations)]


def rules_of(layout: object, rules: Rules | None) -> Rules:
    """The rules given; or else the layout's own, with the moves still left on its clock."""
    if rules is not None:
        return rules
    own, left = getattr(layout, "rules", DEFAULT_RULES), getattr(layout, "moves_left", None)
    return own if left is None else with_moves_left(own, left)


def check_build(layout: Layout[Card | None], rules: Rules) -> None:
    """Raise `InvalidDealError` if a run could not have been built under these rules."""
    if layout.rules.build != rules.build:
        validate.check_runs(layout.shown, rules.build)


def lay_out(layout: Layout[Card | None], rules: Rules) -> Table:
    """Put a snapshot on a table, to be played on."""
    check_build(layout, rules)
    return Table(
        rules,
        hidden=layout.hidden,
        shown=layout.shown,
        stock=layout.stock[::-1],
        waste=layout.waste,
        foundations=layout.foundations,
        recycles=layout.recycles,
    )


def snapshot(table: Table, made: int = 0) -> Position:
    """The position on a table whose cards are all known, with `made` moves off its clock."""
    return Position(
        hidden=tuple(tuple(filter(None, cards)) for cards in table.hidden),
        shown=tuple(tuple(filter(None, cards)) for cards in table.shown),
        stock=tuple(filter(None, table.stock[::-1])),
        waste=tuple(filter(None, table.waste)),
        foundations=tuple(table.home.values()),
        recycles=table.recycles,
        rules=after_moves(table.rules, made),
    )
