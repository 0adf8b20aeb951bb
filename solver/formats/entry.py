"""One deal as it was read, and how piles of typed cards become a checked position."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from solver.game import validate
from solver.game.cards import PACK, SUITS, Card
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT, DRAW, Move
from solver.game.position import DEAL_STARTS, Observation, Position
from solver.game.replay import replay
from solver.game.rules import DEFAULT_RULES, STOCK_SIZE, Build, Rules
from solver.game.stated import NOTHING_STATED, Stated, resolve_rules

Pile = list[Card | None]

OPENING_SIZES = list(range(1, COLUMN_COUNT + 1))


class UnknownCardsError(InvalidDealError):
    """A game with unknown cards, given where all 52 are needed."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A deal or a part-played game, with what its source says about it.

    Attributes:
        layout: A `Position`, or an `Observation` if two or more cards are unknown. Its `rules`
            are those stated.
        format: The format that it was written in, or `number`.
        name: Where it is from, such as `solvitaire:22` or `deals.txt, line 3`.
        id: What its source calls it, if anything: its deal number, or its id in a table.
        stated: The rules that the source states.
        notice: What was assumed in reading it, as a sentence for the user.
    """

    layout: Position | Observation
    format: str
    name: str = ""
    id: str = ""
    stated: Stated = field(default_factory=dict, hash=False)
    notice: str = ""

    @property
    def position(self) -> Position:
        """The layout, or `UnknownCardsError` if some of its cards are unknown."""
        if isinstance(self.layout, Position):
            return self.layout
        where = f"{self.name}: " if self.name else ""
        raise UnknownCardsError(f"{where}some cards are unknown (??), and this needs all 52")

    @property
    def opening(self) -> tuple[Move, ...]:
        """The moves that its app makes before the player's first: PySolFC turns the stock."""
        is_dealt = isinstance(self.layout, Position) and is_fresh(self.layout)
        return (DRAW,) if self.stated.get("app") == "pysol" and is_dealt else ()

    def opening_first(self, moves: Sequence[Move]) -> tuple[Sequence[Move], int]:
        """A line that starts with the app's own turn of the stock, and 1; or the line, and 0.

        No move before the first turn can use the stock, so that turn may come first.
        """
        if not (self.opening and DRAW in moves):
            return moves, 0
        first = moves.index(DRAW)
        return (DRAW, *moves[:first], *moves[first + 1 :]), 1

    def as_shown(self, rules: Rules) -> Position | Observation:
        """The layout as its app first shows it: after the `opening`."""
        if not self.opening:
            return self.layout
        return replay(self.position, self.opening, rules=replace(rules, clock=None))

    def rules(self, given: Stated = NOTHING_STATED, vegas: bool = False) -> Rules:
        """The rules in force, with those that the caller gives."""
        return resolve_rules(self.stated, given, vegas)


@dataclass(kw_only=True)
class Piles:
    """Cards as a reader found them, in the order of a `Position`'s fields. Not yet checked."""

    hidden: list[Pile]
    shown: list[Pile]
    stock: Pile
    waste: Pile = field(default_factory=list)
    foundations: tuple[int, ...] = (0, 0, 0, 0)
    recycles: int = 0

    @property
    def cards(self) -> Pile:
        on_table = [card for pile in self._piles() for card in pile]
        return on_table + validate.cards_home(self.foundations)

    def layout(self, rules: Rules = DEFAULT_RULES) -> Position | Observation:
        """Check the piles and fill in a single unknown card, or raise `InvalidDealError`."""
        cards = self.cards
        _check_pack(cards)
        unknown = cards.count(None)
        if unknown == 1:
            pile = next(pile for pile in self._piles() if None in pile)
            pile[pile.index(None)] = next(card for card in PACK if card not in cards)
        return (Observation if unknown > 1 else Position)(**vars(self), rules=rules)

    def _piles(self) -> list[Pile]:
        return [*self.hidden, *self.shown, self.stock, self.waste]


