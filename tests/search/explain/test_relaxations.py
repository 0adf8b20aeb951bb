"""What cores rest on: a relaxation can do whatever the real game can."""

import numpy as np
import pytest

from solver import Limits
from solver.engine.cards import CODES
from solver.engine.state import decode
from solver.search.prover import LOST, WON, Prover
from tests.search.positions import HOUSE_RULES, RULES, edge_positions


@pytest.mark.parametrize("has_goal", [False, True])
def test_no_relaxation_loses_what_the_real_game_wins(has_goal):
    chance, wins, losses = np.random.default_rng(0), 0, 0
    for rules in RULES[::2] + HOUSE_RULES[::3]:
        prover = Prover(rules, Limits(max_nodes=2000))
        states = edge_positions(rules, 1, 30, 20, (16, 26)).repeat(4, axis=0)
        if not len(states):
            continue
        cards = np.array([_three_cards(decode(state), chance) for state in states])
        goal, free = cards[:, 0] * has_goal, cards[:, 1] | cards[:, 2]
        real = prover.prove_states(states, goal=goal).verdicts
        ordered = chance.integers(16, size=len(states))
        relaxed = prover.prove_relaxed(states, free, ordered, goal=goal).verdicts
        assert LOST not in relaxed[real == WON], rules
        wins, losses = wins + (real == WON).sum(), losses + (relaxed == LOST).sum()
    assert wins > 1000
    assert losses > 100


def _three_cards(position, chance):
    piles = (*position.hidden, *position.shown, position.stock, position.waste)
    return chance.choice([1 << CODES[card] for pile in piles for card in pile], 3, replace=False)
