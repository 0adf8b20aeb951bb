"""The strategy `expert`: legal under every rule, and strong."""

import json
from itertools import pairwise

import numpy as np
import pytest

from solver import Move, Position, Rules, compare, deal, hint, parse, replay
from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, encode
from solver.players.expert.network import SURE
from solver.players.expert.planner import Planner, Reason
from solver.players.expert.playouts import play_games
from solver.players.referee import RefereedGame
from solver.players.strategies import find_strategy
from tests.players.rule_sets import RULES


def position(cards):
    return Position.from_cards(decode_cards(cards))


@pytest.mark.parametrize("vegas", [False, True])
@pytest.mark.parametrize("stock_known", [False, True])
def test_games_replay_by_the_plain_rules(stock_known, vegas):
    deals, wins = own_deals(np.arange(1, 4)), 0
    for rules in RULES:
        expert = find_strategy("expert", effort=300, vegas=vegas)
        games = expert.play(deals, rules, stock_known=stock_known, lines=True)
        for cards, line, won in zip(deals, games.lines, games.won, strict=True):
            assert replay(position(cards), decode_line(line), rules=rules).is_won == won
        wins += games.won.sum()
    assert wins >= 6


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(passes=3)], ids=str)
def test_a_playout_ends_as_the_refereed_game_does(rules):
    """A playout's kernel holds the deal, and the refereed player does not. So it cannot peek."""
    deals = own_deals(np.arange(1, 25))
    states = np.array([encode(position(cards), rules) for cards in deals])
    played = Planner(rules, 0).play_out(states, 2**24 - 1)
    refereed = find_strategy("expert", effort=0).play(deals, rules).won
    # They can differ, rarely: in which safe card goes first, and in how long they seek a plan.
    assert (played != refereed).sum() <= 2 <= played.sum()


@pytest.mark.parametrize(
    ("rules", "floor"),
    [
        (Rules(), 0.51),
        (Rules(draw=1), 0.72),
        (Rules(draw=2), 0.58),
        (Rules(draw=1, passes=10), 0.65),
        (Rules(passes=3), 0.2),
        (Rules(clock=300), 0.52),
        (Rules(clock=240), 0.34),
        (Rules(draw=1, clock=300), 0.45),
        (Rules(spaces="any"), 0.63),
    ],
    ids=str,
)
def test_the_fitted_values_keep_their_strength(rules, floor):
    states = dealt_states(own_deals(np.arange(1000)), rules)
    assert Planner(rules, 0).play_out(states, 0).mean() > floor


def test_effort_is_counted_in_nodes():
    view = encode(deal(2).observe(stock_known=True), Rules())
    spent = []
    for effort in (0, 2000, 2000, 20_000):
        policy = Planner(Rules(), effort)
        assert policy.decide(view, 0).reason == Reason.PLAN
        spent.append(policy.nodes)
    assert spent[0] < spent[1] == spent[2] < spent[3] < 30_000


def test_it_saves_moves_when_it_knows_of_the_clock():
    deals, expert = own_deals(np.arange(1, 41)), find_strategy("expert", effort=0)
    hurried, easy = (expert.play(deals, Rules(draw=1, clock=clock)) for clock in (300, None))
    assert hurried.won.sum() > (easy.won & (easy.moves <= 150)).sum() + 10


# No card can ever turn up. 7♣ and 8♣ can go home, but only once 9♥ has left the waste.
LOST_WITH_CARDS_TO_SCORE = """
    1: TC
    2: ?? | QS
    3: ?? ?? | QC
    4: ?? ?? ?? | QH
    5: ?? ?? ?? ?? | QD
    6: ?? ?? ?? ?? ?? | 9S
    7: ?? ?? ?? ?? ?? ?? | TS
    foundations: 6C 5D 5H 5S
    waste: 8C 7C 9H
"""


