"""The Gymnasium environment, and scoring its policies with `compare`."""

import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from solver import (
    InvalidDealError,
    InvalidMoveError,
    InvalidOptionError,
    Rules,
    StrategyError,
    compare,
    deal,
    gym_strategy,
    parse,
)
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.players.environment.arrays import ACTIONS
from solver.players.environment.env import KlondikeEnv
from solver.players.referee import PATIENCE
from solver.players.strategies import find_strategy

TURN = 416


def make(**options):
    return gymnasium.make("solver.gym:Klondike-v0", **options)


def eager(observation, info):
    """A card home, or the waste's card to a column, or a turn of the stock."""
    actions = np.flatnonzero(info["action_mask"])
    useful = [a for a in actions if a % 8 == 7 or a // 8 + 1 == observation["waste"][0]]
    return useful[0] if useful else TURN if TURN in actions else None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, {"draw": 1, "passes": 3, "clock": 60, "spaces": "any", "stock_known": True}]
)
def test_it_passes_gymnasiums_own_checks(options):
    check_env(make(**options).unwrapped)


@pytest.mark.parametrize(
    ("order", "module"),
    [
        ("gymnasium", "solver.gym"),
        ("gymnasium, solver", "solver.gym"),
        ("solver, gymnasium", "solver.gym"),
        ("gymnasium", "solver"),
        ("gymnasium, solver", "solver"),
    ],
)
def test_it_is_found_by_its_id(order, module):
    code = f"import {order}; print(gymnasium.make('{module}:Klondike-v0').spec.id)"
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True)
    assert done.stdout.split() == [b"Klondike-v0"], done.stderr


def test_the_arrays_of_deal_42():
    env = make(passes=3, render_mode="ansi")
    observation, info = env.reset(options={"deal": 42})
    assert observation["columns"][2].tolist() == [53, 53, 36] + [0] * 16  # ?? ?? 10♥
    assert observation["stock"].tolist() == [53] * 24
    assert (observation["recycles_left"], observation["moves_left"]) == (2, -1)
    assert info["action_mask"].sum() == len(deal(42).legal_moves())
    assert env.step(8 * 26 + 7)[1] == 1  # A♥ home.
    observation, reward, *_ = env.step(TURN)
    assert (observation["waste"][0], observation["foundations"][2], reward) == (26, 1, 0)  # K♦
    assert "K♦" in env.render()
    assert deal(42).hidden[6][0].symbol not in env.render()


def test_a_win_terminates_it_with_a_return_of_52():
    line = decode_line(find_strategy("tuned").play(own_deals([1]), Rules(), lines=True).lines[0])
    env = make()
    env.reset(options={"deal": deal(1)})
    steps = [env.step(ACTIONS[move]) for move in line]
    assert sum(step[1] for step in steps) == 52
    assert [step[2] for step in steps] == [False] * (len(line) - 1) + [True]
    assert steps[-1][4]["won"]


def test_the_clock_terminates_it_and_idling_truncates_it():
    env = make(clock=4)
    env.reset(seed=1)
    assert [env.step(TURN)[2:4] for _ in range(2)] == [(False, False), (True, False)]
    env = make()
    first, info = env.reset(seed=1)
    illegal = info["action_mask"].argmin()
    steps = [env.step(illegal) for _ in range(PATIENCE)]
    assert [step[3] for step in steps] == [False] * (PATIENCE - 1) + [True]
    assert all((steps[-1][0][name] == first[name]).all() for name in first)


def test_a_position_brings_its_rules_unless_the_environment_has_others():
    position = parse(f"draw: 1\npasses: 2\n{deal(42)}")
    for options, turned in (({}, 1), ({"draw": 3}, 3)):
        env = make(**options)
        assert env.reset(options={"deal": position})[0]["recycles_left"] == 1
        assert np.count_nonzero(env.step(TURN)[0]["waste"]) == turned
        assert env.reset(options={"deal": 42})[0]["recycles_left"] == -1
    with pytest.raises(InvalidOptionError, match=r"give make\(\) a clock"):
        make().reset(options={"deal": deal(42).with_rules(Rules(clock=60))})


def test_a_policy_is_shown_the_rules_that_travel_with_a_position():
    shown = []
    player = gym_strategy(lambda observation, info: shown.append(observation))
    player(deal(42).with_rules(Rules(passes=2, clock=60)).play("draw").observe(), random.Random())
    assert (shown[0]["recycles_left"], shown[0]["moves_left"]) == (1, 29)


def test_a_seed_decides_the_deal():
    tops = [make().reset(seed=seed)[0]["columns"].tolist() for seed in (1, 1, 2)]
    assert tops[0] == tops[1] != tops[2]


def test_compare_scores_a_policy_as_the_environment_does():
    env, returns = make(draw=1, passes=2), []
    for number in range(1, 11):
        observation, info = env.reset(options={"deal": number})
        total, over = 0, False
        while not over and (action := eager(observation, info)) is not None:
            observation, reward, over, _, info = env.step(action)
            total += reward
        returns.append(total)
    rules = Rules(draw=1, passes=2)
    study = compare("1-10", strategies=gym_strategy(eager), rules=rules, ceiling=False, workers=1)
    assert [(row["strategy"], row["cards_home"]) for row in study.deals] == [
        ("eager", total) for total in returns
    ]
    assert sum(returns) > 20


def test_only_a_deterministic_policy_is_stopped_at_its_first_circle():
    for deterministic, turns in ((True, range(20, 50)), (False, range(PATIENCE, PATIENCE + 20))):
        asked = []
        policy = gym_strategy(
            lambda observation, info, asked=asked: asked.append(0) or TURN,
            deterministic=deterministic,
        )
        find_strategy(policy).play(own_deals([1]), Rules())
        assert len(asked) in turns


def test_bad_input_is_named():
    with pytest.raises(InvalidOptionError, match="no rule is called 'drawn'"):
        make(drawn=1)
    with pytest.raises(InvalidOptionError, match="draw must be"):
        make(draw=0)
    with pytest.raises(InvalidOptionError, match="render_mode must be"):
        KlondikeEnv(render_mode="human")
    with pytest.raises(InvalidOptionError, match="a policy is a function"):
        gym_strategy("tuned")
    env = make().unwrapped
    with pytest.raises(InvalidOptionError, match="not 'number'"):
        env.reset(options={"number": 1})
    with pytest.raises(InvalidDealError, match="every card known"):
        env.reset(options={"deal": deal(1).observe()})
    env.reset()
    for action in (-1, TURN + 1, "draw"):
        with pytest.raises(InvalidMoveError, match="from 0 to 416"):
            env.step(action)
    with pytest.raises(StrategyError, match="illegal move 'KS-F'"):
        find_strategy(gym_strategy(lambda observation, info: 415)).play(own_deals([1]), Rules())
