"""The prover against the exhaustive search, and against itself with its prunings off or broken."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, encode
from solver.formats.reading import parse
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.tuning import ORDERS, PRUNINGS, Tuning
from tests.search.breaks import BREAKS, broken, tuning_for, witnesses
from tests.search.positions import (
    HOUSE,
    HOUSE_RULES,
    RULES,
    WITHOUT_LEARNING,
    count_replayed,
    edge_positions,
    exhaust,
    exhaust_smallest,
    in_plain_python,
    tuning_without,
)

LIMITS = Limits(max_nodes=2000)


@cache
def judged(rules):
    """Late positions, and their verdicts: each win replayed, each loss searched to its end."""
    states = edge_positions(rules, RULES.index(rules), chains=150, steps=80, cards=(10, 22))
    proofs = Prover(rules).prove_states(states, lines=True)
    assert count_replayed(states, proofs, rules) > 100
    truth, lost = proofs.verdicts.copy(), proofs.verdicts != WON
    truth[lost] = exhaust(states[lost], most=5000)
    assert (truth == LOST).sum() > 100
    return states[truth != OPEN], truth[truth != OPEN], proofs.verdicts[truth != OPEN]


@cache
def fresh_deals(rules):
    states = dealt_states(own_deals(np.arange(150)), rules)
    return states, Prover(rules, LIMITS).prove_states(states, lines=True)


def assert_agree(verdicts, truth, share):
    settled = (verdicts != OPEN) & (truth != OPEN)
    assert settled.mean() > share
    assert (verdicts == truth)[settled].all()


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_verdicts_are_those_of_the_exhaustive_search(rules):
    _, truth, verdicts = judged(rules)
    assert (verdicts == truth).all()


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_no_pruning_changes_a_verdict(rules):
    states, truth, _ = (column[::3] for column in judged(rules))
    for tuning in [Tuning(first_round=1), *(tuning_without(p, first_round=1) for p in PRUNINGS)]:
        proofs = Prover(rules, LIMITS, tuning).prove_states(states, lines=True)
        assert_agree(proofs.verdicts, truth, 0.95)
        few = proofs._replace(verdicts=proofs.verdicts[:40])
        assert count_replayed(states, few, rules)


@pytest.mark.parametrize("rules", HOUSE_RULES, ids=str)
def test_house_rules_against_the_exhaustive_search_and_each_pruning_off(rules):
    late = edge_positions(rules, HOUSE_RULES.index(rules), chains=100, steps=30)
    # Under the loosest rules few positions are lost, so some fresh deals that jam are added.
    fresh = dealt_states(own_deals(np.arange(30_000 if "any" in rules.build else 100)), rules)
    jammed = Prover(rules, Limits(max_nodes=3)).prove_states(fresh).verdicts == LOST
    states = np.concatenate([late[:: len(late) // 100 + 1], fresh[jammed][:20]])
    proofs = Prover(rules, LIMITS).prove_states(states, lines=True)
    assert count_replayed(states, proofs, rules)
    lost = states[proofs.verdicts == LOST]
    truth = exhaust_smallest(lost, 20, most=3000)
    # With every stock card at hand and any suit to build on, no loss is small enough to exhaust.
    assert LOST in truth or rules == Rules(draw=1, build="any-suit")
    assert WON not in truth
    for off in PRUNINGS:
        prover = Prover(rules, Limits(max_nodes=500), tuning_without(off, first_round=20))
        assert_agree(prover.prove_states(states[::2]).verdicts, proofs.verdicts[::2], 0.5)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_wins_from_fresh_deals_replay(rules):
    assert count_replayed(*fresh_deals(rules), rules) > 0


@pytest.mark.parametrize("off", PRUNINGS)
def test_each_switch_changes_the_search_of_fresh_deals_but_no_verdict(off):
    # While safe cards go home by themselves, an early win saves no node.
    others = frozenset(["safe_cards", "safe_stock"] if off == "early_win" else [])
    others |= WITHOUT_LEARNING.off - {off}
    changed = False
    own = {"idle_moves": Rules(spaces="none"), "deadlines": Rules(draw=1, passes=2)}
    for rules in (Rules(draw=1), own.get(off, Rules())):
        states, usual = fresh_deals(rules)
        with_it = Prover(rules, LIMITS, Tuning(off=others)).prove_states(states)
        without = Prover(rules, LIMITS, Tuning(off=others | {off})).prove_states(states)
        assert_agree(without.verdicts, usual.verdicts, 0.3)
        changed |= (without.nodes != with_it.nodes).any()
    assert changed


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("restarts", [True, False])
@pytest.mark.parametrize("off", [frozenset(), WITHOUT_LEARNING.off])
def test_no_order_changes_a_verdict(order, restarts, off):
    states, usual = fresh_deals(Rules())
    proofs = Prover(Rules(), LIMITS, Tuning(ORDERS[order], restarts, off)).prove_states(states)
    assert_agree(proofs.verdicts, usual.verdicts, 0.5)


def test_every_pruning_is_broken_on_purpose():
    assert {edit.pruning for edit in BREAKS.values()} == set(PRUNINGS)


def test_every_break_has_a_witness_and_every_house_rule_has_several():
    assert {name for name, _, _ in witnesses()} == set(BREAKS)
    for house in HOUSE:
        ours = [name for name, rules, _ in witnesses() if replace(rules, **house) == rules]
        assert len({BREAKS[name].pruning for name in ours}) >= 4, house


@pytest.mark.parametrize(("name", "rules", "board"), list(witnesses()), ids=lambda v: str(v)[:60])
def test_a_broken_pruning_gives_a_wrong_verdict(name, rules, board, monkeypatch):
    state = encode(parse(board, rules=rules), rules)[None]
    sound = Prover(rules, LIMITS, tuning_for(name))
    proofs = sound.prove_states(state, lines=True)
    if not count_replayed(state, proofs, rules):
        assert exhaust(state) == proofs.verdicts == LOST

    in_plain_python(monkeypatch)
    assert sound.prove_states(state).verdicts == proofs.verdicts
    with broken(name):
        assert sound.prove_states(state).verdicts == WON + LOST - proofs.verdicts
