"""The fitted value of a node: its chance of a win, or the share of the pack that will get home.

The network has a row of `WIDTH` weights for each pattern of `features`, and a head for each kind
of game. A head is a hidden layer, its bias and an output layer.

    first = sum of the node's rows
    log-odds = first[head] + relu(relu(first) @ hidden + bias) @ output

Playing for the score, the odds are those of a card that is not yet home getting there.
`benchmarks/fit_expert/` writes `network.npz`.
"""

from functools import cache
from pathlib import Path

import numpy as np

from solver.engine.cards import PACK_SIZE
from solver.jit import inline, routine
from solver.jit.intrinsics import popcount
from solver.jit.vectors import WIDTH, sum_rows, weigh_rows
from solver.players.expert.features import FEATURE_COUNT, describe
from solver.players.expert.node import Network, PlanNode, PlanWorkspace, passes_are_few

HEAD_COUNT, FIRST_SCORE_HEAD = 6, 4
BIAS, OUTPUT, HEAD_SIZE = range(WIDTH, WIDTH + 3)  # Rows of a head, after its hidden layer.
UNIT = np.float32(1 / 512)  # The patterns' weights are whole multiples of this.

SURE = PACK_SIZE << 34  # The score of a win. A score is a value in these units.
_MAX_ODDS = 15.0

_ZERO = np.float32(0)


@inline
def choose_head(work: PlanWorkspace, node: PlanNode) -> int:
    """Two each for many passes, few passes and the score. The odd ones are for draw 1."""
    passes = 2 if passes_are_few(node, work.status.draw) else 0
    return (FIRST_SCORE_HEAD if work.status.for_score else passes) + (work.status.draw == 1)


@inline
def sure_score(work: PlanWorkspace, node: PlanNode) -> int:
    """The score of giving up at this node."""
    return popcount(node.home) * (SURE // PACK_SIZE) if work.status.for_score else 0


@routine
def score(work: PlanWorkspace, node: PlanNode, cost: float) -> int:
    """The score of a node, with `cost` taken from its log-odds."""
    sure = sure_score(work, node)
    if node.spare < 0:
        return sure
    head, first, second = choose_head(work, node), work.layers[0], work.layers[1]
    layers = work.network.heads[head]
    sum_rows(first, work.network.patterns, work.rows, describe(work, node))
    even, odd, output = first[head] * UNIT, _ZERO, layers[OUTPUT]
    for unit in range(WIDTH):
        first[unit] = max(first[unit], _ZERO) * UNIT
    weigh_rows(second, layers, first, WIDTH + 1)  # Past `WIDTH`, `first` stays 1.
    for unit in range(WIDTH):
        second[unit] = max(second[unit], _ZERO) * output[unit]
    for unit in range(0, WIDTH, 2):
        even += second[unit]
        odd += second[unit + 1]
    odds = min(max(even + odd - cost, -_MAX_ODDS), _MAX_ODDS)
    return sure + int((SURE - sure) * _chance_of(odds))


@inline
def _chance_of(log_odds: float) -> float:
    """It avoids `exp`, whose last digit can vary."""
    odds_against = 1.0 - log_odds / 4096.0
    for _ in range(12):
        odds_against *= odds_against
    return 1.0 / (1.0 + odds_against)


NETWORK = Path(__file__).with_name("network.npz")
_VERSION = 3
_CACHE_LINE = 64


@cache
def fitted_network() -> Network:
    return read_network(NETWORK)


def blank_network() -> Network:
    """Its patterns start on cache lines, so that each takes as few as it can."""
    size = FEATURE_COUNT * WIDTH
    spare = np.zeros(size + _CACHE_LINE, np.int16)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    heads = np.zeros((HEAD_COUNT, HEAD_SIZE, WIDTH), np.float32)
    return Network(spare[start : start + size].reshape(FEATURE_COUNT, WIDTH), heads)


def read_network(path: Path) -> Network:
    network = blank_network()
    with np.load(path) as stored:
        if stored["version"] != _VERSION or len(patterns := stored["patterns"]) != FEATURE_COUNT:
            raise RuntimeError(f"{path} was fitted for another version of the expert")
        network.patterns[:], network.heads[:] = patterns, stored["heads"]
    return network


def write_network(path: Path, network: Network) -> None:
    heads = network.heads.astype(np.float16)
    np.savez_compressed(path, version=_VERSION, patterns=network.patterns, heads=heads)
