"""`solver.strategy`: the built-in players as functions."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

from solver import InvalidDealError, InvalidOptionError, Rules, compare, deal, strategy
from solver.engine.shuffle import own_deals
from solver.players.strategies import STRATEGIES, find_strategy

DEALS = own_deals(np.arange(1, 13))
RULES = [
    Rules(),
    Rules(draw=1, passes=2),
    Rules(draw=1, clock=200, pace=1),
    Rules(spaces="any", build="any-suit"),
]


@pytest.mark.parametrize("name", [*STRATEGIES, "plain+2b+4+5b"])
def test_the_function_plays_the_games_of_its_name(name):
    deals, wins = DEALS[: 2 if name == "expert" else None], 0
    named = find_strategy(name, effort=100)
    wrapped = find_strategy(pickle.loads(pickle.dumps(strategy(name, effort=100))))
    assert wrapped.name == name
    for rules in RULES:
        ours, theirs = (each.play(deals, rules, seed=3, lines=True) for each in (wrapped, named))
        assert (ours.won.tolist(), ours.home.tolist()) == (
            theirs.won.tolist(),
            theirs.home.tolist(),
        )
        for line, whole in zip(ours.lines, theirs.lines, strict=True):
            assert line.tolist() == whole[: len(line)].tolist()  # Up to its last new position.
        wins += ours.won.sum()
    assert wins > 0


@pytest.mark.parametrize("name", STRATEGIES)
def test_its_moves_stay_legal_when_its_advice_is_ignored(name):
    base, followed = strategy(name, effort=0), []

    def wayward(seen, rng):
        move = base(seen, rng) if rng.random() < 0.9 else "skipped"
        if move is None:
            return None
        if move == "skipped" or rng.random() < 0.2:
            return rng.choice(seen.legal_moves())
        assert base(seen, rng) == move
        followed.append(move)
        return move

    for rules in (Rules(passes=4), Rules(spaces="any", clock=300)):
        find_strategy(wayward).play(DEALS[:3], rules)  # The referee raises at an illegal move.
    assert len(followed) > 100


def test_a_wrapper_that_changes_one_rule_is_compared_with_the_original():
    tuned = strategy("tuned")

    def hasty(seen, rng):
        homes = [move for move in seen.legal_moves() if move.kind == "home"]
        return homes[0] if homes else tuned(seen, rng)

    study = compare("1-60", strategies=[hasty, "tuned"], ceiling=False, workers=1)
    wins = {row["strategy"]: row["won"] for row in study.summary}
    assert 0 < wins["hasty"] < wins["tuned"]


def test_it_plays_in_a_loop_of_ones_own_under_the_rules_given():
    rules, rng = Rules(draw=1), random.Random(0)
    player, won = strategy("tuned", rules=rules), []
    for number in range(1, 6):
        position = deal(number)
        while move := player(position.observe(), rng):
            position = position.play(move, rules=rules)
        won.append(position.is_won)
    assert won == find_strategy("tuned").play(DEALS[:5], rules).won.tolist()
    assert any(won)


@pytest.mark.parametrize("name", ["tuned", "expert"])
def test_it_follows_the_rules_that_travel_with_a_position(name):
    player, rng = strategy(name, effort=0), random.Random(0)  # One of each serves all the games.
    for rules in (Rules(draw=1, passes=1), Rules(draw=1, clock=560), Rules(draw=1, clock=300)):
        for number in (1, 2):
            position, line = deal(number).with_rules(rules), []
            expected = find_strategy(name, effort=0).play_deal(position)
            while len(line) < len(expected):
                line.append(player(position.observe(), rng))
                position = position.play(line[-1])
            assert line == expected
            assert len(line) > 20


@pytest.mark.parametrize("name", ["greed", "os:getcwd", print])
def test_only_a_built_in_name_is_taken(name):
    with pytest.raises(InvalidOptionError, match="random, greedy, plain"):
        strategy(name)


def test_it_refuses_what_it_cannot_play_from():
    player, rng = strategy("tuned"), random.Random(0)
    with pytest.raises(InvalidDealError, match="not Position"):
        player(deal(1), rng)
    seen = deal(1).play("draw").observe()
    with pytest.raises(InvalidDealError, match="the whole waste"):
        player(replace(seen, waste=(None, *seen.waste[1:])), rng)
    with pytest.raises(InvalidOptionError, match="must be a Rules"):
        strategy("tuned", rules={"draw": 1})
    with pytest.raises(InvalidOptionError, match="not None"):
        player(seen, None)
