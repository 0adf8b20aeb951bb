"""Every use of Numba's private features. They save time, and the package works without them."""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba.core import caching, codegen, compiler, serialize
from numba.extending import register_jitable

from solver.jit import cache

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_compiled: dict[tuple[Any, ...], Any] = {}


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    """Compiles a function that kernels call only as far as LLVM's input.

    Numba optimises every function and makes machine code of it, together with all that it calls.
    So a function six calls deep is compiled seven times. Here that is left to the kernel alone.
    """

    def compile_extra(self, function: Any) -> Any:
        # Numba asks again for each kind of caller.
        key = function, self.state.args
        if key not in _compiled:
            self.state.library = _Linkable(self.state.targetctx.codegen(), function.__qualname__)
            _compiled[key] = super().compile_extra(function)
        return _compiled[key]._replace(metadata={})


class _Linkable(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that can be linked into other code, and never run as it is."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


HELPER_OPTIONS = {"pipeline_class": _HelperCompiler, **_OPTIONS}


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """One checked file for each signature. A failure costs only a compilation."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load_overload(self, signature: Any, context: Any) -> Any:
        data = cache.read(self._path(signature))
        try:
            return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))
        except Exception:  # A pickle can raise anything.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # Those are addresses in this process.
            cache.write(self._path(signature), serialize.dumps(compiled._reduce()))

    def _path(self, signature: Any) -> Path:
        digest = hashlib.sha256(repr(signature).encode()).hexdigest()[:16]
        return self._folder / f"{self._name}-{digest}.nbc"


def compile_kernel(function: Callable[..., Any], folder: Path | None) -> Any:
    """A dispatcher that keeps its code in `folder`, if there is one."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if folder:
        compiled._cache = _KernelCache(folder, function.__name__)
    return compiled


def try_out() -> None:
    """Compile, store, load and run a small kernel. Raises if any of that fails."""
    helper = register_jitable(forceinline=True, **HELPER_OPTIONS)(lambda words: words[0] + 1)
    compiled = compile_kernel(lambda words: helper(words), None)
    words = np.ones(1, np.int64)
    if not isinstance(compiled._cache, caching.NullCache) or compiled(words) != 2:
        raise RuntimeError("the kernel did not run as expected")
    (result,) = compiled.overloads.values()
    stored = pickle.loads(serialize.dumps(result._reduce()))
    loaded = compiler.CompileResult._rebuild(compiled.targetctx, *stored)
    if result.library.has_dynamic_globals or loaded.entry_point(words) != 2:
        raise RuntimeError("the kernel did not load as expected")