class Draft(NamedTuple):
    """What a reader found: an `Entry` whose piles are not yet checked."""

    piles: Piles
    format: str
    stated: Stated = NOTHING_STATED
    name: str = ""
    id: str = ""
    notice: str = ""

    def entry(self, where: str, build: Build | None = None) -> Entry:
        """Check it, with its runs by `build`, or else by the rules that it states."""
        given = {"build": build} if build else {}
        rules = resolve_rules(self.stated, given) if self.stated or given else DEFAULT_RULES
        told = self._asdict()
        layout = told.pop("piles").layout(rules)
        check_passes(layout, rules)
        told["name"] = self.name or where + (f" (id {self.id})" if self.id else "")
        return Entry(layout=layout, **told)


def only(entries: Iterator[Entry]) -> Entry:
    """The one entry of a source that must not hold more."""
    entry = next(entries)
    if (second := next(entries, None)) is not None:
        raise InvalidDealError(f"expected one deal, but found another: {second.name}")
    return entry


def check_passes(layout: Position | Observation, rules: Rules) -> None:
    """Refuse a game that is on a later pass than the rules allow."""
    if rules.passes is not None and layout.recycles >= rules.passes:
        raise InvalidDealError(
            f"the game is on pass {layout.recycles + 1}, but the rules allow only {rules.passes}"
        )


def opening(columns: Sequence[Pile], stock: Pile) -> Piles:
    """A fresh deal: only the last card of each column is face up."""
    _check_pack([card for pile in (*columns, stock) for card in pile])
    for number, column in enumerate(columns, 1):
        if len(column) != number:
            raise InvalidDealError(
                f"column {number} of a fresh deal has {number} cards, but {len(column)} were found"
            )
    return Piles(
        hidden=[column[:-1] for column in columns],
        shown=[column[-1:] for column in columns],
        stock=stock,
    )


def first_sight(face_up: Pile) -> Piles:
    """A fresh deal of which only these seven cards are known."""
    columns = [[*[None] * depth, card] for depth, card in enumerate(face_up)]
    return opening(columns, [None] * STOCK_SIZE)


def _check_pack(cards: Sequence[Card | None]) -> None:
    """Require a whole pack, with advice for one who seems to have typed only what is in sight."""
    try:
        validate.check_pack(cards)
    except InvalidDealError as error:
        if not COLUMN_COUNT <= len(cards) <= len(PACK) - COLUMN_COUNT:
            raise
        raise InvalidDealError(
            f"{error}. The visible cards do not fix a deal: "
            "write ?? for each card that you cannot see"
        ) from None


def is_opening(columns: Sequence[Sequence[object]], stock: Sequence[object]) -> bool:
    """Whether the piles have the sizes of a fresh deal."""
    return [len(column) for column in columns] == OPENING_SIZES and len(stock) == STOCK_SIZE


def is_fresh(layout: Position | Observation) -> bool:
    """Whether a game is still as it was dealt."""
    columns = [(*down, run) for down, run in zip(layout.hidden, layout.shown, strict=True)]
    return is_opening(columns, layout.stock) and all(layout.shown) and not layout.recycles


def by_columns(cards: Sequence[Card | None]) -> Piles:
    """Deal cards in deal-line order."""
    columns = [list(cards[start:end]) for start, end in pairwise(DEAL_STARTS)]
    return opening(columns, list(cards[DEAL_STARTS[-1] :]))


def foundation_heights(cards: Iterable[Card | None]) -> tuple[int, ...]:
    """The heights of foundations given by their top cards, or by all their cards."""
    ranks: dict[str, list[int]] = {suit: [] for suit in SUITS}
    for card in cards:
        if card is None:
            raise InvalidDealError("a foundation cannot hold an unknown card")
        ranks[card.suit].append(card.rank)
    for suit, found in ranks.items():
        if len(found) > 1 and sorted(found) != list(range(1, len(found) + 1)):
            names = " ".join(str(Card(rank, suit)) for rank in found[:14])
            raise InvalidDealError(
                f"the foundations hold {names}: give a suit's top card, or all from its ace up"
            )
    return tuple(max(found, default=0) for found in ranks.values())
