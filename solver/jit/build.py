"""Compile every kernel into the package itself. `setup.py` runs this on the wheel's copy."""

import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from typing import Any

from solver.jit import cache
from solver.jit.digest import PACKAGE, bodies_reached
from solver.jit.load import SHIPPED, portable_code, shipped_name
from solver.jit.signature import signature_of


def all_kernels() -> list[Callable[..., Any]]:
    """The kernels that the solver runs. Those that only `export` needs are left to it."""
    kernels = []
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        if parts[1] != "export" and "\n@kernel\n" in path.read_text("utf-8"):
            module = import_module(".".join(parts).removesuffix(".__init__"))
            kernels += [
                value
                for value in vars(module).values()
                if hasattr(value, "py_func") and value.__module__ == module.__name__
            ]
    return kernels


def compile_all(kernels: list[Any]) -> list[bytes]:
    """The portable code of each kernel, made on all cores."""
    if len(kernels) == 1:
        return [_compile(kernels[0])]
    # The largest go first, so that the workers finish together.
    by_size = sorted(kernels, key=lambda kernel: -len(bodies_reached(kernel)))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        codes = dict(zip(by_size, pool.map(_compile, by_size), strict=True))
    return [codes[kernel] for kernel in kernels]


def _compile(kernel: Any) -> bytes:
    return portable_code(kernel.py_func, signature_of(kernel))


def main() -> None:
    shutil.rmtree(SHIPPED, ignore_errors=True)
    kernels = all_kernels()
    codes = compile_all(kernels)
    SHIPPED.mkdir()
    for kernel, code in zip(kernels, codes, strict=True):
        (SHIPPED / shipped_name(kernel, signature_of(kernel))).write_bytes(
            cache.with_checksum(code)
        )


if __name__ == "__main__":
    main()
