"""Step 3: find a kernel's machine code, or have it made, and call it."""

import ctypes
import os
import sys
import threading
from array import array
from collections.abc import Callable
from functools import wraps
from typing import Any

from solver.jit import cache, elf
from solver.jit.digest import PACKAGE, code_digest, digest_of, package_digest, source_digest
from solver.jit.events import announce_compile, clock_paused
from solver.jit.signature import Signature, signature_of

SHIPPED = PACKAGE / "jit" / "portable"  # Only a wheel has this folder: see `build.py`.
BROWSER_LIBRARY = "kernels.so"  # Beside the package in an exported site.

_Function = Callable[..., Any]
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)  # A call releases the GIL.
_LOCK = threading.RLock()
_engines: list[object] = []  # The code lives as long as its engine.


def caller_of(function: _Function) -> _Function:
    """A function that checks its arguments and calls the compiled one, which it loads at first."""
    signature: Signature | None = None
    entry: _Function | None = None
    room: list[int] = []  # For the results, if they outnumber the arguments.

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal signature, entry
        words: list[int] = []
        try:
            if signature is None:
                found = signature_of(function)
                room[:], signature = [0] * len(getattr(found.result, "parts", "1")), found
            signature.arguments.write(arguments, words)
            block = array("q", words + room)
        except (TypeError, OverflowError) as error:
            raise TypeError(f"{function.__name__}: {error}") from None
        if entry is None:
            with clock_paused(), _LOCK:
                entry = entry or _load(function, signature)
        if entry(block.buffer_info()[0]):
            raise RuntimeError(f"the kernel {function.__name__} raised an exception")
        return signature.result.read(iter(block))

    vars(call)["py_func"] = function
    return call


def full_name(function: _Function) -> str:
    return f"{function.__module__}.{function.__name__}"


def shipped_name(function: _Function, signature: Signature) -> str:
    """Bytecode differs between versions of Python, so a wheel's code goes by the package's text."""
    return f"{full_name(function)}-{digest_of(package_digest(), signature)}.bc"


def portable_code(function: _Function, signature: Signature) -> bytes:
    """A kernel's LLVM code: from the wheel, from the cache, or else from Numba."""
    from solver.jit.emit import is_readable

    name = f"{_cache_name(function, signature)}.bc"
    if SHIPPED.is_dir() and not _checks_bounds():
        code = cache.read(shipped_name(function, signature), SHIPPED)
        if code and is_readable(code):
            return code
    if (code := cache.read(name)) and is_readable(code):
        return code
    announce_compile()
    from solver.jit.compiler import compile_kernel

    cache.write(name, code := compile_kernel(function, signature))
    return code


def _load(function: _Function, signature: Signature) -> _Function:
    if sys.platform == "emscripten":
        library = ctypes.CDLL(str(PACKAGE.parent / BROWSER_LIBRARY))
        return _ENTRY((full_name(function), library))

    name = f"{_cache_name(function, signature)}-{digest_of(_machine(), source_digest('emit'))}.o"
    if not (code := cache.read(name)):
        from solver.jit.emit import emit, host

        cache.write(name, code := emit(portable_code(function, signature), host()))
    return _ENTRY((elf.processor() and elf.load(code)) or _load_with_llvm(code))


def _machine() -> object:
    """What tells this machine's code from another's, in a cache that they share."""
    if processor := elf.processor():
        return processor, os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    from solver.jit.emit import host

    return host()


def _load_with_llvm(code: bytes) -> int:
    from llvmlite import binding

    from solver.jit.emit import host

    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), host().machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address("entry"))


def _cache_name(function: _Function, signature: Signature) -> str:
    compiler = source_digest("compiler", "internals", "lowering", "vectors")
    digest = digest_of(code_digest(function), signature, compiler, _checks_bounds())
    return f"{function.__name__.strip('<>')}-{digest}"


def _checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
