"""Why a card stays although it has somewhere to go: it is asleep, or out of reach."""

from solver.jit import inline
from solver.jit.intrinsics import highest, lowest, popcount
from solver.search.prove.learning.bounds import immobile
from solver.search.prove.learning.jam import Jam, jam_at
from solver.search.prove.learning.nogoods import NONE, Nogood, added_cost, cheapest
from solver.search.prove.learning.times import PASS, pass_of, slots_until, time_of
from solver.search.prove.search_state import Node, SearchState, cards_in


@inline
def why_waiting(search: SearchState, node: Node, index: int, card: int, known: Nogood) -> Nogood:
    """What keeps a card in place during a jam, adding least to what is known.

    What has to be shown of earlier jams goes into their `to_stay` and `to_block`.
    """
    jam = jam_at(search, index)
    reason = cheapest(search, card, jam.stay, jam.start, known) if card & jam.asleep else NONE
    if card & jam.far and not jam.start:
        far = _why_far(search, node, jam, search.slot[lowest(card)], known)
        if not reason.stay or added_cost(far, known) <= added_cost(reason, known):
            return far
    if reason.time > time_of(node):  # It falls asleep only then.
        search.to_block[_last_before(search, index, reason.time)] |= card
        return Nogood(reason.stay, reason.gone, 0, 0)
    if not reason.stay and card & jam.far:
        return _why_passed(search, node, index, card, known)
    search.overflowed |= not reason.stay
    return reason


@inline
def _why_far(search: SearchState, node: Node, jam: Jam, slot: int, known: Nogood) -> Nogood:
    """The next card stays, and there are too few or too many before it for a turn to end there."""
    later, before = node.slots & -2 * slot, cards_in(search, slot - 1)
    cover = cards_in(search, (later ^ later - 1) & -2 * slot)
    place = popcount(before & node.talon) % search.draw
    kept, played = before & node.talon & jam.stay & ~known.stay, before & ~(node.talon | known.gone)
    # That holds with `place` cards fewer, and with `draw - 2 - place` more.
    for _ in range(place - popcount(before & node.talon & ~jam.stay)):
        dear = kept & jam.asleep & ~jam.far or kept & ~jam.far or kept
        kept ^= dear & -dear
    for _ in range(search.draw - 2 - place):
        played &= ~(1 << highest(played | 1))
    return Nogood(kept | cover & node.talon, played | cover & ~node.talon, slot, 0)


@inline
def _why_passed(search: SearchState, node: Node, index: int, card: int, known: Nogood) -> Nogood:
    """It had nowhere to go when it last topped the waste, if it has since the node."""
    slot, end = lowest(search.slot[lowest(card)]), jam_at(search, index).end
    last_pass = pass_of(end) - (0 if slot < end % PASS else PASS)  # That turned it.
    blocked = index - 1
    while blocked >= 0 and not card & _blocked(jam_at(search, blocked)):
        blocked -= 1
    since = time_of(node)
    if blocked >= 0:
        since = jam_at(search, blocked).end
        search.to_block[blocked] |= card
    if pass_of(since) > last_pass:
        return Nogood(0, 0, 0, pass_of(since) if blocked < 0 else 0)
    # For the rest of that pass it lies under a card that was turned by then.
    covered = _last_before(search, index, last_pass + PASS)
    jam = jam_at(search, covered)
    covers = jam.stay & cards_in(search, node.slots & slots_until(since) & -2 << slot)
    search.overflowed |= pass_of(since) < last_pass or not covers
    covers = covers & known.stay or covers & _blocked(jam) or covers
    search.to_stay[covered] |= covers & -covers
    time = last_pass + lowest(search.slot[lowest(covers)]) if blocked < 0 and covers else 0
    return Nogood(0, 0, 0, time)


@inline
def _blocked(jam: Jam) -> int:
    return immobile(jam.bounds) | jam.asleep


@inline
def _last_before(search: SearchState, index: int, time: int) -> int:
    """The last jam, up to this one, that starts before a time."""
    while index and jam_at(search, index).start >= time:
        index -= 1
    return index
