"""The small loader, on object files that LLVM emits from code written for the purpose."""

import ctypes

import pytest
from llvmlite import binding

from solver.jit import elf, emit

pytestmark = pytest.mark.skipif(not elf.processor(), reason="it serves only Linux on x86-64")

ADDRESSES = """
@first = internal constant [2 x i32] [i32 5, i32 -7]
@second = internal constant i32 11, align 64
@places = internal constant [2 x ptr] [ptr getelementptr (i32, ptr @first, i64 1), ptr @second]
declare i32 @toupper(i32)
define internal i32 @at(i64 %index) noinline {
  %slot = getelementptr ptr, ptr @places, i64 %index
  %place = load ptr, ptr %slot
  %value = load i32, ptr %place
  ret i32 %value
}
define i32 @entry(i64 %index) {
  %value = call i32 @at(i64 %index)
  %letter = add i32 %value, 104
  %result = call i32 @toupper(i32 %letter)
  ret i32 %result
}
"""
UNKNOWN = "declare void @nowhere()\ndefine void @entry() { call void @nowhere()\nret void }"
WRITABLE = "@count = global i64 1\ndefine void @entry() { store i64 2, ptr @count\nret void }"


def loaded(text):
    return elf.load(emit.emit(binding.parse_assembly(text).as_bitcode(), emit.host()))


def test_addresses_of_data_of_functions_and_of_the_c_library_are_filled_in():
    entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int64)(loaded(ADDRESSES))
    assert [chr(entry(0)), chr(entry(1))] == ["A", "S"]


@pytest.mark.parametrize("text", [UNKNOWN, WRITABLE])
def test_anything_more_is_left_to_llvm(text):
    assert loaded(text) is None
