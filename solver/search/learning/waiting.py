"""Why a card stays although it has somewhere to go: it is banned, or out of reach."""

from solver.engine.node import cards_in
from solver.jit import inline
from solver.jit.intrinsics import highest, lowest, popcount
from solver.search.common.root import Node, Root
from solver.search.learning.bounds import immobile
from solver.search.learning.deadlocks import bounds_in
from solver.search.learning.nogoods import NONE, Nogood, added_cost, cheapest
from solver.search.learning.state import Deadlock, LearningSearch
from solver.search.learning.times import PASS, pass_of, slots_until, time_of
from solver.search.stops import Stop


@inline
def check(search: LearningSearch, holds: bool) -> None:
    """Give the search up, unless a claim of the nogood in the making holds."""
    if not holds:
        search.stop = Stop.FAILED_CHECK


@inline
def why_waiting(search: LearningSearch, node: Node, index: int, card: int, known: Nogood) -> Nogood:
    """What keeps a card in place during a deadlock, adding least to what is known.

    What has to be shown of earlier deadlocks goes into their `to_stay` and `to_block`.
    """
    deadlock = search.deadlocks[index]
    reason = (
        cheapest(search, card, deadlock.stay, deadlock.start, known)
        if card & deadlock.banned
        else NONE
    )
    if card & deadlock.far and not deadlock.start:
        far = _why_far(search.root, node, deadlock, search.root.slot[lowest(card)], known)
        if not reason.stay or added_cost(far, known) <= added_cost(reason, known):
            return far
    if reason.time > time_of(node):  # Its ban begins only then.
        search.deadlocks[_last_before(search, index, reason.time)].to_block |= card
        return Nogood(reason.stay, reason.gone, 0, 0)
    if not reason.stay and card & deadlock.far:
        return _why_passed(search, node, index, card, known)
    check(search, reason.stay != 0)
    return reason


@inline
def _why_far(root: Root, node: Node, deadlock: Deadlock, slot: int, known: Nogood) -> Nogood:
    """The next card stays, and there are too few or too many before it for a turn to end there."""
    later, before = node.slots & -2 * slot, cards_in(root.by_slots, slot - 1)
    cover = cards_in(root.by_slots, (later ^ later - 1) & -2 * slot)
    place = popcount(before & node.talon) % root.draw
    kept, played = (
        before & node.talon & deadlock.stay & ~known.stay,
        before & ~(node.talon | known.gone),
    )
    # That holds with `place` cards fewer, and with `draw - 2 - place` more.
    for _ in range(place - popcount(before & node.talon & ~deadlock.stay)):
        dear = kept & deadlock.banned & ~deadlock.far or kept & ~deadlock.far or kept
        kept ^= dear & -dear
    for _ in range(root.draw - 2 - place):
        played &= ~(1 << highest(played | 1))
    return Nogood(kept | cover & node.talon, played | cover & ~node.talon, slot, 0)


@inline
def _why_passed(search: LearningSearch, node: Node, index: int, card: int, known: Nogood) -> Nogood:
    """It had nowhere to go when it last topped the waste, if it has since the node."""
    slot, end = lowest(search.root.slot[lowest(card)]), search.deadlocks[index].end
    last_pass = pass_of(end) - (0 if slot < end % PASS else PASS)  # That turned it.
    blocked = index - 1
    while blocked >= 0 and not card & _blocked(search.deadlocks[blocked]):
        blocked -= 1
    since = time_of(node)
    if blocked >= 0:
        since = search.deadlocks[blocked].end
        search.deadlocks[blocked].to_block |= card
    if pass_of(since) > last_pass:
        return Nogood(0, 0, 0, pass_of(since) if blocked < 0 else 0)
    # For the rest of that pass it lies under a card that was turned by then.
    covered = _last_before(search, index, last_pass + PASS)
    deadlock = search.deadlocks[covered]
    covers = deadlock.stay & cards_in(
        search.root.by_slots, node.slots & slots_until(since) & -2 << slot
    )
    check(search, pass_of(since) >= last_pass and covers != 0)
    covers = covers & known.stay or covers & _blocked(deadlock) or covers
    search.deadlocks[covered].to_stay |= covers & -covers
    time = last_pass + lowest(search.root.slot[lowest(covers)]) if blocked < 0 and covers else 0
    return Nogood(0, 0, 0, time)


@inline
def _blocked(deadlock: Deadlock) -> int:
    return immobile(bounds_in(deadlock)) | deadlock.banned


@inline
def _last_before(search: LearningSearch, index: int, time: int) -> int:
    """The last deadlock, up to this one, that starts before a time."""
    while index and search.deadlocks[index].start >= time:
        index -= 1
    return index
