"""The one main cause of a loss, in two or three sentences. This module makes no search."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from solver.game.cards import Card
from solver.game.position import Layout, all_cards
from solver.game.rules import Rules, fits
from solver.search.explain.obstacles import Obstacles, Stuck, joined, listed


class Cause(NamedTuple):
    """Sentences, and the cards that they blame. It has no cards if there is no short cause."""

    text: str
    cards: tuple[Card, ...] = ()


def deadlock(layout: Layout[Card | None], rules: Rules, blockers: Sequence[Card]) -> Cause:
    """The cause of a loss that `blocking_cards` has found."""
    known = set(filter(None, all_cards(layout)))
    under = Obstacles(layout, rules, Stuck(), known).under
    buried = frozenset(filter(None, (card for blocker in blockers for card in under(blocker))))
    return _of_each_other(Obstacles(layout, rules, Stuck(tuple(blockers), buried), known), blockers)


def main_cause(table: Obstacles, moved: Card | None = None) -> Cause | None:
    """The stuck card, or the pair of them, whose every way out is most simply closed.

    A cause may take it for granted that one other card is stuck, but that must not be all that it
    says. One that names the card just `moved` comes first.
    """
    stuck = table.stuck
    needs = {
        card: [obstacle.rests_on for obstacle in filter(None, table.of(card).values())]
        for card in (*stuck.unmoved, *sorted(stuck.unplayed - stuck.unturned))
        if card in table.placed and table.explains(card)
    }
    others = {card: set[Card]().union(*each) - {card} for card, each in needs.items()}
    found: list[tuple[int, list[Card]]] = []
    for card, granted in others.items():
        if not granted:
            found.append((0, [card]))
        elif len(granted) == 1 and others.get(min(granted)) == {card}:
            found.append((1, [card, *granted]))
        elif len(granted) == 1 and any(rests_on != granted for rests_on in needs[card]):
            found.append((2, [card]))
    causes = [_of_each_other(table, cards) for _, cards in sorted(found, key=lambda each: each[0])]
    return min(causes, key=lambda cause: moved not in cause.cards, default=None)


def early_stop(table: Obstacles, within_reach: Collection[Card]) -> Cause:
    """The cause of a loss in which few cards ever come within reach."""
    others = table.stuck.buried | table.stuck.unturned
    lowest = min(card.rank for card in others)
    named = sorted(card for card in others if card.rank == lowest)
    return Cause(
        f"Play comes to a stop: whatever is tried, only the same {len(within_reach)} cards can "
        f"come within reach. {len(others)} others stay face down or never come to the top of the "
        f"waste, and {listed(named)} {'are' if named[1:] else 'is'} among them.",
        tuple(named),
    )


def no_short_cause(table: Obstacles, moved: Card | None) -> Cause:
    """Say so, and name one stuck card: for choice, one whose parent the card just `moved` took."""
    text = (
        "No short cause was found. The search proved that every order of play loses, and its proof "
        f"rests on where {len(table.placed)} cards lie."
    )
    stuck, parent = table.stuck, moved and table.riders.get(moved)
    for card in (*stuck.unmoved, *sorted(stuck.unplayed.intersection(table.placed))):
        if moved and parent and fits(card, parent, table.rules.build):
            return Cause(
                f"{text} Whatever is played, {table.place(card)} never moves, and {moved.symbol} "
                f"has taken {parent.symbol}, on which {card.symbol} fits."
            )
    if stuck.unmoved:
        card = max(stuck.unmoved, key=lambda card: len(table.under(card)))
        text += f" Whatever is played, {table.place(card)} never moves."
    return Cause(text)


def _named(table: Obstacles, cards: Sequence[Card]) -> tuple[Card, ...]:
    named = list(cards)
    for card in cards:
        for need, obstacle in table.of(card).items():
            named += [need, *obstacle.names] if obstacle else []
    return tuple(dict.fromkeys(named))


def _of_each_other(table: Obstacles, cards: Sequence[Card]) -> Cause:
    """A heading for some stuck cards, and then a sentence for each of two, or for one of more."""
    places, card = joined(list(map(table.place, cards))), cards[0]
    if cards[2:]:
        heading = f"{places} block each other, so that none can be the first to move. For example,"
        named = tuple(dict.fromkeys((*cards, *_named(table, [card]))))
        return Cause(f"{heading} {table.sentence(card, cards)}", named)
    if cards[1:]:
        heading = f"{places} block each other."
    elif card in table.stuck.unplayed:
        heading = f"{places} can never be played."
    else:
        heading = f"{places} can never move."
    sentences = (table.sentence(card, cards) for card in cards)
    return Cause(" ".join((heading, *sentences)), _named(table, cards))
