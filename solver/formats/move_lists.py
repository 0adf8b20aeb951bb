"""Lists of moves: typed, in a file, as `solve` printed them, or as another solver did."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from solver.formats.other_moves import RESULT, PileMoves
from solver.formats.sources import named, read_source
from solver.formats.text import Line, Lines, at, decode, take_json
from solver.game.errors import InvalidMoveError
from solver.game.moves import Move
from solver.game.position import Observation, Position, lay_out, rules_of
from solver.game.rules import Rules

LABEL = "Moves"
MAX_MOVES = 100_000

_WORD = re.compile(r"[^\s,;\[\]\"']+")


def open_moves(
    arguments: Sequence[str],
    start: Position | Observation | None = None,
    rules: Rules | None = None,
) -> list[Move]:
    """The moves that a command's arguments name: the moves themselves, a file, or `-`."""
    name, content = read_source(arguments[0]) if len(arguments) == 1 else ("", " ".join(arguments))
    with named(name):
        return read_moves(content, start, rules)


def read_moves(
    data: str | bytes, start: Position | Observation | None = None, rules: Rules | None = None
) -> list[Move]:
    """The moves in a text, of which there is at least one.

    They are separated by spaces, commas or semicolons. Of the output of `solve`, only the line
    `Moves:` or the JSON field `moves` is read. Other solvers' moves name piles and not cards,
    so they are read only with the `start` and the `rules` of their game.
    """
    text = decode(data)
    words = list(islice(_words(text), MAX_MOVES + 1))
    notation = start and PileMoves.find([word for _, word in words], text)
    table = lay_out(start, rules_of(start, rules)) if start and notation else None
    moves: list[Move] = []
    for line, word in words:
        with at(line):
            try:
                found = (
                    notation.translate(word, table) if notation and table else [Move.parse(word)]
                )
            except InvalidMoveError as error:
                raise InvalidMoveError(f"move {len(moves) + 1}: {error}") from None
            if len(words) > MAX_MOVES or len(moves) + len(found) > MAX_MOVES:
                raise InvalidMoveError(f"more than the limit of {MAX_MOVES:,} moves")
        for move in found:
            moves.append(move)
            if table and table.fault(move):
                return moves  # What follows an illegal move has no meaning.
            if table:
                table.play(move)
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
    is_past_deal = only_labelled or not RESULT.search(text)
    while lines.peek():
        line = lines.take()
        if not is_past_deal:  # Another solver's saved output has the deal first.
            is_past_deal = RESULT.match(line.text) is not None
            continue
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
