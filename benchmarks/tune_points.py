"""Fit the points of the `tuned` player by self-play, and write them into the package.

    python -m benchmarks.tune_points [--steps N] [--fresh] [GAME ...]

The learner picks moves by a softmax of their scores, plays each deal several times, and shifts the
points towards the plays that won (REINFORCE with the deal's mean as baseline, and Adam). It uses
deals from 10¹² on, which no published figure does.
"""

import json
import math
import time
from typing import Any, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards
from solver.engine.rng import mix
from solver.engine.shuffle import own_deals
from solver.engine.state import State, deal_into, is_won
from solver.game.rules import Rules
from solver.jit import Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, wide
from solver.players.rule_based import tuned
from solver.players.rule_based.board_masks import pick
from solver.players.rule_based.move_features import Feature
from solver.players.rule_based.referee import STUCK, CompiledReferee, new_referee, play_out

Floats = NDArray[np.float64]

FIRST_DEAL = 10**12
DEALS_A_STEP, PLAYS_A_DEAL = 300, 4
UNIT = 100  # Points that make a move e times as likely.
_GRAIN = 1 << 30
RULES = {
    "draw 3": [Rules(draw=3)],
    "draw 1": [Rules(draw=1)],
    "draw 3, passes": [Rules(draw=3, passes=3)],
    "draw 1, passes": [Rules(draw=1, passes=3), Rules(draw=1, passes=1)],
    "draw 3, clock": [Rules(draw=3, clock=300)],
    "draw 1, clock": [Rules(draw=1, clock=300)],
}


class Learner(NamedTuple):
    memory: Words
    policy: tuned.TunedPolicy
    odds: Floats
    slope: Floats  # Of the log-probability of one play, by kind and feature.


@inline
def _add(slope: Floats, policy: tuned.TunedPolicy, index: int, amount: float) -> None:
    row, features = slope[tuned.kind_of(wide(policy.options[index]))], wide(policy.features[index])
    while features:
        row[lowest(features)] += amount
        features &= features - 1


@routine
def _sample(view: State, learner: Learner) -> int:
    policy, odds = learner.policy, learner.odds
    count = tuned.score_options(view, policy)
    if count < 2:
        return tuned.commit(policy, 0) if count else STUCK
    total = 0.0
    for index in range(count):
        odds[index] = math.exp((policy.scores[index] - policy.scores[0]) / UNIT)
        total += odds[index]
    left, chosen = total * pick(learner.memory, _GRAIN) / _GRAIN, 0
    while chosen < count - 1 and left >= odds[chosen]:
        left -= odds[chosen]
        chosen += 1
    for index in range(count):
        amount = (index == chosen) - odds[index] / total
        if abs(amount) > 1e-3:
            _add(learner.slope, policy, index, amount)
    return tuned.commit(policy, chosen)


@kernel
def _play(
    learner: Learner, referee: CompiledReferee, deals: Cards, seed: int, slopes: Floats, won: Any
) -> None:
    for play in range(len(won)):
        deal_into(referee.deal, referee.blank, deals[play // PLAYS_A_DEAL])
        one = Learner(learner.memory, learner.policy, learner.odds, slopes[play])
        play_out(_sample, one, referee, referee.deal, mix(seed + play))
        won[play] = is_won(referee.seen)


def gradient(
    policy: tuned.TunedPolicy, referee: CompiledReferee, step: int
) -> tuple[Floats, float]:
    """The slope of the win rate by kind and feature, and the win rate, on one step's deals."""
    first = FIRST_DEAL + step * DEALS_A_STEP
    won = np.zeros(DEALS_A_STEP * PLAYS_A_DEAL)
    slopes = np.zeros((len(won), *policy.points.shape[1:]))
    learner = Learner(policy.memory, policy, np.zeros(len(policy.options)), slopes[0])
    _play(
        learner, referee, own_deals(np.arange(first, first + DEALS_A_STEP)), first * 8, slopes, won
    )
    by_deal = won.reshape(-1, PLAYS_A_DEAL)
    gain = (by_deal - by_deal.mean(axis=1, keepdims=True)).ravel()
    return np.einsum("p,pks->ks", gain, slopes) / len(won), float(won.mean())


def fit(points: Words, game: str, steps: int, rate: float) -> None:
    """Improve one game's points in place. Steps take turns at the stock known and unseen."""
    policy = tuned.new_policy(clock="clock" in game)._replace(points=points)
    referees = [new_referee(rules, known) for rules in RULES[game] for known in (False, True)]
    row = points[tuned.GAMES.index(game)]
    exact, mean, square = row.astype(float), np.zeros(row.shape), np.zeros(row.shape)
    rates = []
    for step in range(steps):
        slope, won = gradient(policy, referees[step % len(referees)], step + steps * 1000)
        mean += 0.1 * (slope - mean)
        square += max(0.01, 1 / (step + 1)) * (slope**2 - square)
        exact += rate * min(1, 2 - 2 * step / steps) * mean / (np.sqrt(square) + 1e-5)
        row[:] = exact.round()
        rates.append(won)
        if len(rates) == 100:
            click.echo(
                f"{game}: step {step + 1}, {np.mean(rates):.1%}, {time.process_time():.0f} s"
            )
            rates.clear()


def save(points: Words) -> None:
    """Write the points with one line for each feature."""
    lines = [
        f'  "{feature.name.lower()}": '
        + json.dumps(dict(zip(tuned.GAMES, points[:, :, feature].tolist(), strict=True)))
        for feature in Feature
    ]
    head = f'{{"version": 1, "kinds": {json.dumps(tuned.KINDS)}, "points": {{\n'
    tuned.POINTS_FILE.write_text(head + ",\n".join(lines) + "\n}}\n", "utf-8")


@click.command(help=__doc__)
@click.argument("games", nargs=-1, type=click.Choice(tuned.GAMES))
@click.option("--steps", default=1000, help="Steps for each game.")
@click.option("--rate", default=20.0, help="The largest step, in points.")
@click.option("--fresh", is_flag=True, help="Start every game from no points at all.")
def main(games: tuple[str, ...], steps: int, rate: float, fresh: bool) -> None:
    if fresh:
        save(np.zeros((len(tuned.GAMES), len(tuned.KINDS), len(Feature)), np.int64))
    points = tuned.load_points().copy()
    for game in games or tuned.GAMES:
        fit(points, game, steps, rate)
        save(points)


if __name__ == "__main__":
    main()
