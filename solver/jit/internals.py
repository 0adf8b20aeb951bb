"""A faster compiler, made with Numba's private features. Other releases of Numba do without it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler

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


class QuickCompiler(compiler.Compiler):  # type: ignore[misc]
    """Compiles a function only as far as LLVM's input.

    Numba optimises every function and makes machine code of it, together with all that it calls.
    So a function six calls deep is compiled seven times. Here all that is left for later.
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

    def get_llvm_str(self) -> str:
        return str(self._get_module_for_linking())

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
