"""Fitting points by self-play: REINFORCE, with a deal's mean result as its baseline, and Adam.

The learner picks each move by a softmax of the scores, plays every deal several times, and shifts
the points towards the plays that did best.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import PACK_SIZE, Cards
from solver.engine.shuffle import own_deals
from solver.engine.state import State, cards_home, deal_into
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, wide
from solver.players.interface import Terms
from solver.players.rule_based import tuned
from solver.players.rule_based.board_masks import pick
from solver.players.rule_based.points import MAX_POINTS, SCALE, Points, Weight
from solver.players.rule_based.referee import (
    STUCK,
    CompiledReferee,
    game_rng,
    new_referee,
    play_out,
)

Reals = NDArray[np.float64]

FIRST_DEAL = 10**12  # Far from any deal that a player is measured on.
DEALS_A_STEP, PLAYS_A_DEAL = 300, 4
_RATE = 0.2  # The largest change in a step, as a share of the temperature.
_RARE = 0.02  # Fewer wins than this share teach too little, so cards home stand in for them.
# A move's odds against the best one, by its shortfall in sixteenths of the temperature.
_NOTCHES = 16
_ODDS = np.array([int(2**24 * 0.9394**notch) for notch in range(10 * _NOTCHES)] + [0], np.int64)


class Learner(NamedTuple):
    memory: Words
    policy: tuned.TunedPolicy
    temperature: int  # The points that make a move e times as likely.
    odds: Words  # Of each option.
    slope: Rows[Reals]  # Of the log-probability of one play, by kind and question.


def fit(
    start: Points,
    free: Sequence[Weight],
    terms: Terms,
    steps: int,
    *,
    for_score: bool,
    on_step: Callable[[], object],
) -> Points:
    """The points with those that are `free` fitted, for wins or else for cards home."""
    table, (questions, kinds) = start.table(terms.rules), np.transpose(free)
    policy, referee = tuned.new_policy(table), new_referee(terms.rules, terms.stock_known)
    # In step with the size of the points at the start, so that any scale of them fits alike.
    size = np.sqrt(np.mean(table[table != 0] ** 2)) if table.any() else 500 * SCALE
    temperature, odds = max(int(size / 5), 100), np.zeros_like(policy.options)
    grain = 10 ** round(np.log10(temperature) - 2)
    exact, mean, square = table[kinds, questions].astype(float), 0.0, 0.0
    for step in range(steps):
        deals = own_deals(FIRST_DEAL + step * DEALS_A_STEP + np.arange(DEALS_A_STEP))
        home = np.zeros((DEALS_A_STEP, PLAYS_A_DEAL), np.int64)
        slopes = np.zeros((home.size, *table.shape))
        learner = Learner(policy.memory, policy, temperature, odds, slopes[0])
        _play_all(learner, referee, deals, terms.seed, slopes, home.ravel())
        won = home == PACK_SIZE
        result = home / PACK_SIZE if for_score or won.mean() < _RARE else won
        gain = (result - result.mean(axis=1, keepdims=True)).ravel()
        slope = np.einsum("p,pkq->kq", gain, slopes)[kinds, questions] / len(gain)
        mean += 0.1 * (slope - mean)
        square += max(0.01, 1 / (step + 1)) * (slope**2 - square)
        rate = _RATE * temperature * min(1, 2 - 2 * step / steps)
        exact += rate * mean / (np.sqrt(square) + 1e-5)
        rounded = np.rint(exact / grain) * grain
        table[kinds, questions] = rounded.clip(-MAX_POINTS * SCALE, MAX_POINTS * SCALE)
        on_step()
    return start.changed(dict(zip(free, table[kinds, questions].tolist(), strict=True)))


@kernel
def _play_all(
    learner: Learner,
    referee: CompiledReferee,
    deals: Rows[Cards],
    seed: int,
    slopes: Rows[Rows[Reals]],
    home: Words,
) -> None:
    memory, policy, temperature, odds, _ = learner
    for play in range(len(home)):
        deal = deals[play // PLAYS_A_DEAL]
        deal_into(referee.deal, referee.blank, deal)
        one = Learner(memory, policy, temperature, odds, slopes[play])
        play_out(_sample, one, referee, game_rng(seed, deal) ^ play, 0)
        home[play] = cards_home(referee.seen)


@routine
def _sample(view: State, learner: Learner) -> int:
    policy, odds = learner.policy, learner.odds
    count = tuned.score_options(view, policy)
    if count < 2:
        return tuned.commit(policy, 0) if count else STUCK
    best, total = policy.scores[tuned.best_option(policy, count)], 0
    for index in range(count):
        notch = (best - policy.scores[index]) * _NOTCHES // learner.temperature
        odds[index] = _ODDS[min(notch, len(_ODDS) - 1)]
        total += odds[index]
    left, chosen = pick(learner.memory, total), 0
    while left >= odds[chosen]:
        left -= odds[chosen]
        chosen += 1
    for index in range(count):
        if odds[index] and odds[index] != total:
            _add_slope(learner, index, (index == chosen) - odds[index] / total)
    return tuned.commit(policy, chosen)


@inline
def _add_slope(learner: Learner, index: int, amount: float) -> None:
    row = learner.slope[tuned.kind_of(wide(learner.policy.options[index]))]
    features = wide(learner.policy.features[index])
    while features:
        row[lowest(features)] += amount
        features &= features - 1
