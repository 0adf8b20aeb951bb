"""Graded deals as JSON Lines and CSV: writing, reading and checking them. Nothing is compiled."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import dropwhile
from typing import Any, TypeVar

from solver.formats.csv_rows import csv_rows, opening_lines
from solver.formats.families import FAMILIES, DealRange, deal_name
from solver.formats.text import located
from solver.game.cards import PACK, Card
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.replay import replay
from solver.game.rules import DEFAULT_RULES, OPTIONS, Rules, rule_fields
from solver.game.values import whole_number
from solver.study.deals import PLAIN_NUMBER

Value = TypeVar("Value")

VERSION = 2  # Also rises when the grade of any deal changes. Version 1 has no `difficulty`.
LEVELS = ("easy", "medium", "hard")
EASY_GRADE = 0.6
LISTED = "list"  # The family of deals that came from a file, which are numbered from 1.
_VERSION_1_RULES = ("clock", "pace")  # Stated even at their defaults, unlike any later option.

FORMATS = ("jsonl", "csv")
_TELLING_FIELDS = {"level", "grade", "deal", "moves", "skipped"}
_TITLE = re.compile(r"(?!\{).{0,150}")  # Shorter than a deal line.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WORDS = {"": None, "true": True, "false": False}


def field_names(rules: Rules, version: int = VERSION, *, labelled: bool = False) -> tuple[str, ...]:
    """The fields of a set's deals. They have an `id` if the file that they came from had."""
    head = ("version", "family", "number", "level", "grade", *["difficulty"] * (version > 1))
    stated = (name for name in OPTIONS if name in (*rule_fields(rules), *_VERSION_1_RULES))
    return (*head, *stated, "deal", "moves", "skipped", *["id"] * labelled)


def level_of(grade: float) -> str:
    return "easy" if grade >= EASY_GRADE else "medium" if grade > 0 else "hard"


@dataclass(frozen=True, kw_only=True)
class GradedDeal:
    """A deal and a line that wins it.

    Attributes:
        family: That of its `number`; or `list`, and the number is its place among those given.
        id: What the list called it, if anything.
        grade: How often the panel of players wins it, from 0 to 1.
        difficulty: From 0 for the easiest to 1. Only a line of version 1 lacks it.
        skipped: The numbers of the deals that were left unknown since the set's previous deal.
    """

    family: str
    number: int
    level: str
    grade: float
    rules: Rules
    cards: tuple[Card, ...]
    moves: tuple[Move, ...]
    skipped: tuple[int, ...] = ()
    id: int | str | None = None
    difficulty: float | None = None

    @property
    def position(self) -> Position:
        return Position.from_cards(self.cards, rules=self.rules)

    @property
    def name(self) -> str:
        return deal_name(self.family, self.number) if self.id is None else str(self.id)

    def to_dict(self) -> dict[str, Any]:
        """Its fields, as `klondike generate` writes them."""
        version = 1 if self.difficulty is None else VERSION
        fields = {
            "version": version,
            "family": self.family,
            "number": self.number,
            "level": self.level,
            "grade": self.grade,
            "difficulty": self.difficulty,
            **asdict(self.rules),
            "deal": " ".join(map(str, self.cards)),
            "moves": list(map(str, self.moves)),
            "skipped": list(self.skipped),
            "id": self.id,
        }
        names = field_names(self.rules, version, labelled=self.id is not None)
        return {name: fields[name] for name in names}


def from_fields(fields: Mapping[str, Any]) -> GradedDeal:
    """Read a JSON object, or raise a `KlondikeError` naming the field at fault."""
    version = whole_number("version", fields.get("version", 1 + ("difficulty" in fields)), 1)
    if version > VERSION:
        raise InvalidDealError(
            f"this klondike reads format versions up to {VERSION}, not {version}: upgrade it"
        )
    if missing := [name for name in field_names(DEFAULT_RULES, version) if name not in fields]:
        raise InvalidDealError(f"a generated deal needs the fields {', '.join(missing)}")
    if not isinstance(line := fields["deal"], str):
        raise InvalidDealError("deal must be a deal line")
    return GradedDeal(
        family=_one_of("family", fields["family"], (*FAMILIES, LISTED)),
        number=whole_number("number", fields["number"], 0),
        level=_one_of("level", fields["level"], LEVELS),
        grade=_share("grade", fields["grade"]),
        difficulty=_share("difficulty", fields["difficulty"]) if version > 1 else None,
        rules=Rules(**{name: fields[name] for name in OPTIONS if name in fields}),
        cards=_each("deal", line.split(), Card.parse),
        moves=_each("moves", fields["moves"], lambda move: Move.parse(str(move))),
        skipped=_each("skipped", fields["skipped"], lambda n: whole_number("a number", n, 0)),
        id=fields.get("id"),
    )


