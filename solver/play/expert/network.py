"""The fitted value: the log-odds of winning from a node that is about to see a card.

A network is one table, `WIDTH` wide: a row for each pattern of `features`, then the hidden layer,
its bias, and the output layer.

    first = sum of the node's rows
    log-odds = first[0] + relu(relu(first) @ hidden + bias) @ output

`benchmarks/fit_expert.py` writes the files in `networks/`.
"""

from functools import cache
from pathlib import Path

import numpy as np

from solver.engine.state import UNLIMITED
from solver.jit import inline
from solver.jit.vectors import WIDTH, Floats, sum_rows
from solver.play.expert.features import FEATURE_COUNT, describe
from solver.play.expert.node import PlanNode, PlanWorkspace

HIDDEN_LAYER = FEATURE_COUNT
BIAS = HIDDEN_LAYER + WIDTH
OUTPUT = BIAS + 1
ROW_COUNT = OUTPUT + 1

UNIT = 1 << 16  # A score is log-odds in these units.
SURE = 30 * UNIT  # The score of a win.

_HIDDEN_ROWS = np.arange(HIDDEN_LAYER, OUTPUT, dtype=np.int32)
_ZERO = np.float32(0)


@inline
def choose_network(node: PlanNode) -> int:
    """0 for unlimited passes with the stock seen, and 1 otherwise."""
    return 0 if node.recycles == UNLIMITED and node.unseen == 0 else 1


@inline
def score(work: PlanWorkspace, node: PlanNode) -> int:
    table = work.weights[choose_network(node)]
    ones, first, second = work.layers[0], work.layers[1], work.layers[2]
    sum_rows(first, table, work.rows, ones, describe(work, node))
    even, odd = first[0], _ZERO
    for unit in range(WIDTH):
        first[unit] = max(first[unit], _ZERO)
    sum_rows(second, table, _HIDDEN_ROWS, first, WIDTH + 1)  # Past `WIDTH`, `first` stays 1.
    for unit in range(0, WIDTH, 2):
        even += max(second[unit], _ZERO) * table[OUTPUT, unit]
        odd += max(second[unit + 1], _ZERO) * table[OUTPUT, unit + 1]
    return min(max(int((even + odd) * UNIT), -SURE // 2), SURE // 2)


@inline
def chance_of(points: int) -> float:
    """The probability that a score stands for. It avoids `exp`, whose last digit can vary."""
    if abs(points) >= SURE:
        return 1.0 if points > 0 else 0.0
    odds_against = 1.0 - points / (UNIT * 4096.0)
    for _ in range(12):
        odds_against *= odds_against
    return 1.0 / (1.0 + odds_against)


NETWORKS = {
    name: Path(__file__).with_name("networks") / f"{name}.npz"
    for name in ("draw1", "draw3", "other1", "other")
}
_VERSION = 1
_STEP = np.float32(1 / 256)  # The patterns' weights are stored as multiples of this.
_CACHE_LINE = 64


@cache
def weights_for(draw: int) -> Floats:
    """The two networks of a draw size, in the order of `choose_network`."""
    names = {1: ("draw1", "other1"), 3: ("draw3", "other")}.get(draw, ("other", "other"))
    tables = aligned_tables(len(names))
    for table, name in zip(tables, names, strict=True):
        table[:] = read_network(NETWORKS[name])
    return tables


def aligned_tables(count: int) -> Floats:
    """Blank networks whose rows start on cache lines, so that each row takes two and not three."""
    size = count * ROW_COUNT * WIDTH
    spare = np.zeros(size + _CACHE_LINE, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(count, ROW_COUNT, WIDTH)


def read_network(path: Path) -> Floats:
    with np.load(path) as stored:
        table: Floats = np.concatenate([stored["patterns"] * _STEP, stored["layers"]])
        if stored["version"] != _VERSION or table.shape != (ROW_COUNT, WIDTH):
            raise RuntimeError(f"{path} was fitted for another version of the expert")
    return table


def write_network(path: Path, table: Floats) -> None:
    patterns = np.rint(table[:HIDDEN_LAYER] / _STEP).astype(np.int16)
    np.savez_compressed(path, version=_VERSION, patterns=patterns, layers=table[HIDDEN_LAYER:])
