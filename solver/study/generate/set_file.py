"""A set's file, which is all that a stopped run needs to resume."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from solver.engine.cards import decode_cards, encode_cards
from solver.game.errors import KlondikeError
from solver.game.rules import canonical
from solver.study.errors import StoreError
from solver.study.generate.grading import difficulties, play_panel
from solver.study.generate.records import VERSION, GradedDeal, field_names, read_deals, write_line
from solver.study.generate.request import MAX_GAP, SetProgress, SetRequest

_LONGEST_LINE = 2**22
_HEADER_START = "version,family,number,level,grade,"
_LINE_STARTS = {"jsonl": '{{"version": {}, "family": ', "csv": "{},"}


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
            data = b"".join(_whole_lines(file, form))
            names = _resume(data.decode(errors="replace"), form, request, held)
        except KlondikeError as error:
            raise StoreError(f"cannot resume {path}: {error}. Name another file") from None
        size = file.truncate(len(data))

        def append(deal: GradedDeal) -> None:
            nonlocal size
            if os.fstat(file.fileno()).st_size != size:
                raise StoreError(f"something else is writing to {path}")
            absent: dict[str, Any] = dict.fromkeys(set(request.field_names) - set(names))
            size += file.write(write_line(form, replace(deal, **absent), header=not size).encode())
            file.flush()

        yield append


def _whole_lines(file: BinaryIO, form: str) -> Iterator[bytes]:
    file.seek(0)
    for number, raw in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        text = raw.decode(errors="replace")
        starts = [_LINE_STARTS[form].format(version) for version in range(1, VERSION + 1)]
        if form == "csv" and number == 1:
            starts = [_HEADER_START]
        is_ours = any(text.startswith(start) or start.startswith(text) for start in starts)
        if not is_ours or len(raw) == _LONGEST_LINE:
            raise StoreError(f"line {number} is not as `generate --format {form}` writes it")
        if text.endswith("\n"):
            yield raw


def _resume(text: str, form: str, request: SetRequest, held: SetProgress) -> tuple[str, ...]:
    """Add the text's deals to `held`. Returns the fields that further deals are to have."""
    deals = [replace(deal, moves=()) for _, deal in read_deals(text)]
    if text.count("\n") != len(deals) + (form == "csv" and text != ""):
        raise StoreError("it is damaged; `klondike verify` says how")
    for deal in sorted(deals, key=attrgetter("number")):
        _count(deal, request, held)
    if form == "jsonl" or not text:
        version = deals[0].to_dict()["version"] if deals else VERSION  # A file keeps its version.
        return field_names(request.rules, version, labelled="id" in request.field_names)
    names = tuple(text.partition("\n")[0].split(","))
    allowed = product(range(1, VERSION + 1), (False, "id" in request.field_names))
    if all(names != field_names(request.rules, each, labelled=ids) for each, ids in allowed):
        raise StoreError(f"line 1 is not as `generate` writes it for {request.rules}")
    return names


def read_set(path: Path) -> list[GradedDeal]:
    """The deals of a file that `open_output` has accepted, each with its difficulty."""
    deals = [deal for _, deal in read_deals(path.read_text("utf-8"))]
    if all(deal.difficulty is not None for deal in deals):
        return deals
    cards, rules = np.array([encode_cards(deal.cards) for deal in deals]), deals[0].rules
    measured = difficulties(cards, rules, play_panel(cards, rules))
    return [replace(deal, difficulty=each) for deal, each in zip(deals, measured, strict=True)]


def rewrite(path: Path, form: str, deals: Sequence[GradedDeal]) -> None:
    """Put these deals in place of a file's. A crash leaves either the old file or the new."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=f".{path.stem[:50]}-", dir=path.parent) as folder:
        with (new := Path(folder, path.name)).open("wb") as file:
            for place, deal in enumerate(deals):
                file.write(write_line(form, deal, header=place == 0).encode())
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, new)
        new.replace(path)


def _count(deal: GradedDeal, request: SetRequest, held: SetProgress) -> None:
    if canonical(deal.rules) != request.rules:
        raise StoreError(f"it holds deals for {deal.rules}, not for {request.rules}")
    if deal.level not in held.lacking(request):
        raise StoreError(f"it holds more {deal.level} deals than were asked for")
    if not _comes_next(deal, request, held):
        raise StoreError(f"its deal {deal.name} comes twice, or from another --seed or --deals")
    held.add(deal)
    held.unknown += deal.skipped


def _comes_next(deal: GradedDeal, request: SetRequest, held: SetProgress) -> bool:
    last = held.next_number + 2 * MAX_GAP if request.is_endless else request.deals.last
    return (
        deal.family == request.family
        and held.next_number <= deal.number <= min(last, request.deals.last)
        and deal.cards == tuple(decode_cards(request.deals.cards(np.array([deal.number]))[0]))
    )
