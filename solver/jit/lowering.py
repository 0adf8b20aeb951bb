"""The LLVM code that Numba writes for the functions of `intrinsics.py` and `vectors.py`."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.extending import lower_builtin, type_callable

from solver.jit import intrinsics
from solver.jit.vectors import WIDTH, sum_rows

_LANE, _WORD, _FALSE = ir.IntType(32), ir.IntType(64), ir.IntType(1)(0)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def _left_to_target(name: str, *attributes: str) -> Callable[..., Any]:
    """Call a function that `emit.py` defines, once the processor is known."""
    binding.add_symbol(name, 1)  # Numba wants an address for it, but never runs the code.

    def emit(builder: Any, *values: Any) -> Any:
        if name not in builder.module.globals:
            declared = ir.Function(
                builder.module, ir.FunctionType(_WORD, [_WORD] * len(values)), name
            )
            set.update(declared.attributes, attributes)  # `add` knows only LLVM's older attributes.
        return builder.call(builder.module.globals[name], values)

    return emit


def _lower_as(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """In kernels, replace calls of a function of integers with `emit(builder, *integers)`."""
    count = function.__code__.co_argcount
    typers = [lambda: types.int64, lambda a: types.int64, lambda a, b: types.int64]
    type_callable(function)(lambda _context: typers[count])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, v, t, types.int64) for v, t in typed))

    lower_builtin(function, *[types.Number] * count)(lower)


_PURE = "readnone", "nounwind", "willreturn"
_lower_as(intrinsics.popcount, lambda builder, mask: builder.ctpop(mask))
_lower_as(intrinsics.lowest, lambda builder, mask: builder.cttz(mask, _FALSE))
_lower_as(intrinsics.highest, lambda builder, m: builder.sub(_WORD(63), builder.ctlz(m, _FALSE)))
_lower_as(intrinsics.wrapping_mul, lambda builder, a, b: builder.mul(a, b))
_lower_as(intrinsics.wrapping_add, lambda builder, a, b: builder.add(a, b))
_lower_as(intrinsics.shift_right, lambda builder, word, count: builder.lshr(word, count))
_lower_as(intrinsics.wide, lambda builder, value: value)
_lower_as(intrinsics.deposit, _left_to_target("klondike_deposit", *_PURE))
_lower_as(intrinsics.extract, _left_to_target("klondike_extract", *_PURE))
_lower_as(intrinsics.nanoseconds, _left_to_target("klondike_nanoseconds", "nounwind"))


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
