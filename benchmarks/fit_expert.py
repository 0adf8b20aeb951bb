"""Fit the expert's network by self-play, and write it into the package.

    python -m benchmarks.fit_expert --games N [--fresh]

Each round plays some games of every kind with the weights so far, gives each node that they record
a TD(λ) target, and takes some steps of RMSprop on the recent rounds.
"""

import time
from pathlib import Path
from typing import NamedTuple

import click
import numba
import numpy as np

from solver.engine.shuffle import own_deals
from solver.engine.state import TAKE_BACK, dealt_states
from solver.engine.stock import ALL_SLOTS
from solver.game.rules import Rules
from solver.jit.vectors import WIDTH
from solver.players.expert.features import FEATURE_COUNT
from solver.players.expert.network import (
    BIAS,
    FIRST_SCORE_HEAD,
    NETWORK,
    OUTPUT,
    ROW_COUNT,
    SURE,
    blank_network,
    heads_of,
    read_network,
    write_network,
)
from solver.players.expert.node import MAX_FEATURES, new_workspace, spare_moves
from solver.players.expert.plans import QUICK_BREADTH, QUICK_NODES
from solver.players.expert.playouts import new_log, play_games

FIRST_DEAL = 10**12  # Far from any deal that is used to measure the player.
BATCH, MEMORY = 2048, 1_000_000  # Nodes.
REPLAYS = 2  # How often a node is learnt from, on average.
TRACE = 0.6  # λ
SCORE_WEIGHT = 2.5  # The errors of a score are about this much smaller than those of a chance.
WITHOUT_TAKE_BACKS, STOCK_KNOWN = 0.08, 0.15


class Practice(NamedTuple):
    """A kind of game, and how many a round has. Each round takes the next of its rule sets."""

    name: str
    games: int
    rules: list[Rules]
    for_score: bool = False


HOUSES = [("any", "alternate"), ("any", "same-suit"), ("king", "same-suit"), ("none", "any-suit")]
HOUSES += [("any", "alternate"), ("king", "any-suit"), ("none", "alternate"), ("any", "any-suit")]
PRACTICE = [
    Practice("draw 3", 420, [Rules()]),
    Practice("draw 1", 150, [Rules(draw=1)]),
    Practice("draws", 50, [Rules(draw=draw) for draw in (2, 4, 2, 5, 2, 7)]),
    Practice("3 passes", 480, [Rules(passes=3)]),
    Practice("passes", 30, [Rules(draw=d, passes=p) for d in (3, 2, 3, 4) for p in (2, 4, 5, 8)]),
    Practice("passes, 1", 110, [Rules(draw=1, passes=p) for p in (3, 1, 3, 2, 3, 5, 3, 8)]),
    Practice("clock", 100, [Rules(clock=clock) for clock in (300, 240, 300, 400, 300)]),
    Practice("clock, 1", 130, [Rules(draw=1, clock=clock) for clock in (300, 420, 300, 300, 600)]),
    Practice("Vegas", 60, [Rules(passes=p) for p in (3, 3, 3, 1, 3, 3, 3, None)], True),
    Practice("Vegas, 1", 380, [Rules(draw=1, passes=1)], True),
    Practice("score, 1", 10, [Rules(draw=1, passes=p) for p in (2, 3, None)], True),
    Practice("house", 75, [Rules(draw=d, spaces=s, build=b) for d in (3, 3, 1) for s, b in HOUSES]),
]
ROUND = sum(practice.games for practice in PRACTICE)
compiled = numba.njit(fastmath=True, error_model="numpy", cache=True)


@compiled
def td_targets(values, ends, results):
    """A node's target is the value of the best next plan, plus λ times the next plan's error.

    It is given as a share of what the node is not yet sure of.
    """
    targets = np.empty(ends[-1], np.float32)
    for game in range(len(ends)):
        target = results[game]
        for row in range(ends[game] - 1, (ends[game - 1] if game else 0) - 1, -1):
            taken, best, sure = values[row]
            targets[row] = min(max((target - sure) / max(1 - sure, 1e-6), 0), 1)
            target = best + TRACE * (target - taken)
    return targets


@compiled
def first_layer(table, patterns):
    sums = np.zeros((len(patterns), table.shape[1]), np.float32)
    for plan in range(len(patterns)):
        total = sums[plan]
        for index in range(2, 2 + patterns[plan, 1]):
            row = table[patterns[plan, index]]
            for unit in range(len(total)):
                total[unit] += row[unit]
    return sums


@compiled
def spread(gradient, touched, patterns, slopes):
    """Add each plan's slope to the gradient of every one of its patterns."""
    for plan in range(len(patterns)):
        slope = slopes[plan]
        for index in range(2, 2 + patterns[plan, 1]):
            touched[patterns[plan, index]] = True
            row = gradient[patterns[plan, index]]
            for unit in range(len(slope)):
                row[unit] += slope[unit]


@compiled
def descend(table, gradient, squares, touched, rate):
    """A step of RMSprop on the rows in use. Its floor keeps rare patterns' steps small."""
    for index in np.flatnonzero(touched):
        row, slope, square = table[index], gradient[index], squares[index]
        for unit in range(len(row)):
            square[unit] += np.float32(0.01) * (slope[unit] * slope[unit] - square[unit])
            row[unit] -= rate * slope[unit] / np.sqrt(square[unit] + np.float32(0.01))
            slope[unit] = 0
    touched[:] = False


