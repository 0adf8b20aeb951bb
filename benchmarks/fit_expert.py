"""Fit one of the expert's networks by self-play, and write it into the package.

    python -m benchmarks.fit_expert NETWORK --games N [--start NETWORK_OR_FILE]

Each round plays a batch of games with the weights so far, gives every plan taken a TD(λ) target,
and takes some steps of RMSprop on the recent rounds. docs/advice.md has the commands that made
the shipped weights.
"""

import time
from pathlib import Path

import click
import numba
import numpy as np

from solver.engine.shuffle import own_deals
from solver.engine.state import (
    COLUMN_SIZE,
    DRAW_SIZE,
    RECYCLES,
    TAKE_BACK,
    TALON,
    UNLIMITED,
    blank_state,
    deal_into,
)
from solver.game.rules import STOCK_SIZE, Rules
from solver.jit.vectors import WIDTH
from solver.play.expert.network import (
    BIAS,
    HIDDEN_LAYER,
    NETWORKS,
    OUTPUT,
    ROW_COUNT,
    aligned_tables,
    read_network,
    write_network,
)
from solver.play.expert.node import MAX_FEATURES, new_workspace
from solver.play.expert.plans import QUICK_BREADTH, QUICK_NODES, new_log, play_games

FIRST_DEAL = 10**12  # Far from any deal that is used to measure the player.
ROUND, BATCH, MEMORY = 2000, 1024, 1_000_000  # Games, plans and plans.
REPLAYS = 2  # How often a plan is learnt from, on average.
TRACE = 0.5  # λ
WITHOUT_TAKE_BACKS = 0.1

# The draws and recycles that each network practises, each as likely as the others.
PRACTICE = {
    "draw1": ([1], [UNLIMITED]),
    "draw3": ([3], [UNLIMITED]),
    "other1": ([1], [0, 0, 1, 2, 2, 4]),
    "other": ([2, 2, 3, 3, 3, 3, 4, 5, 7], [0, 1, 2, 2, 2, 4, UNLIMITED, UNLIMITED]),
}
compiled = numba.njit(fastmath=True, error_model="numpy", cache=True)


def deal_states(network, first, rng):
    """A round's deals as states, and the slots of each stock that start unseen."""
    deals = own_deals(np.arange(first, first + ROUND))
    model = blank_state(Rules())
    deal_into(model, model.copy(), deals[0])
    places = [column * COLUMN_SIZE + depth for column in range(7) for depth in range(column + 1)]
    states = np.tile(model, (ROUND, 1))
    states[:, places + list(range(TALON, TALON + STOCK_SIZE))] = deals
    draws, recycles = PRACTICE[network]
    states[:, DRAW_SIZE] = rng.choice(draws, ROUND)
    states[:, RECYCLES] = rng.choice(recycles, ROUND)
    states[:, TAKE_BACK] = rng.random(ROUND) >= WITHOUT_TAKE_BACKS
    return states, rng.choice([0, 2**STOCK_SIZE - 1], ROUND)


@compiled
def td_targets(chances, ends, won):
    """A plan's target is the value of the best next plan, plus λ times the next plan's error."""
    targets = np.empty(ends[-1], np.float32)
    for game in range(len(ends)):
        target = 1.0 * won[game]
        for row in range(ends[game] - 1, (ends[game - 1] if game else 0) - 1, -1):
            targets[row] = target
            target = chances[row, 1] + TRACE * (target - chances[row, 0])
    return targets


@compiled
def first_layer(table, patterns):
    sums = np.zeros((len(patterns), table.shape[1]), np.float32)
    for plan in range(len(patterns)):
        total = sums[plan]
        for index in range(1, 1 + patterns[plan, 0]):
            row = table[patterns[plan, index]]
            for unit in range(len(total)):
                total[unit] += row[unit]
    return sums


@compiled
def spread(gradient, touched, patterns, slopes):
    """Add each plan's slope to the gradient of every one of its patterns."""
    for plan in range(len(patterns)):
        slope = slopes[plan]
        for index in range(1, 1 + patterns[plan, 0]):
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
    touched[:HIDDEN_LAYER] = False


