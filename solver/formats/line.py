"""Our deal line: the tableau column by column from the bottom, then the stock as it is turned."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from solver.formats.entry import (
    OPENING_SIZES,
    Draft,
    Entry,
    Pile,
    by_columns,
    first_sight,
    is_fresh,
)
from solver.formats.families import ROWS, dealt
from solver.formats.spelling import count_cards, is_mostly_cards, read_cards
from solver.formats.text import Line, Lines, at
from solver.game.cards import PACK
from solver.game.drawing import board_text, card_text
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Observation, Position, all_cards

LineOrder = Literal["columns", "dealt", "stock-reversed"]


class CardOrder(NamedTuple):
    """A way to write a deal as 52 cards. Card `places[i]` of it is card i of our deal line."""

    places: Sequence[int]
    notice: str


_PLACES = list(range(len(PACK)))
LINE_ORDERS: dict[LineOrder, CardOrder] = {
    "columns": CardOrder(
        _PLACES, "Read 52 cards column by column, then the stock from its next card."
    ),
    "dealt": CardOrder(
        dealt(_PLACES, ROWS),
        "Read 52 cards as dealt, row by row, then the stock from its next card.",
    ),
    "stock-reversed": CardOrder(
        _PLACES[: len(ROWS)] + _PLACES[len(ROWS) :][::-1],
        "Read 52 cards column by column, then the stock from its last card.",
    ),
}
_FIRST_SIGHT = "Read 7 cards as the face-up cards of a new game, from left to right."


def read(lines: Lines, order: LineOrder | None) -> Draft:
    """Read 52 cards, which may be wrapped over several lines, or the 7 that a new game shows.

    Without an `order`, the line is known to be in ours.
    """
    rows = [_cards_on(lines.take())]
    while (missing := len(PACK) - sum(map(len, rows))) > 0:
        line = lines.peek()
        if line is None or line.label or not is_mostly_cards(line.text):
            break
        row = _cards_on(line)
        if len(row) > missing and (len(row) > len(PACK) // 2 or missing < len(row) // 2):
            break  # The next deal, not the rest of this one.
        rows.append(row)
        lines.take()
    cards = [card for row in rows for card in row]
    if len(cards) == COLUMN_COUNT:
        return Draft(first_sight(cards), "line", notice=_FIRST_SIGHT)
    if order != "dealt":
        _check_shape([len(row) for row in rows])
    places, notice = LINE_ORDERS[order] if order else (_PLACES, "")
    if len(cards) == len(PACK):
        cards = [cards[place] for place in places]
    return Draft(by_columns(cards), "line", notice=notice)


def deal_line(layout: Position | Observation, order: LineOrder = "columns") -> str:
    """The deal line of a fresh deal."""
    if not is_fresh(layout):
        raise InvalidDealError("a deal line cannot hold a part-played game")
    cards = dict(zip(LINE_ORDERS[order].places, all_cards(layout), strict=True))
    return card_text([cards[place] for place in _PLACES])


def entry_fields(entry: Entry) -> dict[str, object]:
    """A deal's name, and its `deal` line or `board` text, for a JSON object that reads back."""
    if is_fresh(entry.layout):
        return {"name": entry.name, "deal": deal_line(entry.layout)}
    return {"name": entry.name, "board": board_text(entry.layout, {})}


def _cards_on(line: Line) -> Pile:
    with at(line):
        try:
            return read_cards(line.text)
        except InvalidDealError as error:
            if count_cards(line.text):
                raise
            raise InvalidDealError(
                f"{error}; nor is the line a deal number (42, solvitaire:22) or a known format"
            ) from None


def _check_shape(sizes: list[int]) -> None:
    """Refuse lines whose lengths show that the cards are not in deal-line order."""
    runs = [sizes[start : start + len(OPENING_SIZES)] for start in range(len(sizes))]
    if OPENING_SIZES[::-1] in runs or OPENING_SIZES in runs[1:]:
        raise InvalidDealError(
            "lines of these lengths could be rows or columns, in either order: "
            "label the columns '1:' to '7:', and the stock 'stock:'"
        )
