"""The simple cause of a loss: a few cards that can move only after one another."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from solver.game.cards import PACK, Card
from solver.game.position import Layout
from solver.game.rules import HOUSE_RULES, Build, Rules, Spaces, fills, fits

_MAX_BLOCKERS = 4
_SPACE = 1 << len(PACK)


class _Suspect(NamedTuple):
    """A card that has not moved. The other fields are masks of cards."""

    card: Card
    bit: int
    under: int
    places: int  # The cards that it fits on, and `_SPACE` if it may enter an empty column.
    lower: int  # The lower cards of its suit.


def blocking_cards(layout: Layout[Card | None], rules: Rules) -> tuple[Card, ...]:
    """The fewest cards, up to four, none of which can be the first of them to move.

    Under them lie, for each one, all the cards that it fits on and a lower card of its suit, and
    none may enter an empty column. That holds whatever the unknown cards are. Empty if there are
    no such cards.
    """
    if rules not in HOUSE_RULES:
        return ()
    needs, suspects = _needs(rules.build, rules.spaces), []
    for down, run in zip(layout.hidden, layout.shown, strict=True):
        under = 0
        for card in filter(None, down + run[:1]):
            bit, places, lower = needs[card]
            suspects.append(_Suspect(card, bit, under, places, lower))
            under |= bit
    while len(stuck := _stuck(suspects)) < len(suspects):
        suspects = stuck
    for size in range(1, _MAX_BLOCKERS + 1):
        for some in combinations(suspects, size):
            if len(_stuck(some)) == size:
                return tuple(card for card, *_ in some)
    return ()


def _stuck(suspects: Sequence[_Suspect]) -> list[_Suspect]:
    """Those that cannot move while none of them has."""
    buried = fixed = 0
    for _, bit, under, _, _ in suspects:
        buried, fixed = buried | under, fixed | under | bit
    return [each for each in suspects if not each.places & ~buried and each.lower & fixed]


@cache
def _needs(build: Build, spaces: Spaces) -> dict[Card, tuple[int, int, int]]:
    """The `bit`, `places` and `lower` of each card."""
    bits = {card: 1 << number for number, card in enumerate(PACK)}
    return {
        card: (
            bits[card],
            _SPACE * fills(card, spaces) | sum(bits[c] for c in PACK if fits(card, c, build)),
            sum(bits[c] for c in PACK if c.suit == card.suit and c.rank < card.rank),
        )
        for card in PACK
    }
