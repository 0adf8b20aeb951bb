"""Deals in CSV, a row each: which cells hold the deal, and what the others say of it."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from solver.formats.families import FAMILIES
from solver.formats.spelling import count_cards, is_mostly_cards
from solver.formats.text import Line, Lines
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.rules import OPTIONS
from solver.game.stated import Stated

_SEPARATORS = ",;\t|"
# The columns that may hold a deal's number, the likeliest first.
_NUMBER_COLUMNS = ("deal", "deal_number", "seed", "number", "game_number", "game")
_NAMED_COLUMNS = (*OPTIONS, "id", "family", "source", "number")
_DIGITS = re.compile(r"[0-9]{100}")
_DECIMALS = re.compile(r"(?<=[0-9])[.,]0{1,2}$")  # A data frame writes 42 as 42.0.
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[,.'\s][0-9]{3})+")
_EXPONENT = re.compile(r"[0-9][.,]?[0-9]*E\+[0-9]+", re.IGNORECASE)
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,2})")
_TOTALS = re.compile(r"(?:total|sum)s?[\W\d]*", re.IGNORECASE)
_CELL_WORDS = {"": "none", "inf": "none", "nan": "none"}


class Sheet(NamedTuple):
    """How the rows of one CSV file are laid out.

    Attributes:
        header: The header's line as it was written, or nothing.
        names: Each cell's column, in lower case with `_` between words.
        deal: The cells that hold the deal.
        notice: Which column was taken for deal numbers, if one was.
    """

    separator: str
    header: str
    names: list[str]
    deal: slice
    notice: str = ""

    def skip_to_row(self, lines: Lines) -> None:
        """Pass over a row of totals, and the header again where two files were joined."""
        while (line := lines.peek()) and (line.raw == self.header or _TOTALS.fullmatch(line.text)):
            lines.take()

    def read(self, lines: Lines) -> tuple[str, dict[str, str]]:
        """The text of the next row's deal, and its other cells by their columns."""
        cells = _cells(_row_lines(lines), self.separator)
        start, stop = self.deal.start, self.deal.stop
        extra = len(cells) - len(self.names)
        if self.notice and any(cells[len(self.names) :]):
            raise InvalidDealError(f"this row has {len(cells)} cells, the header {len(self.names)}")
        if stop - start > 1 and extra > 0:  # A row with a card too many must not lose it.
            stop += extra
        text = " ".join(_in_order(cells[start:stop], self.names[start:stop]))
        if not text.strip():
            raise InvalidDealError(f"this row has no deal in its cell {start + 1}")
        others = dict(zip(self.names[:start], cells, strict=False))
        others |= zip(self.names[stop:], cells[stop:], strict=False)
        return (_whole_number(text, others) if self.notice else text), others


def find_sheet(header: Line | None, row: Line) -> Sheet | None:
    """The layout of a CSV file that starts with these lines; `None` if they are no such thing."""
    top = (header or row).raw
    separator = max(_SEPARATORS, key=lambda mark: (top.count(mark), mark == "\t"))
    cells = _cells([row.raw], separator)
    if len(cells) < 2:
        return None
    cards = _card_cells(cells)
    if header is None:
        if not (cards and cards.start and cells[0].isdigit()):
            return None
        return Sheet(separator, "", ["id", *[""] * len(cells[1:])], cards)
    names = ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in _cells([top], separator)]
    if separator == "\t" and len(names) == len(cells) - 1:
        names.insert(0, "")  # The tab after a nameless first column was taken for an indent.
    if len(names) < 2 or (len(names) != len(cells) and all(map(count_cards, filter(None, cells)))):
        return None  # A title, over cards that are parted by commas.
    column = next((name for name in _NUMBER_COLUMNS if name in names), None)
    if cards:
        if len(cells) > len(names) and cards.start < len(names):  # A cell that lacks its quotes.
            names[cards.start + 1 : cards.start + 1] = [""] * (len(cells) - len(names))
        if len(cells) > len(names):
            return None
        if names[cards.start] in ("stock", "talon") and cards.stop > cards.start + 1:
            raise InvalidDealError(f"line {header.number}: put the stock after the seven columns")
        deal, notice = cards, ""
    elif column:
        deal = slice(names.index(column), names.index(column) + 1)
        notice = f"Read the column {column!r} as the deals."
    else:
        return None
    if deal.start and "name" not in names and names[0] not in _NAMED_COLUMNS:
        names[0] = "name"
    return Sheet(separator, header.raw, names, deal, notice)


def stated_in(cells: Mapping[str, str]) -> Stated:
    """The rules in the columns that are named after them."""
    stated = {}
    for name, option in OPTIONS.items():
        text = cells.get(name)
        if text is not None and option.default is None:
            text = _CELL_WORDS.get(text.lower(), text)
        if text:
            stated[name] = option.read(text.replace(",", "."))
    return stated


def _row_lines(lines: Lines) -> Iterator[str]:
    """Lines for as long as they are asked for: a cell in quotes may run over several."""
    while lines.peek():
        yield lines.take().raw + "\n"
    raise InvalidDealError("a cell's quotes are never closed")


def _in_order(cells: list[str], names: list[str]) -> list[str]:
    """The cells by the numbers of their columns, if those are `card1`, `card2` and so on."""
    parts = [match.groups() for match in map(_NUMBERED.fullmatch, names) if match]
    if len(parts) != len(cells) or len({stem for stem, _ in parts}) != 1:
        return cells
    return [cells[at] for at in sorted(range(len(cells)), key=lambda at: int(parts[at][1]))]


def _whole_number(text: str, cells: Mapping[str, str]) -> str:
    """A deal number without a spreadsheet's formatting, and with its family."""
    if _EXPONENT.fullmatch(text):
        raise InvalidDealError(f"{text[:30]!r} may have lost digits: save the column as text")
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[^0-9]", "", text)
    # The rows of a study have their family under `source`.
    family = cells.get("family") or (cells["source"] if cells.get("source") in FAMILIES else "")
    return f"{family}:{text}" if family and text.isdigit() else text


def _cells(rows: Iterable[str], separator: str) -> list[str]:
    try:
        cells = next(csv.reader(rows, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InvalidDealError(f"not a row of CSV: {error}") from None
    return [_DECIMALS.sub("", cell.strip()) for cell in cells]


def _card_cells(cells: list[str]) -> slice | None:
    """The one cell that holds a deal's cards, or else the cells that they are spread over."""
    counts = [
        len(PACK) if _DIGITS.match(cell) else count_cards(cell) * is_mostly_cards(cell)
        for cell in cells
    ]
    if max(counts) > 3 * len(PACK) // 4:
        return slice(counts.index(max(counts)), counts.index(max(counts)) + 1)
    holding = [index for index, count in enumerate(counts) if count]
    return slice(holding[0], holding[-1] + 1) if sum(counts) > len(PACK) // 2 else None
