"""From a jam to a nogood: take one card that is stuck, and only what keeps it so."""

from typing import NamedTuple

from solver.engine.bitboard import (
    ALTERNATE,
    KINGS,
    above,
    and_above,
    and_below,
    below,
    children,
    full_classes,
    parents,
    twins,
)
from solver.jit import inline
from solver.jit.intrinsics import highest, lowest, popcount
from solver.search.prove.learning.bounds import (
    bounds_while,
    columns_of,
    gone_from,
    immobile,
    pinned_by,
    staying,
)
from solver.search.prove.learning.jam import Jam
from solver.search.prove.learning.nogoods import SIZE, Nogood, read
from solver.search.prove.search_state import Game, Node, SearchState, cards_in, images

_COSTLY = 1000  # More than any nogood costs.


class Cause(NamedTuple):
    """A nogood, and what it claims of its cards."""

    nogood: Nogood
    immobile: int  # Cards that stay because they have nowhere to go.
    pinned: int  # Cards that stay out of home because they carry a rider.
    cost: int


@inline
def analyse(search: SearchState, game: Game, node: Node, jam: Jam) -> Nogood:
    """The cheapest nogood found. It is checked by itself, and if that fails the search gives up."""
    best, tried = Cause(Nogood(0, 0, 0), 0, 0, _COSTLY), 0
    seeds = jam.bases or jam.stay & (jam.far | jam.asleep)
    while seeds:
        best = _trace(search, game, node, jam, seeds & -seeds, tried, best)
        tried, seeds = tried | seeds & -seeds, seeds & seeds - 1
    stay, gone, far = best.nogood
    bounds = bounds_while(search, game, stay, gone, best.pinned)
    search.overflowed |= best.immobile & ~immobile(bounds) | best.pinned & ~bounds.carrying != 0
    if best.pinned:
        stay, gone = _pinning(search, game, node, stay, gone, best.pinned)
    return Nogood(stay, gone, far)


@inline
def _cost(stay: int, gone: int) -> int:
    """A card that is gone makes a nogood more special than one that stays."""
    return 2 * popcount(stay) + 3 * popcount(gone)


@inline
def _trace(
    search: SearchState, game: Game, node: Node, jam: Jam, seed: int, tried: int, best: Cause
) -> Cause:
    """Follow the reasons back from one card, unless that leads to a seed `tried` or costs more."""
    bounds, moved, piled = jam.bounds, gone_from(game, node), jam.stay & ~node.talon
    stuck, unplayed = immobile(bounds), node.talon & (jam.far | jam.asleep)
    # What has to be shown: that cards stay, are never face up, and are never home.
    to_stay, to_hide, to_hold = seed, 0, 0
    stay = gone = far = hidden = pinned = fixed = waiting = 0
    while True:
        fresh, unseen = (to_stay | to_hide & piled) & ~stay, to_hide & ~(hidden | piled | to_stay)
        unheld, carrying = to_hold & ~and_above(stay | pinned), 0
        if fresh | unseen:
            # 1. A column stays with its base, and a card stays if it has nowhere to go.
            column = columns_of(search, fresh) & piled
            stay, fresh = stay | fresh | column, fresh & node.talon | column & jam.bases
            if fresh & tried:
                return best
            fixed, waiting, fresh = fixed | fresh & stuck, waiting | fresh & ~stuck, fresh & stuck
            to_hold, carrying = to_hold | below(fresh) & bounds.held, fresh & ~above(bounds.held)
            # 2. A card of the stock or at home is never face up if it has no place.
            hidden, to_stay = hidden | unseen, to_stay | unseen & node.talon & ~bounds.placeless
            placeless = fresh | unseen & node.talon & bounds.placeless
            unseen &= ~node.talon
            while unseen:
                cover = and_above(unseen & -unseen) & moved & bounds.placeless
                gone |= cover & -cover & ~(unseen & -unseen & search.stock)
                placeless, unseen = placeless | cover & -cover, unseen & unseen - 1
            # 3. It has none if its parents are never face up, or one is and its twin rides on it.
            wanted = parents(placeless, ALTERNATE)
            riders = twins(placeless & children(wanted & ~bounds.unseen, ALTERNATE))
            if placeless & KINGS:
                to_stay |= piled & ~(game.covering | game.grounded)
                riders |= KINGS & (moved | game.grounded) & bounds.held
            to_hide, to_hold = to_hide | wanted & bounds.unseen, to_hold | riders
            gone |= riders & ~game.grounded
        elif _cost(stay, gone) >= best.cost:
            return best
        elif waiting:
            # 4. Any other card is out of reach, or asleep.
            card = 1 << highest(waiting)
            reason = _why_waiting(search, node, jam, card, stay, gone)
            to_stay, gone, far = to_stay | reason.stay, gone | reason.gone, far | reason.far
            waiting ^= card
        elif unheld:
            # 5. A card is never home if one up to it in its suit stays, or carries a rider.
            lower = and_below(unheld & -unheld)
            blockers = lower & piled or lower & unplayed
            carrying = 0 if blockers else 1 << lowest(lower & jam.pinned)
            to_stay, pinned = to_stay | blockers & -blockers, pinned | carrying
        else:
            return Cause(Nogood(stay, gone, far), fixed, pinned, _cost(stay, gone))
        if carrying:
            # 6. It carries a rider if it and its twin have two, or the twin is never face up.
            riders = children(carrying, ALTERNATE) & moved & bounds.held
            absent = twins(carrying) & ~parents(full_classes(riders, ALTERNATE), ALTERNATE)
            gone, to_hold = gone | riders, to_hold | riders
            to_hide, to_stay = to_hide | absent & bounds.unseen, to_stay | absent & ~bounds.unseen


