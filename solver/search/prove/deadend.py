"""The dead-end test: play on as if no move used anything up. What is stuck even so is stuck."""

from solver.engine.bitboard import ALTERNATE, KINGS, next_home, openings
from solver.engine.closure import Closure, can_return, start_closure, uncover, widen
from solver.engine.stock import ever_reached, later_stops
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, highest, popcount, wide
from solver.search.prove.node import still_asleep
from solver.search.prove.search_state import (
    NO_LIMIT,
    TAKE_BACKS,
    Game,
    Node,
    SearchState,
    cards_in,
    images,
)
from solver.search.tuning import STOCK_ORDER


@inline
def is_dead_end(search: SearchState, game: Game, node: Node, asleep: int) -> bool:
    """Whether some base can never leave, or some stock card never be played, on a way to a win."""
    if search.build == ALTERNATE and search.fillers == KINGS:  # A copy with no branch on either.
        return _is_stuck(search, game, node, asleep, wide(ALTERNATE), wide(KINGS))
    return _is_stuck(search, game, node, asleep, search.build, search.fillers)


@inline
def _is_stuck(
    search: SearchState, game: Game, node: Node, asleep: int, build: int, fillers: int
) -> bool:
    now = openings(node.up, node.bases, game.free, build, fillers)
    start, closure = start_closure(node.home, node.up, now, game.free, build, fillers)
    returnable, front = node.home if game.allows & TAKE_BACKS else 0, node.bases
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered if search.prunings & STOCK_ORDER else 0
    usable = node.talon & ~cards_in(search, ordered)
    stock, indexes = node.talon & ~game.reserve, (1 << popcount(ordered)) - 1
    stops, recycles, reached = extract(node.reach, ordered), node.recycles, 0
    if recycles == NO_LIMIT:
        usable |= cards_in(search, node.reach) & node.talon
    while front or usable != node.talon:
        # 1. A sleeping card stays where it is until some move could have taken its place.
        if asleep:
            placed = (closure.table & ~node.up | node.bases & ~front) & ~game.free
            staying = node.up & ~closure.home
            asleep = still_asleep(asleep, staying, now.riders, placed, build, fillers)
            if (closure.table | closure.home) & stock or search.blanks[game.number]:
                asleep &= ~stock
        # 2. Move the cards within reach, and turn up those that this uncovers.
        before = closure
        closure, fitting, _ = widen(
            start, closure, usable & ~asleep, can_return(returnable, closure)
        )
        closure = Closure(closure.home & ~asleep, closure.shown, closure.table, closure.room)
        leaving = front & (fitting | closure.home) & ~asleep
        turned = images(search, game, leaving)
        closure = uncover(start, closure, turned, leaving & ~game.covering)
        front ^= leaving | turned & ~(game.grounded & KINGS)
        if leaving | closure.home ^ before.home | closure.table ^ before.table:
            continue
        # 3. When nothing moves, turn the stock.
        playable = node.talon & ~asleep & (fitting | next_home(closure.home) | closure.home)
        movable = extract(images(search, game, playable) | search.blanks[game.number], ordered)
        was_reached = reached
        if recycles == NO_LIMIT:
            reached = ever_reached(search.stops, search.draw, indexes, stops | reached, movable)
        else:
            reached, stops, recycles = _next_freed(
                search, indexes, reached, stops, recycles, movable
            )
        cards = cards_in(search, deposit(reached, ordered)) & node.talon
        if not cards & ~usable and (recycles == NO_LIMIT or reached == was_reached):
            return not (closure.table | closure.home) & search.goal
        usable |= cards
    return False


@inline
def _next_freed(
    search: SearchState, indexes: int, freed: int, stops: int, recycles: int, movable: int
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
        stops, recycles = later_stops(search.stops, search.draw, indexes, freed), recycles - 1
    return freed, stops, recycles
