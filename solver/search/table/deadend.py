"""The dead-end test: play on as if no move used anything up. What is stuck even so is stuck."""

from solver.engine.bitboard import ALTERNATE, KINGS, next_home, openings
from solver.engine.closure import Closure, can_return, start_closure, uncover, widen
from solver.engine.node import cards_in
from solver.engine.state import UNLIMITED
from solver.engine.stock import ever_reached, later_stops
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, highest, popcount, wide
from solver.search.common.root import TAKE_BACKS, Game, Node, Root, images
from solver.search.table.sleep import still_asleep
from solver.search.tuning import STOCK_ORDER


@inline
def is_dead_end(root: Root, game: Game, node: Node, asleep: int) -> bool:
    """Whether some base can never leave, or some stock card never be played, on a way to a win."""
    if root.build == ALTERNATE and root.fillers == KINGS:  # A copy with no branch on either.
        return _is_stuck(root, game, node, asleep, wide(ALTERNATE), wide(KINGS))
    return _is_stuck(root, game, node, asleep, root.build, root.fillers)


@inline
def _is_stuck(root: Root, game: Game, node: Node, asleep: int, build: int, fillers: int) -> bool:
    now = openings(node.up, node.bases, game.free, build, fillers)
    start, closure = start_closure(node.home, node.up, now, game.free, build, fillers)
    returnable, front = node.home if game.allows & TAKE_BACKS else 0, node.bases
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered if root.prunings & STOCK_ORDER else 0
    usable = node.talon & ~cards_in(root.by_slots, ordered)
    stock, indexes = node.talon & ~game.reserve, (1 << popcount(ordered)) - 1
    stops, recycles, reached = extract(node.reach, ordered), node.recycles, 0
    if recycles == UNLIMITED:
        usable |= cards_in(root.by_slots, node.reach) & node.talon
    while front or usable != node.talon:
        # 1. A sleeping card stays where it is until some move could have taken its place.
        if asleep:
            placed = (closure.table & ~node.up | node.bases & ~front) & ~game.free
            staying = node.up & ~closure.home
            asleep = still_asleep(asleep, staying, now.riders, placed, build, fillers)
            if (closure.table | closure.home) & stock or game.blanks:
                asleep &= ~stock
        # 2. Move the cards within reach, and turn up those that this uncovers.
        before = closure
        closure, fitting, _ = widen(
            start, closure, usable & ~asleep, can_return(returnable, closure)
        )
        closure = Closure(closure.home & ~asleep, closure.shown, closure.table, closure.room)
        leaving = front & (fitting | closure.home) & ~asleep
        turned = images(game, leaving) if leaving else 0
        closure = uncover(start, closure, turned, leaving & ~game.covering)
        front ^= leaving | turned & ~(game.grounded & KINGS)
        if leaving | closure.home ^ before.home | closure.table ^ before.table:
            continue
        # 3. When nothing moves, turn the stock.
        playable = node.talon & ~asleep & (fitting | next_home(closure.home) | closure.home)
        movable = extract(images(game, playable) | game.blanks, ordered)
        was_reached = reached
        if recycles == UNLIMITED:
            reached = ever_reached(root.stops, root.draw, indexes, stops | reached, movable)
        else:
            reached, stops, recycles = _next_freed(root, indexes, reached, stops, recycles, movable)
        cards = cards_in(root.by_slots, deposit(reached, ordered)) & node.talon
        if not cards & ~usable and (recycles == UNLIMITED or reached == was_reached):
            if root.target:
                return popcount(closure.home) < root.target
            return not (closure.table | closure.home) & root.goal
        usable, cards = usable | cards, cards & ~asleep  # To move them at once saves a round.
        home = closure.home | cards & next_home(closure.home)
        closure = Closure(home, closure.shown, closure.table | cards & fitting, closure.room)
    return False


@inline
def _next_freed(
    root: Root, indexes: int, freed: int, stops: int, recycles: int, movable: int
) -> tuple[int, int, int]:
    """Turn until the waste's top card can move, and free it and the movable cards under it."""
    left = indexes & ~freed
    while movable & left:
        while stops:
            waste = left & (stops ^ stops - 1)
            tops = waste & -(1 << highest(waste & ~movable) + 1)
            if tops:
                return freed | tops, stops, recycles
            stops &= stops - 1
        if recycles == 0:
            break
        stops, recycles = later_stops(root.stops, root.draw, indexes, freed), recycles - 1
    return freed, stops, recycles
