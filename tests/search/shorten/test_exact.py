"""The shortener against an exhaustive search, with all prunings and with each switched off."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from solver import deal, parse
from solver.game.rules import Rules, Scope
from solver.search.limits import Limits, Meter
from solver.search.shorten.beam import LineSearch
from solver.search.shorten.goals import win_within
from solver.search.shorten.node import ALL_PRUNINGS, SCOPES, LinePruning
from tests.search.shorten.exhaustive import FAR, exhaust
from tests.search.shorten.late import (
    check_all,
    check_best,
    check_shortest,
    check_shortest_best,
    crowded_game,
    late_game,
    spoilt_game,
    under_house_rules,
)

SWITCHES = [ALL_PRUNINGS, *(ALL_PRUNINGS & ~pruning for pruning in LinePruning), LinePruning(0)]
NAMES = ["all", *(f"without {pruning.name}" for pruning in LinePruning), "none"]


def read_edges():
    for line in Path(__file__).with_name("edges.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, draw, passes, take_back, spaces, board = line.split(maxsplit=5)
            position = parse(board.replace(" / ", "\n"))
            rules = Rules(draw=int(draw), passes=int(passes) or None, take_back=take_back == "on")
            yield pytest.param(
                replace(rules, spaces=spaces, build=position.build), position, id=name
            )


@pytest.fixture(scope="module")
def cases():
    rng = random.Random(7)
    games = [late_game(rng) for _ in range(250)]
    return [(position, rules, exhaust(position, rules)) for rules, position in games]


def share(cases, prunings):
    """All the cases for the search as it is used, and a fifth for the others."""
    return cases if prunings == ALL_PRUNINGS else cases[SWITCHES.index(prunings) % 5 :: 5]


def test_the_cases_hold_wins_and_losses(cases):
    assert sum(truth.fewest[52] < FAR for *_, truth in cases) > 150
    assert sum(truth.fewest[52] == truth.horizon == FAR for *_, truth in cases) > 5


@pytest.mark.parametrize("prunings", SWITCHES, ids=NAMES)
def test_the_shortest_length_is_exact(cases, prunings):
    for case in share(cases, prunings):
        check_shortest(*case, prunings)


@pytest.mark.parametrize("prunings", SWITCHES, ids=NAMES)
def test_the_most_cards_home_on_a_clock_are_exact(cases, prunings):
    rng = random.Random(1)
    compared = [check_best(*case, prunings, rng.randint(1, 25)) for case in share(cases, prunings)]
    assert sum(compared) > 0.8 * len(compared)


@pytest.fixture(scope="module")
def losses():
    rng, found = random.Random(8), []
    while len(found) < 40:
        rules, position = late_game(rng)
        if position.cards_home < 34 and (rules.passes or not rules.take_back):
            truth = exhaust(position, rules, 2000)
            if truth.fewest[52] == truth.horizon == FAR:
                found.append((position, rules, truth))
    return found


@pytest.mark.parametrize("prunings", SWITCHES, ids=NAMES)
def test_the_most_cards_home_in_a_lost_game_are_exact(losses, prunings):
    for case in losses:
        assert check_best(*case, prunings)


def test_the_shortest_best_line_in_a_lost_game_is_exact(losses):
    for case in losses:
        check_shortest_best(*case, ALL_PRUNINGS)


@under_house_rules
def test_house_rules_are_exact(house_rules):
    rng, wins, clocks = random.Random(9), 0, 0
    for number in range(40):
        rules, position = rng.choice([late_game, crowded_game])(rng, **house_rules)
        truth = exhaust(position, rules)
        wins += truth.fewest[52] < FAR
        # Where the exhaustive search ends, the game is small enough to lose a pruning.
        for prunings in {ALL_PRUNINGS, SWITCHES[number % len(SWITCHES) * (truth.horizon == FAR)]}:
            clocks += check_all(position, rules, truth, prunings, rng.randint(1, 16))
    assert wins >= 10
    assert clocks >= 30


@under_house_rules
def test_lost_games_are_exact_under_house_rules(house_rules):
    rng, checked = random.Random(10), 0
    while checked < 8:
        rules, position = spoilt_game(rng, **house_rules)
        truth = exhaust(position, rules, 3000)
        if truth.fewest[52] == truth.horizon == FAR > truth.fewest[position.cards_home + 1]:
            check_all(position, rules, truth, ALL_PRUNINGS, rng.randint(1, 16))
            checked += 1


def test_a_pruning_is_off_outside_its_scope(monkeypatch):
    def nodes(prunings):
        meter = Meter(Limits())
        win_within(LineSearch(deal(1), Rules(), prunings=prunings), meter, 85)
        return meter.nodes

    assert set(SCOPES) == set(LinePruning)
    with_it, without = nodes(ALL_PRUNINGS), nodes(ALL_PRUNINGS & ~LinePruning.DOMINANCE)
    monkeypatch.setitem(SCOPES, LinePruning.DOMINANCE, Scope(draw=(1,)))
    assert nodes(ALL_PRUNINGS) == without > with_it


@pytest.mark.parametrize(("rules", "position"), list(read_edges()))
def test_positions_that_a_slightly_wrong_pruning_gets_wrong(rules, position):
    truth = exhaust(position, rules, 60_000)
    assert truth.fewest[52] < FAR
    for prunings in SWITCHES:
        check_shortest(position, rules, truth, prunings)


@pytest.mark.parametrize("number", [24, 28])
def test_whole_deals_that_are_lost_if_dominance_forgets_the_passes(number):
    position, rules = deal(number), Rules(passes=2)
    truth = exhaust(position, rules, 400_000)
    for prunings in SWITCHES:
        assert check_best(position, rules, truth, prunings)


@pytest.mark.parametrize(
    "rules", [Rules(passes=1), Rules(draw=5, passes=2), Rules(draw=7)], ids=str
)
def test_the_most_cards_home_in_whole_deals_are_exact(rules):
    deals = map(deal, range(20))
    compared = [check_best(d, rules, exhaust(d, rules, 10_000), ALL_PRUNINGS) for d in deals]
    assert sum(compared) >= 8
