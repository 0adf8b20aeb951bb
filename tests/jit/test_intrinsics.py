"""Each instruction against the plain Python that says what it does."""

import random

import pytest

from solver.jit import intrinsics, kernel

ONE = ["popcount", "lowest", "highest"]
TWO = ["deposit", "extract", "wrapping_mul", "wrapping_add"]


def masks(seed):
    chance = random.Random(seed)
    return [0, 1, 2**63 - 1, *(chance.getrandbits(chance.randrange(1, 64)) for _ in range(200))]


@pytest.mark.parametrize("name", ONE)
def test_instructions_of_one_mask(name):
    plain = getattr(intrinsics, name)
    compiled = kernel(lambda mask: plain(mask))
    assert list(map(compiled, masks(1))) == list(map(plain, masks(1)))


@pytest.mark.parametrize("name", TWO)
def test_instructions_of_two_masks(name):
    plain = getattr(intrinsics, name)
    compiled = kernel(lambda a, b: plain(a, b))
    assert list(map(compiled, masks(1), masks(2))) == list(map(plain, masks(1), masks(2)))
