"""The learning search against the other one, and each of its nogoods against real wins."""

import inspect

import numpy as np
import pytest

from solver.engine import moves
from solver.engine.shuffle import own_deals
from solver.engine.state import (
    HIDDEN,
    RECYCLES,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    card_at,
    dealt_states,
)
from solver.engine.stock import pass_indexes, turn_stops
from solver.game.rules import Rules
from solver.search import prover
from solver.search.limits import LEAST_MEMORY, Limits
from solver.search.prove.learning import conflict
from solver.search.prove.learning.nogoods import SIZE
from solver.search.prove.learning.times import END, PASS
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.tuning import ORDERS
from tests.search.prove.positions import (
    WITHOUT_LEARNING,
    count_replayed,
    in_plain_python,
    tuning_without,
)

RULES = [*(Rules(draw=d) for d in (1, 2, 3, 4, 7, 13)), Rules(take_back=False)]
RULES += [
    Rules(draw=1, passes=1),
    Rules(draw=1, passes=3),
    Rules(draw=1, passes=2, take_back=False),
]
QUICK = Limits(max_nodes=3000)
# At draw 3: a deal whose cards can leave in an order that no real line follows, and a hard loss.
FALSE_WIN, HARD = 1225, 5_009_934


def fresh(rules, *numbers):
    return dealt_states(own_deals(np.array(numbers)), rules)


def played_on(states, steps):
    """The states after some random moves."""
    rng, legal, states = (
        np.random.default_rng(0),
        np.zeros(moves.MAX_MOVES, np.int16),
        states.copy(),
    )
    for state in states:
        for _ in range(rng.integers(steps)):
            if count := moves.generate(state, legal):
                moves.play(state, int(legal[rng.integers(count)]))
    return states


@pytest.fixture
def handed_over(monkeypatch):
    """How many deals each call of the other search was given."""
    sizes, prove_rows = [], prover.prove_rows

    def counting(search, table, batch, row, resume):
        sizes.append(len(batch.states))
        return prove_rows(search, table, batch, row, resume)

    monkeypatch.setattr(prover, "prove_rows", counting)
    return sizes


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_verdicts_are_those_of_the_other_search(rules):
    states = fresh(rules, *range(500 if rules.passes else 1500))
    states = np.concatenate([played_on(states[:60], 80), states])
    proofs = Prover(rules, QUICK).prove_states(states, lines=True)
    truth = Prover(rules, QUICK, WITHOUT_LEARNING).prove_states(states).verdicts
    settled = (proofs.verdicts != OPEN) & (truth != OPEN)
    assert settled.mean() > 0.75
    assert (proofs.verdicts == truth)[settled].all()
    assert count_replayed(states, proofs._replace(verdicts=proofs.verdicts[:400]), rules)


def reach_and_time(start, state, rules):
    """The slots at the start that turning can reach, and how far the stock has been turned."""
    dealt, waste = start[TALON:][:24].tolist(), int(state[WASTE_SIZE])
    slots = [dealt.index(card) for card in state[TALON:][: state[TALON_SIZE]].tolist()]
    if rules.passes:
        top = slots[max(waste - 1, 0)] if slots else PASS - 1
        return 0, END - PASS * (int(state[RECYCLES]) + 1) + top
    stops = turn_stops(rules.draw)
    reach = pass_indexes(stops, len(slots), waste) | pass_indexes(stops, len(slots), 0)
    return sum(1 << slot for index, slot in enumerate(slots) if reach >> index & 1), 0


def positions_along(start, line, rules):
    """Each position of a line: the cards that lie where they were dealt, the reach, the time."""
    state, unmoved = start.copy(), set(range(52))
    kings = {card_at(start, column, 0): column for column in range(7)}
    for move in line.tolist():
        moves.play(state, move)
        if move < moves.DRAW:
            unmoved.discard(moves.move_card(move))
        # A king on the table counts as gone once it is face up.
        unmoved -= {card for card in kings if card >= 48 and not state[HIDDEN + kings[card]]}
        yield sum(1 << card for card in unmoved), *reach_and_time(start, state, rules)


