"""What an argument names: a number, a range, a file, standard input, or the deal itself."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from solver.formats.entry import Entry, is_fresh, only
from solver.formats.families import FAMILIES, OWN, DealRange, read_range
from solver.formats.line import LINE_ORDERS, LineOrder
from solver.formats.spelling import is_mostly_cards
from solver.formats.text import MAX_BYTES
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError, KlondikeError
from solver.game.position import all_cards
from solver.game.rules import OPTIONS, Build, Rules
from solver.game.stated import NOTHING_STATED, Stated, resolve_rules

Source = str | os.PathLike[str]

STDIN = "-"

_MAX_LONG_NUMBERS = 100_000
_INDEX = {card: index for index, card in enumerate(PACK)}
_PLAIN_WORD = re.compile(r"(?!draw$|recycle$)[a-z]{3}[\w-]*", re.IGNORECASE)


class DealList(NamedTuple):
    """Fresh deals read from a text, packed for a study.

    Attributes:
        name: The file, or nothing for deals given as text.
        packs: Each deal's line, as 52 indexes into `PACK`.
        names: Each deal's number or id, or "" if it has none. Empty if none has one.
        statements: Each different thing that a deal states of the rules.
        notices: What was assumed in reading them.
    """

    name: str
    packs: bytes
    names: tuple[str, ...] = ()
    statements: tuple[Stated, ...] = (NOTHING_STATED,)
    notices: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.packs) // len(PACK)

    def rules(self, given: Stated = NOTHING_STATED, vegas: bool = False) -> Rules:
        """The rules in force, with those that the caller gives. All deals must have the same."""
        first, *others = (resolve_rules(stated, given, vegas) for stated in self.statements)
        for name, option in OPTIONS.items():
            for other in others:
                if (one := getattr(first, name)) != (another := getattr(other, name)):
                    raise InvalidDealError(
                        f"{self.name or 'the deals'}: some state {option.words(one)} and others "
                        f"{option.words(another)}, but all are played by one set of rules. "
                        f"Choose the {name.replace('_', '-')} yourself, or split the deals"
                    )
        return first


def open_deals(
    source: Source, line_order: LineOrder = "columns", build: Build | None = None
) -> DealRange | list[Entry]:
    """A range, which is dealt as it is iterated, or every deal of a text, all checked first."""
    return _numbered(source) or list(_entries_in(*read_source(source), line_order, build))


def open_deal(
    source: Source, line_order: LineOrder = "columns", build: Build | None = None
) -> Entry:
    """The one deal that an argument names."""
    return only(iter(_numbered(source) or _entries_in(*read_source(source), line_order, build)))


def load_deals(source: Source, line_order: LineOrder = "columns") -> DealRange | DealList:
    """The fresh deals that a `--deals` argument names."""
    if deals := _numbered(source):
        # A study holds a deal's number in 64 bits, so it takes longer ones as a list.
        is_list = deals.last > FAMILIES[OWN].highest and deals.size <= _MAX_LONG_NUMBERS
        return _pack_entries(str(deals), deals) if is_list else deals
    name, content = read_source(source)
    if isinstance(content, bytes) and (packs := _pack_plain_lines(content, line_order)):
        return DealList(name, packs, notices=(LINE_ORDERS[line_order].notice,))
    return _pack_entries(name, _entries_in(name, content, line_order, None))


def read_source(source: Source, max_bytes: int = MAX_BYTES) -> tuple[str, bytes | str]:
    """A name for messages, and the content of a file, of standard input, or of the text itself."""
    name = os.fspath(source)
    if source == STDIN:
        return "standard input", sys.stdin.buffer.read(max_bytes + 1) if sys.stdin else b""
    if isinstance(source, str) and not os.path.lexists(name) and not _is_file_name(name):
        return "", name
    try:
        with open(name, "rb") as file:
            return name, file.read(max_bytes + 1)
    except OSError as error:
        raise InvalidDealError(f"cannot read {name[:200]!r}: {error.strerror}") from None


def _numbered(source: Source) -> DealRange | None:
    """The range that an argument names. A number is never taken for a file: write `./42`."""
    return read_range(source) if isinstance(source, str) else None


def _entries_in(
    name: str, content: bytes | str, line_order: LineOrder, build: Build | None
) -> Iterator[Entry]:
    """The deals in what `read_source` gave. Their names and any error start with its name."""
    from solver.formats.reading import read_entries  # A deal number starts sooner without.

    with named(name):
        for entry in read_entries(content, line_order, build):
            is_placed = name and entry.format != "number"
            yield replace(entry, name=f"{name}, {entry.name}") if is_placed else entry


@contextmanager
def named(name: str) -> Iterator[None]:
    """Put a source's name, if it has one, on any error raised inside."""
    try:
        yield
    except KlondikeError as error:
        joint = "" if not name else ", " if str(error).startswith("line") else ": "
        raise type(error)(f"{name}{joint}{error}") from None


def _is_file_name(text: str) -> bool:
    """Whether an argument that names no file was meant to, rather than to be read itself."""
    from solver.formats.apps import ADDRESS

    if "\n" in text or "\0" in text or text.lstrip().startswith(("{", "<")):
        return False
    if is_mostly_cards(text) or ADDRESS.fullmatch(text.strip()):
        return False
    return "." in text or os.sep in text or _PLAIN_WORD.fullmatch(text) is not None


def _pack_plain_lines(data: bytes, order: LineOrder) -> bytes | None:
    """Read a faultless file of deal lines as `deal` writes them, all at once; else `None`."""
    import numpy as np

    data = data.replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"
    gaps = np.frombuffer(b" " * (len(PACK) - 1) + b"\n", np.uint8)
    if len(data) % (3 * len(PACK)) or len(data) > MAX_BYTES:
        return None
    by_letters = np.full((256, 256), len(PACK), np.uint8)
    for card, index in _INDEX.items():
        by_letters[tuple(str(card).encode())] = index
    rows = np.frombuffer(data, np.uint8).reshape(-1, len(PACK), 3)
    packs = by_letters[rows[..., 0], rows[..., 1]]
    is_plain = (rows[..., 2] == gaps).all() and (np.sort(packs) == np.arange(len(PACK))).all()
    return packs[:, LINE_ORDERS[order].places].tobytes() if is_plain else None


def _pack_entries(name: str, entries: Iterable[Entry]) -> DealList:
    packs, names, notices = bytearray(), [], set()
    statements: list[Stated] = []
    for entry in entries:
        if not is_fresh(entry.position):
            raise InvalidDealError(f"{entry.name}: this needs fresh deals, not a part-played game")
        packs += bytes(_INDEX[card] for card in filter(None, all_cards(entry.position)))
        names.append(entry.id)
        if entry.stated not in statements:
            statements.append(entry.stated)
        notices.add(entry.notice)
    return DealList(
        name,
        bytes(packs),
        names=tuple(names) if any(names) else (),
        statements=tuple(statements),
        notices=tuple(sorted(notices - {""})),
    )
