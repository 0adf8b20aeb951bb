"""Cards."""

from typing import NamedTuple

from solver.game.errors import InvalidDealError

RANKS = "A23456789TJQK"
SUITS = "CDHS"
SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
ACE, KING = 1, 13


class Card(NamedTuple):
    """A rank from 1 (ace) to 13 (king) and a suit letter from `CDHS`. Prints as `TH`."""

    rank: int
    suit: str

    @classmethod
    def parse(cls, text: str) -> "Card":
        """Read a card such as `TH`, `10h` or `10♥`, or raise `InvalidDealError`."""
        try:
            return _BY_NAME[text.upper()]
        except KeyError:
            raise InvalidDealError(f"{text[:20]!r} is not a card") from None

    @property
    def is_red(self) -> bool:
        return self.suit in "DH"

    @property
    def symbol(self) -> str:
        """The card as people write it: `10♥`."""
        return ("10" if self.rank == 10 else RANKS[self.rank - 1]) + SYMBOLS[self.suit]

    def __str__(self) -> str:
        return RANKS[self.rank - 1] + self.suit

    def __repr__(self) -> str:
        return f"Card({self.rank!r}, {self.suit!r})"


PACK = tuple(Card(rank, suit) for suit in SUITS for rank in range(ACE, KING + 1))

_BY_NAME = {
    face + suit: card
    for card in PACK
    for face in (str(card)[0], card.symbol[:-1])
    for suit in (card.suit, SYMBOLS[card.suit])
}