@inline
def _why_waiting(
    search: SearchState, node: Node, jam: Jam, card: int, stay: int, gone: int
) -> Nogood:
    """What keeps a card from moving, adding least to the cards known to stay or be gone."""
    best, least = Nogood(0, 0, 0), _COSTLY
    if card & jam.far:
        best = _why_far(search, node, jam, search.slot[lowest(card)], stay, gone)
        least = _cost(best.stay & ~stay, best.gone & ~gone)
    for index in range(search.sleeper_count if card & jam.asleep else 0):
        nogood = read(search.sleeper_nogoods, SIZE * index)
        if search.sleepers[index] == card and not nogood.stay & ~jam.stay:
            cost = _cost(nogood.stay & ~stay, nogood.gone & ~gone)
            if cost < least:
                best, least = nogood, cost
    search.overflowed |= least == _COSTLY
    return best


@inline
def _why_far(search: SearchState, node: Node, jam: Jam, slot: int, stay: int, gone: int) -> Nogood:
    """The next card stays, and there are too few or too many before it for a turn to end there."""
    later, before = node.slots & -2 * slot, cards_in(search, slot - 1)
    cover = cards_in(search, (later ^ later - 1) & -2 * slot)
    place = popcount(before & node.talon) % search.draw
    kept, played = before & node.talon & jam.stay & ~stay, before & ~(node.talon | gone)
    # That holds with `place` cards fewer, and with `draw - 2 - place` more.
    for _ in range(place - popcount(before & node.talon & ~jam.stay)):
        dear = kept & jam.asleep & ~jam.far or kept & ~jam.far or kept
        kept ^= dear & -dear
    for _ in range(search.draw - 2 - place):
        played &= ~(1 << highest(played | 1))
    return Nogood(kept | cover & node.talon, played | cover & ~node.talon, slot)


@inline
def _pinning(
    search: SearchState, game: Game, node: Node, stay: int, gone: int, pinned: int
) -> tuple[int, int]:
    """Add cards until no position that fits can have a pinned card home, and its twin in its place.

    All the node's cards would do. One at a time is left out, if the rest still do.
    """
    more_stay, more_gone = staying(node), gone_from(game, node)
    spare = more_stay & ~stay | more_gone & ~gone
    cards = spare  # Mostly none is needed.
    while cards:
        less_stay, less_gone = more_stay & ~cards, more_gone & ~cards
        if not pinned & ~and_above(less_stay | pinned_by(search, game, less_stay, less_gone)):
            more_stay, more_gone, spare = less_stay, less_gone, spare & ~cards
        elif not cards & cards - 1:
            spare ^= cards
        cards = spare & more_gone or spare & ~images(search, game, more_stay & ~search.stock)
        cards &= -cards
    return more_stay, more_gone
