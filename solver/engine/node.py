"""The packed node: what every search reads from a state, under the names that they all use.

A search's own node begins with these fields, and adds what only it needs.
"""

from typing import NamedTuple

from solver.engine.bitboard import ALL
from solver.engine.state import (
    HIDDEN,
    LENGTH,
    RECYCLES,
    TALON,
    TALON_SIZE,
    State,
    card_at,
    fillers_of,
    home_cards,
)
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.jit import Words, inline
from solver.jit.intrinsics import wide

BY_SLOTS = 3 * 256  # The words of a table for `cards_in`.


class PackedNode(NamedTuple):
    """A position as bitboards, without the order of its columns. `UNKNOWN` cards are in none.

    A *slot* is a card's place in the talon when it was packed, from the bottom of the waste.
    """

    home: int  # Cards on the foundations.
    up: int  # Cards face up in the columns.
    bases: int  # Each column's lowest face-up card, unless it is on the table and may fill a space.
    talon: int  # Cards in the stock and waste.
    slots: int  # The slots that still hold a card.
    recycles: int  # Recycles left, or `UNLIMITED`.


@inline
def pack(state: State) -> PackedNode:
    up = bases = talon = 0
    for column in range(COLUMN_COUNT):
        hidden = wide(state[HIDDEN + column])
        for depth in range(hidden, wide(state[LENGTH + column])):
            up |= 1 << card_at(state, column, depth)
        if state[LENGTH + column]:
            bases |= 1 << card_at(state, column, hidden) & ~(0 if hidden else fillers_of(state))
    size = wide(state[TALON_SIZE])
    for slot in range(size):
        talon |= 1 << wide(state[TALON + slot])
    recycles = wide(state[RECYCLES])
    return PackedNode(
        home_cards(state), up & ALL, bases & ALL, talon & ALL, (1 << size) - 1, recycles
    )


@inline
def index_slots(by_slots: Words, state: State) -> None:
    """Fill in the table that `cards_in` reads, which must have been made as zeros."""
    for slot in range(STOCK_SIZE):
        card = 1 << wide(state[TALON + slot]) & ALL if slot < state[TALON_SIZE] else 0
        by_slots[bit_place(slot)] = card
    index_bytes(by_slots, wide(BY_SLOTS // 256))


@inline
def cards_in(by_slots: Words, slots: int) -> int:
    """The cards that these slots held when they were indexed."""
    low, middle, high = slots & 255, slots >> 8 & 255, slots >> 16 & 255
    return wide(by_slots[low] | by_slots[256 + middle] | by_slots[512 + high])


@inline
def index_bytes(table: Words, size: int) -> None:
    """Complete a table of 256 words for each byte of a mask, given the images of its single bits.

    The image of bit `n` is at `bit_place(n)`, and that of a byte is the union of its bits'.
    """
    for start in range(0, 256 * size, 256):
        part = table[start : start + 256]
        for nibble in range(3, 16):
            rest = nibble & nibble - 1
            part[nibble] = part[rest] | part[nibble ^ rest]
            part[16 * nibble] = part[16 * rest] | part[16 * (nibble ^ rest)]
        for high in range(16, 256, 16):
            image = part[high]
            for low in range(16):
                part[high + low] = image | part[low]


@inline
def bit_place(bit: int) -> int:
    return 256 * (bit >> 3) + (1 << (bit & 7))
