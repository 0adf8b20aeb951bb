"""What the rules of the columns alone say of a position in which some cards have not moved.

A card *stays* while it lies where it was dealt, and is *gone* once it has left for a column or for
home. A king on the table counts as gone when it is face up. Of a card that is said to be neither,
the best is assumed: it is face up and takes no place, and can go home.
"""

from typing import NamedTuple

from solver.engine.bitboard import (
    ALL,
    ALTERNATE,
    KINGS,
    Openings,
    above,
    and_above,
    and_below,
    fitting_on,
    next_home,
    open_classes,
    openings,
    parents,
)
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline, routine
from solver.jit.intrinsics import popcount
from solver.search.common.root import Game, Node, Root, images


class Bounds(NamedTuple):
    unseen: int  # Cards that cannot be face up in a column.
    held: int  # Cards that cannot be home.
    placeless: int  # Cards that neither have a place in a column nor can be given one.
    carrying: int  # Cards that cannot be laid bare, as their rider has nowhere else to be.


@inline
def staying(node: Node) -> int:
    return ALL & ~(node.home | node.up) | node.bases


@inline
def gone_from(game: Game, node: Node) -> int:
    return (node.home | node.up) & ~(node.bases | game.free)


@inline
def plain_openings(game: Game, node: Node) -> tuple[Openings, int]:
    """What the columns allow with no card taken back, and the cards that could go home."""
    now = openings(node.up | game.free, node.bases, game.free, ALTERNATE, KINGS)
    return now, next_home(node.home) & (now.bare | node.talon)


@inline
def columns_of(root: Root, cards: int) -> int:
    """The cards dealt to the same columns as any of these."""
    found = 0
    for column in range(COLUMN_COUNT):
        found |= root.columns[column] if root.columns[column] & cards else 0
    return found


@inline
def columns_in_use(game: Game, stay: int, gone: int, held: int) -> int:
    bottoms = stay & ~(game.stock | game.covering | game.grounded)
    return popcount(bottoms | held & KINGS & (gone | game.grounded))


@inline
def bounds_of(game: Game, stay: int, gone: int, unseen: int, pinned: int, waiting: int) -> Bounds:
    """Work down from the kings, given some cards that are `unseen` and some `pinned` outside home.

    The stock cards `waiting` may be wanted as parents, but relieve no twin of its rider.
    """
    held = and_above(stay | pinned)
    riders = gone & held & ~KINGS
    is_full = columns_in_use(game, stay, gone, held) >= COLUMN_COUNT
    roomless = KINGS & ~game.grounded if is_full else 0
    while True:
        fitting = fitting_on(open_classes(ALL & ~unseen, riders, ALTERNATE), ALTERNATE)
        placeless = (ALL & ~(fitting | KINGS) | roomless) & ~(gone & held)
        # A card that is gone and has no place is home, on top of the lower cards of its suit.
        more = unseen | and_below(gone & placeless) | game.stock & placeless
        if more == unseen:
            break
        unseen = more
    seen = ALL & ~(unseen | waiting)
    carrying = parents(riders, ALTERNATE) & seen & ~open_classes(seen, riders, ALTERNATE)
    return Bounds(unseen, held, placeless, carrying)


@routine
def bounds_while(game: Game, stay: int, gone: int, pinned: int) -> Bounds:
    """The bounds that hold while these cards stay. With a card, they include those under it."""
    unseen = stay & game.stock | images(game, stay & ~game.stock)
    return bounds_of(game, stay, gone, unseen, pinned, 0)


@inline
def immobile(bounds: Bounds) -> int:
    """The cards that can go neither to a column nor home."""
    return bounds.placeless & (above(bounds.held) | bounds.carrying)


@inline
def pinned_by(game: Game, stay: int, gone: int) -> int:
    """The cards that must be in a column to carry a rider, which may make others riders in turn."""
    pinned = gone & 0
    while True:
        bounds = bounds_while(game, stay, gone, pinned)
        pinned |= bounds.carrying
        if not pinned & ~bounds.held:
            return pinned


@inline
def with_loose_home(home: int, gone: int, bases: int, free: int) -> int:
    """The cards home once every rider that can go there has. Each could come straight back."""
    while True:
        out = gone & ~home
        bare = out & open_classes(out | bases | free, out & ~KINGS, ALTERNATE)
        loose = next_home(home) & (bare | free)
        if not loose:
            return home
        home |= loose & -loose
