"""Deals with known verdicts, read from the folder of outside data."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from solver.engine.cards import Cards, encode_cards
from solver.engine.shuffle import solvitaire_deals
from solver.game.cards import Card
from solver.game.rules import Rules
from solver.search.prover import LOST, OPEN, WON

VERDICTS = {"winnable": WON, "unwinnable": LOST, "unknown": OPEN}


class Known(NamedTuple):
    name: str
    rules: Rules
    deals: Cards
    verdicts: np.ndarray


def random_deals(shared: Path) -> Iterator[Known]:
    rows, deals = table(shared, "random-verdicts.tsv"), _random(shared)
    for draw in (1, 3):
        chosen = deals[_numbers(rows, "index")]
        yield Known("random", Rules(draw=draw), chosen, _verdicts(rows, f"draw{draw}"))


def solvitaire_seeds(shared: Path) -> Iterator[Known]:
    rows = table(shared, "solvitaire-verdicts.tsv")
    deals = solvitaire_deals(_numbers(rows, "seed"))
    yield Known("solvitaire", Rules(), deals, _verdicts(rows, "draw3"))


def hard_seeds(shared: Path) -> Iterator[Known]:
    for (draw,), rows in _grouped(table(shared, "hard.tsv"), "draw"):
        deals = solvitaire_deals(_numbers(rows, "seed"))
        yield Known("hard", Rules(draw=draw), deals, _verdicts(rows, "baseline"))


def limited_passes(shared: Path) -> Iterator[Known]:
    deals = _random(shared)
    for (draw, passes), rows in _grouped(table(shared, "limited-passes.tsv"), "draw", "passes"):
        rules = Rules(draw=draw, passes=passes)
        yield Known("limited", rules, deals[_numbers(rows, "index")], _verdicts(rows, "verdict"))


def _random(shared: Path) -> Cards:
    lines = (shared / "deals" / "random.txt").read_text().splitlines()
    return np.array([encode_cards(map(Card.parse, line.split())) for line in lines])


def table(shared: Path, name: str) -> list[dict[str, str]]:
    with open(shared / "deals" / name, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _grouped(rows: list[dict[str, str]], *columns: str) -> list:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(int(row[column]) for column in columns)].append(row)
    return sorted(groups.items())


def _numbers(rows: list[dict[str, str]], column: str) -> np.ndarray:
    return np.array([int(row[column]) for row in rows])


def _verdicts(rows: list[dict[str, str]], column: str) -> np.ndarray:
    return np.array([VERDICTS[row[column]] for row in rows])
