"""The same portable code serves other machines."""

import pytest

from solver.jit import Words, routine
from solver.jit.emit import Target, emit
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
