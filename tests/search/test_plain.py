"""The plain search, which is the provers' oracle, against the plain rules."""

import solver
from solver import Limits, Rules
from solver.engine.moves import decode_line
from solver.engine.state import decode
from solver.search.prover import LOST, WON
from tests.search.plain import search_plainly
from tests.search.positions import edge_positions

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


def test_a_loss_visits_exactly_the_positions_that_the_plain_rules_reach():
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
