"""Every use of Numba's private features. They save time, and the package works without them."""

import gc
import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
_signatures: dict[tuple[Any, ...], Any] = {}
_GARBAGE_THRESHOLD = 100_000  # New objects.
# These look for closures, `with` blocks, array expressions and other things that we do not write.
_NEEDLESS_PASSES = {
    "annotate_types",
    "dead_branch_prune",
    "find_literally",
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "literal_unroll",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "with_lifting",
}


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
            with _quickly(self.state.typingctx):
                _compiled[key] = super().compile_extra(function)
        return _compiled[key]._replace(metadata={})

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [p for p in pipeline.passes if p[0].name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


@contextmanager
def _quickly(typing: Any) -> Iterator[None]:
    """Collect garbage seldom, and find the type of each call once. Numba's lock must be held."""
    if "resolve_function_type" in vars(typing):
        yield
        return
    resolve, threshold = typing.resolve_function_type, gc.get_threshold()

    def remembered(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, str):  # Such calls have values among their types.
            return resolve(function, arguments, keywords)
        key = function, *arguments
        if key not in _signatures:
            _signatures[key] = resolve(function, arguments, keywords)
        return _signatures[key]

    typing.resolve_function_type = remembered
    gc.set_threshold(_GARBAGE_THRESHOLD)
    try:
        yield
    finally:
        del typing.resolve_function_type
        gc.set_threshold(*threshold)


class _Linkable(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that can be linked into other code, and never run as it is."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Only a kernel asks for this. So each function is linked once, not into every caller."""
        module = super()._get_module_for_linking().clone()
        for library in reversed(_callees_first(self, {})):
            if library is not self:
                module.link_in(codegen.JITCodeLibrary._get_module_for_linking(library), True)
        return module


def _callees_first(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """LLVM drops a linked function that nothing calls yet, so the order matters."""
    if library not in found:
        for callee in library._linking_libraries if isinstance(library, _Linkable) else ():
            _callees_first(callee, found)
        found[library] = None
    return found


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Optimised once. Numba's first pass is for the sake of reference counts."""

    def _optimize_final_module(self) -> None:
        manager, builder = self._codegen._module_pass_manager()
        manager.run(self._final_module, builder)


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _quickly(self.state.typingctx):
            return super().compile_extra(function)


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

    def is_empty(self) -> bool:
        return not any(self._folder.glob(f"{self._name}-*.nbc"))

    def _path(self, signature: Any) -> Path:
        digest = hashlib.sha256(repr(signature).encode()).hexdigest()[:16]
        return self._folder / f"{self._name}-{digest}.nbc"


def compile_kernel(function: Callable[..., Any], folder: Path | None) -> Any:
    """A dispatcher that keeps its code in `folder`, if there is one."""
    compiled = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    if folder:
        compiled._cache = _KernelCache(folder, function.__name__)
    return compiled


def is_uncompiled(compiled: Any) -> bool:
    """Whether a kernel is neither in memory nor in the cache."""
    cached = compiled._cache
    return not compiled.overloads and (not isinstance(cached, _KernelCache) or cached.is_empty())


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
