"""Find the cards that can never move: let all the others go, as if no move used anything up."""

from typing import NamedTuple

from solver.engine.bitboard import ALTERNATE, classes
from solver.engine.stock import ever_reached, last_of
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, lowest, popcount, wide
from solver.search.prove.learning.bounds import (
    Bounds,
    bounds_of,
    gone_from,
    immobile,
    pinned_by,
    staying,
)
from solver.search.prove.learning.nogoods import NONE, cheapest, still_sleeping
from solver.search.prove.learning.times import END, PASS, pass_of, slots_until, time_of
from solver.search.prove.search_state import (
    JAM_SIZE,
    Game,
    Node,
    SearchState,
    cards_in,
    images,
    unsigned,
)


class Jam(NamedTuple):
    """Cards that do not move from the node on, until some time: with unlimited passes, ever."""

    stay: int
    bases: int  # The highest of them in each column.
    far: int  # Those of the stock that are not reached,
    asleep: int  # and those that a nogood holds back.
    pinned: int  # Cards that carry a rider meanwhile.
    start: int  # When the last card moved, or the pass began,
    end: int  # and when the next might.
    bounds: Bounds


@inline
def jam_at(search: SearchState, index: int) -> Jam:
    w, at = search.jams, JAM_SIZE * unsigned(index)
    bounds = Bounds(w[at + 7], w[at + 8], w[at + 9], w[at + 10])
    return Jam(w[at], w[at + 1], w[at + 2], w[at + 3], w[at + 4], w[at + 5], w[at + 6], bounds)


@inline
def _add_jam(search: SearchState, jam: Jam) -> None:
    w, at = search.jams, JAM_SIZE * unsigned(search.jam_count)
    w[at], w[at + 1], w[at + 2], w[at + 3], w[at + 4], w[at + 5], w[at + 6], bounds = jam
    w[at + 7], w[at + 8], w[at + 9], w[at + 10] = bounds
    search.jam_count += 1


@inline
def find_jams(search: SearchState, game: Game, node: Node) -> int:
    """Returns the cards that might be the first to move; or 0 if the node is lost.

    In that case `search.jams` holds its jams in order. The last is for good, or until a deadline.
    """
    gone, bases, talon, time = gone_from(game, node), node.bases, node.talon, time_of(node)
    hidden, waiting = staying(node) & ~(bases | talon), talon
    pinned = pinned_by(search, game, staying(node), gone)
    asleep = still_sleeping(search, staying(node), time)
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered
    indexes, reached = (1 << popcount(ordered)) - 1, extract(node.reach, ordered)
    far = talon & ~(game.reserve | (0 if time else cards_in(search, node.reach)))
    played = first = search.jam_count = 0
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
        # 2. With unlimited passes, turn the stock to every card that could come within reach.
        if far and playable != played and not time:
            movable, played = extract(images(search, game, playable), ordered), playable
            reached = ever_reached(search.stops, search.draw, indexes, reached, movable)
            near = far & cards_in(search, deposit(reached, ordered))
            changed, far = changed | near, far ^ near
        if not bases | talon & (asleep | far):
            return first
        if changed:
            continue
        # 3. When nothing moves, wake the sleepers whose nogoods no longer hold.
        stay = bases | hidden | waiting
        sleeping = still_sleeping(search, stay, time)
        if sleeping != asleep:
            asleep = sleeping
            continue
        # 4. With limited passes, only now turn on: to the next card that can move.
        slot, later = _next_play(search, game, far, playable, time)
        if later > time:
            _add_jam(search, Jam(stay, bases, far, asleep, pinned, time, later, bounds))
            if later == END or cheapest(search, wide(0), stay, later, NONE).stay:
                return 0
        far, time = far & ~cards_in(search, slot), later


@inline
def _next_play(
    search: SearchState, game: Game, far: int, playable: int, time: int
) -> tuple[int, int]:
    """The slot and the time of the next play of this pass, or else 0 and the next pass."""
    if not (time and far):
        return 0, END
    slots, ready = images(search, game, far), images(search, game, far & playable)
    top, ahead = last_of(slots & slots_until(time)) & ready, ready & ~slots_until(time)
    if top:
        return top, time
    return ahead & -ahead, pass_of(time) + (lowest(ahead) if ahead else PASS)
