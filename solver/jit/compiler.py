"""Step 1: have Numba compile a kernel to LLVM code that assumes no processor or system."""

from collections.abc import Callable, Iterator
from itertools import count
from types import NoneType
from typing import Any

import numba
from llvmlite import binding
from numba import types
from numba.extending import intrinsic, overload
from numba.np.arrayobj import populate_array

from solver.jit import lowering  # noqa: F401 - Importing it teaches Numba the intrinsics.
from solver.jit.digest import Body, bodies_reached
from solver.jit.emit import parsed
from solver.jit.signature import Array, Group, Layout, Scalar, Signature, Struct

# Without reference counts small functions are several times faster, and need none of Numba to run.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
if numba.__version__.startswith("0.68."):
    from solver.jit.internals import QuickCompiler

    _OPTIONS["pipeline_class"] = QuickCompiler

# The optimiser weighs its choices by this processor, but uses none of its own instructions.
_TUNED_FOR = "x86_64-unknown-linux-gnu", "x86-64-v3"
_SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, NoneType: types.none}
_registered: dict[Any, Body] = {}


def compile_kernel(function: Callable[..., Any], signature: Signature) -> bytes:
    """LLVM bitcode, optimised, whose only public function is `entry`: see `signature.py`."""
    _register_helpers(function)
    read, write = _reader(signature.arguments), _writer(signature.result)

    def entry(words: Any) -> int:
        try:
            write(words, function(*read(words)))
        except:  # noqa: E722 - To match a class, Numba would need its run-time library.
            return 1
        return 0

    compiled = numba.cfunc(types.int32(types.CPointer(types.int64)), **_OPTIONS)(entry)
    with parsed(compiled.inspect_llvm()) as (module,):
        return _standing_alone(module, compiled.native_name, function.__name__)


def _standing_alone(module: Any, entry: str, name: str) -> bytes:
    if any(value.name.startswith("numba.dynamic") for value in module.global_variables):
        raise TypeError(f"{name} reads a large or scattered array: pass it in")
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "internal"
    public = module.get_function(entry)
    public.name, public.linkage = "entry", "external"
    _optimise(module)
    for value in (*module.functions, *module.global_variables):
        if value.is_declaration and value.name.lstrip("_").startswith(("numba", "NRT", "Py")):
            raise TypeError(f"{name} needs {value.name}, so cannot run without Numba")
    return bytes(module.as_bitcode())


def njit(function: Callable[..., Any]) -> Any:
    """Numba's own `njit`, for a function in a test or a benchmark that calls our helpers."""
    _register_helpers(function)
    return numba.njit(function)


def _register_helpers(root: Callable[..., Any]) -> None:
    for function, body in bodies_reached(root).items():
        if function not in _registered:
            _registered[function] = body
            if hasattr(function, "is_inline"):
                _register(function)
        elif _registered[function] != body:  # Numba would use the code that it remembers.
            raise RuntimeError(f"{function.__name__} has changed since it was compiled: restart")


def _register(function: Any) -> None:
    options = {"forceinline": function.is_inline, "no_cfunc_wrapper": True, **_OPTIONS}
    source = getattr(function, "py_func", function)
    overload(function, jit_options=options, strict=False)(lambda *_args, **_keywords: source)


def _optimise(module: Any) -> None:
    binding.initialize_all_targets()
    machine = binding.Target.from_triple(_TUNED_FOR[0]).create_target_machine(_TUNED_FOR[1], opt=3)
    module.triple, module.data_layout = _TUNED_FOR[0], str(machine.target_data)
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _type_of(layout: Layout) -> Any:
    match layout:
        case Scalar(kind):
            return _SCALARS[kind]
        case Array(dtype, ndim):
            return types.Array(numba.from_dtype(dtype), ndim, "C")
        case Struct(dtype):
            return numba.from_dtype(dtype)
        case Group(kind, _, parts):
            return types.BaseTuple.from_types([_type_of(part) for part in parts], kind)


def _slots(builder: Any, words: Any) -> Iterator[Any]:
    return (builder.gep(words, [words.type.pointee(place)]) for place in count())


def _reader(arguments: Group) -> Any:
    """A function for compiled code, which makes the arguments out of the words."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = map(builder.load, _slots(builder, values[0]))
        return _read(context, builder, arguments, words)

    return intrinsic(lambda _context, words: (_type_of(arguments)(words), emit))


def _read(context: Any, builder: Any, layout: Layout, words: Iterator[Any]) -> Any:
    kind = _type_of(layout)
    if isinstance(layout, Group):
        parts = [_read(context, builder, part, words) for part in layout.parts]
        return context.make_tuple(builder, kind, parts)
    if isinstance(layout, Struct):
        return builder.inttoptr(next(words), context.get_value_type(kind))
    if isinstance(layout, Array):
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        shape = [next(words) for _ in range(layout.ndim)]
        strides = [context.get_constant(types.intp, layout.dtype.itemsize)]
        for length in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], length))
        populate_array(array, data, shape, strides, strides[-1], meminfo=None)
        return array._getvalue()
    if kind == types.none:
        return context.get_dummy_value()
    if kind == types.float64:
        return builder.bitcast(next(words), context.get_value_type(kind))
    return context.cast(builder, next(words), types.int64, kind)


def _writer(result: Scalar | Group) -> Any:
    """A function for compiled code, which puts the result into the words."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, slots = _type_of(result), _slots(builder, values[0])
        value = context.cast(builder, values[1], signature.args[1], kind)
        parts = [(value, kind)]
        if isinstance(result, Group):
            parts = [(builder.extract_value(value, place), t) for place, t in enumerate(kind)]
        for part, part_type in parts:
            if part_type == types.float64:
                builder.store(builder.bitcast(part, values[0].type.pointee), next(slots))
            elif part_type != types.none:
                builder.store(context.cast(builder, part, part_type, types.int64), next(slots))
        return context.get_dummy_value()

    return intrinsic(lambda _context, words, value: (types.none(words, value), emit))
