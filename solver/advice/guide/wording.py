"""Every sentence of the guide, for the terminal and for the page. This module imports no Numba."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from solver.advice.real_game import GameRecord, Plan
from solver.advice.results import Hint, undo_in_words
from solver.formats.words import narrate
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.table import WASTE
from solver.search.result import count_moves

WON = "Every card is home: the game is won."
UNLIKELY = "A win is now very unlikely, so you may want to stop."
UNLIKELY_IN_VEGAS = "A win is now very unlikely, but each card home still scores."
UNSETTLED = "The search was cut short, so these steps may not be the best."
TRUSTS_NAMES = "This trusts the cards and the piles as you gave them. If one is wrong, correct it."
STARTED_AFRESH = (
    "The moves so far cannot have led to this table, so the guide starts again from it."
)
AUTO_HOME_QUESTION = "Does your app move cards to the foundations by itself?"
AUTO_HOME_ADVICE = (
    "If your app moves cards to the foundations by itself, switch that off in its settings, where "
    "it may be called auto-play or auto-move. The guide has to know of every move."
)


class Step(NamedTuple):
    """One thing for the player to do, and all the moves that stand once it is done."""

    words: str
    moves: tuple[Move, ...]


def steps(record: GameRecord, plan: Plan) -> list[Step]:
    """A plan as a person does it: any undoing, then each run of turns and each card's move."""
    game, found = record.at(plan.point), []
    if undone := record.moves[plan.point :]:
        words = undo_in_words(undone, ", until the table looks like this")
        found.append(Step(words, tuple(game.moves)))
    for step in narrate(game.now, plan.moves, rules=game.rules):
        for is_turning, run in groupby(step.moves, key=lambda move: move.card is None):
            moves = list(run)
            words = narrate(game.now, moves, rules=game.rules)[0].words
            for move in moves:
                game.play(move)
            aim = _aim(game, step.moves) if is_turning else ""
            found.append(Step(f"{words}{aim}.", tuple(game.moves)))
    return found


def _aim(game: GameRecord, moves: Sequence[Move]) -> str:
    card = moves[-1].card
    if card is None:
        return ", to see what comes up" * bool(game.question)
    return f", until {card.symbol} is on top" * (game.table.source(card) == WASTE)


def question(record: GameRecord) -> str:
    """Ask for the card of `record.question`."""
    assert record.question
    column, height = record.question
    if column:
        return f"Which card turned up in column {column}?"
    above = len(record.table.waste) - 1 - height
    return f"Which card is {f'{above} below the top' if above else 'on top'} of the waste?"


def clash(record: GameRecord, card: Card) -> tuple[str, str]:
    """A heading and advice, when a card is named that is known to lie elsewhere."""
    return (
        f"{card.symbol} is already {record.where(card)}",
        "Either one of the two cards has the wrong name, or your app made a move by itself, such "
        "as sending a card home. Compare the two tables, and correct what differs.",
    )


def would_drop(before: GameRecord, after: GameRecord) -> str:
    """What a correction costs, or nothing if every move still stands."""
    dropped = len(before.moves) - len(after.moves)
    if dropped <= 0:
        return ""
    return (
        f"Then the last {count_moves(dropped).removeprefix('1 ')} cannot have been made, and will "
        "be set aside. Correcting the card back, before you play on, restores every move."
    )


def corrected(before: GameRecord, after: GameRecord, old: Card, new: Card | None) -> str:
    """What `correct(old, new)` did."""
    other = new and before.where(new)
    swapped = f", and the one {other} is {old.symbol}" if other else ""
    words = f"The card {before.where(old)} is now {new.symbol if new else 'unknown'}{swapped}."
    if change := len(after.moves) - len(before.moves):
        words += f" That {'restores' if change > 0 else 'sets aside'} {count_moves(abs(change))}."
    return words


def ending(advice: Hint) -> str:
    """A heading for a hint that has no plan."""
    if advice.lost_since_entered:
        return "Lost from where it was entered"
    return "Certainly lost" if advice.certainly_lost else "Not settled"


def in_symbols(message: str) -> str:
    """An error's message, with each card as a player sees it: `10♥` for `TH`."""
    return re.sub(r"\b[2-9TJQKA][CDHS]\b", lambda name: Card.parse(name[0]).symbol, message)
