"""The file that a set is written to. It is all the state that a stopped run needs to resume."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from solver.engine.cards import decode_cards
from solver.game.errors import KlondikeError
from solver.study.errors import StoreError
from solver.study.generate.formats import read_deals, write_header, write_line
from solver.study.generate.order import Order, Tally
from solver.study.generate.record import VERSION, GradedDeal, field_names
from solver.study.generate.sift import PATIENCE

_LONGEST_LINE = 2**22
_HEADER_START = "version,family,number,level,grade,"
_LINE_STARTS = {"jsonl": f'{{"version": {VERSION}, "family": ', "csv": f"{VERSION},"}


@contextmanager
def open_output(
    path: Path, form: str, order: Order, tally: Tally
) -> Iterator[Callable[[GradedDeal], None]]:
    """Count a file's deals into the tally, and give a function that appends one more.

    A last line that a crash cut short is dropped. Any other file than one that this order could
    have written raises `StoreError`, and is left as it is.
    """
    if path.exists() and not path.is_file():
        raise StoreError(f"{path} is not a regular file: leave out --output to print the deals")
    with path.open("a+b") as file:
        try:
            size, names = _take_stock(file, form, order, tally)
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


def _take_stock(
    file: BinaryIO, form: str, order: Order, tally: Tally
) -> tuple[int, tuple[str, ...]]:
    """Add the file's deals to the tally. Returns the bytes that hold them, and their fields."""
    file.seek(0)
    names, header, size = order.field_names, "", 0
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
            _count(_read(header, text, number), order, tally)
        size += len(raw)
    if names not in (order.field_names, field_names(order.rules)):
        raise StoreError(f"line 1 is not as `generate` writes it for {order.rules}")
    return size, names


def format_for(path: Path | None) -> str:
    return "csv" if path and path.suffix.lower() == ".csv" else "jsonl"


def _read(header: str, text: str, number: int) -> GradedDeal:
    try:
        ((_, deal),) = read_deals([header, text])
    except ValueError:
        raise StoreError(f"line {number} is damaged; `klondike verify` says how") from None
    return deal


def _count(deal: GradedDeal, order: Order, tally: Tally) -> None:
    if deal.rules != order.rules:
        raise StoreError(f"it holds deals for {deal.rules}, not for {order.rules}")
    if deal.level not in tally.lacking(order):
        raise StoreError(f"it holds more {deal.level} deals than were asked for")
    if not _comes_next(deal, order, tally):
        raise StoreError(f"its deal {deal.name} is out of order, or from another --seed or --deals")
    tally.add(deal)
    tally.unknown += deal.skipped


def _comes_next(deal: GradedDeal, order: Order, tally: Tally) -> bool:
    last = tally.next_number + 2 * PATIENCE if order.is_endless else order.deals.last
    return (
        deal.family == order.family
        and tally.next_number <= deal.number <= min(last, order.deals.last)
        and deal.cards == tuple(decode_cards(order.deals.cards(np.array([deal.number]))[0]))
    )
