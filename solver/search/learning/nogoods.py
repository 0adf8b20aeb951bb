"""The nogoods learnt so far, and those of them that bear on a node.

Besides its own four words, each has a bit in the `Mentions` of each card and the `Tally` of each
ply, so that one instruction deals with a whole group of nogoods.

A card is *banned* if its move would make the node fit a nogood, as in unit propagation.
"""

from typing import NamedTuple

from solver.engine.bitboard import ALL
from solver.engine.node import cards_in
from solver.engine.state import UNLIMITED
from solver.engine.stock import last_of
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest, popcount
from solver.search.common.node import reach_from
from solver.search.common.root import Game, Node, unsigned
from solver.search.learning.bounds import gone_from, staying
from solver.search.learning.state import (
    DIGITS,
    GROUP,
    MAX_BANS,
    MAX_GROUPS,
    Ban,
    LearningSearch,
    Mentions,
    Ply,
    StoredNogood,
)
from solver.search.learning.times import PASS, pass_of, time_of
from solver.search.stops import Stop


class Nogood(NamedTuple):
    """Every position that fits this is lost.

    A card that is in both sets stands for its own move: that move is illegal, or loses.
    """

    stay: int  # Cards that have not moved.
    gone: int  # Cards that have.
    far: int  # Slots that turning the stock does not reach.
    time: int  # It is at least this late.


NONE = Nogood(0, 0, 0, 0)
COSTLY = 1000  # More than any nogood costs.


@inline
def read(stored: StoredNogood) -> Nogood:
    return Nogood(stored.stay, stored.gone, stored.far, stored.time)


@inline
def _write(stored: StoredNogood, nogood: Nogood) -> None:
    stored.stay, stored.gone, stored.far, stored.time = nogood


@inline
def _mentions(search: LearningSearch, card: int, group: int) -> Mentions:
    return search.mentions[unsigned(MAX_GROUPS * card + group)]


@routine
def remember(search: LearningSearch, nogood: Nogood) -> None:
    """Store a nogood, or give up if there is no room."""
    group, bit = search.stored // GROUP, search.stored % GROUP
    if group == search.groups:
        search.stop = Stop.STORE_FULL
        return
    _write(search.nogoods[search.stored], nogood)
    search.stored += 1
    cards = nogood.stay | nogood.gone if bit else ALL
    while cards:
        card = lowest(cards)
        mentions = _mentions(search, card, group)
        mentions.stay = _with_bit(mentions.stay, bit, nogood.stay >> card & 1)
        mentions.gone = _with_bit(mentions.gone, bit, nogood.gone >> card & 1)
        cards &= cards - 1


@inline
def _with_bit(word: int, bit: int, value: int) -> int:
    """The higher bits are cleared, so the first nogood of a group clears the word."""
    return word & (1 << bit) - 1 | value << bit


@inline
def fits(game: Game, node: Node, nogood: Nogood) -> bool:
    """Whether a node is lost by a nogood whose `stay` cards have stayed."""
    differs = nogood.gone & ~gone_from(game, node) | nogood.far & (node.reach | ~game.ordered)
    return not differs and time_of(node) >= nogood.time


@inline
def inherit(search: LearningSearch, before: Ply, after: Ply, card: int) -> None:
    """Give a ply the tallies of the one before it, from which it came by this card's move."""
    count = 0
    for index in range(before.tally_count):
        old, new = before.tallies[unsigned(index)], after.tallies[unsigned(count)]
        moved = _mentions(search, card, old.group)
        holding, borrow = old.holding & ~moved.stay, moved.gone
        new.group, new.holding = old.group, holding
        for place in range(DIGITS):
            digit = old.lacking[place]
            new.lacking[place], borrow = digit ^ borrow, borrow & ~digit
        count += holding != 0
    after.recalled, after.tally_count = before.recalled, count


