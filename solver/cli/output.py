"""Results go to standard output; errors, notices and progress to standard error."""

import json
import os
import re
import sys
from collections.abc import Mapping
from functools import cache
from typing import TextIO

import click

from solver.formats.entry import Entry
from solver.formats.names import printable
from solver.game.cards import SYMBOLS
from solver.game.drawing import Board, picture
from solver.game.rules import Rules

_RED_CARD = re.compile(r"(?:10|[2-9AJQK])[♥♦]")
_LETTERS = str.maketrans({symbol: suit for suit, symbol in SYMBOLS.items()})


def say(text: str = "", end: str = "\n") -> None:
    """Print a result. On a terminal, red cards are red. Control characters are escaped."""
    text = _encodable(printable(text), sys.stdout)
    if is_coloured():
        text = _RED_CARD.sub(lambda card: click.style(card[0], "red"), text)
    click.echo(text + end, nl=False)


def is_coloured() -> bool:
    """Whether the user allows colour. Click leaves it out anyway where there is no terminal."""
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say_utf8(text: str) -> None:
    """Print text for another program to read, whatever the terminal's encoding."""
    click.echo(text.encode(errors="replace"))


def say_json(fields: Mapping[str, object]) -> None:
    """Print one object on one line."""
    click.echo(json.dumps(fields))


def say_board(layout: Board, *, face_down: bool = True) -> None:
    """Echo a board and its next stock card, so that a misread deal shows at once."""
    say(picture(layout, face_down=face_down))


def say_deal(entry: Entry, rules: Rules, *, face_down: bool = True) -> None:
    """Echo a deal under its name, the format that it was taken to be in, and the rules."""
    if entry.format == "number":
        say(f"Deal {entry.name} ({rules})\n")
    else:
        say(f"Deal from {entry.name}, in the {entry.format} format ({rules})\n")
    say_board(entry.as_shown(rules), face_down=face_down)
    say()


def note(text: str) -> None:
    """Print to standard error."""
    click.echo(_encodable(printable(text), sys.stderr), err=True)


@cache
def announce_compiling() -> None:
    """Say so if a kernel has to be compiled, as in an edited checkout. This imports NumPy."""
    from solver.jit import on_compile

    on_compile(lambda: note("Compiling the search with Numba (once; up to a minute)..."))


def _encodable(text: str, stream: TextIO | None) -> str:
    """The text, with suits as letters if the stream's encoding lacks their symbols."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return text.translate(_LETTERS).encode(encoding, "replace").decode(encoding)
    return text
