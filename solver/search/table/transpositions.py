"""The transposition table: exact keys, open addressing, nothing ever overwritten.

It fills the start of an array, and grows there. An entry is two words, the node's key and:

    bits 0-23   slots: the node is lost whenever its reach lies within them
    bit  24     whether it has been found lost at all
    bits 25-49  the same for a win, with a reach of at least these slots (relaxations only)
    bits 50-63  the game's tag, never 0; so 0 is an empty entry
"""

from solver.engine.bitboard import heights
from solver.engine.stock import ALL_SLOTS
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import shift_right, wide, wrapping_mul
from solver.search.common.node import fresh_reach
from solver.search.common.root import Game, Node
from solver.search.stops import LOST, OPEN, WON, Stop
from solver.search.table.state import TableSearch
from solver.search.tuning import SHARED_REACH

FOUND = 1 << 24
WIN_SHIFT, TAG_SHIFT = 25, 50
_FACTS = FOUND | ALL_SLOTS
_HEIGHTS_SHIFT, _DEPTHS_SHIFT = 24, 40
ONE_RECYCLE, _RECYCLES_BITS = 1 << 56, 31
_FIRST_BITS = 10
_MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64


@inline
def key_of(node: Node) -> int:
    """All of a node but its reach, exactly, in 61 bits.

    bits 0-23 slots, 24-39 foundations, 40-55 depths, 56-60 recycles
    """
    cards = node.slots | heights(node.home) << _HEIGHTS_SHIFT | node.depths << _DEPTHS_SHIFT
    return cards | (node.recycles & _RECYCLES_BITS) * ONE_RECYCLE


@inline
def clear(search: TableSearch, table: Words) -> None:
    search.entries, search.table_bits = 0, _FIRST_BITS
    for i in range(2 << _FIRST_BITS):
        table[i] = 0


@inline
def probe(search: TableSearch, table: Words, game: Game, node: Node) -> int:
    """What is known of a node: `WON`, `LOST` or `OPEN`."""
    facts, reach = table[_find(search, table, key_of(node), game.tag) + 1], FOUND | node.reach
    if not reach & ~facts and (search.root.prunings & SHARED_REACH or reach == facts & _FACTS):
        return LOST
    won = facts >> WIN_SHIFT & _FACTS
    return WON if won and not won & ~reach else OPEN


@inline
def store_loss(search: TableSearch, table: Words, game: Game, node: Node) -> None:
    """What is lost stays lost with less within reach, and so with a recycle fewer."""
    key, shared = key_of(node), search.root.prunings & SHARED_REACH
    _store(search, table, key, game.tag, FOUND | node.reach, -1 if shared else ~_FACTS)
    if shared and node.recycles > 0:
        reach = node.reach | fresh_reach(search.root, node.slots & game.ordered)
        _store(search, table, key - ONE_RECYCLE, game.tag, FOUND | reach, -1)


@inline
def store_win(search: TableSearch, table: Words, game: Game, node: Node) -> None:
    _store(search, table, key_of(node), game.tag, (FOUND | node.reach) << WIN_SHIFT, _FACTS)


@inline
def _find(search: TableSearch, table: Words, key: int, tag: int) -> int:
    """The index of a key's entry, or of the empty one where it belongs."""
    at = 2 * shift_right(wrapping_mul(key ^ tag << 44, _MULTIPLIER), 64 - search.table_bits)
    while table[at + 1] and (table[at] != key or table[at + 1] >> TAG_SHIFT != tag):
        at = at + 2 & (2 << search.table_bits) - 1
    return at


@inline
def _store(search: TableSearch, table: Words, key: int, tag: int, facts: int, keep: int) -> None:
    """Add facts to a key's entry, and keep those of its old ones that lie under `keep`."""
    at = _find(search, table, key, tag)
    search.entries += table[at + 1] == 0
    table[at] = key
    table[at + 1] = table[at + 1] & keep | tag << TAG_SHIFT | facts


@inline
def _is_crowded(search: TableSearch) -> bool:
    """Whether the table must grow before another node is opened.

    The other half has room for the two entries that each node on the path may still make.
    """
    return 2 * search.entries > 1 << search.table_bits


@inline
def words_to_grow(search: TableSearch) -> int:
    """How long the array must be for `grow`."""
    return (4 << search.table_bits) + 2 * search.entries


@inline
def has_room(search: TableSearch, table: Words) -> bool:
    """Whether another node may be opened, after growing if need be."""
    if _is_crowded(search):
        if words_to_grow(search) > len(table):
            search.stop = Stop.TABLE_FULL
            return False
        grow(search, table)
    return True


@routine
def grow(search: TableSearch, table: Words) -> None:
    """Double the table, parking its entries past its new end meanwhile."""
    start = end = 4 << search.table_bits
    for at in range(0, 2 << search.table_bits, 2):
        if table[at + 1]:
            table[end], table[end + 1] = table[at], table[at + 1]
            end += 2
    for i in range(start):
        table[i] = 0
    search.table_bits += 1
    for old in range(start, end, 2):
        at = _find(search, table, wide(table[old]), wide(table[old + 1]) >> TAG_SHIFT)
        table[at], table[at + 1] = table[old], table[old + 1]
