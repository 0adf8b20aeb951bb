"""Lists of moves: typed, in a file, as `solve` printed them, or as Klondike-Solver did."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from solver.formats.other_solvers import MOVE, RESULT
from solver.formats.sources import named, read_source
from solver.formats.spelling import count_cards
from solver.formats.text import Line, Lines, at, decode, take_json
from solver.game.cards import Card
from solver.game.errors import InvalidMoveError
from solver.game.moves import DRAW, RECYCLE, Move
from solver.game.position import Observation, Position, lay_out, rules_of
from solver.game.rules import Rules
from solver.game.table import Table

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
    `Moves:` or the JSON field `moves` is read. Klondike-Solver's moves name piles and not cards,
    so they are read only with the `start` and the `rules` of their game.
    """
    words = list(islice(_words(decode(data)), MAX_MOVES + 1))
    table = None
    if start and _name_piles([word for _, word in words]):
        table = lay_out(start, rules_of(start, rules))
    moves: list[Move] = []
    for line, word in words:
        with at(line):
            try:
                found = _translate(word, table) if table else [Move.parse(word)]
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


def _name_piles(words: list[str]) -> bool:
    """Whether most words are Klondike-Solver's. `5S` is one, but may be a move half typed."""
    theirs = [word for word in words if MOVE.fullmatch(word)]
    return 2 * len(theirs) > len(words) and not all(map(count_cards, theirs))


def _translate(word: str, table: Table) -> list[Move]:
    """What one of Klondike-Solver's moves means on this table."""
    match = MOVE.fullmatch(word.upper())
    if match is None:
        raise InvalidMoveError(f"{word[:20]!r} is not one of Klondike-Solver's moves")
    if match["draws"]:
        return [DRAW] * int(match["draws"])
    if not match["source"]:
        return [RECYCLE] if match[0] == "NEW" else []  # We turn a column's card unasked.
    source, target, depth = match["source"], match["target"], int(match["count"] or 1)
    pile: Sequence[Card | None]
    if source in table.home:
        pile = [Card(rank + 1, source) for rank in range(table.home[source])]
    else:
        pile = table.waste if source == "W" else table.shown[int(source) - 1]
    card = pile[-depth] if depth <= len(pile) else None
    if card is None or (target in table.home and target != card.suit):
        raise InvalidMoveError(
            f"{word!r} finds no card that it could move at draw {table.rules.draw}: "
            "Klondike-Solver's output does not state its draw, so check that"
        )
    return [Move("home", card) if target in table.home else Move("column", card, int(target))]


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
        if not is_past_deal:  # Klondike-Solver's saved output has the deal first.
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
