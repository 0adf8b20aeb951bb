"""The shortener's node counts on fixed deals. Only a change to the search may change them.

Each first win comes from a narrow beam, so that the counts do not depend on the prover.
"""

import pytest

from solver import Limits, Rules, deal
from solver.game.moves import length
from solver.search.limits import Meter
from solver.search.shorten import goals
from solver.search.shorten.beam import LineSearch


def first_win(search, meter):
    return search.line(next(search.beam(meter, 1000, 64)))


def default(position, rules, meter):
    search = LineSearch(position, rules)
    *_, last = goals.shorter_wins(search, meter, goals.tidied(search, first_win(search, meter)))
    return length(last.moves)


def shortest(position, rules, meter):
    search = LineSearch(position, rules)
    *_, last = goals.shortest_wins(search, meter, first_win(search, meter))
    return length(last.moves)


def best(position, rules, meter):
    search = LineSearch(position, rules, cards_home=None)
    *_, ending = goals.better_endings(search, meter, 53)
    return length(goals.best_part(search, ending))


def clock(position, rules, meter):
    return length(goals.win_within(LineSearch(position, rules), meter, rules.max_moves) or ())


# The goal, the rules, the deals, and then the sums of their nodes and of their lines' lengths.
SIGNATURES = [
    (default, Rules(), (1, 2, 42), (377_843, 302)),
    (default, Rules(draw=1, take_back=False), (1, 42), (225_910, 229)),
    (shortest, Rules(), (1, 2, 42), (1_168_223, 302)),
    (shortest, Rules(draw=1, passes=3), (1, 2), (1_242_357, 223)),
    (best, Rules(draw=1, passes=1), range(1, 9), (262_389, 455)),
    (best, Rules(passes=3), (14, 24, 28, 50), (34_853, 261)),
    (best, Rules(clock=50, pace=1), (1, 2), (88_289, 100)),
    (clock, Rules(clock=95, pace=1), range(6), (154_971, 182)),
    (clock, Rules(draw=2, passes=3, clock=100, pace=1), range(3), (6_734, 196)),
]


@pytest.mark.parametrize(("goal", "rules", "numbers", "expected"), SIGNATURES)
def test_the_nodes_and_lengths_are_unchanged(goal, rules, numbers, expected):
    meter = Meter(Limits())
    moves = sum(goal(deal(number), rules, meter) for number in numbers)
    assert (meter.nodes, moves) == expected
