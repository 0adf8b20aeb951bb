"""Samples of how the unseen cards may lie."""

from collections.abc import Iterator
from itertools import permutations
from math import factorial

import numpy as np

from solver.engine.cards import PACK_SIZE, UNKNOWN, Cards, rank_of, suit_of
from solver.engine.state import COLUMN_SIZE, HOME, LENGTH, TALON, TALON_SIZE, State
from solver.game.moves import COLUMN_COUNT

_BATCH = 25


class Samples:
    """Ways to fill in a view's unknown cards: all of them, if there are no more than `wanted`.

    No move changes the order of the unknown places. So all views with the same unknown cards get
    the same ways from the same seed.
    """

    def __init__(self, view: State, wanted: int, seed: int) -> None:
        self._view, self._seed = view, seed
        piles = [(c * COLUMN_SIZE, int(view[LENGTH + c])) for c in range(COLUMN_COUNT)]
        piles.append((TALON, int(view[TALON_SIZE])))
        places = [place for start, size in piles for place in range(start, start + size)]
        self._places = [place for place in places if view[place] == UNKNOWN]
        placed = set(view[places].tolist())
        missing = (card for card in range(PACK_SIZE) if card not in placed)
        self._cards = [card for card in missing if rank_of(card) >= view[HOME + suit_of(card)]]
        self.count = min(wanted, factorial(len(self._cards)))
        self.are_all = self.count == factorial(len(self._cards))

    def orders(self) -> Iterator[Cards]:
        """The samples as rows of the unseen cards, a few at a time."""
        cards = np.array(self._cards, np.int8)
        bits = np.random.PCG64(self._seed)  # Its raw stream is fixed, unlike NumPy's shuffles.
        if self.are_all:  # Shuffled too, since a caller may stop early.
            orders = np.array(list(permutations(range(len(cards)))), np.intp)
            orders = orders[np.argsort(bits.random_raw(self.count), kind="stable")]
        for start in range(0, self.count, _BATCH):
            size = min(_BATCH, self.count - start)
            if self.are_all:
                yield cards[orders[start : start + size]]
            else:
                yield cards[np.argsort(bits.random_raw((size, len(cards))), kind="stable")]

    def batches(self) -> Iterator[State]:
        """The samples as rows of states, a few at a time."""
        for cards in self.orders():
            states = np.tile(self._view, (len(cards), 1))
            states[:, self._places] = cards
            yield states

    def states(self) -> State:
        """All the samples at once."""
        return np.concatenate([*self.batches()])


def filled(views: State, cards: Cards) -> State:
    """Rows of views, each with its row of `cards`, or all with one, in the unknown places.

    No byte past the end of a pile may be `UNKNOWN`.
    """
    states = views.copy()
    piles = states[:, :TALON_SIZE]
    piles[piles == UNKNOWN] = np.broadcast_to(cards, (len(views), cards.shape[-1])).ravel()
    return states
