"""Numbered deals, such as `42`, `solvitaire:22` and `1-1000`, and how each family shuffles."""

import math
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from solver.formats.entry import Draft, Entry, by_columns
from solver.game.cards import ACE, KING, PACK, Card
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Position
from solver.game.stated import NOTHING_STATED, Stated, resolve_rules

if TYPE_CHECKING:
    from solver.engine.cards import Cards

Item = TypeVar("Item")
Place = tuple[int, int]  # A column and a depth in it, both from 0.

_SIZE = len(PACK)
_COLUMNS = range(COLUMN_COUNT)
_RANKS = range(ACE, KING + 1)
_MASK_32, _MASK_64 = 2**32 - 1, 2**64 - 1
_PYSOL_LAST_SHORT_NUMBER = 31999

ROWS = [(column, depth) for depth in _COLUMNS for column in _COLUMNS[depth:]]
_ROWS_FROM_RIGHT = [(column, depth) for depth in _COLUMNS for column in _COLUMNS[depth:][::-1]]
_FACE_DOWN = [(column, depth) for column, depth in _ROWS_FROM_RIGHT if depth < column]
_FACE_UP_LAST = _FACE_DOWN + [(column, column) for column in _COLUMNS[::-1]]


def dealt(pack: Sequence[Item], places: Sequence[Place]) -> list[Item]:
    """The deal line made by dealing a pack to these places in turn; the rest is the stock."""
    tableau = dict(zip(places, pack, strict=False))
    return [tableau[place] for place in sorted(tableau)] + list(pack[len(places) :])


def _own(number: int) -> list[Card]:
    """A Fisher-Yates shuffle driven by SplitMix64. `engine.shuffle` does the same in bulk."""
    pack, outputs = list(PACK), _splitmix(number)
    for i in range(_SIZE - 1, 0, -1):
        whole_cycles = 2**32 - 2**32 % (i + 1)
        while (bits := next(outputs) >> 32) >= whole_cycles:
            pass
        _swap(pack, i, bits % (i + 1))
    return pack


