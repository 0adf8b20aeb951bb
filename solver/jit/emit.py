"""Step 2: turn portable code into machine code. What depends on the processor is chosen here."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding

_WITH_BMI2 = """
define i64 @klondike_deposit(i64 %bits, i64 %mask) alwaysinline {
  %result = call i64 @llvm.x86.bmi.pdep.64(i64 %bits, i64 %mask)
  ret i64 %result
}
define i64 @klondike_extract(i64 %bits, i64 %mask) alwaysinline {
  %result = call i64 @llvm.x86.bmi.pext.64(i64 %bits, i64 %mask)
  ret i64 %result
}
declare i64 @llvm.x86.bmi.pdep.64(i64, i64)
declare i64 @llvm.x86.bmi.pext.64(i64, i64)
"""
# Each set bit of the mask (`spread`) goes with one of the lowest bits (`packed`). Where `bits` has
# the one, the result gets the other.
_BIT_BY_BIT = """
define i64 @klondike_{name}(i64 %bits, i64 %mask) {{
start:
  br label %loop
loop:
  %left = phi i64 [%mask, %start], [%rest, %loop]
  %packed = phi i64 [1, %start], [%next, %loop]
  %found = phi i64 [0, %start], [%result, %loop]
  %below = add i64 %left, -1
  %rest = and i64 %left, %below
  %spread = xor i64 %left, %rest
  %bit = and i64 %bits, %{source}
  %is_set = icmp ne i64 %bit, 0
  %added = select i1 %is_set, i64 %{image}, i64 0
  %result = or i64 %found, %added
  %next = shl i64 %packed, 1
  %is_done = icmp eq i64 %rest, 0
  br i1 %is_done, label %end, label %loop
end:
  ret i64 %result
}}
"""
_WITHOUT_BMI2 = _BIT_BY_BIT.format(
    name="deposit", source="packed", image="spread"
) + _BIT_BY_BIT.format(name="extract", source="spread", image="packed")

_POSIX_CLOCK = """
define i64 @klondike_nanoseconds() {{
  %time = alloca {{i64, {long}}}
  call i32 @clock_gettime(i32 {monotonic}, ptr %time)
  %parts = load {{i64, {long}}}, ptr %time
  %seconds = extractvalue {{i64, {long}}} %parts, 0
  %rest = extractvalue {{i64, {long}}} %parts, 1
  %whole = mul i64 %seconds, 1000000000
  %fraction = {widen} {long} %rest to i64
  %result = add i64 %whole, %fraction
  ret i64 %result
}}
declare i32 @clock_gettime(i32, ptr)
"""
_WINDOWS_CLOCK = """
define i64 @klondike_nanoseconds() {
  %word = alloca i64
  call i32 @QueryPerformanceCounter(ptr %word)
  %ticks = load i64, ptr %word
  call i32 @QueryPerformanceFrequency(ptr %word)
  %rate = load i64, ptr %word
  %tick = sdiv i64 1000000000, %rate
  %result = mul i64 %ticks, %tick
  ret i64 %result
}
declare i32 @QueryPerformanceCounter(ptr)
declare i32 @QueryPerformanceFrequency(ptr)
"""
_NO_CLOCK = "define i64 @klondike_nanoseconds() alwaysinline { ret i64 0 }"
# By a word in the target's triple.
_CLOCKS = {
    "linux": _POSIX_CLOCK.format(monotonic=1, long="i64", widen="bitcast"),
    "freebsd": _POSIX_CLOCK.format(monotonic=4, long="i64", widen="bitcast"),
    "apple": _POSIX_CLOCK.format(monotonic=6, long="i64", widen="bitcast"),
    "emscripten": _POSIX_CLOCK.format(monotonic=1, long="i32", widen="sext"),
    "windows": _WINDOWS_CLOCK,
    "wasm32-unknown-unknown": _NO_CLOCK,
}


class Target(NamedTuple):
    """A processor and a system, in LLVM's words."""

    triple: str
    cpu: str = ""
    features: str = ""

    def machine(self) -> Any:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
        if self.triple.startswith("wasm"):
            is_shared = "emscripten" in self.triple
            options = {"reloc": "pic" if is_shared else "static", "codemodel": "default"}
        else:  # Code that is loaded into this process, as Numba has it.
            options = {"reloc": "static" if self.triple.startswith("x86") else "default"}
        target = binding.Target.from_triple(self.triple)
        is_jit = "codemodel" not in options
        return target.create_target_machine(self.cpu, self.features, 3, jit=is_jit, **options)


@cache
def host() -> Target:
    """This machine. As in Numba, `NUMBA_CPU_NAME=generic` leaves out all its optional features."""
    cpu, features = os.environ.get("NUMBA_CPU_NAME"), ""
    if not cpu:
        cpu = binding.get_host_cpu_name()
        with suppress(RuntimeError):
            features = binding.get_host_cpu_features().flatten()
    return Target(binding.get_process_triple(), cpu, os.environ.get("NUMBA_CPU_FEATURES", features))


@contextmanager
def parsed(*codes: bytes | str) -> Iterator[list[Any]]:
    """Modules from bitcode or text, in a context of their own.

    They must be freed before it is. Left to the garbage collector, the order could be either.
    """
    with binding.create_context() as context, ExitStack() as stack:
        parsers = {bytes: binding.parse_bitcode, str: binding.parse_assembly}
        yield [stack.enter_context(parsers[type(code)](code, context)) for code in codes]


def is_readable(portable: bytes) -> bool:
    """Whether this LLVM can read the code. It may have been written by a later one."""
    try:
        with parsed(portable) as (module,):
            module.verify()
    except RuntimeError:
        return False
    return True


def emit(portable: bytes, target: Target, name: str = "entry") -> bytes:
    """An object file, whose only public function is the kernel's entry under this name."""
    machine = target.machine()
    bits = _WITH_BMI2 if "+bmi2" in target.features.split(",") else _WITHOUT_BMI2
    clock = next(code for system, code in _CLOCKS.items() if system in target.triple)
    with parsed(portable, bits + clock) as (module, support):
        for part in (module, support):
            part.triple, part.data_layout = target.triple, str(machine.target_data)
        module.link_in(support)
        for function in module.functions:
            if function.name.startswith("klondike_"):
                function.linkage = "internal"
        module.get_function("entry").name = name
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(
            module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options())
        )
        return bytes(machine.emit_object(module))
