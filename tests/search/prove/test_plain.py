"""The plain search: against the plain rules, and as the fallback of the fast one."""

import numpy as np
import pytest

import solver
from solver import Limits, Rules
from solver.engine.moves import decode_line
from solver.engine.state import decode, encode
from solver.game.rules import USUAL_GAME
from solver.search import prover
from solver.search.prove import plain
from solver.search.prove.plain import search_plainly
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.tuning import PRUNINGS, Tuning
from tests.search.prove.positions import count_replayed, edge_positions

RULES = Rules(passes=2, take_back=False, build="same-suit")


def reachable(position, rules):
    """Every position that the plain rules can reach, whatever the order of its columns."""

    def key(each):
        return (
            frozenset(zip(each.hidden, each.shown, strict=True)),
            each.stock,
            each.waste,
            each.recycles,
        )

    found, waiting = {key(position): position}, [position]
    while waiting:
        position = waiting.pop()
        for move in position.legal_moves(rules=rules):
            if key(after := position.play(move, rules=rules)) not in found:
                found[key(after)] = after
                waiting.append(after)
    return list(found.values())


def test_a_loss_visits_exactly_the_positions_that_the_plain_rules_reach(monkeypatch):
    monkeypatch.setattr(plain, "_FIRST_SIZE", 4)  # So that it also runs out of room.
    losses = 0
    for state in edge_positions(RULES, 0, chains=20, steps=20)[:40]:
        found = search_plainly(state, Limits(max_nodes=200))
        if found.verdict == LOST:
            positions = reachable(decode(state), RULES)
            assert (found.nodes, any(each.is_won for each in positions)) == (len(positions), False)
            losses += found.nodes > 4
        elif found.verdict == WON:
            assert solver.replay(decode(state), decode_line(found.line), rules=RULES).is_won
    assert losses > 5


@pytest.mark.parametrize(
    ("limits", "name"),
    [
        (Limits(max_nodes=50), "nodes"),
        (Limits(memory=2**20), "memory"),
        (Limits(timeout=1e-6), "timeout"),
    ],
)
def test_a_limit_leaves_it_open(limits, name):
    found = search_plainly(encode(solver.deal(106), Rules()), limits)
    assert (found.verdict, found.limit, len(found.line)) == (OPEN, name, 0)


def test_rules_outside_the_fast_search_fall_back_on_it(monkeypatch):
    states = edge_positions(RULES, 1, chains=20, steps=20)[:40]
    fast = Prover(RULES).prove_states(states)
    monkeypatch.setattr(prover, "SCOPE", USUAL_GAME)
    monkeypatch.setattr(prover, "prove_rows", None)
    monkeypatch.setattr(prover, "learn_rows", None)
    proofs = Prover(RULES).prove_states(states, lines=True)
    assert np.array_equal(proofs.verdicts, fast.verdicts)
    assert 0 < count_replayed(states, proofs, RULES) < len(states)


def test_a_pruning_is_off_outside_its_scope():
    bit = 1 << list(PRUNINGS).index("idle_moves")
    assert Tuning().prunings(Rules(spaces="none")) == Tuning().prunings(Rules(spaces="any")) + bit
