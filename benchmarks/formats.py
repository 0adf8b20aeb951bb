"""Check the readers against files that other programs wrote, and against their deal numbers.

    python -m benchmarks.formats FOLDER

FOLDER holds `files/expected.tsv`, `files/numbers.tsv` the files that they list, a game that
KPatience saved and Klondike-Solver's saved output.
"""

import csv
import re
import sys
from pathlib import Path

import click

from solver import InvalidDealError, Rules, deal, parse, replay, solve
from solver.formats.line import deal_line
from solver.formats.move_lists import open_moves
from solver.formats.sources import open_deal, open_deals
from solver.formats.writing import write
from solver.game.moves import length

Row = dict[str, str]

DECK_FILE_PARTS = {"number", "digits", "pysol", "reversed-pysol"}
# Files as people write them: the deals that each holds, and their draw. No deals means an error.
ORDINARY_FILES = {
    "hash-names.csv": (["42", "14", "7"], 1),
    "suit-first-words.txt": (["42"], 3),
    "kpat-no-options.xml": (["kpat:756"], 1),
    "integer-cards.csv": ([], 3),
}


def deals_fault(path: Path, names: list[str], draw: int) -> str | None:
    try:
        read = [(entry.layout, entry.layout.rules.draw) for entry in open_deals(path)]
    except InvalidDealError as error:
        return f"refused: {error}" if names else None
    return None if read == [(deal(name), draw) for name in names] else "read as other deals"


def file_fault(row: Row, folder: Path) -> str | None:
    """How the reading of one file differs from its row, if it does."""
    expected = row["expected"]
    try:
        entries = list(open_deals(folder / row["file"]))
    except InvalidDealError as error:
        # The wording is free, but the message must name the same cards and counts.
        facts = set(re.findall(r"\b(?:[2-9TJQKA][CDHS]|\d+)\b", expected))
        is_right = expected.startswith("error:") and facts <= set(re.findall(r"\w+", str(error)))
        return None if is_right else f"refused: {error}"
    first, draw = entries[0], int(row["draw"])
    formats = DECK_FILE_PARTS if row["format"] == "deck-file" else {row["format"]}
    if first.format not in formats:
        return f"read as {first.format}, not {row['format']}"
    if first.stated != ({"draw": draw} if row["format"] == "sigoden" else {}):
        return f"states {first.stated}"
    if row["deal_line"] != "-" and deal_line(first.layout) != row["deal_line"]:
        return f"read as {deal_line(first.layout)}"
    if any(parse(write(entry, row["format"])) != entry.layout for entry in entries):
        return "does not read back after it is written"
    verdict = solve(first.position, rules=Rules(draw=draw), shorten=False).verdict
    return None if verdict == expected else f"{verdict}, not {expected}"


def number_fault(row: Row) -> str | None:
    line = deal_line(deal(row["number"], family=row["family"]))
    return None if line == row["deal_line"] else f"dealt as {line}"


def saved_game_fault(folder: Path) -> str | None:
    """KPatience's save holds the position and the draw of the board text beside it."""
    saved, expected = (
        open_deal(folder / f"kpat-mid-game.{end}") for end in ("kpat", "expected.txt")
    )
    is_right = (
        saved.layout == expected.layout and saved.layout.rules.draw == expected.layout.rules.draw
    )
    return None if is_right else f"read as\n{write(saved, 'board')}"


def saved_output_fault(path: Path, name: str, draw: int, count: int) -> str | None:
    """Another solver's output holds this deal, and a win of it in so many moves."""
    position, rules = open_deal(path).position, Rules(draw=draw)
    moves = open_moves([str(path)], position, rules)
    if position != deal(name):
        return f"read as {deal_line(position)}"
    is_right = replay(position, moves, rules=rules).is_won and length(moves) == count
    return None if is_right else f"its {length(moves)} moves are not that win"


def address_fault(row: Row) -> str | None:
    entry = open_deal(f"https://greenfelt.net/klondike3?game={row['number']}")
    is_right = deal_line(entry.layout) == row["deal_line"] and entry.stated == {"draw": 3}
    return None if is_right else f"read as {deal_line(entry.layout)}, {entry.stated}"


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def report(table: str, faults: list[tuple[str, str | None]]) -> bool:
    """Print each fault and the tally, and say whether the table has rows and all are right."""
    wrong = [(name, fault) for name, fault in faults if fault]
    for name, fault in wrong:
        print(f"WRONG {name}: {fault}")
    print(f"{table}: {len(faults) - len(wrong)} of {len(faults)} rows right")
    return bool(faults) and not wrong


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = folder / "files"
    read = [(row["file"], file_fault(row, files)) for row in read_table(files / "expected.tsv")]
    numbers = read_table(files / "numbers.tsv")
    dealt = [(f"{row['family']}:{row['number']}", number_fault(row)) for row in numbers]
    others = [
        ("kpat-mid-game.kpat", saved_game_fault(files)),
        ("ks-output.txt", saved_output_fault(files / "ks-output.txt", "klondike-solver:1", 1, 121)),
        ("sigoden-output.txt", saved_output_fault(files / "sigoden-output.txt", "42", 3, 101)),
        *((name, deals_fault(files / name, *right)) for name, right in ORDINARY_FILES.items()),
        *((row["number"], address_fault(row)) for row in numbers if row["family"] == "greenfelt"),
    ]
    tables = {"expected.tsv": read, "numbers.tsv": dealt, "saves and addresses": others}
    passed = [report(*table) for table in tables.items()]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
