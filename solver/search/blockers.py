"""The simple cause of a loss: a few cards that can move only after one another."""

from functools import cache
from itertools import combinations

from solver.game.cards import PACK, Card
from solver.game.position import Layout
from solver.game.rules import HOUSE_RULES, Build, Rules, fills, fits

_MAX_BLOCKERS = 4


def blocking_cards(layout: Layout[Card | None], rules: Rules) -> tuple[Card, ...]:
    """The fewest cards, up to four, none of which can be the first of them to move.

    Under them lie, for each one, all the cards that it fits on and a lower card of its suit, and
    none may enter an empty column. That holds whatever the unknown cards are. Empty if there are
    no such cards.
    """
    if rules not in HOUSE_RULES:
        return ()
    covered: dict[Card, frozenset[Card]] = {}
    for down, run in zip(layout.hidden, layout.shown, strict=True):
        column = (*filter(None, down), *run[:1])
        for depth, card in enumerate(column):
            if not fills(card, rules.spaces):
                covered[card] = frozenset(column[:depth])
    suspects = list(covered)
    while len(stuck := _stuck(suspects, covered, rules)) < len(suspects):
        suspects = stuck
    for size in range(1, _MAX_BLOCKERS + 1):
        for cards in combinations(suspects, size):
            if len(_stuck(list(cards), covered, rules)) == size:
                return cards
    return ()


def _stuck(cards: list[Card], covered: dict[Card, frozenset[Card]], rules: Rules) -> list[Card]:
    """Those of the cards that cannot move while none of them has."""
    buried = frozenset[Card]().union(*(covered[card] for card in cards))
    return [card for card in cards if _is_blocked(card, buried, cards, rules)]


def _is_blocked(card: Card, buried: frozenset[Card], fixed: list[Card], rules: Rules) -> bool:
    return buried.issuperset(_parents(card, rules.build)) and any(
        other.suit == card.suit and other.rank < card.rank for other in (*buried, *fixed)
    )


@cache
def _parents(card: Card, build: Build) -> list[Card]:
    return [parent for parent in PACK if fits(card, parent, build)]
