"""Find the cards that can never move: let all the others go, as if no move used anything up."""

from typing import NamedTuple

from solver.engine.bitboard import ALTERNATE, classes
from solver.engine.stock import ever_reached
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, popcount
from solver.search.prove.learning.bounds import (
    Bounds,
    bounds_of,
    gone_from,
    immobile,
    pinned_by,
    staying,
)
from solver.search.prove.learning.nogoods import still_sleeping
from solver.search.prove.search_state import Game, Node, SearchState, cards_in, images


class Jam(NamedTuple):
    stay: int  # Cards that never move. With none, the node may be won.
    bases: int  # The highest of them in each column.
    far: int  # Those of the stock that never come within reach,
    asleep: int  # and those that a nogood holds back.
    pinned: int  # Cards that carry a rider for good.
    bounds: Bounds
    first: int  # The cards that might be the first to move.


@inline
def find_jam(search: SearchState, game: Game, node: Node, asleep: int) -> Jam:
    gone, bases, talon = gone_from(game, node), node.bases, node.talon
    hidden, waiting = staying(node) & ~(bases | talon), talon
    pinned = pinned_by(search, game, staying(node), gone)
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered
    indexes, reached = (1 << popcount(ordered)) - 1, extract(node.reach, ordered)
    far, played, first = talon & ~(game.reserve | cards_in(search, node.reach)), 0, 0
    while True:
        # 1. Move the cards that can, and turn up those that this uncovers.
        unplayed = talon & (asleep | far)
        stay = bases | hidden | unplayed
        bounds = bounds_of(search, game, stay, gone, hidden | unplayed, pinned, waiting)
        moving = ~(immobile(bounds) | asleep)
        leaving, playable = bases & moving, talon & moving
        first = first or leaving | playable & ~far
        turned = images(search, game, leaving)
        bases, hidden = bases ^ (leaving | turned & ~game.grounded), hidden ^ turned
        changed = leaving | pinned & ~bounds.carrying
        changed |= waiting & playable & ~far & classes(bounds.carrying, ALTERNATE)
        waiting, pinned = waiting & ~(playable & ~far), pinned & bounds.carrying
        # 2. Turn the stock.
        if far and playable != played:
            movable, played = extract(images(search, game, playable), ordered), playable
            reached = ever_reached(search.stops, search.draw, indexes, reached, movable)
            near = far & cards_in(search, deposit(reached, ordered))
            changed, far = changed | near, far ^ near
        if not bases | talon & (asleep | far):
            return Jam(0, 0, 0, 0, 0, bounds, first)
        # 3. When nothing moves, wake the sleepers whose nogoods no longer hold.
        if not changed:
            stay = bases | hidden | waiting
            sleeping = still_sleeping(search, stay)
            if sleeping == asleep:
                return Jam(stay, bases, far, asleep, pinned, bounds, first)
            asleep = sleeping
