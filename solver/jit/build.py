"""Compile every kernel into the package itself. `setup.py` runs this on the wheel's copy."""

import re
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from typing import Any

from solver.jit import cache
from solver.jit.digest import PACKAGE, bodies_reached
from solver.jit.load import SHIPPED, full_name, portable_code, shipped_name
from solver.jit.signature import signature_of

_MAKES_A_KERNEL = re.compile(r"^@kernel$|^\w.*\bkernel\(", re.MULTILINE)


def all_kernels() -> dict[str, Callable[..., Any]]:
    """The kernels that the solver runs, by their full names. `export` compiles its own."""
    kernels: dict[str, Callable[..., Any]] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        if parts[1] != "export" and _MAKES_A_KERNEL.search(path.read_text("utf-8")):
            values = vars(import_module(".".join(parts).removesuffix(".__init__"))).values()
            kernels |= {full_name(value): value for value in values if hasattr(value, "py_func")}
    return kernels


def compile_all(kernels: list[Callable[..., Any]]) -> list[bytes]:
    """The portable code of each kernel, made on all cores."""
    if len(kernels) == 1:
        return [_compile(full_name(kernels[0]))]
    # The largest go first, so that the workers finish together.
    by_size = sorted(kernels, key=lambda kernel: -len(bodies_reached(kernel)))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        codes = dict(zip(by_size, pool.map(_compile, map(full_name, by_size)), strict=True))
    return [codes[kernel] for kernel in kernels]


def _compile(name: str) -> bytes:
    module, _, attribute = name.rpartition(".")
    function = getattr(import_module(module), attribute)
    function = getattr(function, "py_func", function)
    return portable_code(function, signature_of(function))


def main() -> None:
    shutil.rmtree(SHIPPED, ignore_errors=True)
    kernels = [*all_kernels().values()]
    codes = compile_all(kernels)
    SHIPPED.mkdir()
    for kernel, code in zip(kernels, codes, strict=True):
        name = shipped_name(kernel, signature_of(kernel))
        (SHIPPED / name).write_bytes(cache.with_checksum(code))


if __name__ == "__main__":
    main()
