"""Numbered deals in bulk, as rows of 52 card codes in deal-line order."""

import numpy as np

from solver.engine.cards import CODES, PACK_SIZE, Cards, encode_cards
from solver.engine.rng import below
from solver.game.cards import PACK, Card
from solver.game.moves import COLUMN_COUNT
from solver.jit import Rows, Words, inline, kernel
from solver.jit.intrinsics import wide

_OWN_PACK = encode_cards(PACK)
_SOLVITAIRE_PACK = np.array([CODES[Card(r, s)] for r in range(1, 14) for s in "CHSD"], np.int8)
_TWISTER_SIZE, _TWISTER_LAG = 624, 397
_TABLEAU_SIZE = 28


def own_deals(numbers: Words) -> Cards:
    """Our own deals, numbered 0 to 2⁶³-1.

    The pack starts by suit, CDHS, ace to king. SplitMix64 starts at the number. For i from 51
    down to 1, position i swaps with position `rng.below(i + 1)`. That is the deal line.
    """
    deals = np.empty((len(numbers), PACK_SIZE), np.int8)
    _shuffle_own(np.ascontiguousarray(numbers, np.int64), deals)
    return deals


def solvitaire_deals(numbers: Words) -> Cards:
    """Solvitaire's deals, numbered 0 to 2³¹-1."""
    deals = np.empty((len(numbers), PACK_SIZE), np.int8)
    scratch = np.empty(_TWISTER_SIZE, np.int64), np.empty(PACK_SIZE, np.int8)
    _shuffle_solvitaire(np.ascontiguousarray(numbers, np.int64), deals, *scratch)
    return deals


@kernel
def _shuffle_own(numbers: Words, deals: Rows[Cards]) -> None:
    for row in range(len(numbers)):
        deal, generator = deals[row], wide(numbers[row])
        for i in range(PACK_SIZE):
            deal[i] = _OWN_PACK[i]
        for i in range(PACK_SIZE - 1, 0, -1):
            generator, j = below(generator, i + 1)
            deal[i], deal[j] = deal[j], deal[i]


@kernel
def _shuffle_solvitaire(numbers: Words, deals: Rows[Cards], twister: Words, pack: Cards) -> None:
    for row in range(len(numbers)):
        _seed_twister(twister, wide(numbers[row]))
        for i in range(PACK_SIZE):
            pack[i] = _SOLVITAIRE_PACK[i]
        drawn = 0
        for i in range(PACK_SIZE - 1, 0, -1):
            j = PACK_SIZE
            while j > i:
                j = _twist(twister, drawn % _TWISTER_SIZE) // ((1 << 32) // (i + 1))
                drawn += 1
            pack[i], pack[j] = pack[j], pack[i]
        _deal_from_right(pack, deals[row])


@inline
def _seed_twister(twister: Words, word: int) -> None:
    """MT19937's classic seeding."""
    for i in range(_TWISTER_SIZE):
        twister[i] = word
        word = (1812433253 * (word ^ word >> 30) + i + 1) & 0xFFFFFFFF


@inline
def _twist(twister: Words, i: int) -> int:
    """Renew word `i` of MT19937 and return its output."""
    word = wide(twister[i]) & 0x80000000 | wide(twister[(i + 1) % _TWISTER_SIZE]) & 0x7FFFFFFF
    word = wide(twister[(i + _TWISTER_LAG) % _TWISTER_SIZE]) ^ word >> 1 ^ (word & 1) * 0x9908B0DF
    twister[i] = word
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@inline
def _deal_from_right(pack: Cards, deal: Cards) -> None:
    position = _TABLEAU_SIZE
    for depth in range(COLUMN_COUNT):
        for column in range(COLUMN_COUNT - 1, depth - 1, -1):
            position -= 1
            deal[column * (column + 1) // 2 + depth] = pack[position]
    for position in range(_TABLEAU_SIZE, PACK_SIZE):
        deal[position] = pack[position]
