"""Sets of cards as 52-bit masks, and what fits on what. Bit n is the card whose code is n.

Each rank is four bits (see `cards.py`). A card's *parents* are the cards that it fits on. They are
all the parents of its *peers* too, and form a class: two twins when columns build by alternate
colours, one card by suit, and four by any suit. A *rider* is a face-up card that lies on a parent.
It can hop with its run to any bare parent and back, so only the numbers in each class matter.

`build` is one of the three constants below, and `fillers` the cards that may enter an empty column.
"""

from typing import NamedTuple

from solver.engine.cards import PACK_SIZE, suit_of
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import popcount

ALTERNATE, SAME_SUIT, ANY_SUIT = range(3)

ALL = (1 << PACK_SIZE) - 1
ACES = 0b1111
KINGS = ACES << 48
SUITS = tuple(sum(1 << c for c in range(PACK_SIZE) if suit_of(c) == suit) for suit in range(4))
_RANK = 4  # Bits from one rank to the next.
_EACH_RANK = ALL // ACES  # The first card of each rank.
_EVEN_RANKS = 0x01010101010101  # That of every other rank.
_FIRST_TWINS = _EACH_RANK * 0b0101
_FIRST_PAIRS = _EACH_RANK * 0b0011


@inline
def _recoloured(cards: int) -> int:
    """Swap the two pairs of each rank."""
    return (cards & _FIRST_PAIRS) << 2 | cards >> 2 & _FIRST_PAIRS


@inline
def above(cards: int) -> int:
    """The next card up in each card's suit."""
    return _recoloured(cards << _RANK)


@inline
def below(cards: int) -> int:
    """The next card down in each card's suit."""
    return _recoloured(cards >> _RANK)


@inline
def and_above(cards: int) -> int:
    """The cards, and all the higher ones of their suits."""
    cards |= above(cards)
    cards |= (cards & ALL >> 2 * _RANK) << 2 * _RANK
    cards |= (cards & ALL >> 4 * _RANK) << 4 * _RANK
    return (cards | (cards & ALL >> 8 * _RANK) << 8 * _RANK) & ALL


@inline
def and_below(cards: int) -> int:
    """The cards, and all the lower ones of their suits."""
    cards |= below(cards)
    cards |= cards >> 2 * _RANK
    cards |= cards >> 4 * _RANK
    return cards | cards >> 8 * _RANK


@inline
def suit_below(card: int) -> int:
    """The lower cards of a card's suit."""
    suit = suit_of(card)
    return (_EVEN_RANKS << suit | _EVEN_RANKS << _RANK << (suit ^ 2)) & (1 << card) - 1


@inline
def next_home(home: int) -> int:
    """The card that each foundation takes next."""
    return (above(home) | ACES) & ~home


@inline
def heights(home: int) -> int:
    """The four foundations' heights, in four bits each."""
    black = popcount(home & SUITS[0]) | popcount(home & SUITS[1]) << 4
    return black | popcount(home & SUITS[2]) << 8 | popcount(home & SUITS[3]) << 12


@inline
def twins(cards: int) -> int:
    """For each card, the other of its rank and colour."""
    return (cards & _FIRST_TWINS) << 1 | cards >> 1 & _FIRST_TWINS


@inline
def classes(cards: int, build: int) -> int:
    """The cards and their peers."""
    pairs = ((cards | cards >> 1) & _FIRST_TWINS) * 3
    if build == ALTERNATE:
        return pairs
    return cards if build == SAME_SUIT else pairs | _recoloured(pairs)


@inline
def full_classes(cards: int, build: int) -> int:
    """The cards whose peers are all among them too."""
    return cards & ~classes(ALL & ~cards, build)


@inline
def parents(cards: int, build: int) -> int:
    """The cards that any of these fits on."""
    return above(cards) if build == SAME_SUIT else classes(cards, build) << _RANK & ALL


@inline
def children(cards: int, build: int) -> int:
    """The cards that fit on any of these."""
    return fitting_on(classes(cards, build), build)