@inline
def _catch_up(search: LearningSearch, ply: Ply, stay: int, gone: int) -> None:
    """Enter in a ply's tallies the nogoods that are new to it."""
    count = ply.tally_count
    for number in range(ply.recalled, search.stored):
        nogood, group, bit = read(search.nogoods[unsigned(number)]), number // GROUP, number % GROUP
        if count == 0 or ply.tallies[unsigned(count - 1)].group != group:
            first = ply.tallies[unsigned(count)]
            first.group, first.holding, count = group, 0, count + 1
        tally = ply.tallies[unsigned(count - 1)]
        lacking = min(popcount(nogood.gone & ~gone), (1 << DIGITS) - 1)
        tally.holding = _with_bit(tally.holding, bit, nogood.stay & ~stay == 0)
        for place in range(DIGITS):
            tally.lacking[place] = _with_bit(tally.lacking[place], bit, lacking >> place & 1)
    ply.recalled, ply.tally_count = search.stored, count


@inline
def recall(search: LearningSearch, game: Game, node: Node, ply: Ply) -> int:
    """List the bans at the node of a ply. Returns the number of a nogood that it fits, or -1."""
    stay, gone = staying(node), gone_from(game, node)
    _catch_up(search, ply, stay, gone)
    search.ban_count = search.banned = 0
    for index in range(ply.tally_count):
        tally = ply.tallies[unsigned(index)]
        nearly = tally.holding  # Those that lack one card at most.
        for place in range(1, DIGITS):
            nearly &= ~tally.lacking[place]
        while nearly:
            number = unsigned(GROUP * tally.group + lowest(nearly))
            nogood = read(search.nogoods[number])
            if not nogood.stay & ~stay:  # The tallies miss a king that turns up on the table.
                if fits(game, node, nogood):
                    return number
                _ban(search, game, node, nogood, nogood.gone & ~gone)
            nearly &= nearly - 1
    return -1


@inline
def _ban(search: LearningSearch, game: Game, node: Node, nogood: Nogood, card: int) -> None:
    """Note a ban, if moving this card would make the node fit the nogood, now or later.

    With no card it is a deadline: the node will fit once the stock has been turned far enough.
    """
    stay, gone, far, time = nogood.stay, nogood.gone ^ card, nogood.far, nogood.time
    if card & (card - 1 | game.free) or far & ~game.ordered or not card | time:
        return
    slot, soonest = search.root.slot[lowest(card)] & game.ordered if card else 0, time_of(node)
    if slot and time:
        soonest = pass_of(soonest) + (0 if slot & node.reach else PASS) + lowest(slot)
        time = pass_of(time) if lowest(slot) > time % PASS else time
    if slot and far:
        rest = node.slots & game.ordered ^ slot
        if far & reach_from(search.root, rest, popcount(rest & slot - 1), UNLIMITED):
            return
        # Turning on from the card misses the far ones only while those between are the same.
        between = cards_in(search.root.by_slots, last_of(far) - 1 & -2 * slot)
        stay, gone, far = stay | between & node.talon, gone | between & ~node.talon, 0
    elif far & node.reach:
        return
    if search.ban_count == MAX_BANS - 1:
        search.stop = Stop.BANS_FULL
        return
    ban = search.bans[unsigned(search.ban_count)]
    ban.card = card
    _write(ban.nogood, Nogood(stay, gone, far, time))
    search.ban_count += 1
    search.banned |= card if time <= soonest else 0


@inline
def _is_in_force(ban: Ban, stay: int, time: int) -> bool:
    """Whether a ban holds at this time, while these cards stay."""
    return (ban.nogood.stay & ~stay == 0) & (ban.nogood.time <= time)


@inline
def still_banned(search: LearningSearch, stay: int, time: int) -> int:
    banned = 0
    for index in range(search.ban_count):
        ban = search.bans[unsigned(index)]
        banned |= ban.card if _is_in_force(ban, stay, time) else 0
    return banned & stay


@inline
def cheapest(search: LearningSearch, card: int, stay: int, time: int, known: Nogood) -> Nogood:
    """Of the bans in force on a card, the nogood that adds least to another; or `NONE`."""
    best, least = NONE, COSTLY
    for index in range(search.ban_count):
        ban = search.bans[unsigned(index)]
        if ban.card == card and _is_in_force(ban, stay, time):
            nogood = read(ban.nogood)
            if added_cost(nogood, known) < least:
                best, least = nogood, added_cost(nogood, known)
    return best


@inline
def added_cost(nogood: Nogood, known: Nogood) -> int:
    """A card that is gone makes a nogood more special than one that stays."""
    return 2 * popcount(nogood.stay & ~known.stay) + 3 * popcount(nogood.gone & ~known.gone)
