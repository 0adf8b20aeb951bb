"""Find a deadlock: the cards left when all others have gone, as if no move used anything up."""

from solver.engine.bitboard import ALTERNATE, classes
from solver.engine.node import cards_in
from solver.engine.stock import ever_reached, last_of
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, lowest, popcount, wide
from solver.search.common.root import Game, Node, images, unsigned
from solver.search.learning.bounds import Bounds, bounds_of, gone_from, immobile, pinned_by, staying
from solver.search.learning.nogoods import NONE, cheapest, still_banned
from solver.search.learning.state import Deadlock, LearningSearch
from solver.search.learning.times import END, PASS, pass_of, slots_until, time_of


@inline
def bounds_in(deadlock: Deadlock) -> Bounds:
    return Bounds(deadlock.unseen, deadlock.held, deadlock.placeless, deadlock.carrying)


@inline
def find_deadlocks(search: LearningSearch, game: Game, node: Node) -> int:
    """Returns the cards that might be the first to move; or 0 if the node is lost.

    Then `search.deadlocks` holds them in order. The last is for good, or until a deadline.
    """
    gone, bases, talon, time = gone_from(game, node), node.bases, node.talon, time_of(node)
    hidden, waiting = staying(node) & ~(bases | talon), talon
    pinned = pinned_by(game, staying(node), gone)
    banned = still_banned(search, staying(node), time)
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered
    indexes, reached = (1 << popcount(ordered)) - 1, extract(node.reach, ordered)
    far = talon & ~(game.reserve | (0 if time else cards_in(search.root.by_slots, node.reach)))
    played = first = search.deadlock_count = 0
    while True:
        # 1. Move the cards that can, and turn up those that this uncovers.
        unplayed = talon & (banned | far)
        stay = bases | hidden | unplayed
        bounds = bounds_of(game, stay, gone, hidden | unplayed, pinned, waiting)
        moving = ~(immobile(bounds) | banned)
        leaving, playable = bases & moving, talon & moving
        first = first or leaving | playable & ~far
        turned = images(game, leaving)
        bases, hidden = bases ^ (leaving | turned & ~game.grounded), hidden ^ turned
        changed = leaving | pinned & ~bounds.carrying
        changed |= waiting & playable & ~far & classes(bounds.carrying, ALTERNATE)
        waiting, pinned = waiting & ~(playable & ~far), pinned & bounds.carrying
        # 2. With unlimited passes, turn the stock to every card that could come within reach.
        if far and playable != played and not time:
            movable, played = extract(images(game, playable), ordered), playable
            reached = ever_reached(search.root.stops, search.root.draw, indexes, reached, movable)
            near = far & cards_in(search.root.by_slots, deposit(reached, ordered))
            changed, far = changed | near, far ^ near
        if not bases | talon & (banned | far):
            return first
        if changed:
            continue
        # 3. When nothing moves, lift the bans whose nogoods no longer hold.
        stay = bases | hidden | waiting
        in_force = still_banned(search, stay, time)
        if in_force != banned:
            banned = in_force
            continue
        # 4. With limited passes, only now turn on: to the next card that can move.
        slot, later = _next_play(game, far, playable, time)
        if later > time:
            found = search.deadlocks[unsigned(search.deadlock_count)]
            found.stay, found.bases, found.far, found.banned = stay, bases, far, banned
            found.pinned, found.start, found.end = pinned, time, later
            found.unseen, found.held, found.placeless, found.carrying = bounds
            search.deadlock_count += 1
            if later == END or cheapest(search, wide(0), stay, later, NONE).stay:
                return 0
        far, time = far & ~cards_in(search.root.by_slots, slot), later


@inline
def _next_play(game: Game, far: int, playable: int, time: int) -> tuple[int, int]:
    """The slot and the time of the next play of this pass, or else 0 and the next pass."""
    if not (time and far):
        return 0, END
    slots, ready = images(game, far), images(game, far & playable)
    top, ahead = last_of(slots & slots_until(time)) & ready, ready & ~slots_until(time)
    if top:
        return top, time
    return ahead & -ahead, pass_of(time) + (lowest(ahead) if ahead else PASS)
