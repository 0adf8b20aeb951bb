"""Cards as small integers.

    code = 4 * rank + (suit ^ 2 * (rank & 1))      rank 0 (ace) to 12, suit 0 to 3 in `CSDH`

The colours swap places at every rank. So twins (same rank and colour) differ only in bit 0, and
in the usual game the two cards that a card fits on are
`code + 4` and its twin. The layout is lonelybot's.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from solver.game.cards import PACK, Card
from solver.jit import inline

Cards = NDArray[np.int8]

SUIT_ORDER = "CSDH"
PACK_SIZE = 52
FIRST_KING = 48
NO_CARD = -1  # Where there is no card at all.
UNKNOWN = 63  # A card that the player has not seen. It fits nowhere, and nothing fits on it.


@inline
def card_of(rank: int, suit: int) -> int:
    return 4 * rank + (suit ^ 2 * (rank & 1))


@inline
def rank_of(card: int) -> int:
    return card >> 2


@inline
def suit_of(card: int) -> int:
    """0 and 1 are black, 2 and 3 red."""
    return (card & 3) ^ (card >> 1 & 2)


CARDS = tuple(sorted(PACK, key=lambda card: card_of(card.rank - 1, SUIT_ORDER.index(card.suit))))
CODES: dict[Card | None, int] = {None: UNKNOWN} | {card: code for code, card in enumerate(CARDS)}


def encode_cards(cards: Iterable[Card | None]) -> Cards:
    return np.array([CODES[card] for card in cards], np.int8)


def decode_cards(codes: Cards) -> list[Card]:
    """The cards of these codes, none of which is `UNKNOWN`."""
    return [CARDS[code] for code in codes.tolist()]
