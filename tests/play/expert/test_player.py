"""The strategy `expert`: legal under every rule, and strong."""

import numpy as np
import pytest

from solver import Position, Rules, deal, replay
from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import encode
from solver.play.expert.planner import Planner, Reason
from solver.play.strategies import find_strategy

RULES = [
    Rules(),
    Rules(draw=1),
    Rules(draw=1, passes=1),
    Rules(passes=3, take_back=False),
    Rules(draw=1, take_back=False),
    Rules(draw=2, passes=2),
    Rules(draw=24),
    Rules(draw=1, clock=300),
]


def position(cards):
    return Position.from_cards(decode_cards(cards))


@pytest.mark.parametrize("stock_known", [False, True])
def test_games_replay_by_the_plain_rules(stock_known):
    deals, wins = own_deals(np.arange(1, 4)), 0
    for rules in RULES:
        expert = find_strategy("expert", effort=300)
        games = expert.play(deals, rules, stock_known=stock_known, lines=True)
        for cards, line, won in zip(deals, games.lines, games.won, strict=True):
            assert replay(position(cards), decode_line(line), rules=rules).is_won == won
        wins += games.won.sum()
    assert wins >= 6


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(passes=12)], ids=str)
def test_a_playout_ends_as_the_refereed_game_does(rules):
    """A playout's kernel holds the deal, and the refereed player does not. So it cannot peek."""
    deals = own_deals(np.arange(1, 25))
    states = np.array([encode(position(cards), rules) for cards in deals])
    played = Planner(rules, 0).play_out(states, 2**24 - 1)
    refereed = find_strategy("expert", effort=0).play(deals, rules).won
    # They can differ, rarely: in which safe card goes first, and in how long they seek a plan.
    assert (played != refereed).sum() <= 2 < played.sum()


@pytest.mark.parametrize(
    ("rules", "floor"),
    [
        (Rules(), 0.46),
        (Rules(draw=1), 0.72),
        (Rules(draw=2), 0.58),
        (Rules(draw=1, passes=10), 0.65),
    ],
    ids=str,
)
def test_the_fitted_values_keep_their_strength(rules, floor):
    states = np.array([encode(position(cards), rules) for cards in own_deals(np.arange(1500))])
    assert Planner(rules, 0).play_out(states, 0).mean() > floor


def test_effort_is_counted_in_nodes():
    view = encode(deal(2).observe(stock_known=True), Rules())
    spent = []
    for effort in (0, 2000, 2000, 20_000):
        policy = Planner(Rules(), effort)
        assert policy.decide(view, 0).reason == Reason.PLAN
        spent.append(policy.nodes)
    assert spent[0] < spent[1] == spent[2] < spent[3] < 30_000


@pytest.mark.parametrize("rules", [Rules(passes=3), Rules(draw=1, clock=300)], ids=str)
def test_when_pressed_it_starts_from_the_rule_based_player(rules):
    deals = own_deals(np.arange(1, 16))
    tuned = find_strategy("tuned").play(deals, rules)
    expert = find_strategy("expert", effort=0).play(deals, rules)
    assert (expert.won >= tuned.won).all()
    assert expert.home.sum() >= tuned.home.sum() > 100


def test_rollouts_bring_more_cards_home_than_the_player_they_use():
    deals, rules = own_deals(np.arange(1, 41)), Rules(passes=3)
    tuned = find_strategy("tuned").play(deals, rules, stock_known=True)
    expert = find_strategy("expert", effort=3000).play(deals, rules, stock_known=True)
    assert expert.home.sum() > 1.1 * tuned.home.sum()
