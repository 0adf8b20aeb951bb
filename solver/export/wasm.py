"""Kernels as WebAssembly: emit the portable code of each, and link them."""

import importlib.util
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from solver.export.errors import ExportError
from solver.jit.build import compile_all
from solver.jit.emit import Target, emit, parsed

# What every browser has had since 2021.
_FEATURES = "+bulk-memory,+mutable-globals,+nontrapping-fptoint,+sign-ext"
_STANDALONE = Target("wasm32-unknown-unknown", "mvp", _FEATURES)
# Pyodide needs a later browser than vector instructions do.
_PYODIDE = Target("wasm32-unknown-emscripten", "mvp", f"{_FEATURES},+simd128")
# An address in a structure or a vector in memory. Portable code gives it 8 bytes, and this only 4.
_PACKED_ADDRESS = re.compile(
    r"\b(?:alloca|load|store|getelementptr)\b[^,\n]*[{<\[][^}>\]\n]*\bptr\b"
)

Kernels = Mapping[str, Callable[..., Any]]


def link(kernels: Kernels) -> bytes:
    """A module with no imports, which exports `memory`, `__heap_base` and each kernel by its name.

    A kernel is called as `solver/jit/signature.py` describes. Its clock always reads 0.
    """
    return _link(kernels, _STANDALONE, "--no-entry", "--stack-first", "--export=__heap_base")


def link_for_pyodide(kernels: Kernels) -> bytes:
    """A shared library, which `ctypes` loads in the browser."""
    return _link(kernels, _PYODIDE, "-shared", "--experimental-pic", "--import-undefined")


def _link(kernels: Kernels, target: Target, *options: str) -> bytes:
    if not importlib.util.find_spec("ziglang"):
        raise ExportError(
            'exporting needs a linker, which comes with the extra "web": in the folder of '
            'klondike-solver, run pip install ".[web]"'
        )
    with tempfile.TemporaryDirectory() as folder:
        for name, code in zip(kernels, compile_all([*kernels.values()]), strict=True):
            with parsed(code) as (module,):
                text = str(module)
            if _PACKED_ADDRESS.search(text):
                raise RuntimeError(f"a routine of {name} returns an array: make it `inline`")
            Path(folder, f"{name}.o").write_bytes(emit(code, target, name))
        linker = [sys.executable, "-m", "ziglang", "wasm-ld", "--strip-all", "-o", "linked.wasm"]
        inputs = [word for name in kernels for word in (f"{name}.o", f"--export={name}")]
        done = subprocess.run(
            [*linker, *options, *inputs], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            raise ExportError(f"the linker failed: {done.stderr.strip()}")
        return Path(folder, "linked.wasm").read_bytes()
