"""Each instruction against the plain Python that says what it does."""

import random
import time

import numpy as np
import pytest

from solver.jit import Words, elf, emit, intrinsics, kernel
from solver.jit.intrinsics import nanoseconds


def masks(seed):
    chance = random.Random(seed)
    return [0, 1, 2**63 - 1, *(chance.getrandbits(chance.randrange(1, 64)) for _ in range(200))]


@pytest.fixture(autouse=True, params=["this processor", "no optional features, loaded by LLVM"])
def processor(request, monkeypatch):
    if request.param != "this processor":
        plainest = emit.Target(emit.host().triple, "generic")
        monkeypatch.setattr(emit, "host", lambda: plainest)
        monkeypatch.setattr(elf, "processor", lambda: None)


@pytest.mark.parametrize("name", ["popcount", "lowest", "highest"])
def test_instructions_of_one_mask(name):
    plain = getattr(intrinsics, name)

    @kernel
    def compiled(mask: int) -> int:
        return plain(mask)

    assert list(map(compiled, masks(1))) == list(map(plain, masks(1)))


@pytest.mark.parametrize("name", ["deposit", "extract", "wrapping_mul", "wrapping_add"])
def test_instructions_of_two_masks(name):
    plain = getattr(intrinsics, name)

    @kernel
    def compiled(a: int, b: int) -> int:
        return plain(a, b)

    assert list(map(compiled, masks(1), masks(2))) == list(map(plain, masks(1), masks(2)))


def test_the_clock_is_pythons():
    @kernel
    def read(times: Words) -> None:
        times[1] = nanoseconds()

    times = np.array([time.monotonic_ns(), 0, 0])
    read(times)
    times[2] = time.monotonic_ns()
    assert times[0] <= times[1] <= times[2]