@pytest.mark.parametrize(
    "rules", [Rules(draw=1), Rules(), Rules(draw=5), Rules(draw=1, passes=2)], ids=str
)
def test_no_nogood_fits_a_position_of_a_real_win(rules):
    states, learner, checked = fresh(rules, *range(250)), Prover(rules, QUICK), 0
    others = [Prover(rules, QUICK, tuning_without(order=ORDERS[o])) for o in ("default", "tip1")]
    for start in states:
        if learner.prove(start).verdict != WON or learner.search.stored < 30:
            continue
        stay, gone, far, time = learner._table[: SIZE * learner.search.stored].reshape(-1, SIZE).T
        for other in others:
            for left, reach, now in set(positions_along(start, other.prove(start).line, rules)):
                assert ((stay & ~left) | (gone & left) | (far & reach) | (now < time)).all()
                checked += len(stay)
    assert checked > 20_000


def test_it_needs_far_fewer_nodes_and_hardly_ever_gives_up(handed_over):
    states = fresh(Rules(), *range(1500))
    learning = Prover(Rules(), Limits(max_nodes=20_000)).prove_states(states)
    assert sum(handed_over) <= 5
    other = Prover(Rules(), Limits(max_nodes=20_000), WITHOUT_LEARNING).prove_states(states)
    assert 3 * learning.nodes.sum() < other.nodes.sum()


def test_an_order_that_no_line_follows_is_left_to_the_other_search(handed_over):
    states = fresh(Rules(), 1, FALSE_WIN, 2)
    proofs = Prover(Rules()).prove_states(states, lines=True)
    truth = Prover(Rules(), tuning=WITHOUT_LEARNING).prove_states(states).verdicts
    assert handed_over[0] == 1
    assert proofs.verdicts.tolist() == truth.tolist()
    assert count_replayed(states, proofs, Rules()) == (truth == WON).sum()
    # The two share one limit.
    most = int(proofs.nodes[1]) - 1
    assert Prover(Rules(), Limits(max_nodes=most)).prove(states[1])[:3] == (OPEN, most, "nodes")


def test_a_hard_loss_pauses_on_the_way(handed_over):
    calls = []
    assert Prover(Rules()).prove(fresh(Rules(), HARD)[0], calls.append).verdict == LOST
    assert not handed_over
    assert 0 < np.diff([0, *calls]).min() <= np.diff(calls).max() < 30_000


@pytest.mark.parametrize(
    ("limits", "name"),
    [
        (Limits(max_nodes=1), "nodes"),
        (Limits(max_nodes=20_000), "nodes"),
        (Limits(memory=LEAST_MEMORY), "memory"),
        (Limits(timeout=1e-6), "timeout"),
    ],
)
def test_a_limit_leaves_the_deal_open_and_is_named(limits, name):
    proof = Prover(Rules(), limits).prove(fresh(Rules(), HARD)[0])
    assert (proof.verdict, proof.limit) == (OPEN, name)
    assert proof.nodes == limits.max_nodes or name != "nodes"


def test_a_nogood_that_lacks_a_card_is_not_believed(monkeypatch, handed_over):
    states = fresh(Rules(), *range(25))
    truth = Prover(Rules()).prove_states(states).verdicts
    source, edited = inspect.getsource(conflict._trace).split("\n", 1)[1], {}
    exec(source.replace("gone |= riders & ~game.grounded", "pass"), vars(conflict), edited)
    monkeypatch.setattr(conflict, "_trace", edited["_trace"])
    in_plain_python(monkeypatch, "learn_rows")
    assert (Prover(Rules()).prove_states(states).verdicts == truth).all()
    assert sum(handed_over) > 2


def test_a_first_run_gives_the_same_proofs_until_it_has_to_compile(monkeypatch):
    states, compiled, runs = fresh(Rules(), *range(8), HARD), prover.learn_rows, []

    def uncompiled(*arguments):
        runs.append(arguments)
        return getattr(compiled, "py_func", compiled)(*arguments)

    monkeypatch.setattr(prover, "if_uncompiled", lambda kernel: uncompiled)
    monkeypatch.setattr(Prover, "_plain_python_nodes", 1000)
    for state in states[[0, 1, 8, 2, 3]]:
        soon = Prover(Rules(), defer_compiling=True).prove(state)
        usual = Prover(Rules()).prove(state)
        assert soon[:3] == usual[:3]
        assert np.array_equal(soon.line, usual.line)
    assert len(runs) == 3
