"""Observations as arrays and moves as numbers, for the environment and for scoring its policies.

A card is its place in the pack from 1: clubs, diamonds, hearts, spades, each from ace to king.
An action is `8 * (card - 1)` plus a column from 0 or 7 for the foundation, or else `TURN`.
"""

import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from solver.game.cards import KING, PACK, Card
from solver.game.errors import InvalidMoveError, InvalidOptionError
from solver.game.moves import COLUMN_COUNT, DRAW, RECYCLE, Move
from solver.game.position import Observation
from solver.game.rules import STOCK_SIZE
from solver.players.interface import Chooser
from solver.players.loading import name_of
from solver.players.referee import moves_left

Arrays = dict[str, NDArray[np.int32]]
GymPolicy = Callable[[Arrays, dict[str, Any]], SupportsIndex | None]

UNSEEN = len(PACK) + 1  # And 0 is no card.
UNLIMITED = -1
MAX_COLUMN = COLUMN_COUNT - 1 + KING
_NUMBERS: dict[Card | None, int] = {None: UNSEEN} | {card: n for n, card in enumerate(PACK, 1)}
_CARD_MOVES = [
    Move("column", card, column) if column <= COLUMN_COUNT else Move("home", card)
    for card in PACK
    for column in range(1, COLUMN_COUNT + 2)
]
TURN = len(_CARD_MOVES)
ACTIONS = {move: action for action, move in enumerate(_CARD_MOVES)} | {DRAW: TURN, RECYCLE: TURN}


def to_arrays(seen: Observation) -> tuple[Arrays, dict[str, Any]]:
    """What a policy is given: the environment's observation and its `info`."""
    rules, left = seen.rules, moves_left(seen)
    columns = zip(seen.hidden, seen.shown, strict=True)
    recycles = UNLIMITED if rules.passes is None else max(rules.passes - 1 - seen.recycles, 0)
    piles = {
        "columns": [_padded(down + run, MAX_COLUMN) for down, run in columns],
        "stock": _padded(seen.stock, STOCK_SIZE),
        "waste": _padded(seen.waste[::-1], STOCK_SIZE),
        "foundations": seen.foundations,
        "recycles_left": [recycles],
        "moves_left": [UNLIMITED if left is None else left],
    }
    mask = np.zeros(TURN + 1, np.int8)
    mask[[ACTIONS[move] for move in seen.legal_moves()]] = 1
    arrays = {name: np.array(pile, np.int32) for name, pile in piles.items()}
    return arrays, {"action_mask": mask, "won": seen.is_won}


def to_move(action: SupportsIndex, seen: Observation) -> Move:
    """The move that an action stands for, legal or not."""
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number <= TURN:
        raise InvalidMoveError(f"an action is a whole number from 0 to {TURN}, not {action!r}")
    return _CARD_MOVES[number] if number < TURN else DRAW if seen.stock else RECYCLE


def _padded(cards: Sequence[Card | None], size: int) -> list[int]:
    return [_NUMBERS[card] for card in cards] + [0] * (size - len(cards))


def gym_strategy(policy: GymPolicy, *, deterministic: bool = False) -> Chooser:
    """A strategy for `compare` that plays as a policy for the Gymnasium environment does.

    Args:
        policy: A function `(observation, info) -> action`. It may return `None` to give up.
        deterministic: Whether it always answers the same to the same. Then a game ends as soon as
            it goes round in a circle, and otherwise only when the environment would truncate it.
    """
    if not callable(policy):
        raise InvalidOptionError(f"a policy is a function (observation, info), not {policy!r}")
    return _PolicyChooser(policy, bool(deterministic))


@dataclass(frozen=True)
class _PolicyChooser:
    policy: GymPolicy
    deterministic: bool

    @property
    def __name__(self) -> str:
        return name_of(self.policy)

    def __call__(self, observation: Observation, rng: random.Random) -> Move | None:
        if not self.deterministic:
            rng.random()  # So the referee knows that a repeated position is not yet a circle.
        action = self.policy(*to_arrays(observation))
        return None if action is None else to_move(action, observation)