def _share(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise InvalidDealError(f"{name} must be a number from 0 to 1, not {value!r:.20}")
    return float(value)


def _one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InvalidDealError(f"{name} must be one of {', '.join(choices)}, not {value!r:.20}")
    return str(value)


def _each(name: str, values: object, read: Callable[[Any], Value]) -> tuple[Value, ...]:
    if not isinstance(values, list):
        raise InvalidDealError(f"{name} must be a list, not {values!r:.20}")
    try:
        return tuple(map(read, values))
    except KlondikeError as error:
        raise InvalidDealError(f"in {name}, {error}") from None


def write_line(form: str, deal: GradedDeal, *, header: bool = False) -> str:
    """A deal's line. With `header`, a row of CSV comes under the names of its columns."""
    fields = deal.to_dict()
    if form == "jsonl":
        return json.dumps(fields) + "\n"
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(
        [fields] * header + [map(_cell, fields.values())]
    )
    return lines.getvalue()


def as_text(cell: str) -> str:
    """A user's name for something, marked if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def _format_of(text: str) -> str | None:
    """The format of a text that starts like a file of graded deals, perhaps under a title."""
    for _, line in opening_lines(text):
        is_json = line.lstrip().startswith("{")
        if _is_header(re.findall(r'"(\w+)"\s*:' if is_json else r"\w+", line.lower())):
            return "jsonl" if is_json else "csv"
    return None


def _is_header(names: list[str]) -> bool:
    return len(_TELLING_FIELDS.intersection(names)) >= len(_TELLING_FIELDS) - 1


def read_deals(text: str) -> Iterator[tuple[int, GradedDeal]]:
    """Each deal with its line's number."""
    is_csv = _format_of(text) == "csv"
    for number, row in csv_rows(text, _is_header) if is_csv else _json_lines(text):
        with located(number):
            yield number, from_fields(_json_fields(row) if isinstance(row, str) else _typed(row))


def _json_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines from the first object on, but for blank ones and comments."""
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    for number, line in dropwhile(lambda each: _TITLE.fullmatch(each[1]), lines):
        if line and not line.startswith(("#", "```")):
            yield number, line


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


def _typed(cells: Mapping[str, str]) -> dict[str, Any]:
    return {name: _value(name, cell) for name, cell in cells.items()}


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


def is_generated(text: str) -> bool:
    """Whether a text starts like a file of graded deals."""
    return _format_of(text) is not None


def check_generated(text: str) -> Iterator[tuple[int, str, str | None]]:
    """Each deal's line, name and fault, if any. A line that cannot be read, or no deal, raises."""
    first_lines: dict[object, int] = {}
    for line, deal in read_deals(text):
        first = first_lines.setdefault((" ".join(map(str, deal.cards)), deal.rules), line)
        fault = find_fault(deal) or (f"it repeats line {first}" if first != line else None)
        yield line, deal.name, fault
    if not first_lines:
        raise InvalidDealError("the file holds no generated deals")


def find_fault(deal: GradedDeal) -> str | None:
    """Why a deal is not what it claims to be, or `None`. Its games are not played again."""
    try:
        position = deal.position
        if deal.family != LISTED:
            (entry,) = DealRange(deal.family, deal.number, deal.number)
            if entry.layout != position:
                return f"its cards are not those of deal {deal.name}"
        reached = replay(position, deal.moves)
    except KlondikeError as error:
        return str(error)
    if not reached.is_won:
        return f"its moves bring only {reached.cards_home} of {len(PACK)} cards home"
    if deal.level != level_of(deal.grade):
        return f"its grade of {deal.grade} makes it {level_of(deal.grade)}, not {deal.level}"
    return None
