"""The full chain of a loss. A sentence places only cards of the core, so no exchange alters it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from solver.game.cards import PACK, Card
from solver.search.explain.core import Core
from solver.search.explain.obstacles import Obstacles, joined, listed

_MAX_LISTED = 6  # Cards that are named in one list, and that get a sentence of their own.


def reasons_for(core: Core, table: Obstacles, first: Sequence[Card]) -> tuple[str, ...]:
    """What the core is, which of its cards are stuck, and why, beginning with those of `first`."""
    stuck = list(_stuck_cards(core, table)) or [_conflict(core, table)]
    return _opening(core, table), *stuck, *_chain(core, table, first)


def _opening(core: Core, table: Obstacles) -> str:
    count = len(core.cards)
    others = len(PACK) - table.layout.cards_home - count
    subject = f"These {count} cards lose the game where they lie"
    if count == 1:
        subject = "This card loses the game where it lies"
    rest = f", however the other {others} are exchanged" if others > 1 else ""
    view = ": no other card ever comes within reach" if core.hides_the_rest else ""
    return f"{subject}{rest}{view}."


def _stuck_cards(core: Core, table: Obstacles) -> Iterator[str]:
    unmoved, _, unplayed, unturned, no_space = core.stuck
    if unmoved:
        places = joined(list(map(table.place, unmoved)))
        yield f"{places} can never move, so no card under {listed(unmoved, 'or')} ever turns up."
    if no_space:
        yield "No column can ever be emptied."
    for cards, fate in (
        (unplayed - unturned, "be played from the waste"),
        (unturned, "come to the top of the waste"),
    ):
        if named := sorted(cards.intersection(core.cards)):
            yield f"{_shortlisted(named)} can never {fate}."


def _conflict(core: Core, table: Obstacles) -> str:
    """Were every card of the core in play at once, its relaxation would be won."""
    layout = table.layout
    piles: dict[str, Iterable[Card | None]] = {
        "stays face down": chain(*layout.hidden),
        "is never played from the waste": (*layout.waste, *layout.stock),
    }
    fates = [fate for fate, pile in piles.items() if set(pile) & set(core.cards)]
    return f"In every order of play, at least one of these cards {' or '.join(fates)}."


def _chain(core: Core, table: Obstacles, first: Sequence[Card]) -> list[str]:
    """A sentence for each stuck card that has an obstacle. Each leads on to those it blames."""
    unmoved, _, unplayed, unturned, _ = core.stuck
    stuck = [card for card in core.cards if card in (*unmoved, *(unplayed - unturned))]
    stuck = list(filter(table.lower_card, stuck))  # The others could go home, were they free.
    waiting, cards = [*first[:1], *unmoved, *stuck], list[Card]()
    while waiting and len(cards) < _MAX_LISTED:
        card = waiting.pop(0)
        if card in stuck and card not in cards and any(obstacles := table.of(card).values()):
            cards.append(card)
            waiting[:0] = sorted(card for each in obstacles if each for card in each.rests_on)
    return [table.sentence(card, unmoved) for card in cards]


def _shortlisted(cards: Sequence[Card]) -> str:
    if len(cards) <= _MAX_LISTED:
        return listed(cards)
    named = [card.symbol for card in cards[: _MAX_LISTED - 2]]
    return f"{', '.join(named)} and {len(cards) - len(named)} more of these cards"
