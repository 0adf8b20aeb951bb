"""The LLVM code that Numba writes for the functions of `intrinsics.py` and `vectors.py`."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.extending import lower_builtin, type_callable

from solver.jit import intrinsics
from solver.jit.vectors import WIDTH, sum_rows, weigh_rows

_LANE, _WORD, _FALSE = ir.IntType(32), ir.IntType(64), ir.IntType(1)(0)
_FLOATS, _SHORTS = (ir.VectorType(lane, WIDTH) for lane in (ir.FloatType(), ir.IntType(16)))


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


def _lower_sum(function: Callable[..., Any], vector: Any, term: Callable[..., Any]) -> None:
    """In kernels, replace calls of a function of `vectors.py` with a loop that adds its terms."""
    type_callable(function)(lambda _context: lambda total, table, each, count: types.none)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[:3], values[:3], strict=True)
        total, table, each = (context.make_array(t)(context, builder, v).data for t, v in arrays)
        before, loop, after = builder.block, *(builder.append_basic_block() for _ in range(2))
        rows = builder.bitcast(table, vector.as_pointer())
        builder.branch(loop)
        builder.position_at_end(loop)
        index, running = builder.phi(_WORD), builder.phi(vector)
        added = term(builder, rows, index, builder.load(builder.gep(each, [index])))
        summed = (builder.fadd if vector is _FLOATS else builder.add)(running, added)
        following = builder.add(index, _WORD(1))
        for variable, first, later in ((index, 0, following), (running, None, summed)):
            variable.add_incoming(variable.type(first), before)
            variable.add_incoming(later, loop)
        builder.cbranch(builder.icmp_signed("<", following, values[3]), loop, after)
        builder.position_at_end(after)
        floats = summed if vector is _FLOATS else builder.sitofp(summed, _FLOATS)
        builder.store(floats, builder.bitcast(total, _FLOATS.as_pointer()), align=4)
        return context.get_dummy_value()

    lower_builtin(function, *[types.Array] * 3, types.Integer)(lower)


def _chosen_row(builder: Any, rows: Any, _index: Any, chosen: Any) -> Any:
    return builder.load(builder.gep(rows, [chosen]), align=2)


def _scaled_row(builder: Any, rows: Any, index: Any, scale: Any) -> Any:
    scales = builder.insert_element(_FLOATS(None), scale, _LANE(0))
    scales = builder.shuffle_vector(scales, scales, ir.VectorType(_LANE, WIDTH)(None))
    return builder.fmul(builder.load(builder.gep(rows, [index]), align=4), scales)


_lower_sum(sum_rows, _SHORTS, _chosen_row)
_lower_sum(weigh_rows, _FLOATS, _scaled_row)
