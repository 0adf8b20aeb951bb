"""A graded deal, and its fields in a file."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from solver.formats.families import FAMILIES, deal_name
from solver.game.cards import Card
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, OPTIONS, Rules, rule_fields
from solver.game.values import whole_number

Value = TypeVar("Value")

VERSION = 1  # Also rises when the grade of any deal changes.
LEVELS = ("easy", "medium", "hard")
EASY_GRADE = 0.6
LISTED = "list"  # The family of deals that came from a file, which are numbered from 1.
_VERSION_1_RULES = ("clock", "pace")  # Stated even at their defaults, unlike any later option.


def field_names(rules: Rules, *, labelled: bool = False) -> tuple[str, ...]:
    """The fields of a set's deals. They have an `id` if the file that they came from had."""
    stated = (name for name in OPTIONS if name in (*rule_fields(rules), *_VERSION_1_RULES))
    head, tail = ("version", "family", "number", "level", "grade"), ("deal", "moves", "skipped")
    return (*head, *stated, *tail, *["id"] * labelled)


def level_of(grade: float) -> str:
    return "easy" if grade >= EASY_GRADE else "medium" if grade > 0 else "hard"


@dataclass(frozen=True, kw_only=True)
class GradedDeal:
    """A deal and a line that wins it.

    Attributes:
        family: That of its `number`; or `list`, and the number is its place among those given.
        id: What the list called it, if anything.
        grade: How often the panel of players wins it, from 0 to 1.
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

    @property
    def position(self) -> Position:
        return Position.from_cards(self.cards)

    @property
    def name(self) -> str:
        return deal_name(self.family, self.number) if self.id is None else str(self.id)

    def to_dict(self) -> dict[str, Any]:
        """Its fields, as `klondike generate` writes them."""
        fields = {
            "version": VERSION,
            "family": self.family,
            "number": self.number,
            "level": self.level,
            "grade": self.grade,
            **asdict(self.rules),
            "deal": " ".join(map(str, self.cards)),
            "moves": list(map(str, self.moves)),
            "skipped": list(self.skipped),
            "id": self.id,
        }
        return {
            name: fields[name] for name in field_names(self.rules, labelled=self.id is not None)
        }


def from_fields(fields: Mapping[str, Any]) -> GradedDeal:
    """Read a JSON object, or raise a `KlondikeError` naming the field at fault."""
    if (version := whole_number("version", fields.get("version", VERSION), 1)) != VERSION:
        raise InvalidDealError(
            f"this klondike reads format version {VERSION}, not {version}: upgrade it"
        )
    if missing := [name for name in field_names(DEFAULT_RULES) if name not in fields]:
        raise InvalidDealError(f"a generated deal needs the fields {', '.join(missing)}")
    grade, line = fields["grade"], fields["deal"]
    if type(grade) not in (int, float) or not 0 <= grade <= 1:
        raise InvalidDealError(f"grade must be a number from 0 to 1, not {grade!r:.20}")
    if not isinstance(line, str):
        raise InvalidDealError("deal must be a deal line")
    return GradedDeal(
        family=_one_of("family", fields["family"], (*FAMILIES, LISTED)),
        number=whole_number("number", fields["number"], 0),
        level=_one_of("level", fields["level"], LEVELS),
        grade=float(grade),
        rules=Rules(**{name: fields[name] for name in OPTIONS if name in fields}),
        cards=_each("deal", line.split(), Card.parse),
        moves=_each("moves", fields["moves"], lambda move: Move.parse(str(move))),
        skipped=_each("skipped", fields["skipped"], lambda n: whole_number("a number", n, 0)),
        id=fields.get("id"),
    )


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
