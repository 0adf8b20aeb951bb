"""The fitted value of a node: its chance of a win, or the share of the pack that will get home.

The network is one table, `WIDTH` wide. It has a row for each pattern of `features`, and then the
heads: one for each kind of game, made of a hidden layer, its bias and an output layer.

    first = sum of the node's rows
    log-odds = first[head] + relu(relu(first) @ hidden + bias) @ output

Playing for the score, the odds are those of a card that is not yet home getting there.
`benchmarks/fit_expert.py` writes `network.npz`.
"""

from functools import cache
from pathlib import Path

import numpy as np

from solver.engine.cards import PACK_SIZE
from solver.engine.state import UNLIMITED
from solver.jit import inline, routine
from solver.jit.intrinsics import popcount
from solver.jit.vectors import WIDTH, Floats, sum_rows
from solver.players.expert.features import FEATURE_COUNT, describe
from solver.players.expert.node import NO_CLOCK, PlanNode, PlanWorkspace

HEAD_COUNT, FIRST_SCORE_HEAD = 8, 6
BIAS, OUTPUT, HEAD_SIZE = range(WIDTH, WIDTH + 3)  # Rows of a head, after its hidden layer.
ROW_COUNT = FEATURE_COUNT + HEAD_COUNT * HEAD_SIZE

SURE = PACK_SIZE << 34  # The score of a win. A score is a value in these units.
_MAX_ODDS = 15.0

_HEAD_ROWS = np.arange(FEATURE_COUNT, ROW_COUNT, dtype=np.int32).reshape(HEAD_COUNT, HEAD_SIZE)
_ZERO = np.float32(0)


@inline
def choose_head(work: PlanWorkspace, node: PlanNode) -> int:
    """Two each for no limit, a clock, limited passes and the score. The odd ones are for draw 1."""
    limit = 2 if node.recycles != UNLIMITED else 1 if node.spare != NO_CLOCK else 0
    return (FIRST_SCORE_HEAD if work.status.for_score else 2 * limit) + (work.status.draw == 1)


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
    table, head = work.weights, choose_head(work, node)
    ones, first, second = work.layers[0], work.layers[1], work.layers[2]
    sum_rows(first, table, work.rows, ones, describe(work, node))
    even, odd, output = first[head], _ZERO, table[_HEAD_ROWS[head, OUTPUT]]
    for unit in range(WIDTH):
        first[unit] = max(first[unit], _ZERO)
    sum_rows(second, table, _HEAD_ROWS[head], first, WIDTH + 1)  # Past `WIDTH`, `first` stays 1.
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
_VERSION = 2
_STEP = np.float32(1 / 128)  # The patterns' weights are stored as multiples of this.
_CACHE_LINE = 64


@cache
def fitted_weights() -> Floats:
    return read_network(NETWORK)


def blank_network() -> Floats:
    """Its rows start on cache lines, so that each takes as few as it can."""
    size = ROW_COUNT * WIDTH
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(ROW_COUNT, WIDTH)


def heads_of(table: Floats) -> Floats:
    return table[FEATURE_COUNT:].reshape(HEAD_COUNT, HEAD_SIZE, WIDTH)


def read_network(path: Path) -> Floats:
    table = blank_network()
    with np.load(path) as stored:
        if stored["version"] != _VERSION or len(patterns := stored["patterns"]) != FEATURE_COUNT:
            raise RuntimeError(f"{path} was fitted for another version of the expert")
        table[:FEATURE_COUNT], heads_of(table)[:] = patterns * _STEP, stored["heads"]
    return table


def write_network(path: Path, table: Floats) -> None:
    patterns = np.rint(table[:FEATURE_COUNT] / _STEP).astype(np.int16)
    heads = heads_of(table).astype(np.float16)
    np.savez_compressed(path, version=_VERSION, patterns=patterns, heads=heads)
