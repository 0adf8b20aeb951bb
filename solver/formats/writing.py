"""Write a deal in any format that can hold it."""

from collections.abc import Callable
from typing import NamedTuple

from solver.formats import other_solvers
from solver.formats.entry import Entry, is_fresh
from solver.formats.line import LineOrder, deal_line
from solver.formats.reading import parse
from solver.game.drawing import board_text
from solver.game.errors import InvalidDealError
from solver.game.position import Observation


class Writer(NamedTuple):
    """How to write a format, and what it can hold besides a fresh deal with every card known."""

    write: Callable[[Entry], str]
    part_played: bool = False
    unknown_cards: bool = False


def _deck_file(entry: Entry) -> str:
    comment = f"# {' '.join(entry.name.split())}".rstrip()
    return f"{comment}\n{other_solvers.write_digits(entry.layout)}"


WRITERS = {
    "line": Writer(lambda entry: deal_line(entry.layout), unknown_cards=True),
    "board": Writer(
        lambda entry: board_text(entry.layout, entry.stated), part_played=True, unknown_cards=True
    ),
    "digits": Writer(lambda entry: other_solvers.write_digits(entry.layout)),
    "deck-file": Writer(_deck_file),
    "diagram": Writer(lambda entry: other_solvers.write_diagram(entry.layout)),
    "pysol": Writer(lambda entry: other_solvers.write_pysol(entry.layout), unknown_cards=True),
    "reversed-pysol": Writer(
        lambda entry: other_solvers.write_reversed_pysol(entry.layout), unknown_cards=True
    ),
    "json": Writer(lambda entry: other_solvers.write_json(entry.layout), part_played=True),
    "sigoden": Writer(
        lambda entry: other_solvers.write_sigoden(entry.layout, entry.stated.get("draw")),
        part_played=True,
    ),
}


def write(entry: Entry, name: str, line_order: LineOrder = "columns") -> str:
    """The entry in a format, or `InvalidDealError` if it would read back as something else."""
    writer, layout = WRITERS[name], entry.layout
    if isinstance(layout, Observation) and not writer.unknown_cards:
        lost = "unknown cards"
    elif is_fresh(layout):
        return deal_line(layout, line_order) if name == "line" else writer.write(entry)
    elif not writer.part_played:
        lost = "a part-played game"
    elif parse(text := writer.write(entry), rules=layout.rules) == layout:
        return text
    else:
        lost = "the passes used" if layout.recycles else "this position"
    raise InvalidDealError(f"{entry.name}: the {name} format cannot hold {lost}; board can")
