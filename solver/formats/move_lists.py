"""Lists of moves: typed, in a file, or as `solve` printed them."""

import re
from collections.abc import Iterator, Sequence

from solver.formats.sources import named, read_source
from solver.formats.text import Line, Lines, at, decode, take_json
from solver.game.errors import InvalidMoveError
from solver.game.moves import Move

LABEL = "Moves"
MAX_MOVES = 100_000

_WORD = re.compile(r"[^\s,;\[\]\"']+")


def open_moves(arguments: Sequence[str]) -> list[Move]:
    """The moves that a command's arguments name: the moves themselves, a file, or `-`."""
    if len(arguments) != 1:
        return read_moves(" ".join(arguments))
    name, content = read_source(arguments[0])
    with named(name):
        return read_moves(content)


def read_moves(data: str | bytes) -> list[Move]:
    """The moves in a text, of which there is at least one.

    They are separated by spaces, commas or semicolons. Of the output of `solve`, only the line
    `Moves:` or the JSON field `moves` is read.
    """
    moves: list[Move] = []
    for line, word in _words(decode(data)):
        with at(line):
            if len(moves) == MAX_MOVES:
                raise InvalidMoveError(f"more than the limit of {MAX_MOVES:,} moves")
            try:
                moves.append(Move.parse(word))
            except InvalidMoveError as error:
                raise InvalidMoveError(f"move {len(moves) + 1}: {error}") from None
    if not moves:
        raise InvalidMoveError("found no moves")
    return moves


def _words(text: str) -> Iterator[tuple[Line, str]]:
    lines = Lines(text)
    first = lines.peek()
    if first and first.text.startswith("{"):
        yield from ((first, word) for word in _json_words(first, lines))
        return
    only_labelled = re.search(rf"^{LABEL}:", text, re.MULTILINE | re.IGNORECASE) is not None
    while lines.peek():
        line = lines.take()
        if not only_labelled or line.label == LABEL.lower():
            content = line.value if only_labelled else line.text
            yield from ((line, word) for word in _WORD.findall(content))


def _json_words(first: Line, lines: Lines) -> list[str]:
    with at(first):
        words = take_json(lines).get("moves")
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise InvalidMoveError('JSON needs the key "moves", with a list of moves')
        if lines.peek():
            raise InvalidMoveError("expected one JSON object with moves, but more follows")
    return words
