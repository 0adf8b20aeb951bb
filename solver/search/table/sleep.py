"""Sleep sets, as in partial-order reduction.

A card is *asleep* at a node if its move to a column lost at an earlier node, and no move since
could have taken its place. To make that move now would only repeat a line in another order.
"""

from solver.engine.bitboard import ALL, KINGS, fitting_on, open_classes
from solver.jit import inline
from solver.search.common.root import Game, Node, Root


@inline
def still_asleep(
    asleep: int, staying: int, riders: int, placed: int, build: int, fillers: int
) -> int:
    """The sleeping cards that have had a place all along, whatever the order of the moves since.

    `staying` are the face-up cards that have not gone home meanwhile, `riders` those that rode at
    the start, and `placed` the cards that may have taken a place.
    """
    had_parent = fitting_on(open_classes(staying, (riders | placed) & ~KINGS, build), build)
    return asleep & (had_parent | (KINGS if fillers == KINGS and not placed & KINGS else 0))


@inline
def asleep_after(root: Root, game: Game, asleep: int, before: Node, node: Node, moved: int) -> int:
    """The cards still asleep after some moves, in which `moved` came to or left the columns."""
    staying = before.up & ~(node.home | moved & ~before.bases)
    riders, placed = before.up & ~(before.bases | game.free), moved & ~game.free
    turned = (before.slots ^ node.slots) & game.ordered  # That wakes the whole ordered stock.
    asleep &= node.bases | node.talon & (game.reserve if turned else ALL)
    return still_asleep(asleep, staying, riders, placed, root.build, root.fillers)
