"""How far the stock has been turned, at draw 1 with limited passes. To be earlier is never worse.

A time is a pass, and then the slot on top of the waste. With unlimited passes it is always 0.
"""

from solver.jit import inline
from solver.jit.intrinsics import lowest
from solver.search.prove.search_state import NO_LIMIT, Node

PASS = 32
END = PASS * (NO_LIMIT + 1)  # The last pass is over.


@inline
def time_of(node: Node) -> int:
    if node.recycles == NO_LIMIT:
        return 0
    return PASS * (NO_LIMIT - node.recycles) + min(lowest(node.reach), PASS - 1)


@inline
def pass_of(time: int) -> int:
    """When that pass begins."""
    return time & -PASS


@inline
def slots_until(time: int) -> int:
    """The slots that its pass has turned by then."""
    return (2 << time % PASS) - 1
