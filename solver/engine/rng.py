"""SplitMix64 (Steele, Lea and Flood, 2014): random numbers that no library upgrade can change.

A generator is one int64, which the caller keeps and steps with `advance`.
"""

from solver.jit import inline
from solver.jit.intrinsics import shift_right, wrapping_add, wrapping_mul

_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
_MIX_2 = 0x94D049BB133111EB - 2**64


@inline
def advance(generator: int) -> int:
    return wrapping_add(generator, _GAMMA)


@inline
def mix(word: int) -> int:
    """A generator's output: 64 random bits, so negative half the time. Also a good hash."""
    word = wrapping_mul(word ^ shift_right(word, 30), _MIX_1)
    word = wrapping_mul(word ^ shift_right(word, 27), _MIX_2)
    return word ^ shift_right(word, 31)


@inline
def below(generator: int, bound: int) -> tuple[int, int]:
    """The stepped generator and an unbiased number from 0 to `bound` - 1, for `bound` < 2³¹.

    The number is an output's top 32 bits modulo `bound`; an output in the last, partial cycle of
    that modulus is drawn again.
    """
    while True:
        generator = advance(generator)
        bits = shift_right(mix(generator), 32)
        number = bits % bound
        if bits - number + bound <= 1 << 32:
            return generator, number
