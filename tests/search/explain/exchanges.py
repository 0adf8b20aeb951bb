"""Exchange the cards outside a core at random."""

from dataclasses import replace

import numpy as np

from solver.engine.state import encode
from solver.game.cards import PACK
from solver.game.rules import fits


def exchanged(position, core, chance):
    """A random exchange. A card of a run can give way only to one that fits as it does."""
    runs = [card for run in position.shown if len(run) > 1 for card in run]
    piles = (*position.hidden, *position.shown, position.stock, position.waste)
    others = [card for pile in piles for card in pile if card not in core]
    loose = [card for card in others if card not in runs]
    order = chance.permutation(len(loose))
    lying_at = dict(zip(loose, (loose[index] for index in order), strict=True))
    lying_at |= {card: card for card in others if card in runs}
    for place in (card for card in others if card in runs):
        peers = [other for other in others if _fit_alike(lying_at[other], place, position.build)]
        other = peers[chance.integers(len(peers))]
        lying_at[place], lying_at[other] = lying_at[other], lying_at[place]

    def moved(pile):
        return [lying_at.get(card, card) for card in pile]

    return replace(
        position,
        hidden=map(moved, position.hidden),
        shown=map(moved, position.shown),
        stock=moved(position.stock),
        waste=moved(position.waste),
    )


def exchanged_states(position, core, rules, count, seed=0):
    chance = np.random.default_rng(seed)
    return np.array([encode(exchanged(position, core, chance), rules) for _ in range(count)])


def _fit_alike(one, other, build):
    return one.rank == other.rank and all(
        fits(one, card, build) == fits(other, card, build)
        and fits(card, one, build) == fits(card, other, build)
        for card in PACK
    )
