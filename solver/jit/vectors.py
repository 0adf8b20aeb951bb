"""A weighted sum of rows, in vector registers.

Numba would keep the sum in memory, as it cannot tell that the arrays do not overlap. The terms are
added in a fixed order and nothing is fused, so every machine gets the same result.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indexes = NDArray[np.int32]

WIDTH = 64  # Of a row.
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_LANE, _WORD = ir.IntType(32), ir.IntType(64)


def sum_rows(total: Floats, table: Floats, rows: Indexes, scales: Floats, count: int) -> None:
    """Set `total` to the sum of `count` of the table's rows, at least one, each times its scale."""
    total[:WIDTH] = (table[rows[:count]] * scales[:count, None]).sum(axis=0)


@type_callable(sum_rows)  # type: ignore[untyped-decorator]
def _type_sum(_context: Any) -> Any:
    return lambda total, table, rows, scales, count: types.none


@lower_builtin(sum_rows, *[types.Array] * 4, types.Integer)  # type: ignore[untyped-decorator]
def _emit_sum(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    arrays = zip(signature.args[:4], values[:4], strict=True)
    total, table, rows, scales = (
        context.make_array(t)(context, builder, v).data for t, v in arrays
    )
    vectors, zeros = builder.bitcast(table, _VECTOR.as_pointer()), ir.Constant(_VECTOR, None)
    before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    index, running = builder.phi(_WORD), builder.phi(_VECTOR)
    row, scale = (builder.load(builder.gep(data, [index])) for data in (rows, scales))
    scale = builder.insert_element(zeros, scale, _LANE(0))
    scale = builder.shuffle_vector(scale, scale, ir.Constant(ir.VectorType(_LANE, WIDTH), None))
    term = builder.fmul(builder.load(builder.gep(vectors, [row]), align=4), scale)
    summed, following = builder.fadd(running, term), builder.add(index, _WORD(1))
    for variable, first, later in ((index, _WORD(0), following), (running, zeros, summed)):
        variable.add_incoming(first, before)
        variable.add_incoming(later, loop)
    builder.cbranch(builder.icmp_signed("<", following, values[4]), loop, after)
    builder.position_at_end(after)
    builder.store(summed, builder.bitcast(total, _VECTOR.as_pointer()), align=4)
    return context.get_dummy_value()