class Learner:
    """Gradient descent on the cross-entropy of a network, which it changes in place."""

    def __init__(self, table):
        self.table = table
        self.gradient, self.squares = np.zeros_like(table), np.zeros_like(table)
        self.touched = np.zeros(ROW_COUNT, np.bool_)

    def step(self, patterns, targets, rate):
        """Learn from one batch."""
        first = first_layer(self.table, patterns)
        slopes = np.empty_like(first)
        for head in np.unique(patterns[:, 0]):
            rows = np.flatnonzero(patterns[:, 0] == head)
            slopes[rows] = self._through_head(head, first[rows], targets[rows])
        spread(self.gradient, self.touched, patterns, slopes)
        self.touched[FEATURE_COUNT:] = True
        descend(self.table, self.gradient, self.squares, self.touched, np.float32(rate))

    def _through_head(self, head, first, targets):
        """Set a head's gradient, and return the slopes of the first layer."""
        layers, gradient = heads_of(self.table)[head], heads_of(self.gradient)[head]
        active = np.maximum(first, 0)
        second = np.maximum(active @ layers[:BIAS] + layers[BIAS], 0)
        error = 0.5 + 0.5 * np.tanh(0.5 * (first[:, head] + second @ layers[OUTPUT])) - targets
        error *= SCORE_WEIGHT if head >= FIRST_SCORE_HEAD else 1
        back = np.outer(error, layers[OUTPUT]) * (second > 0)
        gradient[OUTPUT], gradient[BIAS] = error @ second, back.sum(axis=0)
        gradient[:BIAS] = active.T @ back
        slopes = (back @ layers[:BIAS].T) * (first > 0)
        slopes[:, head] += error
        return slopes


class Memory:
    """The most recent nodes, with their targets."""

    def __init__(self):
        self.patterns = np.zeros((MEMORY, 2 + MAX_FEATURES), np.uint16)
        self.targets = np.zeros(MEMORY, np.float32)
        self.added = 0

    def add(self, patterns, targets):
        rows = (self.added + np.arange(len(targets))) % MEMORY
        self.patterns[rows], self.targets[rows] = patterns[: len(targets)], targets
        self.added += len(targets)

    def batch(self, rng):
        """Nodes from the last quarter of all so far, or as much of it as is kept."""
        span = min(max(self.added // 4, BATCH), self.added, MEMORY)
        rows = (self.added - 1 - rng.integers(span, size=BATCH)) % MEMORY
        return self.patterns[rows], self.targets[rows]


class SelfPlay:
    """Rounds of play and learning, which change a network in place."""

    def __init__(self, table, seed):
        self.rng, self.next_deal = np.random.default_rng(seed), FIRST_DEAL * (seed + 1)
        self.learner, self.memory = Learner(table), Memory()
        self.work, self.rounds = new_workspace(table, QUICK_NODES), 0
        self.logs = [new_log(practice.games) for practice in PRACTICE]

    def round(self, rate):
        """Return the mean result of each kind of game."""
        before = self.memory.added
        results = [self.play(*each) for each in zip(PRACTICE, self.logs, strict=True)]
        for _ in range(REPLAYS * (self.memory.added - before) // BATCH):
            self.learner.step(*self.memory.batch(self.rng), rate)
        self.rounds += 1
        return results

    def play(self, practice, log):
        games, rules = practice.games, practice.rules[self.rounds % len(practice.rules)]
        states = dealt_states(own_deals(self.next_deal + np.arange(games)), rules)
        self.next_deal += games
        states[:, TAKE_BACK] = self.rng.random(games) >= WITHOUT_TAKE_BACKS
        unseen = np.where(self.rng.random(games) < STOCK_KNOWN, 0, ALL_SLOTS)
        self.work.status.spare = spare_moves(rules.max_moves, 0, rules.draw)
        self.work.status.for_score = practice.for_score
        scores = np.zeros(games, np.int64)
        play_games(self.work, states, unseen, QUICK_BREADTH, scores, log)
        self.memory.add(log.patterns, td_targets(log.values, log.ends, scores / SURE))
        return scores.mean() / SURE


def fresh_network(rng):
    table = blank_network()
    table[:FEATURE_COUNT] = rng.normal(0, 0.002, (FEATURE_COUNT, WIDTH))
    table[FEATURE_COUNT:] = rng.normal(0, WIDTH**-0.5, (ROW_COUNT - FEATURE_COUNT, WIDTH))
    heads_of(table)[:, BIAS] = 0
    return table


@click.command(help=__doc__.splitlines()[0])
@click.option("--games", type=click.IntRange(ROUND), required=True, help="Games to play.")
@click.option("--fresh", is_flag=True, help="Start from nothing, instead of from the package's.")
@click.option("--rate", default=0.001, help="The first learning rate. It falls evenly to zero.")
@click.option("--seed", default=0, help="Chooses the deals and all other chance.")
@click.option("--out", default=NETWORK, type=Path, help="Where to write, if not into the package.")
def main(games, fresh, rate, seed, out):
    table = fresh_network(np.random.default_rng(seed)) if fresh else read_network(NETWORK)
    play, rounds, results = SelfPlay(table, seed), games // ROUND, []
    click.echo("Per cent of games won while exploring, or of cards home if playing for the score")
    click.echo("".join(f"{name:>10}" for name in ("games", "CPU s", *(p.name for p in PRACTICE))))
    for done in range(1, rounds + 1):
        results.append(play.round(rate * (1 - (done - 1) / rounds)))
        if done % max(rounds // 20, 1) == 0 or done == rounds:
            write_network(out, table)
            means = "".join(f"{100 * mean:10.1f}" for mean in np.mean(results, axis=0))
            click.echo(f"{done * ROUND:10,}{time.process_time():10.0f}{means}")
            results = []


if __name__ == "__main__":
    main()
