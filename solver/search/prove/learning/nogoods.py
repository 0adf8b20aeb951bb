"""The nogoods learnt so far, and those of them that bear on a node.

They are kept in the array that the other search uses for its table. Besides its own three words, a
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

SIZE = 3  # Words.
_INDEX = 0xFFFFFFFF  # Spares Numba its test for a negative index.
_GROUP = 63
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


@inline
def forget(search: SearchState, table: Words) -> None:
    # An odd number, so that the rows do not compete for the same lines of the processor's cache.
    search.stored, search.groups = 0, len(table) // _GROUP_WORDS - 1 | 1


@inline
def _card_row(search: SearchState, card: int) -> int:
    return search.groups * (_CARDS_START + _CARD_WORDS * card) & _INDEX


@inline
def _ply_row(search: SearchState, ply: int) -> int:
    return search.groups * (_PLIES_START + _PLY_WORDS * ply) & _INDEX


@inline
def read(words: Words, at: int) -> Nogood:
    at &= _INDEX
    return Nogood(words[at], words[at + 1], words[at + 2])


@inline
def write(words: Words, at: int, nogood: Nogood) -> None:
    at &= _INDEX
    words[at], words[at + 1], words[at + 2] = nogood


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
    return not (nogood.gone & ~gone_from(game, node) | nogood.far & (node.reach | ~game.ordered))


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
    """Note a sleeper, if moving this card would make the node fit the nogood."""
    stay, gone, far = nogood.stay, nogood.gone ^ card, nogood.far
    if popcount(card) != 1 or card & game.free or far & ~game.ordered:
        return
    slot = search.slot[lowest(card)] & game.ordered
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
    write(search.sleeper_nogoods, SIZE * index, Nogood(stay, gone, far))
    search.sleeper_count = index + 1
    search.overflowed |= search.sleeper_count == MAX_SLEEPERS
    search.asleep[ply] |= card


@inline
def still_sleeping(search: SearchState, stay: int) -> int:
    """The sleepers that a nogood holds back while these cards stay."""
    asleep = 0
    for index in range(search.sleeper_count):
        asleep |= 0 if search.sleeper_nogoods[SIZE * index] & ~stay else search.sleepers[index]
    return asleep