@inline
def fitting_on(cards: int, build: int) -> int:
    """Move each card to its place in the class below: for whole classes, the cards that fit."""
    return below(cards) if build == SAME_SUIT else cards >> _RANK


@inline
def _counted(cards: int, build: int) -> int:
    """Replace the cards of each class by as many of its first cards."""
    if build == SAME_SUIT:
        return cards
    one, two = (cards | cards >> 1) & _FIRST_TWINS, cards & cards >> 1 & _FIRST_TWINS
    if build == ALTERNATE:
        return one | two << 1
    first = one | one >> 2
    second = two | two >> 2 | one & one >> 2
    third = two & one >> 2 | one & two >> 2
    low = first & _EACH_RANK | (second & _EACH_RANK) << 1
    return low | (third & _EACH_RANK) << 2 | (two & two >> 2 & _EACH_RANK) << 3


@inline
def open_classes(up: int, riders: int, build: int) -> int:
    """The classes with more cards face up than riders on them: any one can be laid bare."""
    if build == ALTERNATE:  # The same as the last line, in fewer steps.
        taken = riders << _RANK
        one = (up | up >> 1) & ~(taken | taken >> 1)
        two = up & up >> 1 & ~(taken & taken >> 1)
        return ((one | two) & _FIRST_TWINS) * 3
    if build == SAME_SUIT:
        return up & ~above(riders)
    return classes(_counted(up, build) & ~(_counted(riders, build) << _RANK), build)


@inline
def surplus(up: int, riders: int, build: int) -> int:
    """In each class, as many cards as it has riders without a parent.

    There are such riders only where any card may enter an empty column. Each stands in one.
    """
    return _counted(riders, build) & ~fitting_on(_counted(up, build), build)


class Openings(NamedTuple):
    """What the columns allow, once riders have hopped as they need to."""

    riders: int
    open: int  # The classes with a bare card.
    on_parent: int  # The cards that have a bare parent, or that need none.
    room: int  # The cards that an empty column would take; 0 if none can be had.
    fitting: int  # The last two together.
    bare: int  # The cards that, if they are face up, can be laid bare.


@inline
def openings(up: int, bases: int, free: int, build: int, fillers: int) -> Openings:
    """Look at the face-up cards.

    `bases` are those that lie on a face-down card, or on the table for good. Any other card on the
    table is one of `fillers`. `free` cards need no place and take none.
    """
    riders = up & ~(bases | KINGS | free)
    open_ = open_classes(up, riders, build)
    used = popcount(bases | up & KINGS & ~free)
    if fillers == ALL:
        used += popcount(surplus(up, riders, build))
    room = fillers if used < COLUMN_COUNT else 0
    on_parent = fitting_on(open_, build) | free
    return Openings(riders, open_, on_parent, room, on_parent | room, bared(open_, room))


@inline
def bared(open_: int, room: int) -> int:
    """The cards that can be laid bare: all of them, if any rider has an empty column to go to."""
    return ALL if room == ALL else open_


@inline
def safe_cards(home: int, take_back: int, build: int) -> int:
    """The cards that, once they can go home, are of no more use in a column."""
    if build == SAME_SUIT:
        return ALL
    full = full_classes(home, build)
    if build == ANY_SUIT:  # Home are all four cards two ranks down.
        return full << 2 * _RANK | 0xFF
    other = _recoloured(full)
    # Home are both cards of the other colour two ranks down, and of its own three ranks down.
    safe = (other << 2 * _RANK | 0xFF) & (other << 3 * _RANK & ALL | 0xFFF)
    return safe if take_back else safe | full << _RANK


@inline
def with_helpers(cards: int, home: int, spare: int, on_parent: int, build: int) -> int:
    """The `spare` ones of these cards, and the spare cards that must reach a column before them.

    Those are the cards that cover one on its foundation, and the parents of one that has no place.
    """
    wanted = cards & spare
    while True:
        helpers = above(wanted & home) & home | parents(wanted & ~on_parent, build)
        if not helpers & spare & ~wanted:
            return wanted
        wanted |= helpers & spare