class Learner:
    """Gradient descent on the cross-entropy of a network, which it changes in place."""

    def __init__(self, table):
        self.table = table
        self.gradient, self.squares = np.zeros_like(table), np.zeros_like(table)
        self.touched = np.arange(ROW_COUNT) >= HIDDEN_LAYER

    def step(self, patterns, targets, rate):
        """Learn from one batch, and return its mean squared error beforehand."""
        table, gradient = self.table, self.gradient
        first = first_layer(table, patterns)
        active = np.maximum(first, 0)
        second = np.maximum(active @ table[HIDDEN_LAYER:BIAS] + table[BIAS], 0)
        error = 0.5 + 0.5 * np.tanh(0.5 * (first[:, 0] + second @ table[OUTPUT])) - targets
        back = np.outer(error, table[OUTPUT]) * (second > 0)
        gradient[OUTPUT], gradient[BIAS] = error @ second, back.sum(axis=0)
        gradient[HIDDEN_LAYER:BIAS] = active.T @ back
        slopes = (back @ table[HIDDEN_LAYER:BIAS].T) * (first > 0)
        slopes[:, 0] += error
        spread(gradient, self.touched, patterns, slopes)
        descend(table, gradient, self.squares, self.touched, np.float32(rate))
        return float(error @ error) / len(error)


class Memory:
    """The most recent plans, with their targets."""

    def __init__(self):
        self.patterns = np.zeros((MEMORY, 1 + MAX_FEATURES), np.int16)
        self.targets = np.zeros(MEMORY, np.float32)
        self.added = 0

    def add(self, patterns, targets):
        rows = (self.added + np.arange(len(targets))) % MEMORY
        self.patterns[rows], self.targets[rows] = patterns[: len(targets)], targets
        self.added += len(targets)

    def batch(self, rng):
        """Plans from the last quarter of all so far, or as much of it as is kept."""
        span = min(max(self.added // 4, BATCH), self.added, MEMORY)
        rows = (self.added - 1 - rng.integers(span, size=BATCH)) % MEMORY
        return self.patterns[rows], self.targets[rows]


def first_weights(start, rng):
    if start is not None:
        return read_network(NETWORKS.get(start) or Path(start))
    table = np.zeros((ROW_COUNT, WIDTH), np.float32)
    table[:HIDDEN_LAYER] = rng.normal(0, 0.004, (HIDDEN_LAYER, WIDTH))
    table[HIDDEN_LAYER:] = rng.normal(0, WIDTH**-0.5, (ROW_COUNT - HIDDEN_LAYER, WIDTH))
    table[BIAS] = 0
    return table


@click.command(help=__doc__.splitlines()[0])
@click.argument("network", type=click.Choice(list(PRACTICE)))
@click.option("--games", type=click.IntRange(ROUND), required=True, help="Games to play.")
@click.option("--start", help="A network's name or file to start from, instead of from nothing.")
@click.option("--rate", default=0.002, help="The first learning rate. It falls evenly to zero.")
@click.option("--seed", default=0, help="Chooses the deals and all other chance.")
@click.option("--out", type=Path, help="Where to write, instead of into the package.")
def main(network, games, start, rate, seed, out):
    rng = np.random.default_rng(seed)
    weights = aligned_tables(2)
    weights[:] = first_weights(start, rng)
    learner, memory = Learner(weights[0]), Memory()
    work, log, won = new_workspace(weights, QUICK_NODES), new_log(ROUND), np.zeros(ROUND, np.bool_)
    rounds, wins, errors = games // ROUND, [], []
    for done in range(1, rounds + 1):
        states, unseen = deal_states(network, FIRST_DEAL * (seed + 1) + done * ROUND, rng)
        play_games(work, states, unseen, QUICK_BREADTH, won, log)
        targets = td_targets(log.chances, log.ends, won)
        memory.add(log.patterns, targets)
        for _ in range(REPLAYS * len(targets) // BATCH):
            errors.append(learner.step(*memory.batch(rng), rate * (1 - (done - 1) / rounds)))
        weights[1] = weights[0]
        wins.append(won.mean())
        if done % max(rounds // 20, 1) == 0 or done == rounds:
            write_network(out or NETWORKS[network], weights[0])
            click.echo(
                f"{done * ROUND:>9,} games  {np.mean(wins):.1%} won while exploring  "
                f"error {np.mean(errors):.5f}  {time.process_time():.0f} s"
            )
            wins, errors = [], []


if __name__ == "__main__":
    main()
