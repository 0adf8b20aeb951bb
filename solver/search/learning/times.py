"""How far the stock has been turned, at draw 1 with limited passes. To be earlier is never worse.

A time is a pass, and then the slot on top of the waste. With unlimited passes it is always 0.
"""

from solver.engine.state import UNLIMITED
from solver.jit import inline
from solver.jit.intrinsics import lowest
from solver.search.common.root import Node

PASS = 32
_LAST_PASS = 31  # Passes are numbered back from it.
END = PASS * (_LAST_PASS + 1)  # The last pass is over.


@inline
def time_of(node: Node) -> int:
    if node.recycles == UNLIMITED:
        return 0
    return PASS * (_LAST_PASS - node.recycles) + min(lowest(node.reach), PASS - 1)


@inline
def pass_of(time: int) -> int:
    """When that pass begins."""
    return time & -PASS


@inline
def slots_until(time: int) -> int:
    """The slots that its pass has turned by then."""
    return (2 << time % PASS) - 1
