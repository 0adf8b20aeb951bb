"""Our board text, and the blocks of `label: cards` lines that it shares with other formats."""

import re
from collections.abc import Callable

from solver.formats.entry import (
    OPENING_SIZES,
    Entry,
    Pile,
    Piles,
    foundation_heights,
    is_opening,
    opening,
)
from solver.formats.spelling import read_cards
from solver.formats.text import Line, Lines, at
from solver.game.drawing import board_text
from solver.game.errors import InvalidDealError
from solver.game.position import Observation, Position
from solver.game.rules import STOCK_SIZE, whole_number

Block = dict[str, Line]

_COLUMN = re.compile(r"(?:col(?:umn)? ?)?([1-7])")
_KEYS = {
    **{key: key for key in ("stock", "waste", "foundations", "passes used", "draw")},
    "foundation": "foundations",
    "recycles": "passes used",
}
_LABELS = "1 to 7, stock, waste, foundations, passes used and draw"


def key_of(line: Line) -> str | None:
    column = _COLUMN.fullmatch(line.label)
    return column[1] if column else _KEYS.get(line.label)


def read(lines: Lines) -> Entry:
    block = take_block(lines, key_of)
    try:
        layout = _piles(block).layout()
    except InvalidDealError:
        _blame_next_line(lines.peek(), block)
        raise
    draw = labelled_number(block.get("draw"), 1, STOCK_SIZE)
    return Entry(layout=layout, format="board", draw=draw)


def write(layout: Position | Observation, draw: int | None = None) -> str:
    return board_text(layout) + (f"\ndraw: {draw}" if draw else "")


def _piles(block: Block) -> Piles:
    if absent := [str(number) for number in OPENING_SIZES if str(number) not in block]:
        raise InvalidDealError(
            f"no line for column {', '.join(absent)} (an empty column is written '{absent[0]}:')"
        )
    rows = [block[str(number)] for number in OPENING_SIZES]
    columns = [barred_column(row) for row in rows]
    stock = labelled_pile(block.get("stock"))
    piles = Piles(
        hidden=[down for down, _ in columns], shown=[up for _, up in columns], stock=stock
    )
    whole = [down + up for down, up in columns]
    if is_opening(whole, stock) and sum(map(len, piles.hidden)) <= 1 and not _has_bar(rows):
        piles = opening(whole, stock)
    piles.waste = labelled_pile(block.get("waste"))
    piles.foundations = foundation_heights(labelled_pile(block.get("foundations")))
    piles.recycles = labelled_number(block.get("passes used"), 0) or 0
    return piles


def _has_bar(rows: list[Line]) -> bool:
    return any("|" in row.text for row in rows)


def _blame_next_line(line: Line | None, block: Block) -> None:
    """A board that is cut short by a mistyped or repeated label has that label as its fault."""
    if line is None or not line.label or line.after_gap:
        return
    with at(line):
        key = key_of(line)
        if key is None:
            raise InvalidDealError(f"{line.label!r} is not a board's label: they are {_LABELS}")
        if key in block and key != next(iter(block)):
            raise InvalidDealError(f"{line.label!r} was already given on line {block[key].number}")


def peek_block(lines: Lines, key_of: Callable[[Line], str | None]) -> Block:
    """The lines ahead that `key_of` knows, by their keys.

    A repeated key belongs to the next block, which starts at the last blank line if there is one.
    """
    block: Block = {}
    while (line := lines.peek(len(block))) and (key := key_of(line)):
        if key in block:
            items = list(block.items())
            gaps = [i for i, (_, seen) in enumerate(items) if i and seen.after_gap]
            return dict(items[: gaps[-1]]) if gaps and not line.after_gap else block
        block[key] = line
    return block


def take_block(lines: Lines, key_of: Callable[[Line], str | None]) -> Block:
    block = peek_block(lines, key_of)
    for _ in block:
        lines.take()
    return block


def labelled_pile(line: Line | None) -> Pile:
    """The cards after a label. A missing line is an empty pile."""
    if line is None:
        return []
    with at(line):
        return _cards_or_empty(line.value.replace("|", " "))


def _cards_or_empty(text: str) -> Pile:
    return [] if text.strip().lower() in ("-", "empty", "none") else read_cards(text)


def barred_column(line: Line | None) -> tuple[Pile, Pile]:
    """A column's face-down and face-up cards, parted by `|` or else after the last `??`."""
    if line is None:
        return [], []
    with at(line):
        down, bar, up = line.value.rpartition("|")
        if "|" in down:
            raise InvalidDealError("a column has one | at most, before its face-up cards")
        cards = _cards_or_empty(up)
        if bar:
            return read_cards(down), cards
        hidden = max((i for i, card in enumerate(cards, 1) if card is None), default=0)
        return cards[:hidden], cards[hidden:]


def labelled_number(line: Line | None, low: int, high: int | None = None) -> int | None:
    """The whole number after a label, or `None` without the line."""
    if line is None:
        return None
    with at(line):
        value = int(line.value) if re.fullmatch("[0-9]{1,9}", line.value) else line.value[:20]
        return whole_number(line.label, value, low, high)
