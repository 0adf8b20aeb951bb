"""Graded deals as JSON Lines and as CSV, a line for each."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from solver.game.errors import InvalidDealError, KlondikeError
from solver.study.deals import PLAIN_NUMBER
from solver.study.generate.record import GradedDeal, from_fields

FORMATS = ("jsonl", "csv")

_TELLING_FIELDS = {"level", "grade", "deal", "moves", "skipped"}
_LONGEST_TITLE = 150  # Less than a deal line.
_JSON_KEY = re.compile(r'"(\w+)"\s*:')
_SEPARATORS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WORDS = {"": None, "true": True, "false": False}


def write_header(form: str, names: Sequence[str]) -> str:
    return ",".join(names) + "\n" if form == "csv" else ""


def write_line(form: str, names: Sequence[str], deal: GradedDeal) -> str:
    fields = deal.to_dict()
    if form == "jsonl":
        return json.dumps(fields) + "\n"
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(_cell(fields[name]) for name in names)
    return line.getvalue()


def as_text(cell: str) -> str:
    """A user's name for something, marked if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def format_of(line: str) -> str | None:
    """The format whose first line this is, if any."""
    is_json = line.lstrip().startswith("{")
    names = _JSON_KEY.findall(line) if is_json else re.findall(r"\w+", line.lower())
    if len(_TELLING_FIELDS.intersection(names)) < len(_TELLING_FIELDS) - 1:
        return None
    return "jsonl" if is_json else "csv"


def read_deals(lines: Iterable[str]) -> Iterator[tuple[int, GradedDeal]]:
    """Each deal with its line's number. A title before the first and empty rows are passed over."""
    form = header = None
    for number, text in enumerate(lines, 1):
        if not text.strip(_SEPARATORS + '" \r\n') or text.lstrip().startswith("#"):
            continue
        form = form or format_of(text)
        try:
            if form == "jsonl":
                yield number, from_fields(_json_fields(text))
            elif form and (header is None or text == header):
                header = text
            elif header:
                yield number, from_fields(_csv_fields(header, text))
            elif len(text) > _LONGEST_TITLE or text.lstrip().startswith("{"):
                raise InvalidDealError("neither a generated deal nor the header of a set")
        except KlondikeError as error:
            raise InvalidDealError(f"line {number}: {error}") from None


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(value, str):
        return as_text(" ".join(value.split()))
    return "" if value is None else json.dumps(value)


def _json_fields(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidDealError(
            f"not a whole JSON object ({getattr(error, 'msg', error)})"
        ) from None
    if not isinstance(fields, dict):
        raise InvalidDealError("not a JSON object")
    return fields


def _csv_fields(header: str, text: str) -> dict[str, Any]:
    separator = max(_SEPARATORS, key=header.count)
    try:
        names, cells = (
            next(csv.reader([row], delimiter=separator, skipinitialspace=True))
            for row in (header, text)
        )
    except csv.Error as error:
        raise InvalidDealError(f"not a row of CSV ({error})") from None
    # A spreadsheet may drop the empty cell at the end of a row.
    named = zip((name.strip().lower() for name in names), [*cells, ""], strict=False)
    return {name: _value(name, cell.strip()) for name, cell in named}


def _value(name: str, cell: str) -> object:
    if name == "id":
        return int(cell) if PLAIN_NUMBER.fullmatch(cell) else cell.removeprefix("'") or None
    if name in ("moves", "skipped"):
        return list(map(_scalar, cell.split())) if name == "skipped" else cell.split()
    return cell.lower() if name == "deal" else _scalar(cell.lower())


def _scalar(cell: str) -> object:
    """A number, truth or nothing; other text is left for the field's own check to refuse."""
    if re.fullmatch(r"[0-9]{1,30}(\.0{1,2})?", cell):
        return int(cell.partition(".")[0])
    if re.fullmatch(r"[0-9]+[.,][0-9]+|[0-9.]*[0-9][eE][-+][0-9]+", cell) and cell.count(".") < 2:
        return float(cell.replace(",", "."))
    return _WORDS.get(cell, cell)
