"""The moves that Klondike-Solver and sigoden print after a deal. They name piles, not cards."""

import re
from collections.abc import Sequence

from solver.formats.spelling import count_cards, read_cards
from solver.formats.text import Lines
from solver.game.cards import Card
from solver.game.errors import InvalidMoveError
from solver.game.moves import DRAW, RECYCLE, Move
from solver.game.table import Table

RESULT = re.compile(
    r"^[ \t]*(?:✓\s)?(?:Solved|Minimal solution|Impossible|Unknown)\b", re.IGNORECASE | re.MULTILINE
)
_FOOTER = "minimum moves needed"
_KLONDIKE_SOLVER = re.compile(
    r"DR(?P<draws>[0-9]{1,2})|(?P<recycle>NEW)|F[1-7]"
    r"|(?P<source>[1-7WCDHS])(?P<target>[1-7CDHS])(?:(?<=[1-7]{2})-(?P<count>[1-9][0-9]?))?",
    re.IGNORECASE,
)
_SIGODEN = re.compile(
    r"(?P<draws>[0-9]{0,2})D|(?P<recycle>R)"
    r"|T?(?P<source>W|[1-7]|F[1-4]):T?(?P<target>[1-7]|F[1-4])(?:@(?P<count>[1-9][0-9]?))?",
    re.IGNORECASE,
)
_SIGODEN_FOUNDATION = re.compile(r"^\s*Foundation([1-4]):(.+)", re.IGNORECASE | re.MULTILINE)


def skip_result(lines: Lines) -> None:
    """Pass over what either program prints after a deal."""
    if (line := lines.peek()) and line.label == _FOOTER:
        lines.take()
    if (line := lines.peek()) and RESULT.match(line.text):
        lines.take()
        while (line := lines.peek()) and not line.text.isdigit():
            words = line.text.split()
            theirs = [w for w in words if _KLONDIKE_SOLVER.fullmatch(w) or _SIGODEN.fullmatch(w)]
            if 4 * len(theirs) <= 3 * len(words):
                break
            lines.take()


class PileMoves:
    """Says what each of another program's moves means on a table."""

    def __init__(self, notation: re.Pattern[str], text: str) -> None:
        self._notation = notation
        # Sigoden's foundations are places, each of which takes the suit of its first card.
        self._suits = {suit: suit for suit in "CDHS"} | {
            f"F{place}": card.suit
            for place, cards in _SIGODEN_FOUNDATION.findall(text)
            for card in filter(None, read_cards(cards))
        }

    @classmethod
    def find(cls, words: list[str], text: str) -> "PileMoves | None":
        """The notation that most words are in. `5S` alone may be one of our moves, half typed."""
        for notation in (_SIGODEN, _KLONDIKE_SOLVER):
            theirs = [word for word in words if notation.fullmatch(word)]
            if 2 * len(theirs) > len(words) and not all(map(count_cards, theirs)):
                return cls(notation, text)
        return None

    def translate(self, word: str, table: Table) -> list[Move]:
        match = self._notation.fullmatch(word.upper())
        if match is None:
            raise InvalidMoveError(f"{word[:20]!r} is not in the notation of the other moves")
        if match["draws"] is not None:
            return [DRAW] * int(match["draws"] or 1)
        if not match["source"]:
            return [RECYCLE] if match["recycle"] else []  # We turn a column's card unasked.
        target, depth = match["target"], int(match["count"] or 1)
        pile = self._pile(match["source"], table)
        if card := pile[-depth] if depth <= len(pile) else None:
            if target.isdigit():
                return [Move("column", card, int(target))]
            if card.rank == 1 and target.startswith("F"):
                self._suits[target] = card.suit
            if self._suits.setdefault(target, card.suit) == card.suit:
                return [Move("home", card)]
        raise InvalidMoveError(
            f"{word!r} finds no card that it could move at draw {table.rules.draw}: "
            "check that this is the draw of the program that wrote it"
        )

    def _pile(self, name: str, table: Table) -> Sequence[Card | None]:
        if name == "W":
            return table.waste
        if name.isdigit():
            return table.shown[int(name) - 1]
        suit = self._suits.get(name, "")
        return [Card(rank + 1, suit) for rank in range(table.home.get(suit, 0))]
