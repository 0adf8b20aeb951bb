"""Points for the questions of `tuned`, and the TOML files that hold them.

Its own points are such files too, in `tuned_points/`: one for each kind of game.
"""

import difflib
import hashlib
import os
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.formats.text import decode
from solver.game.errors import InvalidOptionError, KlondikeError
from solver.game.rules import Rules
from solver.jit import Words
from solver.players.rule_based.questions import ASKED_OF, KINDS

VERSION = 1
STARTS = ("tuned", "none")
SCALE = 1000  # Points are held as whole thousandths, so that their sums are exact.
MAX_POINTS = 1_000_000
_MAX_BYTES = 1 << 20
_OWN = Path(__file__).with_name("tuned_points")


class Weight(NamedTuple):
    """A question asked of one kind of move: a place in a table of points."""

    question: int
    kind: int


@dataclass(frozen=True)
class Points:
    """One of `STARTS`, and the points that replace its own, in thousandths and in order."""

    start: str
    given: tuple[tuple[Weight, int], ...] = ()

    def table(self, rules: Rules) -> Words:
        """The points by kind and question."""
        table = np.zeros((len(KINDS), len(ASKED_OF)), np.int64)
        if self.start == "tuned":
            table += _own_table(_game_of(rules))
        for (question, kind), points in self.given:
            table[kind, question] = points
        return table

    def changed(self, given: Mapping[Weight, int]) -> "Points":
        return Points(self.start, tuple(sorted({**dict(self.given), **given}.items())))

    def digest(self) -> str:
        return hashlib.sha256(self.text().encode()).hexdigest()[:16]

    def text(self) -> str:
        """A points file."""
        lines = [f"version = {VERSION}", f'start = "{self.start}"', "", "[points]"]
        for question, group in groupby(self.given, key=lambda entry: entry[0].question):
            kinds = (f"{KINDS[weight.kind]} = {Decimal(n) / SCALE}" for weight, n in group)
            lines.append(f"{list(ASKED_OF)[question]} = {{ {', '.join(kinds)} }}")
        return "\n".join(lines) + "\n"


def _game_of(rules: Rules) -> str:
    """Which points `tuned` plays with. A clock counts if it would cut off many of its wins."""
    draw, leisurely = (1, 270) if rules.draw == 1 else (3, 190)
    hurry = rules.max_moves is not None and rules.max_moves < leisurely
    return f"draw-{draw}{'-passes' if rules.passes else '-clock' if hurry else ''}"


@cache
def _own_table(game: str) -> Words:
    return read_points(_OWN / f"{game}.toml").table(Rules())


def is_points_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def read_points(path: str | os.PathLike[str]) -> Points:
    """Read a points file, or raise `InvalidOptionError` naming it and the fault."""
    try:
        with open(path, "rb") as file:
            text = decode(file.read(_MAX_BYTES + 1), _MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")
        return _checked(tomllib.loads(text, parse_float=Decimal))
    except OSError as error:
        raise InvalidOptionError(f"cannot read {os.fspath(path)!r}: {error.strerror}") from None
    except KlondikeError as error:
        raise InvalidOptionError(f"{os.fspath(path)}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidOptionError(f"{os.fspath(path)} is not valid TOML: {error}") from None


def _checked(fields: Mapping[str, object]) -> Points:
    version, start, points = fields.get("version"), fields.get("start"), fields.get("points", {})
    if type(version) is int and version > VERSION:
        raise InvalidOptionError(f"its version {version} needs a newer klondike-solver")
    if type(version) is not int or version != VERSION:
        raise InvalidOptionError(f"a points file must begin with the line: version = {VERSION}")
    for key in fields:
        if key in ASKED_OF:
            raise InvalidOptionError(f"{key} must come after a line that says [points]")
        _require(key, ("version", "start", "points"), "setting")
    if start not in STARTS:
        raise InvalidOptionError('it must say start = "tuned" or start = "none", before [points]')
    if not isinstance(points, dict):
        raise InvalidOptionError("the points must come after a line that says [points]")
    return Points(str(start)).changed(dict(_entries(points)))


def _entries(points: Mapping[str, object]) -> Iterator[tuple[Weight, int]]:
    for question, given in points.items():
        _require(question, ASKED_OF, "question")
        by_kind = given if isinstance(given, dict) else dict.fromkeys(ASKED_OF[question], given)
        for kind, value in by_kind.items():
            yield _weight(question, kind), _thousandths(question, value)


def _thousandths(question: str, value: object) -> int:
    number = Decimal(value) if type(value) is int else value
    if isinstance(number, Decimal) and number.is_finite():
        rounded = round(min(max(number, Decimal(-MAX_POINTS)), Decimal(MAX_POINTS)), 3)
        if rounded == number:
            return int(rounded * SCALE)
    raise InvalidOptionError(
        f"the points of {question} must be a number within ±{MAX_POINTS:,} with at most three "
        f"decimals, not {value if isinstance(value, Decimal) else repr(value)[:40]}"
    )


def find_weights(names: Iterable[str]) -> list[Weight]:
    """The weights that names stand for: `all`, a question, or `question.kind`."""
    found = set()
    for name in names:
        question, dot, kind = name.partition(".")
        for each in ASKED_OF if name == "all" else [question]:
            _require(each, ASKED_OF, "question")
            found |= {_weight(each, kind) for kind in ([kind] if dot else ASKED_OF[each])}
    return sorted(found)


def _weight(question: str, kind: str) -> Weight:
    if kind not in ASKED_OF[question]:
        kinds = ", ".join(ASKED_OF[question])
        raise InvalidOptionError(f"{question} is asked of {kinds}, and not of {kind[:40]!r}")
    return Weight(list(ASKED_OF).index(question), KINDS.index(kind))


def _require(name: str, known: Collection[str], noun: str) -> None:
    if name not in known:
        near = difflib.get_close_matches(name[:40].lower(), known)
        advice = f"did you mean {' or '.join(near)}?" if near else f"use {', '.join(known)}"
        raise InvalidOptionError(f"no {noun} is called {name[:40]!r}: {advice}")
