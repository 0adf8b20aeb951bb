"""A built-in player plans several moves at once. This hands them out one at a time."""

import random
from collections import deque

from solver.engine.cards import UNKNOWN
from solver.engine.moves import decode_move, play
from solver.engine.state import (
    COLUMN_SIZE,
    LENGTH,
    STATE_SIZE,
    TALON,
    TALON_SIZE,
    State,
    blank_state,
    encode,
)
from solver.game.moves import Move
from solver.game.position import Observation
from solver.game.rules import DEFAULT_RULES, Rules
from solver.jit import kernel
from solver.jit.intrinsics import wide
from solver.players.interface import BuiltIn
from solver.players.referee import moves_left


class PlanFollower:
    """Gives a built-in player's moves one at a time, for as long as the game follows them."""

    def __init__(self, strategy: BuiltIn, rules: Rules | None = None) -> None:
        self._strategy, self._given = strategy, rules
        self._rules: Rules | None = None  # Those that the player was made for.
        self._moves: deque[int] = deque()  # The last move given, and those that are to follow it.
        self._seen: Observation | None = None
        self._view = blank_state(DEFAULT_RULES)

    def __call__(self, observation: Observation, rng: random.Random) -> Move | None:
        if observation is not self._seen:
            rules = self._given or observation.rules
            view = encode(observation, rules)
            if not self._moves or not _leads_to(self._view, self._moves.popleft(), view):
                self._start_afresh(rules)
            if not self._moves:
                self._moves += self._player.next_moves(view, moves_left(observation, rules), rng)
            self._seen, self._view = observation, view
        return decode_move(self._moves[0]) if self._moves else None

    def _start_afresh(self, rules: Rules) -> None:
        if rules != self._rules:
            self._strategy.check(rules)
            self._rules, self._player = rules, self._strategy.player(rules)
        self._moves.clear()
        self._player.forget()


@kernel
def _leads_to(view: State, move: int, later: State) -> bool:
    """Play a move on a view, and say whether that gives the later one, but for newly seen cards."""
    play(view, move)
    for place in range(STATE_SIZE):
        in_use = True
        if place < LENGTH:
            in_use = place % COLUMN_SIZE < wide(view[LENGTH + place // COLUMN_SIZE])
        elif TALON <= place < TALON_SIZE:
            in_use = place - TALON < wide(view[TALON_SIZE])
        if in_use and view[place] != later[place] and view[place] != UNKNOWN:
            return False
    return True
