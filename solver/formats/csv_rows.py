"""The rows of a CSV file, as spreadsheets and data frames save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from solver.formats.text import SPREADSHEET_ERROR, LocatedError, span

MAX_LINES_ABOVE_HEADER = 30
_LONGEST_CELL = 2**20
_SEPARATORS = ",;\t|"
_COMMENT = re.compile(rf"(?://|```|#(?! ?[0-9]+$|{SPREADSHEET_ERROR}))")
_TOTALS = re.compile(r"(?:total|sum)s?\W*", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Row(NamedTuple):
    """A row's cells, and its lines: a cell in quotes may run over several."""

    number: int
    last_number: int
    cells: list[str]


def column_name(cell: str) -> str:
    """A header's cell in lower case, with `_` between its words."""
    return "_".join(_WORD.findall(_CAMEL_HUMP.sub(" ", cell))).lower()


def opening_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that could be a header, with their numbers."""
    lines = ((match.start(), match[0]) for match in re.finditer(r"[^\n]+", text))
    filled = ((start, line) for start, line in lines if line.strip(_SEPARATORS + ' "'))
    for start, line in islice(filled, MAX_LINES_ABOVE_HEADER + 1):
        yield text.count("\n", 0, start) + 1, line


def rows_from(text: str, number: int) -> Iterator[Row]:
    """The row that starts on this line, which shows the separator, and then the others.

    Empty rows and a last row of totals are left out, and so is the first row where it comes again
    because two files were joined. A row that starts with `#` is a comment only if it has one cell.
    """
    lines = islice(io.StringIO(text), number - 1, None)
    top = next(lines)
    top += next(lines, "") if top.count('"') % 2 else ""  # A header's cell may have two lines.
    unquoted = re.sub(r'"[^"]*"', "", top)
    separator = max(_SEPARATORS, key=lambda mark: (unquoted.count(mark), mark == "\t"))
    rows = _all_rows(chain(io.StringIO(top), lines), number, separator)
    yield (first := next(rows))
    totals = None  # A row that is one of totals if it is the last of its file.
    for row in rows:
        head, *others = row.cells or [""]
        if row.cells == first.cells and not head.isdigit():
            totals = None
        elif any(others) or (head and not _COMMENT.match(head)):
            yield from filter(None, [totals])
            is_totals = _TOTALS.fullmatch(head) and not any(map(str.isalpha, "".join(others)))
            totals = row if is_totals else None
            if not is_totals:
                yield row


def csv_rows(
    text: str, is_header: Callable[[list[str]], bool]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the first header that `is_header` accepts: their lines, and their cells."""
    for number, line in opening_lines(text):
        if is_header([column_name(cell) for cell in re.split(f"[{_SEPARATORS}]", line)]):
            rows = rows_from(text, number)
            names = [column_name(cell) for cell in next(rows).cells]
            for row in rows:
                if any(row.cells[len(names) :]):
                    raise LocatedError(
                        f"line {row.number}: this row has {len(row.cells)} cells, "
                        f"the header {len(names)}"
                    )
                yield (
                    row.number,
                    dict.fromkeys(names, "") | dict(zip(names, row.cells, strict=False)),
                )
            return


def _all_rows(lines: Iterator[str], number: int, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # A stray quote must not swallow the rows that follow it.
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Row(number, number + len(taken) - 1, [cell.strip() for cell in cells])
            number += len(taken)
            taken.clear()
    except csv.Error:
        where = span(number, number + len(taken) - 1)
        raise LocatedError(f"{where}: a cell's quotes are never closed") from None
