"""The shortener's naive twin: every move of the engine, cheapest first, with no pruning."""

from typing import NamedTuple

import numpy as np

from solver.engine.moves import MAX_MOVES, RECYCLE, generate, play
from solver.engine.state import (
    HIDDEN,
    LENGTH,
    RECYCLES,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    card_at,
    cards_home,
    copy_state,
    encode,
)
from solver.jit.compiler import njit

FAR = 10_000


class Truth(NamedTuple):
    """`fewest[n]` is the fewest moves that leave n cards home, or `FAR` if none were found.

    That is exact up to `horizon` moves more than the cards gained.
    """

    start: int
    fewest: list[int]
    horizon: int

    def least_win(self):
        """The shortest win's length, or if none was found a length that no win is below."""
        return min(self.fewest[52], 52 - self.start + self.horizon + 1)

    def most_home(self, max_moves):
        """The most cards home within so many moves, or `None` if that is past the horizon."""
        most = max(home for home, moves in enumerate(self.fewest) if moves <= max_moves)
        return most if most == 52 or max_moves - (most + 1 - self.start) <= self.horizon else None


def exhaust(position, rules, max_states=20_000):
    costs = np.full(53, FAR)
    horizon = _search(encode(position, rules), costs, max_states)
    start = position.cards_home
    fewest = [
        FAR if cost == FAR else cost + home - start for home, cost in enumerate(costs.tolist())
    ]
    return Truth(start, fewest, horizon)


@njit
def _search(root, costs, max_states):
    """Dijkstra's search. A move costs its length less the cards that it gains, so never below 0."""
    states = np.empty((max_states + MAX_MOVES, len(root)), np.int8)
    paid = np.zeros(len(states), np.int64)
    moves, words = np.empty(MAX_MOVES, np.int16), np.empty(7, np.int64)
    copy_state(states[0], root)
    known = {_key(root, words): 0}
    count, level, highest = 1, 0, 0
    while level <= highest:
        index = -1
        while index + 1 < count:
            index += 1
            state = states[index]
            if paid[index] != level:
                continue
            home = cards_home(state)
            costs[home] = min(costs[home], level)
            if home == 52:
                return FAR
            if count > max_states:
                return level - 1
            for move in moves[: generate(state, moves)]:
                copy_state(states[count], state)
                play(states[count], np.int64(move))
                cost = level + (move != RECYCLE) - (cards_home(states[count]) - home)
                key = _key(states[count], words)
                if key not in known or cost < known[key]:
                    known[key], paid[count], highest = cost, cost, max(highest, cost)
                    count += 1
        level += 1
    return FAR


@njit
def _key(state, words):
    """Seven bits for each card, saying what it lies on. Only the order of the columns is lost."""
    words[:] = 0
    for column in range(7):
        under = 60
        for depth in range(state[LENGTH + column]):
            card = card_at(state, column, depth)
            words[card // 9] |= (2 * under + 2 + (depth < state[HIDDEN + column])) << card % 9 * 7
            under = card
    for slot in range(state[TALON_SIZE]):
        words[state[TALON + slot] // 9] |= 1 << state[TALON + slot] % 9 * 7
    words[6] = 32 * state[RECYCLES] + state[WASTE_SIZE]
    return words[0], words[1], words[2], words[3], words[4], words[5], words[6]
