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
from solver.search.common.relaxations import STEPS, relax, unrelaxed
from solver.search.learning import conflict
from solver.search.learning.times import END, PASS
from solver.search.limits import LEAST_MEMORY, Limits
from solver.search.prover import LOST, OPEN, WON, Prover
from solver.search.stops import Stop
from solver.search.tuning import ORDERS, Tuning
from tests.search.positions import (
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


def stops(learner, states):
    """Why the learning search by itself leaves each state open, where it does."""
    return [stop for state in states if (stop := learner.learn(state).stop)]


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_verdicts_are_those_of_the_other_search(rules):
    states = fresh(rules, *range(500 if rules.passes else 1500))
    states = np.concatenate([played_on(states[:60], 80), states])
    limits = Limits(max_nodes=30_000) if rules.passes else QUICK  # Limited passes take more.
    proofs = Prover(rules, limits).prove_states(states, lines=True)
    truth = Prover(rules, limits, WITHOUT_LEARNING).prove_states(states).verdicts
    settled = (proofs.verdicts != OPEN) & (truth != OPEN)
    assert settled.mean() > 0.9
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
    states, learner, checked = (
        fresh(rules, *range(600)),
        Prover(rules, QUICK, Tuning(dives=False)),
        0,
    )
    others = [Prover(rules, QUICK, tuning_without(order=ORDERS[o])) for o in ("default", "tip1")]
    for start in states:
        learnt = learner.learn(start)
        if learnt.verdict != WON or len(learnt.nogoods) < 30:
            continue
        stay, gone, far, time = learnt.nogoods.T
        for other in others:
            for left, reach, now in set(positions_along(start, other.prove(start).line, rules)):
                assert ((stay & ~left) | (gone & left) | (far & reach) | (now < time)).all()
                checked += len(stay)
    assert checked > 50_000


def test_it_needs_far_fewer_nodes_and_hardly_ever_gives_up():
    states = fresh(Rules(), *range(1500))
    learning = Prover(Rules(), Limits(max_nodes=20_000)).prove_states(states)
    assert sum(stop != Stop.NODES for stop in stops(Prover(Rules(), QUICK), states)) <= 5
    other = Prover(Rules(), Limits(max_nodes=20_000), WITHOUT_LEARNING).prove_states(states)
    assert 3 * learning.nodes.sum() < other.nodes.sum()


def test_an_order_that_no_line_follows_is_left_to_the_other_search():
    states = fresh(Rules(), 1, FALSE_WIN, 2)
    proofs = Prover(Rules()).prove_states(states, lines=True)
    truth = Prover(Rules(), tuning=WITHOUT_LEARNING).prove_states(states).verdicts
    assert stops(Prover(Rules()), states) == [Stop.FALSE_WINS]
    assert Prover(Rules()).learn(states[1], false_wins=0).nodes < proofs.nodes[1] // 10
    assert proofs.verdicts.tolist() == truth.tolist()
    assert count_replayed(states, proofs, Rules()) == (truth == WON).sum()
    # The two share one limit.
    most = int(proofs.nodes[1]) - 1
    assert Prover(Rules(), Limits(max_nodes=most)).prove(states[1])[:3] == (OPEN, most, "nodes")


def test_a_hard_loss_pauses_on_the_way():
    calls = []
    assert Prover(Rules()).learn(fresh(Rules(), HARD)[0], calls.append).verdict == LOST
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


def test_a_nogood_that_lacks_a_card_is_not_believed(monkeypatch):
    states = fresh(Rules(), *range(25))
    truth = Prover(Rules()).prove_states(states).verdicts
    source, edited = inspect.getsource(conflict._trace).split("\n", 1)[1], {}
    exec(source.replace("gone |= riders & ~game.grounded", "pass"), vars(conflict), edited)
    monkeypatch.setattr(conflict, "_trace", edited["_trace"])
    in_plain_python(monkeypatch)
    assert (Prover(Rules()).prove_states(states).verdicts == truth).all()
    assert stops(Prover(Rules()), states).count(Stop.FAILED_CHECK) > 2


def test_a_full_store_is_named():
    learnt = Prover(Rules(), Limits(memory=LEAST_MEMORY)).learn(fresh(Rules(), HARD)[0])
    assert (learnt.verdict, learnt.stop) == (OPEN, Stop.STORE_FULL)
    assert learnt.nogoods.nbytes < LEAST_MEMORY


def test_it_is_never_run_alone_under_rules_that_it_does_not_know():
    with pytest.raises(ValueError, match="does not know these rules"):
        Prover(Rules()).learn(fresh(Rules(passes=2), 1)[0])


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(draw=1, passes=2)], ids=str)
def test_relaxations_that_share_nogoods_free_whole_columns(rules):
    """A king left on free cards alone would be gone in one game, and stay in another."""
    learner, rng, freed = (
        Prover(rules, Limits(max_nodes=1), Tuning(dives=False)),
        np.random.default_rng(0),
        0,
    )
    for state in played_on(fresh(rules, *range(12)), 40):
        learner.learn(state)
        root = learner.provers.learning.root
        relaxation = unrelaxed(root)
        for step in np.flatnonzero(rng.random(STEPS) < 0.6).tolist():
            relaxation = relax(root, relaxation, step, int(rng.integers(50)))
            for column in root.columns.tolist():
                assert relaxation & column in (0, column)
                freed += relaxation & column != 0
    assert freed > 50


def test_a_relaxation_that_a_caller_asks_for_is_left_to_the_table_search():
    """That one may free part of a column."""
    states, free = fresh(Rules(), *range(30)), 1 << 20
    usual, table = (Prover(Rules(), QUICK, search=search) for search in (None, "table"))
    assert (
        usual.prove_relaxed(states, free).nodes == table.prove_relaxed(states, free).nodes
    ).all()
