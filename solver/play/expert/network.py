"""The fitted value: the log-odds of winning from a node that is about to see a card.

A network is one table, `WIDTH` wide: a row for each pattern of `features`, then the hidden layer,
its bias, and the output layer.

    first = sum of the node's rows
    log-odds = first[0] + relu(relu(first) @ hidden + bias) @ output

`benchmarks/fit_expert.py` writes the files in `networks/`.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from solver.engine.jit import inline
from solver.engine.state import UNLIMITED
from solver.play.expert.features import FEATURE_COUNT, describe
from solver.play.expert.node import WIDTH, Floats, Indexes, PlanNode, PlanWorkspace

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


_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_LANE = ir.IntType(32)


def sum_rows(total: Floats, table: Floats, rows: Indexes, scales: Floats, count: int) -> None:
    """Set `total` to the sum of `count` of the table's rows, each times its scale.

    Kernels keep the sum in vector registers, which Numba cannot tell is safe. The terms are added
    in a fixed order and nothing is fused, so every machine gets the same result.
    """
    total[:WIDTH] = (table[rows[:count]] * scales[:count, None]).sum(axis=0)


@type_callable(sum_rows)  # type: ignore[untyped-decorator]
def _type_sum_rows(_context: Any) -> Any:
    return lambda total, table, rows, scales, count: types.none


@lower_builtin(sum_rows, *[types.Array] * 4, types.Integer)  # type: ignore[untyped-decorator]
def _emit_sum_rows(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    arrays = zip(signature.args[:4], values[:4], strict=True)
    total, table, rows, scales = (
        context.make_array(t)(context, builder, v).data for t, v in arrays
    )
    vectors = builder.bitcast(table, _VECTOR.as_pointer())
    running = cgutils.alloca_once_value(builder, ir.Constant(_VECTOR, None))
    with cgutils.for_range(builder, values[4]) as loop:
        row, scale = (builder.load(builder.gep(data, [loop.index])) for data in (rows, scales))
        scale = builder.insert_element(ir.Constant(_VECTOR, None), scale, _LANE(0))
        scale = builder.shuffle_vector(scale, scale, ir.Constant(ir.VectorType(_LANE, WIDTH), None))
        term = builder.fmul(builder.load(builder.gep(vectors, [row]), align=4), scale)
        builder.store(builder.fadd(builder.load(running), term), running)
    builder.store(builder.load(running), builder.bitcast(total, _VECTOR.as_pointer()), align=4)
    return context.get_dummy_value()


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
