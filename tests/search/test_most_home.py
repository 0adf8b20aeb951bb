"""The prover's most cards home, against an exhaustive search and against the beam."""

import random
from dataclasses import replace

import pytest

from solver import Limits, Rules, deal, parse, replay, solve
from solver.engine.state import encode
from solver.formats.families import DealRange
from solver.game.position import lay_out, snapshot
from solver.search.limits import LimitReached, Meter
from solver.search.prover import OPEN, Prover
from solver.search.shorten.beam import LineSearch
from solver.search.shorten.goals import better_endings
from solver.search.solve import most_home
from solver.search.tuning import PRUNINGS, Tuning
from tests.search.breaks import BREAKS, Break, broken
from tests.search.positions import in_plain_python
from tests.search.shorten.exhaustive import FAR, exhaust
from tests.search.shorten.late import COMBINATIONS, crowded_game, late_game, spoilt_game

LIMITS = Limits(max_nodes=100_000)
# Patterns are sought from the first node on in the second.
TUNINGS = [Tuning(), Tuning(first_round=1), *(Tuning(off=frozenset({name})) for name in PRUNINGS)]
every_house_rule = pytest.mark.parametrize(
    "house_rules", COMBINATIONS, ids=lambda rules: "+".join(rules.values())
)


def by_prover(position, rules, tuning=TUNINGS[0]):
    home, proofs = Prover(rules, LIMITS, tuning).most_home(encode(position, rules)[None])
    return None if proofs.verdicts[0] == OPEN else int(home[0])


def by_beam(position, rules, limits=LIMITS):
    try:
        *_, ending = better_endings(LineSearch(position, rules, None), Meter(limits), 53)
    except LimitReached:
        return None
    return 52 - ending.score


def strayed_game(rng, **house_rules):
    """Rules of any kind, and a position after random moves of which few turn the stock."""
    rules = Rules(
        draw=rng.choice([1, 1, 2, 3, 3, 5]),
        passes=rng.choice([None, None, 1, 2, 3]),
        take_back=rng.random() < 0.7,
        **house_rules,
    )
    table = lay_out(deal(rng.randrange(10**6)), rules)
    for _ in range(rng.randint(0, 120)):
        if moves := table.legal_moves():
            table.play(rng.choice(moves))
    return rules, snapshot(table)


@every_house_rule
def test_lost_games_against_the_exhaustive_search(house_rules):
    rng, checked = random.Random(11), 0
    while checked < 12:
        rules, position = rng.choice([late_game, crowded_game, spoilt_game])(rng, **house_rules)
        truth = exhaust(position, rules, 2000)
        if truth.fewest[52] == truth.horizon == FAR:
            checked += 1
            for tuning in (*TUNINGS[:2], rng.choice(TUNINGS)):
                assert by_prover(position, rules, tuning) == truth.most_home(FAR - 1)


@every_house_rule
def test_larger_games_against_the_beam(house_rules):
    rng, compared = random.Random(12), 0
    for _ in range(25):
        rules, position = strayed_game(rng, **house_rules)
        if (found := by_prover(position, rules, rng.choice(TUNINGS[:2]))) is not None:
            truth = by_beam(position, rules, Limits(max_nodes=10_000))
            assert truth in (found, None), f"{rules}\n{position}"
            compared += truth is not None
    assert compared >= 8


@pytest.mark.parametrize("rules", [Rules(draw=1, passes=1), Rules(passes=3)], ids=str)
def test_a_study_and_solve_agree_and_have_their_lines(rules):
    cards = DealRange("own", 13, 24).codes()
    quick, lined = most_home(cards, rules), most_home(cards, rules, lines=True)
    results = [solve(deal(n), rules=rules, best=True, shorten=False) for n in range(13, 25)]
    homes = [
        replay(deal(n), one.moves, rules=rules).cards_home for n, one in enumerate(results, 13)
    ]
    assert list(quick.home) == list(quick.bound) == list(lined.home) == homes
    assert min(homes) < 52
    assert all(result.is_best for result in results)


def test_a_limit_leaves_the_best_unproved():
    rules, cards = Rules(draw=1, passes=1), DealRange("own", 1, 12).codes()
    exact, cut = most_home(cards, rules), most_home(cards, rules, replace(LIMITS, max_nodes=30))
    assert (cut.home <= exact.home).all()
    assert (exact.home <= cut.bound).all()
    assert (cut.home < cut.bound).any()


# A way to break the search for a target, and a position on which it then counts too few.
WITNESSES = {
    "reserve cards that wait to go home are not counted": (
        ("table.most_home.meets_target", "node.talon & game.reserve | game.free", "0"),
        "1: QH\n2: 3D | QC JD\n3: 9H 9S | QD JS\n4: TC KC | QS JH\n5: 3H 8H TS | 6C 5D 4C\n"
        "6: 9D AC TD 2C | 9C\n7: 4H AH 8D | 6D 5C 4D 3C 2H\nfoundations: 2D 6S\n"
        "waste: KH KD 6H 7S 8C 7H TH KS 7C 7D 5H 8S JC\ndraw: 1\ntake back: no",
    ),
    "the positions after a take-back are not counted": (
        ("table.movegen.list_moves", "here != first and", "False and"),
        "1: KD\n2: KC QH JS TH 9C 8H 7C 6D 5S 4D\n3: KH\n4: 9D 8C\n5: KS QD JC TD\n6: 2S | 4C\n"
        "7: 7D 3S QC 4H QS | JH TS 9H 8S 7H 6C 5D 4S 3D 2C\nstock: 5C\nfoundations: 2D 3H AS\n"
        "waste: 3C 6H 6S TC AC 5H 7S 9S JD 8D\npasses used: 2\npasses: 3",
    ),
    "a dead end that could just meet the target is dropped": (
        ("table.deadend._is_stuck", "< root.target", "<= root.target"),
        "1: KH QS\n2: KD QC JD TC 9H 8S\n3: QH\n4: 4S JC 5H | TS\n5: TH | 6D\n"
        "6: JS 4D TD 8C 7S | 3H 2S\n7: 9D 3D 7H 2C 5C 6C | 9S\nstock: 3S\npasses used: 2\n"
        "waste: 8D 5S 4C 2H KC 8H 3C QD 6S 6H 5D JH 4H 7D KS 2D 9C 7C\n"
        "foundations: AC AD AH AS\ndraw: 5",
    ),
}


@pytest.mark.parametrize("name", WITNESSES)
def test_a_broken_search_counts_too_few(name, monkeypatch):
    edit, board = WITNESSES[name]
    position = parse(board)
    most = by_beam(position, position.rules)
    assert by_prover(position, position.rules) == most
    in_plain_python(monkeypatch)
    monkeypatch.setitem(BREAKS, name, Break("target", position.rules, *edit))
    with broken(name):
        assert by_prover(position, position.rules) < most
