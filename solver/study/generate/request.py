"""What a set of deals is to hold, and its file, which is all that a stopped run needs to resume."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from solver.engine.cards import decode_cards
from solver.formats.families import OWN, DealRange
from solver.game.cards import Card
from solver.game.errors import InvalidOptionError, KlondikeError
from solver.game.rules import Rules
from solver.game.values import whole_number
from solver.search.clock import fewest_moves, no_win_fits
from solver.search.limits import Limits
from solver.study.deals import LAST_NUMBER, Deals, find_deals
from solver.study.errors import StoreError
from solver.study.generate.records import (
    LEVELS,
    LISTED,
    VERSION,
    GradedDeal,
    field_names,
    read_deals,
    write_header,
    write_line,
)
from solver.study.run import check_limits

# Unless limits are given. A few lost deals would otherwise take most of the time.
DEFAULT_NODES, DEFAULT_CLOCK_NODES = 100_000, 20_000
# Each seed has its own stretch of deal numbers, all below 2⁵³ so that JavaScript reads them.
_DEALS_A_SEED, MAX_SEED = 10**9, 9_000_000

MAX_GAP = 100_000  # With no end to the deals, a level that is rarer than this is given up.
_LONGEST_LINE = 2**22
_HEADER_START = "version,family,number,level,grade,"
_LINE_STARTS = {"jsonl": f'{{"version": {VERSION}, "family": ', "csv": f"{VERSION},"}


@dataclass(frozen=True, kw_only=True)
class SetRequest:
    """The first `shares[level]` deals of each level that are found to be winnable."""

    shares: dict[str, int]
    deals: Deals
    rules: Rules
    limits: Limits

    @property
    def family(self) -> str:
        return LISTED if self.deals.source.listed else self.deals.source.name

    @property
    def is_endless(self) -> bool:
        return self.deals.last == LAST_NUMBER

    @property
    def field_names(self) -> tuple[str, ...]:
        return field_names(self.rules, labelled=bool(self.deals.source.labels))

    @property
    def count(self) -> int:
        return sum(self.shares.values())


@dataclass
class SetProgress:
    """The deals kept at each level, those skipped as unknown, and the next one to look at."""

    next_number: int
    kept: Counter[str] = field(default_factory=Counter)
    unknown: list[int] = field(default_factory=list)
    _listed: set[tuple[Card, ...]] = field(default_factory=set)

    def is_new(self, deal: GradedDeal) -> bool:
        """False for a deal that a file lists a second time."""
        return deal.cards not in self._listed

    def add(self, deal: GradedDeal) -> None:
        if deal.family == LISTED:
            self._listed.add(deal.cards)
        self.kept[deal.level] += 1
        self.next_number = deal.number + 1

    def lacking(self, request: SetRequest) -> dict[str, int]:
        """How many more deals each level needs, if it needs any."""
        return dict(Counter(request.shares) - self.kept)


def make_request(
    count: int, levels: str | Iterable[str], deals: Deals, rules: Rules, limits: Limits
) -> SetRequest:
    """Share `count` evenly between levels; the easier ones take what is left over."""
    count = whole_number("count", count, 1)
    levels = levels if isinstance(levels, Iterable) else [levels]
    levels = levels.split(",") if isinstance(levels, str) else levels
    levels = [str(level).strip().lower() for level in levels]
    for level in levels or [""]:
        if level not in LEVELS:
            raise InvalidOptionError(f"{level[:20]!r} is not a level: use {', '.join(LEVELS)}")
    if count > deals.size:
        raise InvalidOptionError(f"count is {count:,}, but there are only {deals.size:,} deals")
    if no_win_fits(rules):
        raise InvalidOptionError(
            f"no deal can be won at {rules}: the clock allows {rules.max_moves} moves, and a win "
            f"takes at least {fewest_moves(rules)}. Give a longer clock or a quicker pace"
        )
    chosen = [level for level in LEVELS if level in levels]
    shares = {level: len(range(i, count, len(chosen))) for i, level in enumerate(chosen)}
    limits = check_limits(limits, DEFAULT_CLOCK_NODES if rules.clock else DEFAULT_NODES)
    return SetRequest(shares=shares, deals=deals, rules=rules, limits=limits)


def seeded_deals(seed: int) -> Deals:
    """Our own deals without end, from a start that the seed sets."""
    first = 1 + _DEALS_A_SEED * whole_number("seed", seed, 0, MAX_SEED)
    return find_deals(DealRange(OWN, first, LAST_NUMBER))


@contextmanager
def open_output(
    path: Path, form: str, request: SetRequest, held: SetProgress
) -> Iterator[Callable[[GradedDeal], None]]:
    """Count a file's deals into `held`, and give a function that appends one more.

    A last line that a crash cut short is dropped. Any other file than one that this request could
    have written raises `StoreError`, and is left as it is.
    """
    if path.exists() and not path.is_file():
        raise StoreError(f"{path} is not a regular file: leave out --output to print the deals")
    with path.open("a+b") as file:
        try:
            size, names = _read_existing(file, form, request, held)
        except KlondikeError as error:
            raise StoreError(f"cannot resume {path}: {error}. Name another file") from None
        file.truncate(size)

        def append(text: str) -> None:
            nonlocal size
            if os.fstat(file.fileno()).st_size != size:
                raise StoreError(f"something else is writing to {path}")
            size += file.write(text.encode())
            file.flush()

        if size == 0:
            append(write_header(form, names))
        yield lambda deal: append(write_line(form, names, deal))


def _read_existing(
    file: BinaryIO, form: str, request: SetRequest, held: SetProgress
) -> tuple[int, tuple[str, ...]]:
    """Add the file's deals to `held`. Returns the bytes that hold them, and their fields."""
    file.seek(0)
    names, header, size = request.field_names, "", 0
    for number, raw in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        text, is_header = raw.decode(errors="replace"), form == "csv" and number == 1
        start = _HEADER_START if is_header else _LINE_STARTS[form]
        if not (text.startswith(start) or start.startswith(text)) or len(raw) == _LONGEST_LINE:
            raise StoreError(f"line {number} is not as `generate --format {form}` writes it")
        if not text.endswith("\n"):
            break
        if is_header:
            header, names = text, tuple(text.removesuffix("\n").split(","))
        else:
            _count(_read(header, text, number), request, held)
        size += len(raw)
    if names not in (request.field_names, field_names(request.rules)):
        raise StoreError(f"line 1 is not as `generate` writes it for {request.rules}")
    return size, names


def format_for(path: Path | None) -> str:
    return "csv" if path and path.suffix.lower() == ".csv" else "jsonl"


def _read(header: str, text: str, number: int) -> GradedDeal:
    try:
        ((_, deal),) = read_deals([header, text])
    except ValueError:
        raise StoreError(f"line {number} is damaged; `klondike verify` says how") from None
    return deal


def _count(deal: GradedDeal, request: SetRequest, held: SetProgress) -> None:
    if deal.rules != request.rules:
        raise StoreError(f"it holds deals for {deal.rules}, not for {request.rules}")
    if deal.level not in held.lacking(request):
        raise StoreError(f"it holds more {deal.level} deals than were asked for")
    if not _comes_next(deal, request, held):
        raise StoreError(f"its deal {deal.name} is out of order, or from another --seed or --deals")
    held.add(deal)
    held.unknown += deal.skipped


def _comes_next(deal: GradedDeal, request: SetRequest, held: SetProgress) -> bool:
    last = held.next_number + 2 * MAX_GAP if request.is_endless else request.deals.last
    return (
        deal.family == request.family
        and held.next_number <= deal.number <= min(last, request.deals.last)
        and deal.cards == tuple(decode_cards(request.deals.cards(np.array([deal.number]))[0]))
    )