def _solvitaire(number: int) -> list[Card]:
    from numpy.random import RandomState  # Its stream is frozen, and seeded as Solvitaire's is.

    pack, twister = _by_rank("CHSD"), RandomState(number)
    for i in range(_SIZE - 1, 0, -1):
        while (j := int.from_bytes(twister.bytes(4), "little") // (2**32 // (i + 1))) > i:
            pass
        _swap(pack, i, j)
    tableau = len(ROWS)
    return dealt(pack[:tableau][::-1] + pack[tableau:], _ROWS_FROM_RIGHT)


def _greenfelt(number: int) -> list[Card]:
    pack = _by_suit("CDHS")
    for step in range(7 * _SIZE):
        number = number * 16807 % (2**31 - 1)
        _swap(pack, step % _SIZE, number % _SIZE)
    return dealt(pack[::-1], ROWS)


def _klondike_solver(number: int) -> list[Card]:
    """The numbers of ShootMe's Klondike-Solver."""
    pack, outputs = _by_suit("CDSH"), _klondike_solver_outputs(number)
    for _ in range(269):
        _swap(pack, next(outputs) % _SIZE, next(outputs) % _SIZE)
    return dealt(pack, ROWS)


def _pysol(number: int) -> list[Card]:
    if number <= _PYSOL_LAST_SHORT_NUMBER:
        return _pysol_ms(number)
    pack, twister = _by_suit("CSHD"), random.Random(number)
    for i in range(_SIZE - 1, 0, -1):
        _swap(pack, i, int(twister.random() * (i + 1)))
    return dealt(pack[::-1], _FACE_UP_LAST)


def _pysol_ms(number: int) -> list[Card]:
    return dealt(_freecell_shuffle(number), _FACE_UP_LAST)


def _kpat(number: int) -> list[Card]:
    return dealt(_freecell_shuffle(number), ROWS)


def _freecell_shuffle(number: int) -> list[Card]:
    """The pack of Windows FreeCell, by the `rand` of Microsoft's C library."""
    pack = _by_rank("CDHS")
    for i in range(_SIZE - 1, 0, -1):
        number = (214013 * number + 2531011) % 2**31
        _swap(pack, i, (number >> 16) % (i + 1))
    return pack[::-1]


def _microsoft(number: int) -> list[Card]:
    """The Microsoft Solitaire Collection has a number for every order of the pack."""
    pack = _by_suit("SHCD")
    for i in range(_SIZE - 1, 0, -1):
        number, j = divmod(number, i + 1)
        _swap(pack, i, j)
    return dealt(pack[::-1], ROWS)


def _splitmix(state: int) -> Iterator[int]:
    while True:
        state = (state + 0x9E3779B97F4A7C15) & _MASK_64
        word = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK_64
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _MASK_64
        yield word ^ word >> 31


def _klondike_solver_outputs(number: int) -> Iterator[int]:
    words = (number, 51651237, 895213268)
    for _ in range(50):
        words = _klondike_solver_step(*words)
    words = (0x9417B3AF ^ number ^ number >> 15, words[1], words[2])
    for _ in range(950):
        words = _klondike_solver_step(*words)
    while True:
        words = _klondike_solver_step(*words)
        yield words[0] & 0x7FFFFFFF


def _klondike_solver_step(a: int, b: int, c: int) -> tuple[int, int, int]:
    t = (c - b) ^ a ^ b ^ c
    b ^= a ^ c
    a ^= c - b
    c ^= a ^ t
    signed_b = b - 2**32 if b >> 31 else b
    a ^= c << 7 ^ t << 8 ^ signed_b >> 16
    return a & _MASK_32, b, c & _MASK_32


def _by_suit(suits: str) -> list[Card]:
    return [Card(rank, suit) for suit in suits for rank in _RANKS]


def _by_rank(suits: str) -> list[Card]:
    return [Card(rank, suit) for rank in _RANKS for suit in suits]


def _swap(pack: list[Card], i: int, j: int) -> None:
    pack[i], pack[j] = pack[j], pack[i]


class Family(NamedTuple):
    """A program's deal numbers, and what such a number says of the rules."""

    shuffle: Callable[[int], list[Card]]
    lowest: int
    highest: int
    stated: Stated = NOTHING_STATED


OWN = "own"
FAMILIES = {
    OWN: Family(_own, 0, 2**63 - 1),
    "solvitaire": Family(_solvitaire, 0, 2**31 - 1),
    "greenfelt": Family(_greenfelt, 1, 2**31 - 2),
    "klondike-solver": Family(_klondike_solver, 0, 2**31 - 1),
    "pysol": Family(_pysol, 1, 10**20, {"app": "pysol"}),
    # From 2**31 on, PySolFC shuffles these by yet another rule.
    "pysol-ms": Family(_pysol_ms, 1, 2**31 - 1, {"app": "pysol"}),
    "kpat": Family(_kpat, 1, 2**31 - 1, {"app": "kpat"}),
    "microsoft": Family(_microsoft, 0, math.factorial(_SIZE) - 1),
}

_ALIASES = {"game": "klondike-solver"}  # As in its deck files: `Game: 37547`.
_PREFIXES = {OWN: "", "pysol-ms": "pysol:ms"}
_MAX_OWN_DIGITS = 30
_RANGE = re.compile(
    r"(?:deal ?:? ?|game (?=#?[0-9]))?(?:([a-z][a-z-]{1,30}) ?: ?)?(?:# ?)?"
    r"(ms)?(-?[0-9]{1,80})(?:-(?:ms)?([0-9]{1,80}))?"
)


@dataclass(frozen=True)
class DealRange:
    """The deals of one family from `first` to `last`, both included. Making one checks it."""

    family: str
    first: int
    last: int

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise InvalidDealError(
                f"{self.family!r} is not a family of deal numbers: use {', '.join(FAMILIES)}"
            )
        _, lowest, highest, _ = FAMILIES[self.family]
        for number in (self.first, self.last):
            if not lowest <= number <= highest:
                whose = "our" if self.family == OWN else self.family
                raise InvalidDealError(
                    f"{whose} deal numbers run from {lowest} to {highest}, not {number}"
                )
        if self.first > self.last:
            raise InvalidDealError(f"the range {self} is empty: put the lower number first")

    @property
    def size(self) -> int:
        """How many deals it holds, which may be more than `len` can return."""
        return self.last - self.first + 1

    @property
    def stated(self) -> Stated:
        return FAMILIES[self.family].stated

    def codes(self) -> "Cards":
        """The deals as engine card codes, a row of 52 each."""
        import numpy as np

        from solver.engine.cards import encode_cards
        from solver.engine.shuffle import own_deals, solvitaire_deals

        if in_bulk := {OWN: own_deals, "solvitaire": solvitaire_deals}.get(self.family):
            return in_bulk(self.first + np.arange(self.size, dtype=np.int64))
        shuffle = FAMILIES[self.family].shuffle
        cards = (card for number in range(self.first, self.last + 1) for card in shuffle(number))
        return encode_cards(cards).reshape(-1, len(PACK))

    def __iter__(self) -> Iterator[Entry]:
        family, stated, rules = self.family, self.stated, resolve_rules(self.stated)
        for number in range(self.first, self.last + 1):
            layout = Position.from_cards(FAMILIES[family].shuffle(number), rules=rules)
            name = deal_name(family, number)
            yield Entry(layout=layout, format="number", name=name, id=name, stated=stated)

    def __str__(self) -> str:
        start = deal_name(self.family, self.first)
        return start if self.first == self.last else f"{start}-{self.last}"


def deal_name(family: str, number: object) -> str:
    """A deal's name as commands take it: `42` or `solvitaire:22`."""
    return f"{_PREFIXES.get(family, f'{family}:')}{number}"


def read_range(text: str) -> DealRange | None:
    """The deals that text such as `42` or `solvitaire:1-100` names; `None` if it is not such."""
    match = _RANGE.fullmatch(" ".join(text.lower().split()))
    if not match:
        return None
    family, ms, first, last = match.groups()
    if not family and len(first) > _MAX_OWN_DIGITS:
        return None  # A deal in the `digits` format.
    family = (family or OWN) + ("-ms" if ms else "")
    return DealRange(_ALIASES.get(family, family), int(first), int(last or first))


def number_draft(text: str) -> Draft:
    """The one deal that text such as `42` or `solvitaire:22` names."""
    deals = read_range(text)
    if deals is None or deals.size > 1:
        raise InvalidDealError(f"{text[:40]!r} is not one deal number")
    cards = FAMILIES[deals.family].shuffle(deals.first)
    name = str(deals)
    return Draft(by_columns(cards), "number", deals.stated, name, id=name)


def deal(number: int | str, *, family: str = OWN) -> Position:
    """The opening position of a numbered deal: `deal(42)`, or `deal("solvitaire:22")`.

    `family` is `own`, `solvitaire`, `greenfelt`, `klondike-solver`, `pysol`, `kpat` or `microsoft`,
    for a number that does not name one itself. A number outside its family raises
    `InvalidDealError`. A number of KPatience or PySolFC brings that app's `rules`.
    """
    deals = None
    if isinstance(number, str):
        deals = read_range(number if ":" in number else f"{family}:{number.strip()}")
    elif isinstance(number, Integral) and not isinstance(number, bool):
        deals = DealRange(family, int(number), int(number))
    if deals is None or deals.size > 1:
        raise InvalidDealError(f"{number!r:.40} is not a deal number such as 42 or 'solvitaire:22'")
    return next(iter(deals)).position
