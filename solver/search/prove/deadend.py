"""The dead-end test: play on as if no move used anything up. What is stuck even so is stuck."""

from solver.engine.bitboard import ALTERNATE, KINGS, next_home, openings
from solver.engine.closure import can_return, start_closure, uncover, widen
from solver.engine.stock import later_stops
from solver.jit import inline
from solver.jit.intrinsics import deposit, extract, highest, popcount, wide
from solver.search.prove.search_state import (
    NO_LIMIT,
    TAKE_BACKS,
    Game,
    Node,
    SearchState,
    cards_in,
    images,
)
from solver.search.prove.tuning import STOCK_ORDER


@inline
def is_dead_end(search: SearchState, game: Game, node: Node) -> bool:
    """Whether some base can never leave, or some stock card never be played."""
    if search.build == ALTERNATE and search.fillers == KINGS:  # A copy with no branch on either.
        return _is_stuck(search, game, node, wide(ALTERNATE), wide(KINGS))
    return _is_stuck(search, game, node, search.build, search.fillers)


@inline
def _is_stuck(search: SearchState, game: Game, node: Node, build: int, fillers: int) -> bool:
    now = openings(node.up, node.bases, game.free, build, fillers)
    start, closure = start_closure(node.home, node.up, now, game.free, build, fillers)
    returnable, front = node.home if game.allows & TAKE_BACKS else 0, node.bases
    # The ordered stock is followed by index, with no gaps.
    ordered = node.slots & game.ordered if search.prunings & STOCK_ORDER else 0
    usable = node.talon & ~cards_in(search, ordered)
    indexes = (1 << popcount(ordered)) - 1
    stops, recycles, reached = extract(node.reach, ordered), node.recycles, 0
    if recycles == NO_LIMIT:
        usable |= cards_in(search, node.reach) & node.talon
    while front or usable != node.talon:
        # 1. Move the cards within reach, and turn up those that this uncovers.
        before = closure
        closure, fitting, _ = widen(start, closure, usable, can_return(returnable, closure))
        leaving = front & (fitting | closure.home)
        turned = images(search, game, leaving)
        closure = uncover(start, closure, turned, leaving & ~game.covering)
        front ^= leaving | turned & ~(game.grounded & KINGS)
        if leaving | closure.home ^ before.home | closure.table ^ before.table:
            continue
        # 2. When nothing moves, turn the stock.
        playable = node.talon & (fitting | next_home(closure.home) | closure.home)
        movable = extract(images(search, game, playable) | search.blanks[game.number], ordered)
        was_reached = reached
        if recycles == NO_LIMIT:
            reached = _any_pass(search, indexes, stops | reached, movable)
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
def _any_pass(search: SearchState, indexes: int, reached: int, movable: int) -> int:
    """The cards reached with no limit on passes, if the movable ones may leave once reached."""
    while True:
        gone = reached & movable
        more = reached | gone >> 1 | later_stops(search.stops, search.draw, indexes, gone)
        if more == reached:
            return reached
        reached = more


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
