"""The search for the most cards home: the same search, with a `Root.target` in place of a win.

A position is lost if no line from it brings `target` cards home. Whenever the real game reaches the
target, that rises past it. What was lost stays lost, so the search goes on where it was, and when
the root is lost the most is one less than the target.
"""

from solver.engine.bitboard import next_home
from solver.jit import inline
from solver.jit.intrinsics import popcount
from solver.search.common.root import Game, Node, Root
from solver.search.table.state import REAL_TAG


@inline
def meets_target(root: Root, game: Game, node: Node) -> bool:
    """Whether a position of a relaxation counts as won. One of the real game raises the target."""
    if not root.target:
        return False
    # The search puts off sending these cards home, so they are counted as if it had.
    home, waiting = node.home, node.talon & game.reserve | game.free
    while next_home(home) & waiting:
        home |= next_home(home) & waiting
    if game.tag == REAL_TAG:
        root.target = max(root.target, popcount(home) + 1)
    return popcount(home) >= root.target
