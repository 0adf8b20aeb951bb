"""What holds for every compiled player: legal games and honest counts."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.game.errors import InvalidOptionError
from solver.game.moves import length
from solver.game.position import Position
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.players.rule_based.switches import ablations
from solver.players.strategies import find_strategy

NAMES = ["random", "greedy", "plain", "tips", "plain+1b+2b+3b+4b+5b", "tuned"]
RULES = [
    Rules(),
    Rules(draw=1),
    Rules(draw=1, passes=1),
    Rules(passes=3, take_back=False),
    Rules(draw=2, passes=2),
    Rules(draw=24),
    Rules(draw=1, clock=240),
]


def deals(count, first=1):
    return own_deals(np.arange(first, first + count))


def position(deal):
    return Position.from_cards(decode_cards(deal))


@pytest.mark.parametrize("stock_known", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_games_replay_by_the_plain_rules(name, stock_known):
    wins = 0
    for rules in RULES:
        batch = deals(25)
        games = find_strategy(name).play(batch, rules, stock_known=stock_known, lines=True)
        for row, deal in enumerate(batch):
            line = decode_line(games.lines[row])
            end = replay(position(deal), line, rules=rules)
            assert (end.is_won, end.cards_home) == (games.won[row], games.home[row])
            assert length(line) == games.moves[row]
        wins += games.won.sum()
    assert wins > 0


@pytest.mark.parametrize("name", NAMES)
def test_a_game_depends_on_its_deal_and_seed_alone(name):
    strategy, batch = find_strategy(name), deals(200)
    together = strategy.play(batch, Rules(), seed=5)
    backwards = pickle.loads(pickle.dumps(strategy)).play(batch[::-1], Rules(), seed=5)
    assert together.moves.tolist() == backwards.moves[::-1].tolist()
    reseeded = strategy.play(batch, Rules(), seed=6)
    assert (reseeded.moves.tolist() == together.moves.tolist()) == (name == "tuned")


@pytest.mark.parametrize("name", ["greedy", "tips"])
def test_the_clock_loses_exactly_the_games_that_need_more_moves(name):
    strategy, batch = find_strategy(name), deals(500)
    free = strategy.play(batch, Rules(draw=1))
    allowed = int(np.sort(free.moves[free.won])[free.won.sum() // 2])
    timed = strategy.play(batch, Rules(draw=1, clock=allowed, pace=1))
    assert timed.won.tolist() == (free.won & (free.moves <= allowed)).tolist()
    assert 0 < timed.won.sum() < free.won.sum()


@pytest.mark.parametrize(("name", "published"), [("random", 0.07135), ("greedy", 0.12992)])
def test_the_published_players_win_as_published(name, published):
    games = find_strategy(name).play(deals(40_000), Rules(), stock_known=True)
    assert games.won.mean() == pytest.approx(published, abs=0.008)


@pytest.mark.parametrize(("draw", "floor"), [(3, 0.30), (1, 0.65)])
def test_tuned_keeps_its_strength(draw, floor):
    assert find_strategy("tuned").play(deals(4000), Rules(draw=draw)).won.mean() > floor


@pytest.mark.parametrize("name", ["greedy", "tuned"])
def test_a_renamed_player_plays_as_before(name):
    strategy = find_strategy(name)
    games = [each.play(deals(20), Rules()) for each in (strategy, replace(strategy, name="mine"))]
    assert games[0].moves.tolist() == games[1].moves.tolist()


def test_every_tip_changes_play():
    batch = deals(300)
    for ablation in ablations():
        for pair in (ablation.alone, ablation.removed):
            on, off = (find_strategy(name).play(batch, Rules()).moves.tolist() for name in pair)
            assert on != off, pair


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("greed", "no strategy is called 'greed'"),
        ("plain+6", "names no tip '6'"),
        ("tips+1", "already on"),
        ("plain-2", "already off"),
        (7, "a name or a function"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(InvalidOptionError, match=message):
        find_strategy(name)
