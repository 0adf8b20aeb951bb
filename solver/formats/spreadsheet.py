"""Deals in CSV, a row each: which cells hold the deal, and what the others say of it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from solver.formats.csv_rows import Row, column_name, rows_from
from solver.formats.families import FAMILIES
from solver.formats.rule_names import may_state_rule, rule_named
from solver.formats.spelling import count_cards, is_mostly_cards
from solver.formats.text import SPREADSHEET_ERROR, LocatedError
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE

# The columns that may hold a deal's number, the likeliest first.
_NUMBER_COLUMNS = ("deal", "deal_number", "seed", "number", "game_number", "game")
_FAMILY_COLUMNS = ("family", "source", "app")
_APP_FAMILIES = {"kpatience": "kpat", "pysolfc": "pysol", "microsoftsolitaire": "microsoft"}
_NAMED_COLUMNS = ("id", "number", *_FAMILY_COLUMNS)
# Each of these sets shows that we wrote the file: `generate`, or `solve --json` made into a table.
_OUR_COLUMNS = ({"level", "grade", "deal"}, {"verdict", "nodes", "deal"})
_HEADER_WORDS = {*_NUMBER_COLUMNS, "id", "name", "cards", "deck"}
_ROWS_TO_FIND_CARDS = 50
_CARD_COLUMN = re.compile(
    r"(?:^|_)(?:deal|cards?|deck|pack|shuffle|order|permutation|layout|board|tableau|piles?"
    r"|col(?:umn)?s?|stock|talon)(?:$|_|[0-9])"
)
_MOVE_COLUMN = re.compile(r"(?:^|_)(?:moves|solution|skipped|blockers|core)(?:$|_)")
_NUMBER = re.compile(rf"#? ?[0-9][0-9.,' ]*|#(?:{SPREADSHEET_ERROR})")
_DIGITS = re.compile(r"[0-9]{150}")
_DECIMALS = re.compile(r"(?<=[0-9])[.,]0{1,2}$")  # A data frame writes 42 as 42.0.
_THOUSANDS = re.compile(r"[0-9]{1,3}(?:[,.'\s][0-9]{3})+")
_EXPONENT = re.compile(r"[0-9][.,]?[0-9]*E\+[0-9]+", re.IGNORECASE)
_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,2})")
_WORD = re.compile(r"[^\s,;|/\[\]()'\"]+")


class Sheet(NamedTuple):
    """One CSV file of deals.

    Attributes:
        names: Each cell's column, as `column_name` writes it.
        deal: The cells that hold the deal.
        has_numbers: Whether the deals are given by number, and not by their cards.
    """

    rows: Iterator[Row]
    names: list[str]
    deal: slice
    has_numbers: bool = False

    @property
    def notice(self) -> str:
        column = self.names[self.deal.start]
        return f"Read the column {column!r} as the deals." if self.has_numbers else ""

    @property
    def is_ours(self) -> bool:
        """Whether this program wrote the deal lines, so that their order is known."""
        return any(columns <= set(self.names) for columns in _OUR_COLUMNS)

    def read(self, row: Row) -> tuple[str, dict[str, str]]:
        """The text of a row's deal, and its other cells by their columns."""
        cells = [_DECIMALS.sub("", cell) for cell in row.cells]
        start, stop = self.deal.start, self.deal.stop
        extra = len(cells) - len(self.names)
        if stop - start > 1 and extra > 0:  # A row with a card too many must not lose it.
            stop += extra
        elif any(cells[len(self.names) :]):
            raise InvalidDealError(f"this row has {len(cells)} cells, the header {len(self.names)}")
        text = " ".join(_in_order(cells[start:stop], self.names[start:stop]))
        if not text.strip():
            raise InvalidDealError(f"this row has no deal in its cell {start + 1}")
        others = dict(zip(self.names[:start], cells, strict=False))
        others |= zip(self.names[self.deal.stop :], cells[stop:], strict=False)
        if self.has_numbers:
            _refuse_unread_cards([*zip(self.names, cells, strict=False)], start)
            text = _whole_number(text, others)
        return text, others


