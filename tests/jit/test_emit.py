"""The same portable code serves other machines."""

import pytest
from llvmlite import binding

from solver.jit import Words, routine
from solver.jit.compiler import compile_kernel
from solver.jit.emit import Target, emit, host, is_readable
from solver.jit.intrinsics import deposit, extract, nanoseconds
from solver.jit.load import portable_code
from solver.jit.signature import signature_of

ARM_ELF, ARM_MACH_O, X86_COFF = b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\x64\x86"


@routine
def shuffled(words: Words, mask: int) -> int:
    for place in range(len(words)):
        words[place] = deposit(extract(words[place], mask), place)
    return nanoseconds()


@pytest.mark.parametrize(
    ("triple", "start", "clock"),
    [
        ("aarch64-unknown-linux-gnu", ARM_ELF, b"clock_gettime"),
        ("arm64-apple-darwin", ARM_MACH_O, b"clock_gettime"),
        ("x86_64-pc-windows-msvc", X86_COFF, b"QueryPerformanceCounter"),
        ("wasm32-unknown-emscripten", b"\0asm", b"clock_gettime"),
    ],
)
def test_each_system_gets_its_own_kind_of_object_and_clock(triple, start, clock):
    code = emit(portable_code(shuffled, signature_of(shuffled)), Target(triple))
    assert code.startswith(start)
    assert clock in code


def test_no_module_is_left_for_the_garbage_collector_to_free_after_its_context(monkeypatch):
    """That crashes. A frame that Numba's tracebacks keep alive is enough to bring it about."""
    modules, made = [], binding.ModuleRef.__init__

    def note(module, pointer, context):
        made(module, pointer, context)
        if not isinstance(context, binding.context.GlobalContextRef):
            modules.append(module)

    monkeypatch.setattr(binding.ModuleRef, "__init__", note)
    portable = compile_kernel(shuffled, signature_of(shuffled))
    assert is_readable(portable)
    assert emit(portable, host())
    assert len(modules) == 4
    assert all(module.closed for module in modules)
