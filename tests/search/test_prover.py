"""Limits, pauses and memory: none of them may turn into a verdict."""

import threading

import numpy as np
import pytest

from solver.engine.shuffle import own_deals, solvitaire_deals
from solver.engine.state import encode
from solver.formats.families import deal
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.blockers import blocking_cards
from solver.search.limits import LEAST_MEMORY, Limits
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.table import movegen
from solver.search.tuning import PRUNINGS, Tuning
from solver.search.verdicts import FIRST_WORDS
from tests.search.positions import WITHOUT_LEARNING, in_plain_python, tuning_without

RULES = Rules()
# Without these prunings this loss takes a table larger than the one that a prover starts with.
PLAIN = tuning_without("patterns", "sleep_sets")
HARD = encode(deal(106), RULES)


def test_a_table_that_outgrows_its_array_goes_on_in_a_longer_one():
    calls = []
    proof = Prover(RULES, tuning=PLAIN).prove(HARD, calls.append)
    assert (proof.verdict, proof.limit) == (LOST, None)
    assert proof.nodes > FIRST_WORDS // 8
    assert len(calls) > 2
    assert calls == sorted(calls)


@pytest.mark.parametrize(
    ("limits", "name"),
    [
        (Limits(max_nodes=1), "nodes"),
        (Limits(max_nodes=70_000), "nodes"),
        (Limits(memory=LEAST_MEMORY), "memory"),
        (Limits(timeout=1e-6), "timeout"),
    ],
)
def test_a_limit_leaves_the_deal_open_and_is_named(limits, name):
    proof = Prover(RULES, limits, PLAIN).prove(HARD)
    assert (proof.verdict, proof.limit, len(proof.line)) == (OPEN, name, 0)
    assert proof.nodes == limits.max_nodes or name != "nodes"


@pytest.mark.parametrize("limits", [Limits(max_nodes=300), Limits(memory=LEAST_MEMORY)], ids=str)
def test_limits_never_change_a_verdict(limits):
    deals = own_deals(np.arange(500))
    full, cut = (
        Prover(RULES).prove_deals(deals),
        Prover(RULES, limits, WITHOUT_LEARNING).prove_deals(deals),
    )
    settled = cut.verdicts != OPEN
    assert 300 < settled.sum() < 500
    assert (cut.verdicts == full.verdicts)[settled].all()
    assert cut.nodes.max() <= (limits.max_nodes or np.inf)


def test_stacks_that_overflow_leave_the_deal_open(monkeypatch):
    in_plain_python(monkeypatch)
    monkeypatch.setattr(movegen, "STACK_SIZE", movegen._MARGIN + 10)
    proof = Prover(RULES, tuning=WITHOUT_LEARNING).prove(encode(deal(42), RULES))
    assert (proof.verdict, proof.limit) == (OPEN, "memory")


def test_a_deal_is_searched_alike_in_any_batch():
    deals = own_deals(np.arange(1500))
    together = Prover(RULES).prove_deals(deals, lines=True)
    backwards = Prover(RULES).prove_deals(deals[::-1], lines=True)
    assert (together.nodes == backwards.nodes[::-1]).all()
    assert all(map(np.array_equal, together.lines, backwards.lines[::-1]))
    assert [len(line) > 0 for line in together.lines] == (together.verdicts == WON).tolist()


def test_a_deal_after_one_that_grew_the_table_is_searched_as_if_alone():
    nodes = Prover(RULES, tuning=PLAIN).prove_states(np.stack([HARD, HARD])).nodes
    assert nodes[0] == nodes[1]


def test_a_pruning_is_off_outside_its_scope():
    bit = 1 << list(PRUNINGS).index("idle_moves")
    assert Tuning().prunings(Rules(spaces="none")) == Tuning().prunings(Rules(spaces="any")) + bit


def test_a_prover_stopped_by_its_caller_can_be_used_again():
    def stop(nodes):
        raise KeyboardInterrupt

    stopped, easy = Prover(RULES, tuning=PLAIN), encode(deal(42), RULES)
    with pytest.raises(KeyboardInterrupt):
        stopped.prove(HARD, stop)
    assert stopped.prove(easy)[:2] == Prover(RULES, tuning=PLAIN).prove(easy)[:2]


def test_other_threads_run_during_a_search():
    """Another thread sees node counts that the search passes between two of its pauses."""
    searcher, pauses, seen = Prover(RULES, tuning=PLAIN), [0], set()
    thread = threading.Thread(
        target=lambda: pauses.append(searcher.prove(HARD, pauses.append).nodes)
    )
    thread.start()
    while thread.is_alive():
        seen.add(int(searcher.provers.table.nodes))
    assert seen - set(pauses)


def test_seeds_that_solvitaire_left_open_are_lost():
    proofs = Prover(RULES).prove_deals(solvitaire_deals(np.array([22, 5700, 7285])))
    assert proofs.verdicts.tolist() == [LOST] * 3


def test_blockers_are_named_only_for_lost_deals():
    named = [number for number in range(600) if blocking_cards(deal(number), RULES)]
    assert len(named) > 5
    assert (Prover(Rules(draw=1)).prove_deals(own_deals(np.array(named))).verdicts == LOST).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": {"luck": 1}}, "'luck' is not a move feature"),
        ({"order": {"depth": 0.5}}, "weight of depth must be a whole number"),
        ({"off": frozenset(["all"])}, "'all' is not a pruning"),
    ],
)
def test_a_bad_tuning_is_named(options, message):
    with pytest.raises(InvalidOptionError, match=message):
        Tuning(**options)