def find_sheet(text: str, number: int, line: str) -> Sheet | None:
    """The sheet whose header, or whose first row, starts on this line; `None` if there is none."""
    rows = rows_from(text, number)
    try:
        first, second = next(rows), next(rows, None)
    except LocatedError:
        if not {*map(column_name, re.split(r"\W", line))} & _HEADER_WORDS:
            return None  # A title with a stray quote.
        raise
    rest = chain([second] if second else [], rows)
    if (cards := _card_cells(first.cells)) and cards.start and _NUMBER.fullmatch(first.cells[0]):
        return Sheet(chain([first], rest), ["id", *[""] * len(first.cells[1:])], cards)
    if cards or second is None:
        return None
    names, cells = [column_name(cell) for cell in first.cells], second.cells
    if len(names) < 2:
        is_numbers = names[0] in _NUMBER_COLUMNS and _NUMBER.fullmatch(cells[0])
        is_deal = len(_WORD.findall(cells[0])) > 2 or len(cells[0]) > 20
        return Sheet(rest, names, slice(0, 1), True) if is_numbers and not is_deal else None
    if len(cells) < 2 and not (names[0] in _NUMBER_COLUMNS and _NUMBER.fullmatch(cells[0])):
        return None
    if len(names) != len(cells) and all(map(count_cards, filter(None, cells))):
        return None  # A title, over cards that are parted by commas.
    if {*map(column_name, cells)} & _HEADER_WORDS and not _holds_deal(cells):
        return None  # A title such as "Game, 3 May", over the real header.
    sheet = _with_cards(rest, names, cells) or _with_numbers(rest, names, cells)
    if sheet is None and len(cells) == len(names) and all(names[1:]):
        # A first row whose cards are wrong must be refused, and not passed over as a title.
        later = islice(rows_from(text, number), _ROWS_TO_FIND_CARDS)
        found = (_card_cells(row.cells) for row in later if len(row.cells) == len(names))
        sheet = next((Sheet(rest, names, cards) for cards in found if cards), None)
    if sheet is None:
        return None
    for name, count in Counter(names).items():
        if count > 1 and (name in _NUMBER_COLUMNS or rule_named(name)):
            raise InvalidDealError(f"there are {count} columns named {name!r}")
    if sheet.deal.start and "name" not in names and not may_state_rule(names[0]):
        names[0] = names[0] if names[0] in _NAMED_COLUMNS else "name"
    return sheet


def _holds_deal(cells: list[str]) -> bool:
    """Whether a row has cards or a few numbers. A header of 52 numbered columns has neither."""
    return bool(_card_cells(cells)) or 0 < sum(map(bool, map(_NUMBER.fullmatch, cells))) < len(PACK)


def _with_cards(rows: Iterator[Row], names: list[str], cells: list[str]) -> Sheet | None:
    if (cards := _card_cells(cells)) is None:
        return None
    if len(cells) > len(names) and cards.start < len(names):  # A cell that lacks its quotes.
        names[cards.start + 1 : cards.start + 1] = [""] * (len(cells) - len(names))
    if len(cells) > len(names):
        return None
    if names[cards.start] in ("stock", "talon") and cards.stop > cards.start + 1:
        raise InvalidDealError("put the stock after the seven columns")
    return Sheet(rows, names, cards)


def _with_numbers(rows: Iterator[Row], names: list[str], cells: list[str]) -> Sheet | None:
    column = next((names.index(name) for name in _NUMBER_COLUMNS if name in names), None)
    if column is None:
        _refuse_unread_cards([*zip(names, cells, strict=False)], None)
        return None
    return Sheet(rows, names, slice(column, column + 1), has_numbers=True)


def _refuse_unread_cards(cells: list[tuple[str, str]], number_at: int | None) -> None:
    """A number beside somebody else's cards is their seed, and our deal of it is another deal."""
    cells = [
        (name, cell)
        for at, (name, cell) in enumerate(cells)
        if not _MOVE_COLUMN.search(name) and not (at == number_at and " " not in cell)
    ]
    column = next((name for name, cell in cells if _seems_cards(name, cell)), None)
    numbered = [name for name, cell in cells if cell and _NUMBERED.fullmatch(name)]
    if column is None and (len(numbered) >= STOCK_SIZE or len({c for _, c in cells}) >= len(PACK)):
        column = (numbered or [cells[-1][0]])[0]
    if column is not None:
        raise InvalidDealError(
            f"the column {column!r} seems to hold cards, but not a deal that can be read. "
            "Write all 52 by rank and suit, as in AH 7S 10D, in every row"
        )


def _seems_cards(name: str, cell: str) -> bool:
    words = _WORD.findall(cell)
    if len(words) >= COLUMN_COUNT and is_mostly_cards(cell):
        return True
    if _CARD_COLUMN.search(name):
        return len(words) >= COLUMN_COUNT or len(cell) >= STOCK_SIZE
    if len(words) == 1:  # One, two or three characters a card.
        return len(cell) in (len(PACK), 2 * len(PACK), 3 * len(PACK)) or (
            len(set(re.split("[-_.:]", cell))) == len(PACK)
        )
    are_codes = all(len(word) <= 3 for word in words)
    return len(set(words)) == len(PACK) or (are_codes and len(set(words)) >= STOCK_SIZE)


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
    text = re.sub(r"^# ?(?=[0-9]+$)", "", text)
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[^0-9]", "", text)
    # The rows of a study have their family under `source`.
    whose = next(filter(None, map(cells.get, _FAMILY_COLUMNS)), None)
    if whose is None or not text.isdigit():
        return text
    plain = re.sub(r"\W", "", whose.lower())
    family = _APP_FAMILIES.get(plain) or next(
        (f for f in FAMILIES if f.replace("-", "") == plain), None
    )
    if family is None:
        raise InvalidDealError(
            f"we cannot deal the numbers of {whose[:40]!r}, only those of {', '.join(FAMILIES)}. "
            "Give the cards, or if these are our own numbers, rename that column"
        )
    return f"{family}:{text}"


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
