"""The fit of the expert's network: its lessons, its model and its checkpoints."""

import numpy as np
import pytest

from benchmarks.fit_expert.lessons import PLANS
from benchmarks.fit_expert.practice import KINDS, Practice
from solver import Rules, deal
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states, encode
from solver.players.expert.features import FEATURE_COUNT, describe
from solver.players.expert.network import SURE, choose_head, fitted_network, read_network, score
from solver.players.expert.planner import Planner

STEPS = 24


@pytest.mark.parametrize("kind", KINDS[:4], ids=lambda kind: kind.name)
def test_lessons_compare_plans_whose_targets_bear_out_the_shipped_value(kind):
    practice = Practice(kind, fitted_network(), seed=1)
    practice.play(0)
    lessons, rows = practice.lessons, practice.lessons.tally.rows
    assert lessons.patterns[: lessons.ends[rows - 1]].max() < FEATURE_COUNT
    assert set(np.unique_counts(lessons.firsts[:rows]).counts) == set(range(1, PLANS + 1))
    taken, errors = lessons.guesses[:rows] >= 0, lessons.targets[:rows] - lessons.guesses[:rows]
    assert abs(errors[taken].mean()) < 0.04
    # With a card each, rivals would differ from the plan taken by √2 times its luck.
    paired = np.flatnonzero(taken & (lessons.firsts[:rows] < np.arange(rows)))
    assert (lessons.targets[paired] - lessons.targets[paired - 1]).std() < errors[paired].std()


@pytest.fixture(scope="module")
def command():
    pytest.importorskip("torch", reason="the fit needs the extra `fit`")
    from benchmarks.fit_expert import __main__

    return __main__


class InTurn:
    map = staticmethod(map)


@pytest.fixture(scope="module")
def fit(command, tmp_path_factory):
    """A short fit on one thread, and its checkpoint from two steps before the end."""
    fit, checkpoint = command.Fit(STEPS, seed=3), tmp_path_factory.mktemp("fit") / "fit.pt"
    while fit.step < STEPS:
        if fit.step == STEPS - 2:
            fit.save(checkpoint)
        fit.take_step(InTurn)
    return fit, checkpoint


def test_a_resumed_fit_ends_in_the_same_weights(command, fit, tmp_path):
    whole, checkpoint = fit
    whole.write(tmp_path / "whole.npz")
    options = [checkpoint, "--seed", 3, "--steps", STEPS, "--out", tmp_path / "resumed.npz"]
    command.main([*map(str, options)], standalone_mode=False)
    networks = (read_network(tmp_path / name) for name in ("whole.npz", "resumed.npz"))
    assert all(map(np.array_equal, *networks))
    with pytest.raises(command.click.UsageError, match="another fit"):
        command.Fit(STEPS, seed=4).resume(checkpoint)


def expert_with(fit, rules):
    fit.model.copy_into(fit.network, fit.model.patterns())
    expert = Planner(rules, 0)
    expert.work = expert.work._replace(network=fit.network)
    return expert


def test_a_short_fit_plays_better_than_none(command, fit):
    states = dealt_states(own_deals(np.arange(600)), Rules())
    fits = command.Fit(STEPS, seed=3), fit[0]
    before, after = (expert_with(each, Rules()).play_out(states, 0).mean() for each in fits)
    assert after > before + 0.04


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1, passes=2)], ids=str)
def test_the_model_gives_the_compiled_value(fit, rules):
    model, expert = fit[0].model, expert_with(fit[0], rules)
    node = expert.route(encode(deal(1).observe(stock_known=True), rules)).node()
    rows = expert.work.rows[: describe(expert.work, node)].tolist()
    first = model.patterns().detach()[rows].sum(0, keepdim=True)
    chance = model.log_odds(first, choose_head(expert.work, node)).sigmoid().item()
    assert score(expert.work, node, 0.0) / SURE == pytest.approx(chance, abs=0.01)
