"""What stands in the way of a card that is proved never to move.

A card's *needs* are the cards that it fits on, and a lower card of its suit, which must go home.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from solver.game.cards import ACE, PACK, SUITS, Card
from solver.game.position import Layout
from solver.game.rules import Rules, fills, fits


class Stuck(NamedTuple):
    """What no line of play can do."""

    unmoved: tuple[Card, ...] = ()  # Cards of the columns that never move.
    buried: frozenset[Card] = frozenset()  # Cards that never turn up.
    unplayed: frozenset[Card] = frozenset()  # Cards that never leave the stock and waste.
    unturned: frozenset[Card] = frozenset()  # Those of them that never top the waste.
    no_space: bool = False  # No column is ever empty.


class Obstacle(NamedTuple):
    """Why a need is never met.

    Attributes:
        words: What is said of one such need. The first verb is the only one that a plural changes.
        rests_on: The stuck cards that make it so.
        names: The cards that the words name.
    """

    words: str
    rests_on: frozenset[Card] = frozenset()
    names: tuple[Card, ...] = ()

    def said_of(self, cards: Sequence[Card]) -> str:
        words = self.words
        if cards[1:]:
            words = re.sub(r"^(lie|never come)s", r"\1", re.sub(r"^is", "are", words))
        return f"{listed(cards)} {words}"


_UNEXPLAINED = Obstacle("is never available at the right moment")


class Obstacles:
    """Reads a table in the light of what is stuck.

    Only the cards of `placed` are said to lie anywhere, so the words hold however the others are
    exchanged.

    Attributes:
        riders: For each card of a run but the first, the card that it lies on.
    """

    def __init__(
        self, layout: Layout[Card | None], rules: Rules, stuck: Stuck, placed: Collection[Card]
    ) -> None:
        self.layout, self.rules, self.stuck, self.placed = layout, rules, stuck, placed
        self.riders = {high: low for run in layout.shown for low, high in pairwise(run)}
        self._columns = [(*d, *r) for d, r in zip(layout.hidden, layout.shown, strict=True)]

    def of(self, card: Card) -> dict[Card, Obstacle | None]:
        """Each need of a stuck card, the parents first; with `None` if no plain fact denies it."""
        needs = {p: self._absent(p) or self._taken(p, card) for p in self._parents(card)}
        if lower := self.lower_card(card):
            needs[lower] = self._held(lower)
        return needs

    def explains(self, card: Card) -> bool:
        """Whether every way in which a card could move has its obstacle."""
        is_shut = self.lower_card(card) and not self._may_enter_a_space(card)
        return bool(is_shut) and all(self.of(card).values())

    def sentence(self, card: Card, told: Collection[Card] = ()) -> str:
        """The ways in which a stuck card could move, and what closes them.

        The reader already knows that the cards of `told` are stuck.
        """
        needs, parents = self.of(card), self._parents(card)
        ways = [f"be put on {listed(parents, 'or')}"] if parents else []
        ways += ["enter an empty column"] * fills(card, self.rules.spaces)
        ways += [f"go home after {need.symbol}" for need in needs if need not in parents]
        groups = _grouped(needs)
        clauses = []
        for obstacle in sorted(groups, key=lambda obstacle: obstacle.names != (card,)):
            news = set(self.stuck.unmoved) - {card, *told}
            is_news = obstacle.words.endswith(tuple(each.symbol for each in news))
            clauses.append(obstacle.said_of(groups[obstacle]) + ", which is stuck too" * is_news)
        if fills(card, self.rules.spaces):
            never = "can ever be emptied" if self.stuck.no_space else "is empty at the right moment"
            clauses.append(f"no column {never}")
        is_long = clauses[2:] or any("," in clause for clause in clauses[:-1])
        closed = "; ".join(clauses) if is_long else ", and ".join(clauses)
        return f"{card.symbol} can only {', or '.join(ways)}, but {closed}."

    def place(self, card: Card) -> str:
        """A card with its pile: `Q♦ in column 7`."""
        for number, column in enumerate(self._columns, 1):
            if card in column:
                return f"{card.symbol} in column {number}"
        return f"{card.symbol} in the {'stock' if card in self.layout.stock else 'waste'}"

    def under(self, card: Card) -> Sequence[Card | None]:
        return next((c[: c.index(card)] for c in self._columns if card in c), ())

    def _parents(self, card: Card) -> list[Card]:
        return [parent for parent in PACK if fits(card, parent, self.rules.build)]

    def lower_card(self, card: Card) -> Card | None:
        """The most telling of the cards that must go home before this one, if any is left."""

        def dullness(lower: Card) -> tuple[bool, bool, int]:
            held = self._held(lower)
            return not held, not held or held.names != (card,), 0 if held else -lower.rank

        suit = (Card(rank, card.suit) for rank in range(ACE, card.rank))
        return min((c for c in suit if not self._is_home(c)), key=dullness, default=None)

    def _held(self, card: Card) -> Obstacle | None:
        """What keeps a card where it lies, if something does."""
        stuck, itself = self.stuck, frozenset([card])
        if card not in self.placed:
            is_unreached = card in stuck.buried or card in stuck.unturned
            return Obstacle("never comes within reach") if is_unreached else None
        if card in stuck.unturned:
            return Obstacle("never comes to the top of the waste")
        if card in stuck.unplayed:
            return Obstacle("can never be played from the waste", itself)
        for holder in stuck.unmoved:
            if card in self.under(holder):
                return Obstacle(f"lies under {holder.symbol}", frozenset([holder]), (holder,))
        return Obstacle("can never move", itself) if card in stuck.unmoved else None

    def _absent(self, card: Card) -> Obstacle | None:
        """Why a card is never face up in a column, if there is a plain reason."""
        if card in self.stuck.buried or card in self.stuck.unplayed:
            return self._held(card)
        words = "is home and cannot come back"
        if not self._is_home(card):
            if card not in self.placed or card not in (*self.layout.waste, *self.layout.stock):
                return None
            words = "can never get from the waste to a column"
        elif not self.rules.take_back:
            return Obstacle(words)
        parents = self._parents(card)
        reasons = list(filter(None, map(self._absent, parents)))
        if len(reasons) < len(parents) or self._may_enter_a_space(card):
            return None
        rests_on = frozenset[Card]().union(*(reason.rests_on for reason in reasons))
        if not parents:
            return Obstacle(words)
        if any("," in reason.words for reason in reasons):
            reasons = [Obstacle("is never face up in a column")] * len(parents)
        groups = _grouped(dict(zip(parents, reasons, strict=True)))
        why = joined([obstacle.said_of(cards) for obstacle, cards in groups.items()])
        names = (*parents, *(name for reason in reasons for name in reason.names))
        return Obstacle(f"{words}, as {why}", rests_on, names)

    def _taken(self, parent: Card, card: Card) -> Obstacle | None:
        """A rival lies on the only parent, or must go there to free the card, and never leaves."""
        if not all(self._absent(other) for other in self._parents(card) if other != parent):
            return None
        riders = self.riders
        for rival in self.placed:
            if not fits(rival, parent, self.rules.build) or self._may_enter_a_space(rival):
                continue
            is_in_the_way = (
                riders[rival] == parent if rival in riders else card in self.under(rival)
            )
            if is_in_the_way and (lower := self.lower_card(rival)) and (held := self._held(lower)):
                taken = "is taken by" if rival in riders else "is needed first by"
                words = f"{taken} {rival.symbol}, which can never go home"
                return Obstacle(words, held.rests_on, (rival,))
        return None

    def _may_enter_a_space(self, card: Card) -> bool:
        return fills(card, self.rules.spaces) and not self.stuck.no_space

    def _is_home(self, card: Card) -> bool:
        return card.rank <= self.layout.foundations[SUITS.index(card.suit)]


def _grouped(needs: Mapping[Card, Obstacle | None]) -> dict[Obstacle, list[Card]]:
    """The needs of which the same words are said."""
    groups: dict[Obstacle, list[Card]] = {}
    for need, obstacle in needs.items():
        groups.setdefault((obstacle or _UNEXPLAINED)._replace(rests_on=frozenset()), []).append(
            need
        )
    return groups


def listed(cards: Iterable[Card], conjunction: str = "and") -> str:
    return joined([card.symbol for card in cards], conjunction)


def joined(words: Sequence[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
