"""Run a kernel whose annotations are not exact yet, for the types that it is given."""

from array import array
from types import NoneType
from typing import Any

import numpy as np

from solver.jit import cache
from solver.jit.events import clock_paused
from solver.jit.signature import Array, Group, Scalar, Signature, Struct, _layout


def call_inferred(function: Any, arguments: Any, error: Any, known: Any, load: Any) -> Any:
    result = _layout(function.__annotations__.get("return", int) or NoneType)
    signature, words = Signature(_infer(arguments), result), []  # type: ignore[arg-type,var-annotated]
    if signature not in known:
        cache.write(f"MEND-{function.__module__}.{function.__name__}", f"\n{error}\n".encode())
        with clock_paused():
            known[signature] = load(function, signature)
    signature.arguments.write(arguments, words)
    block = array("q", [*words, 0, 0])
    if known[signature](block.buffer_info()[0]):
        raise RuntimeError(function.__name__)
    return signature.result.read(iter(block))


def _infer(value: Any) -> Any:
    if isinstance(value, tuple):
        names = getattr(value, "_fields", tuple(map(str, range(len(value)))))
        return Group(type(value), names, tuple(map(_infer, value)))
    if isinstance(value, np.ndarray):
        return Array(value.dtype, value.ndim, ())
    if isinstance(value, np.void):
        return Struct(value.dtype, "record")
    if isinstance(value, bool | np.bool_):
        return Scalar(bool)
    return Scalar(NoneType if value is None else float if isinstance(value, float) else int)
