"""The nogoods learnt so far, and those of them that bear on a node.

They are kept in the array that the other search uses for its table. Besides its own four words, a
nogood has a bit in each of some rows, so that one instruction deals with a group of 63:

    for each card   whether the nogood has it stay, and whether it has it gone
    for each ply    whether all that must stay have, and in five bits how many are yet to be gone

A ply's row gives each group's number first, and leaves out a group none of whose nogoods can fit.
"""

from typing import NamedTuple

from solver.engine.bitboard import ALL
from solver.engine.cards import PACK_SIZE
from solver.engine.stock import last_of
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import lowest, popcount
from solver.search.prove.learning.bounds import gone_from, staying
from solver.search.prove.learning.times import PASS, pass_of, time_of
from solver.search.prove.node import reach_from
from solver.search.prove.search_state import (
    MAX_SLEEPERS,
    NO_LIMIT,
    Game,
    Node,
    SearchState,
    cards_in,
    unsigned,
)

SIZE = 4  # Words.
_INDEX = 0xFFFFFFFF  # Spares Numba its test for a negative index.
_GROUP = 63
_MAX_GROUPS = 640  # With more, a node costs so much that the table search is as quick.
_CARD_WORDS, _PLY_WORDS = 2, 7
_CARDS_START = SIZE * _GROUP  # In words for each group that there is room for.
_PLIES_START = _CARDS_START + _CARD_WORDS * PACK_SIZE
_GROUP_WORDS = _PLIES_START + _PLY_WORDS * (PACK_SIZE + 1)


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
def forget(search: SearchState, table: Words) -> None:
    # An odd number, so that the rows do not compete for the same lines of the processor's cache.
    search.stored, search.groups = 0, min(len(table) // _GROUP_WORDS, _MAX_GROUPS) - 1 | 1


@inline
def _card_row(search: SearchState, card: int) -> int:
    return search.groups * (_CARDS_START + _CARD_WORDS * card) & _INDEX


@inline
def _ply_row(search: SearchState, ply: int) -> int:
    return search.groups * (_PLIES_START + _PLY_WORDS * ply) & _INDEX


@inline
def read(words: Words, at: int) -> Nogood:
    at &= _INDEX
    return Nogood(words[at], words[at + 1], words[at + 2], words[at + 3])


@inline
def write(words: Words, at: int, nogood: Nogood) -> None:
    at &= _INDEX
    words[at], words[at + 1], words[at + 2], words[at + 3] = nogood


@routine
def remember(search: SearchState, table: Words, nogood: Nogood) -> None:
    """Store a nogood, or give up if there is no room."""
    group, bit = search.stored // _GROUP, search.stored % _GROUP
    if group == search.groups:
        search.overflowed = True
        return
    write(table, SIZE * search.stored, nogood)
    search.stored += 1
    cards = nogood.stay | nogood.gone if bit else ALL
    while cards:
        card = lowest(cards)
        at = _card_row(search, card) + _CARD_WORDS * group & _INDEX
        _set_bit(table, at, bit, nogood.stay >> card & 1)
        _set_bit(table, at + 1, bit, nogood.gone >> card & 1)
        cards &= cards - 1


@inline
def _set_bit(table: Words, at: int, bit: int, value: int) -> None:
    """The first nogood of a group clears the word."""
    table[at] = table[at] & (1 << bit) - 1 | value << bit


@inline
def fits(game: Game, node: Node, nogood: Nogood) -> bool:
    """Whether a node is lost by a nogood whose `stay` cards have stayed."""
    differs = nogood.gone & ~gone_from(game, node) | nogood.far & (node.reach | ~game.ordered)
    return not differs and time_of(node) >= nogood.time


@inline
def start_rows(search: SearchState, ply: int) -> None:
    search.recalled[ply], search.row_end[ply] = 0, _ply_row(search, ply)


@inline
def inherit(search: SearchState, table: Words, ply: int, card: int) -> None:
    """Give a ply the row of the one before it, from which it came by this card's move."""
    card_row, new = _card_row(search, card), _ply_row(search, ply)
    for old in range(_ply_row(search, ply - 1), search.row_end[ply - 1], _PLY_WORDS):
        old, new = old & _INDEX, new & _INDEX
        moved = card_row + _CARD_WORDS * table[old] & _INDEX
        holding, borrow = table[old + 1] & ~table[moved], table[moved + 1]
        table[new], table[new + 1] = table[old], holding
        for word in range(2, _PLY_WORDS):
            digit = table[old + word]
            table[new + word], borrow = digit ^ borrow, borrow & ~digit
        new += _PLY_WORDS * (holding != 0)
    search.recalled[ply], search.row_end[ply] = search.recalled[ply - 1], new


@inline
def _catch_up(search: SearchState, table: Words, ply: int, stay: int, gone: int) -> None:
    """Enter in a ply's row the nogoods that are new to it."""
    start, end = _ply_row(search, ply), search.row_end[ply]
    for number in range(search.recalled[ply], search.stored):
        nogood, group, bit = read(table, SIZE * number), number // _GROUP, number % _GROUP
        if end == start or table[end - _PLY_WORDS & _INDEX] != group:
            table[end], table[end + 1], end = group, 0, end + _PLY_WORDS
        at = end - _PLY_WORDS & _INDEX
        lacking = min(popcount(nogood.gone & ~gone), (1 << _PLY_WORDS - 2) - 1)
        _set_bit(table, at + 1, bit, nogood.stay & ~stay == 0)
        for word in range(2, _PLY_WORDS):
            _set_bit(table, at + word, bit, lacking >> word - 2 & 1)
    search.recalled[ply], search.row_end[ply] = search.stored, end


@inline
def recall(search: SearchState, table: Words, game: Game, node: Node, ply: int) -> int:
    """List as sleepers the cards that some nogood forbids to move from the node of a ply.

    Returns where a nogood lies that the node fits, or -1.
    """
    stay, gone = staying(node), gone_from(game, node)
    _catch_up(search, table, ply, stay, gone)
    search.sleeper_count = search.asleep[ply] = 0
    for row in range(_ply_row(search, ply), search.row_end[ply], _PLY_WORDS):
        row &= _INDEX
        lack_two = table[row + 3] | table[row + 4] | table[row + 5] | table[row + 6]
        nearly = table[row + 1] & ~lack_two
        while nearly:
            at = SIZE * (_GROUP * int(table[row]) + lowest(nearly))
            nogood = read(table, at)
            if not nogood.stay & ~stay:  # The rows miss a king that turns up on the table.
                if fits(game, node, nogood):
                    return at
                _put_to_sleep(search, game, node, ply, nogood, nogood.gone & ~gone)
            nearly &= nearly - 1
    return -1


@inline
def _put_to_sleep(
    search: SearchState, game: Game, node: Node, ply: int, nogood: Nogood, card: int
) -> None:
    """Note a sleeper, if moving this card would make the node fit the nogood, now or later.

    With no card it is a deadline: the node will fit once the stock has been turned far enough.
    """
    stay, gone, far, time = nogood.stay, nogood.gone ^ card, nogood.far, nogood.time
    if card & (card - 1 | game.free) or far & ~game.ordered or not card | time:
        return
    slot, soonest = search.slot[lowest(card)] & game.ordered if card else 0, time_of(node)
    if slot and time:
        soonest = pass_of(soonest) + (0 if slot & node.reach else PASS) + lowest(slot)
        time = pass_of(time) if lowest(slot) > time % PASS else time
    if slot and far:
        rest = node.slots & game.ordered ^ slot
        if far & reach_from(search, rest, popcount(rest & slot - 1), NO_LIMIT):
            return
        # Turning on from the card misses the far ones only while those between are the same.
        between = cards_in(search, last_of(far) - 1 & -2 * slot)
        stay, gone, far = stay | between & node.talon, gone | between & ~node.talon, 0
    elif far & node.reach:
        return
    index = unsigned(min(search.sleeper_count, MAX_SLEEPERS - 1))
    search.sleepers[index] = card
    write(search.sleeper_nogoods, SIZE * index, Nogood(stay, gone, far, time))
    search.sleeper_count = index + 1
    search.overflowed |= search.sleeper_count == MAX_SLEEPERS
    search.asleep[ply] |= card if time <= soonest else 0


@inline
def is_in_force(search: SearchState, index: int, stay: int, time: int) -> bool:
    """Whether a sleeper's nogood holds at this time, while these cards stay."""
    nogood = read(search.sleeper_nogoods, SIZE * index)
    return (nogood.stay & ~stay == 0) & (nogood.time <= time)


@inline
def still_sleeping(search: SearchState, stay: int, time: int) -> int:
    asleep = 0
    for index in range(search.sleeper_count):
        asleep |= search.sleepers[index] if is_in_force(search, index, stay, time) else 0
    return asleep & stay


@inline
def cheapest(search: SearchState, card: int, stay: int, time: int, known: Nogood) -> Nogood:
    """Of the nogoods in force for a sleeper, the one that adds least to another, or `NONE`."""
    best, least = NONE, COSTLY
    for index in range(search.sleeper_count):
        if search.sleepers[index] == card and is_in_force(search, index, stay, time):
            nogood = read(search.sleeper_nogoods, SIZE * index)
            if added_cost(nogood, known) < least:
                best, least = nogood, added_cost(nogood, known)
    return best


@inline
def added_cost(nogood: Nogood, known: Nogood) -> int:
    """A card that is gone makes a nogood more special than one that stays."""
    return 2 * popcount(nogood.stay & ~known.stay) + 3 * popcount(nogood.gone & ~known.gone)
