"""Carry a correction of the piles' sizes back from a table as it lies now to the game's start.

Only cards that no move has touched can have been miscounted: those at the bottom of a column,
buried in the waste or at the far end of the stock, and those that were home from the start.
"""

from collections.abc import Iterator
from copy import deepcopy

from solver.game.cards import Card
from solver.game.rules import STOCK_SIZE
from solver.game.table import Table

Pile = list[Card | None]

_FANNED = 3  # The cards of the waste that an app shows.


def possible_starts(first: Table, now: Table, wanted: Table) -> Iterator[Table]:
    """Changes of `first` that may lead to `wanted` by the moves that led to `now`. Not checked."""
    first = deepcopy(first)
    for number, (old, new) in enumerate(zip(columns(now), columns(wanted), strict=True)):
        if old == columns(first)[number] and wanted.shown[number] != now.shown[number]:
            first.hidden[number][:], first.shown[number][:] = (
                wanted.hidden[number],
                wanted.shown[number],
            )
        else:
            resize(first.hidden[number], len(new) - len(old))
    for suit in first.home:
        first.home[suit] += wanted.home[suit] - now.home[suit]
    more = len(wanted.waste + wanted.stock) - len(now.waste + now.stock)
    for to_stock in sorted(range(-STOCK_SIZE, STOCK_SIZE + 1), key=abs):
        start = deepcopy(first)
        # Once the waste has been turned over, its lowest cards are the first to become known.
        buried = max((at for at, card in enumerate(start.waste) if card is None), default=0)
        if resize(start.stock, to_stock) and resize(start.waste, more - to_stock, buried):
            yield start


def resize(pile: Pile, change: int, at: int = 0) -> bool:
    """Add unknown cards at a place, or take away those nearest to it, if there are enough."""
    unknown = sorted((i for i, card in enumerate(pile) if card is None), key=lambda i: abs(i - at))
    if len(unknown) < -change:
        return False
    for index in sorted(unknown[: max(-change, 0)], reverse=True):
        del pile[index]
    pile[at:at] = [None] * change
    return True


def columns(table: Table) -> list[Pile]:
    return [down + run for down, run in zip(table.hidden, table.shown, strict=True)]


def piles(table: Table) -> list[Pile]:
    return [*table.hidden, *table.shown, table.stock, table.waste]


def looks_like(table: Table, wanted: Table) -> bool:
    """Whether an app would show the two tables alike. An unknown card may be any."""

    def in_sight(each: Table) -> Pile:
        return [card for pile in (*each.shown, each.waste[-_FANNED:]) for card in pile]

    def sizes(each: Table) -> tuple[object, ...]:
        return *map(len, piles(each)), each.home

    return sizes(table) == sizes(wanted) and all(
        ours == theirs or None in (ours, theirs)
        for ours, theirs in zip(in_sight(table), in_sight(wanted), strict=True)
    )