def test_a_lost_game_is_played_on_for_the_score():
    board, rules = parse(LOST_WITH_CARDS_TO_SCORE), Rules(draw=1, passes=1)
    assert hint(board, rules=rules, effort=0).move is None
    advice = hint(board, rules=rules, effort=0, vegas=True)
    assert advice.certainly_lost
    assert list(map(str, advice.options[0].moves)) == ["9H-1", "7C-F", "8C-F"]


@pytest.mark.parametrize(
    "rules", [Rules(draw=1, passes=1), Rules(passes=3), Rules(passes=3, take_back=False)], ids=str
)
def test_no_plan_for_the_score_ends_short_of_home(rules):
    """Its last card goes home if it can and may come back. The last plan leaves none that can."""
    expert, last_plans = Planner(rules, 0, for_score=True), 0
    for number in range(1, 61):
        game = RefereedGame(deal(number), rules, stock_known=False)
        while not game.is_over and (plan := expert.decide(encode(game.seen, rules), 0)).moves:
            for move in decode_line(np.array(plan.moves)):
                could_go_home = Move("home", move.card) in game.legal
                game.play(move)
            assert not (rules.take_back and move.kind == "column" and could_go_home), number
            if plan.reason == Reason.STUCK and len(plan.moves) > 1:
                last_plans += 1
                assert not [each for each in game.legal if each.kind == "home"], number
    assert last_plans > 3


def test_playing_for_the_score_keeps_its_strength():
    rules, deals = Rules(draw=1, passes=1), own_deals(np.arange(2000))
    work, scores = Planner(rules, 0, for_score=True).work, np.zeros(len(deals), np.int64)
    play_games(work, dealt_states(deals, rules), 2**24 - 1, scores)
    assert 52 * scores.mean() / SURE > 9.8


def test_vegas_reaches_the_expert_in_compare_and_watch(klondike, tmp_path):
    rules, deals = Rules(draw=1, passes=1), own_deals(np.arange(1, 21))
    for_wins, for_score = (
        find_strategy("expert", effort=0, vegas=vegas).play(deals, rules).home
        for vegas in (False, True)
    )
    assert for_score.sum() != for_wins.sum()
    options = {"effort": 0, "ceiling": False, "workers": 1, "store": tmp_path / "games.db"}
    for vegas, home in ((False, for_wins), (True, for_score)):  # Neither resumes the other's games.
        study = compare("1-20", strategies="expert", rules=rules, vegas=vegas, **options)
        (summary,) = study.summary
        assert summary["vegas"] == pytest.approx(5 * home.mean() - 52)
    row = int(np.argmax(for_score - for_wins))
    flags = ["--strategy", "expert", "--effort", 0, "--draw", 1, "--vegas", "--json"]
    assert json.loads(klondike("watch", row + 1, *flags).stdout)["cards_home"] == for_score[row]
    flags += ["--deals", f"{row + 1}-{row + 1}", "--no-ceiling", "--workers", 1]
    summary = json.loads(klondike("compare", *flags).stdout.splitlines()[0])
    assert summary["vegas"] == 5 * int(for_score[row]) - 52


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1), Rules(draw=1, passes=1)], ids=str)
def test_no_plan_moves_a_card_twice_in_a_row(rules):
    """Such as an ace onto a two and then home, or a card home and then back to a column."""
    expert, moved = Planner(rules, 0), 0
    for number in range(1, 11):
        game = RefereedGame(deal(number), rules, stock_known=False)
        while not game.is_over and (codes := expert.decide(encode(game.seen, rules), 0).moves):
            plan = decode_line(np.array(codes))
            assert not any(one.card and one.card == other.card for one, other in pairwise(plan))
            for move in plan:
                game.play(move)
            moved += len(plan)
    assert moved > 300


def test_with_every_card_known_a_hint_sends_an_ace_straight_home():
    line = []
    for _ in range(6):
        line += hint(replay(deal(17), line), effort=0).options[0].moves
    assert {move.kind for move in line if move.card and move.card.rank == 1} == {"home"}
