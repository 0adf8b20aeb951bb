"""The dive may only find wins, and each must be real."""

import numpy as np
import pytest

from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import OPEN, Prover
from solver.search.tuning import Tuning
from tests.search.positions import count_replayed, edge_positions

WITHOUT = Tuning(dives=False)


@pytest.mark.parametrize("take_back", [True, False])
def test_its_wins_replay_and_it_changes_no_verdict(take_back):
    rules = Rules(draw=1, take_back=take_back)
    fresh = dealt_states(own_deals(np.arange(300)), rules)
    states = np.concatenate([fresh, edge_positions(rules, 0, 40, 20)])
    proofs = Prover(rules).prove_states(states, lines=True)
    assert count_replayed(states, proofs, rules) > 250
    assert (proofs.verdicts == Prover(rules, tuning=WITHOUT).prove_states(states).verdicts).all()


def test_it_wins_most_deals_with_no_search():
    prover, dived = Prover(Rules(draw=1)), 0
    for state in dealt_states(own_deals(np.arange(300)), prover.rules):
        dived += prover.prove(state).nodes == prover.provers.dive.nodes
    assert dived > 160


def test_it_keeps_to_the_limit_on_nodes():
    proofs = Prover(Rules(draw=1), Limits(max_nodes=10)).prove_deals(own_deals(np.arange(50)))
    assert proofs.nodes.max() == 10
    assert (proofs.verdicts == OPEN).sum() > 40


@pytest.mark.parametrize(
    ("rules", "search"),
    [(Rules(), None), (Rules(draw=1, passes=3), None), (Rules(draw=1), "table")],
    ids=str,
)
def test_it_is_left_out_elsewhere(rules, search):
    prover = Prover(rules, Limits(max_nodes=500), search=search)
    prover.prove_deals(own_deals(np.arange(5)))
    assert prover.provers.dive.nodes == 0
