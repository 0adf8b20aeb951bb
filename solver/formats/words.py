"""Moves in words that a person can follow."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.position import Layout, lay_out, rules_of
from solver.game.rules import Rules
from solver.game.table import FOUNDATION, WASTE, Table


class Step(NamedTuple):
    """One sentence, and its moves: a card move with the turns of the stock that lead up to it."""

    words: str
    moves: tuple[Move, ...]


def describe(layout: Layout[Card | None], move: Move, *, rules: Rules | None = None) -> str:
    """One legal move in words: "Move 7♥ from the waste onto 8♣ in column 4"."""
    return narrate(layout, [move], rules=rules)[0].words


def narrate(
    layout: Layout[Card | None], moves: Iterable[Move], *, rules: Rules | None = None
) -> list[Step]:
    """A legal line in words. It names no card before that card is face up."""
    table = lay_out(layout, rules_of(layout, rules))
    steps: list[Step] = []
    turns: list[Move] = []
    for move in moves:
        if move.card is None:
            turns.append(move)
        else:
            opener = f"{_turning(turns)}, then" if turns else "Move"
            phrase = _card_phrase(table, move.card, move.column)
            steps.append(Step(f"{opener} {phrase}", (*turns, move)))
            turns = []
        table.play(move)
    return [*steps, Step(_turning(turns), tuple(turns))] if turns else steps


def _turning(turns: Sequence[Move]) -> str:
    phrases = [
        f"turn the stock{_times(len(list(run)))}" if kind == "draw" else "turn the waste over"
        for kind, run in groupby(move.kind for move in turns)
    ]
    return ", ".join(phrases).capitalize()


def _times(count: int) -> str:
    return {1: "", 2: " twice"}.get(count, f" {count} times")


def _card_phrase(table: Table, card: Card, column: int | None) -> str:
    return f"{card.symbol} {_origin(table, card)} {_target(table, column)}"


def _origin(table: Table, card: Card) -> str:
    source = table.source(card)
    if source == WASTE:
        return "from the waste"
    if source == FOUNDATION:
        return "back from its foundation"
    if source is None or table.shown[source][-1] == card:
        return f"from column {(source or 0) + 1}"
    riders = len(table.shown[source]) - table.shown[source].index(card) - 1
    return f"and the {'card' if riders == 1 else f'{riders} cards'} on it from column {source + 1}"


def _target(table: Table, column: int | None) -> str:
    if column is None:
        return "to its foundation"
    run = table.shown[column - 1]
    if run and run[-1]:
        return f"onto {run[-1].symbol} in column {column}"
    return f"to empty column {column}"
