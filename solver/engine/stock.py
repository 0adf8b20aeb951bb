"""Which cards turning the stock can bring to the top of the waste.

The *talon* is the waste from its bottom, and then the stock in the order it will be turned. An
*index* counts the cards that are in it now. A *slot* is a card's index at some earlier time, so a
mask of slots has gaps. `stops` is `turn_stops(draw)`.
"""

import numpy as np

from solver.game.rules import STOCK_SIZE
from solver.jit import inline
from solver.jit.intrinsics import deposit, highest, wide

ALL_SLOTS = (1 << STOCK_SIZE) - 1
_STOPS = np.array(
    [0] + [sum(1 << i for i in range(d - 1, STOCK_SIZE, d)) for d in range(1, STOCK_SIZE + 1)]
)


@inline
def turn_stops(draw: int) -> int:
    """The indexes on which a full turn ends, in a pass from an empty waste."""
    return wide(_STOPS[draw])


@inline
def last_of(slots: int) -> int:
    return 1 << highest(slots | 1) & slots


@inline
def pass_slots(stops: int, slots: int, waste: int) -> int:
    """The slots that top the waste, now this long, from now to the end of the pass."""
    return deposit((stops << 1 | 1) << waste >> 1, slots) | last_of(slots)


@inline
def pass_indexes(stops: int, size: int, waste: int) -> int:
    """The same as indexes, in a talon of this size."""
    return pass_slots(stops, (1 << size) - 1, waste)


@inline
def draws_to(draw: int, size: int, waste: int, wanted: int) -> int:
    """The draws that make the waste `wanted` cards long in this pass, or -1 if none do."""
    if wanted < waste or ((wanted - waste) % draw and wanted != size):
        return -1
    return (wanted - waste + draw - 1) // draw


@inline
def later_stops(stops: int, draw: int, indexes: int, gone: int) -> int:
    """Those of `indexes` on which a turn can end, in a pass before which any of `gone` has left."""
    found = stops | last_of(indexes)
    for shift in range(1, draw):
        if not gone:
            break
        found |= stops << shift & (gone ^ -gone)
        gone &= gone - 1
    return found & indexes


@inline
def ever_reached(stops: int, draw: int, indexes: int, reached: int, movable: int) -> int:
    """The indexes reached with no limit on passes, if the movable ones may leave once reached."""
    while True:
        gone = reached & movable
        more = reached | gone >> 1 | later_stops(stops, draw, indexes, gone)
        if more == reached:
            return reached
        reached = more
