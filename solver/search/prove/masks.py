# MOVED to engine/bitboard.py
from solver.engine.bits import popcount
from solver.engine.cards import PACK_SIZE, suit_of
from solver.engine.jit import inline

ALL = (1 << PACK_SIZE) - 1
ACES = 0b1111
KINGS = ACES << 48
_EACH_RANK = ALL // ACES
_EVEN_RANKS = 0x01010101010101
_FIRST_TWINS = _EACH_RANK * 0b0101
_FIRST_PAIRS = _EACH_RANK * 0b0011
SUITS = tuple(sum(1 << c for c in range(PACK_SIZE) if suit_of(c) == suit) for suit in range(4))


@inline
def recoloured(cards: int) -> int:
    """Swap the two pairs of each rank."""
    return (cards & _FIRST_PAIRS) << 2 | cards >> 2 & _FIRST_PAIRS


@inline
def above(cards: int) -> int:
    """The next card up in each card's suit."""
    return recoloured(cards << 4)


@inline
def below(cards: int) -> int:
    """The next card down in each card's suit."""
    return recoloured(cards >> 4)


@inline
def suit_below(card: int) -> int:
    """The lower cards of a card's suit."""
    suit = suit_of(card)
    return (_EVEN_RANKS << suit | _EVEN_RANKS << 4 << (suit ^ 2)) & (1 << card) - 1


@inline
def twins(cards: int) -> int:
    return (cards & _FIRST_TWINS) << 1 | cards >> 1 & _FIRST_TWINS


@inline
def pairs(cards: int) -> int:
    """The cards and their twins."""
    return ((cards | cards >> 1) & _FIRST_TWINS) * 3


@inline
def full_pairs(cards: int) -> int:
    """The cards whose twin is among them too."""
    return (cards & cards >> 1 & _FIRST_TWINS) * 3


@inline
def parents(cards: int) -> int:
    """The cards that these fit on."""
    return pairs(cards) << 4


@inline
def next_home(home: int) -> int:
    """The card that each foundation takes next."""
    return (above(home) | ACES) & ~home


@inline
def open_pairs(up: int, riders: int) -> int:
    """The pairs with more cards face up than riders on them: either twin can be laid bare."""
    taken = riders << 4
    one = (up | up >> 1) & ~(taken | taken >> 1)
    two = up & up >> 1 & ~(taken & taken >> 1)
    return ((one | two) & _FIRST_TWINS) * 3


@inline
def safe_cards(home: int, take_back: int) -> int:
    """The cards that, once they can go home, are of no more use in a column."""
    both = full_pairs(home)
    other = recoloured(both)
    # Home are both cards of the other colour two ranks down, and of its own three ranks down.
    safe = (other << 8 | 0xFF) & (other << 12 & ALL | 0xFFF)
    return safe if take_back else safe | both << 4


@inline
def heights(home: int) -> int:
    """The four foundations' heights, in four bits each."""
    black = popcount(home & SUITS[0]) | popcount(home & SUITS[1]) << 4
    return black | popcount(home & SUITS[2]) << 8 | popcount(home & SUITS[3]) << 12
