"""From a deadlock to a nogood: take one card that is stuck, and only what keeps it so."""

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
from solver.jit.intrinsics import highest, lowest, wide
from solver.search.common.root import Game, Node, images
from solver.search.learning.bounds import (
    bounds_while,
    columns_of,
    gone_from,
    immobile,
    pinned_by,
    staying,
)
from solver.search.learning.deadlocks import bounds_in
from solver.search.learning.nogoods import COSTLY, NONE, Nogood, added_cost, cheapest
from solver.search.learning.state import LearningSearch
from solver.search.learning.times import END
from solver.search.learning.waiting import check, why_waiting


class Cause(NamedTuple):
    """A nogood in the making."""

    nogood: Nogood
    pinned: int  # Cards that stay out of home because they carry a rider.
    hidden: int  # Cards that have been shown never to be face up.
    cost: int


@inline
def analyse(search: LearningSearch, game: Game, node: Node) -> Nogood:
    """The cheapest nogood found. Its claims are checked, and if one fails the search gives up."""
    last, best, tried = search.deadlock_count - 1, Cause(NONE, 0, 0, COSTLY), 0
    deadlock = search.deadlocks[last]
    deadline = (
        NONE
        if deadlock.end == END
        else cheapest(search, wide(0), deadlock.stay, deadlock.end, NONE)
    )
    seeds = deadline.stay or deadlock.bases or deadlock.stay & (deadlock.far | deadlock.banned)
    while seeds:
        seed, cause = (
            deadline.stay or seeds & -seeds,
            Cause(Nogood(0, deadline.gone, 0, 0), 0, 0, 0),
        )
        for index in range(last + 1):
            search.deadlocks[index].to_stay = search.deadlocks[index].to_block = 0
        deadlock.to_stay = seed
        for index in range(last, -1, -1):
            during = search.deadlocks[index]
            if cause.cost < best.cost and during.to_stay | during.to_block:
                cause = _trace(search, game, node, index, cause, tried * (index == last), best.cost)
        best = cause if cause.cost < best.cost else best
        tried, seeds = tried | seed, seeds ^ seed
    stay, gone, far, time = best.nogood
    if best.pinned:
        stay, gone = _pinning(game, node, stay, gone, best.pinned)
    return Nogood(stay, gone, far, time)


@inline
def _trace(
    search: LearningSearch, game: Game, node: Node, index: int, cause: Cause, tried: int, most: int
) -> Cause:
    """Follow the reasons back in one deadlock, unless that costs `most` or meets a seed `tried`."""
    deadlock, moved = search.deadlocks[index], gone_from(game, node)
    bounds, piled = bounds_in(deadlock), deadlock.stay & ~node.talon
    stuck, unplayed = immobile(bounds), node.talon & (deadlock.far | deadlock.banned)
    (stay, gone, far, time), pinned, hidden, _ = cause
    # What has to be shown: that cards cannot move, stay, are never face up, and are never home.
    to_block, to_stay, to_hide, to_hold = deadlock.to_block, deadlock.to_stay, 0, 0
    fixed = waiting = 0
    while True:
        fresh = to_block | to_stay & ~stay | to_hide & piled & ~hidden
        unseen = to_hide & ~(hidden | piled | to_stay | stay)
        unheld, carrying = to_hold & ~and_above(stay | pinned), 0
        known = Nogood(stay, gone, far, time)
        if fresh | unseen:
            # 1. A column stays with its base, and a card stays if it has nowhere to go.
            column = columns_of(search.root, fresh) & piled
            stay, fresh = stay | fresh | column, fresh & node.talon | column & deadlock.bases
            to_block, hidden = 0, hidden | column & ~deadlock.bases
            if fresh & tried:
                return Cause(NONE, 0, 0, COSTLY)
            fixed, waiting, fresh = fixed | fresh & stuck, waiting | fresh & ~stuck, fresh & stuck
            to_hold, carrying = to_hold | below(fresh) & bounds.held, fresh & ~above(bounds.held)
            # 2. A card of the stock or at home is never face up if it has no place.
            hidden, to_stay = hidden | unseen, to_stay | unseen & node.talon & ~bounds.placeless
            placeless = fresh | unseen & node.talon & bounds.placeless
            unseen &= ~node.talon
            while unseen:
                cover = and_above(unseen & -unseen) & moved & bounds.placeless
                gone |= cover & -cover & ~(unseen & -unseen & game.stock)
                placeless, unseen = placeless | cover & -cover, unseen & unseen - 1
            # 3. It has none if its parents are never face up, or one is and its twin rides on it.
            wanted = parents(placeless, ALTERNATE)
            riders = twins(placeless & children(wanted & ~bounds.unseen, ALTERNATE))
            if placeless & KINGS:
                to_stay |= piled & ~(game.covering | game.grounded)
                riders |= KINGS & (moved | game.grounded) & bounds.held
            to_hide, to_hold = to_hide | wanted & bounds.unseen, to_hold | riders
            gone |= riders & ~game.grounded
        elif added_cost(known, NONE) >= most:
            return Cause(NONE, 0, 0, COSTLY)
        elif waiting:
            # 4. Any other card is out of reach, or banned.
            card = 1 << highest(waiting)
            reason = why_waiting(search, node, index, card, known)
            to_stay |= reason.stay | deadlock.to_stay
            gone, far, time = gone | reason.gone, far | reason.far, max(time, reason.time)
            waiting ^= card
        elif unheld:
            # 5. A card is never home if one up to it in its suit stays, or carries a rider.
            lower = and_below(unheld & -unheld)
            blockers = lower & piled or lower & unplayed
            carrying = 0 if blockers else 1 << lowest(lower & deadlock.pinned)
            to_stay, pinned = to_stay | blockers & -blockers, pinned | carrying
        else:
            # The claims must follow from the nogood's own cards.
            own = bounds_while(game, stay, gone, pinned)
            check(search, fixed & ~immobile(own) | pinned & ~own.carrying == 0)
            return Cause(known, pinned, hidden, added_cost(known, NONE))
        if carrying:
            # 6. It carries a rider if it and its twin have two, or the twin is never face up.
            riders = children(carrying, ALTERNATE) & moved & bounds.held
            absent = twins(carrying) & ~parents(full_classes(riders, ALTERNATE), ALTERNATE)
            gone, to_hold = gone | riders, to_hold | riders
            to_hide, to_stay = to_hide | absent & bounds.unseen, to_stay | absent & ~bounds.unseen


@inline
def _pinning(game: Game, node: Node, stay: int, gone: int, pinned: int) -> tuple[int, int]:
    """Add cards until no position that fits can have a pinned card home, and its twin in its place.

    All the node's cards would do. One at a time is left out, if the rest still do. The cards added
    get no reason of their own: they need only hold in the position that fits, and may move later.
    """
    more_stay, more_gone = staying(node), gone_from(game, node)
    spare = more_stay & ~stay | more_gone & ~gone
    cards = spare  # Mostly none is needed.
    while cards:
        less_stay, less_gone = more_stay & ~cards, more_gone & ~cards
        if not pinned & ~and_above(less_stay | pinned_by(game, less_stay, less_gone)):
            more_stay, more_gone, spare = less_stay, less_gone, spare & ~cards
        elif not cards & cards - 1:
            spare ^= cards
        cards = spare & more_gone or spare & ~images(game, more_stay & ~game.stock)
        cards &= -cards
    return more_stay, more_gone
