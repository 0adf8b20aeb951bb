"""Put a core into words. A sentence places only cards of the core, so no exchange can alter it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from solver.game.cards import ACE, PACK, SUITS, Card
from solver.game.position import Position
from solver.game.rules import Rules, fills, fits
from solver.search.explain.core import Core, piles_of

_MAX_NEEDS = 3  # Sentences about what one card needs.
_MAX_LISTED = 6  # Cards named in one list.

Place = tuple[str, str]  # A verb in the singular, and the words after it.


def reasons_for(
    core: Core, position: Position, rules: Rules, moved: Card | None
) -> tuple[str, ...]:
    """What the core is, which of its cards are stuck, and where the cards that they need lie."""
    writer = _Writer(core, position, rules)
    stuck = list(writer.stuck_cards()) or [writer.conflict()]
    return writer.opening(), *stuck, *map(writer.needs, writer.neediest(moved))


class _Writer:
    """Words one core. A card's *needs* are its parents, and a lower card of its suit."""

    def __init__(self, core: Core, position: Position, rules: Rules) -> None:
        self.cards, self.stuck, self.hides_the_rest = core
        self.position, self.rules = position, rules
        self.columns = [
            (*down, *run) for down, run in zip(position.hidden, position.shown, strict=True)
        ]
        self.talon = (*position.waste, *position.stock)
        self.piles = piles_of(position, core.cards)
        self.out_of_reach = self.stuck.buried | self.stuck.unplayed

    def opening(self) -> str:
        count = len(self.cards)
        others = len(PACK) - self.position.cards_home - count
        subject = f"These {count} cards lose the game where they lie"
        if count == 1:
            subject = "This card loses the game where it lies"
        rest = f", however the other {others} are exchanged" if others > 1 else ""
        view = ": no other card ever comes within reach" if self.hides_the_rest else ""
        return f"{subject}{rest}{view}."

    def stuck_cards(self) -> Iterator[str]:
        unmoved, _, unplayed, unturned, no_space = self.stuck
        if unmoved:
            them = "it" if len(unmoved) == 1 else "them"
            yield f"{_listed(unmoved)} can never move, so nothing under {them} ever turns up."
        if no_space:
            yield "No column can ever be emptied."
        for cards, fate in (
            (unplayed - unturned, "be played from the waste"),
            (unturned, "come to the top of the waste"),
        ):
            if named := sorted(cards.intersection(self.cards)):
                yield f"{_shortlisted(named)} can never {fate}."

    def conflict(self) -> str:
        """Were every card of the core in play at once, its relaxation would be won."""
        piles: dict[str, Iterable[Card]] = {
            "stays face down": chain(*self.position.hidden),
            "is never played from the waste": self.talon,
        }
        fates = [fate for fate, pile in piles.items() if set(pile) & set(self.cards)]
        return f"In every order of play, at least one of them {' or '.join(fates)}."

    def neediest(self, moved: Card | None) -> list[Card]:
        """The cards to speak of: one that `moved` deprived, stuck ones, and those they wait for."""
        unmoved, buried, unplayed, unturned, _ = self.stuck
        first = unmoved or [card for card in self.cards if card in unplayed - unturned]
        cards = sorted(first or self._covering(), key=self._loose_ends)
        for card in cards:  # The list grows.
            for parent in self._parents(card):
                awaited = self._first_to_move(parent)
                if awaited and awaited not in cards and parent not in buried | unturned:
                    cards.append(awaited)
        waiting = (*cards, *chain(*self.piles), *(c for c in self.talon if c in self.cards))
        deprived = [card for card in waiting if moved and self._deprives(moved, card)]
        cards = list(dict.fromkeys(deprived[:1] + cards))
        return [card for card in cards if self._placed_needs(card)][:_MAX_NEEDS]

    def needs(self, card: Card) -> str:
        """The ways in which a card could move, and where the cards for them lie."""
        placed = self._placed_needs(card)
        groups: dict[Place, list[Card]] = {}
        for need, place in placed.items():
            groups.setdefault(place, []).append(need)
        for rival in self._rivals(card):
            if not any(rival in run[1:] for run in self.position.shown):
                groups.setdefault(("competes", "for the same place"), []).append(rival)
            elif ("lies", f"under {rival.symbol}") not in groups:
                groups.setdefault(("takes", "up one of its places"), []).append(rival)
        places = "; ".join(
            f"{_listed(cards)} {_plural(verb) if cards[1:] else verb} {where}"
            for (verb, where), cards in groups.items()
        )
        parents, lower = self._parents(card), self._lower_card(card)
        ways = [f"{_listed(parents, 'or')} to go on"] if parents else []
        ways += ["an empty column"] * fills(card, self.rules.spaces)
        if lower and lower in placed:
            ways.append(f"{lower.symbol} home first")
            return f"{card.symbol} needs {', or '.join(ways)}: {places}."
        return f"To move to a column, {card.symbol} needs {', or '.join(ways)}: {places}."

    def _parents(self, card: Card) -> list[Card]:
        return [parent for parent in PACK if fits(card, parent, self.rules.build)]

    def _lower_card(self, card: Card) -> Card | None:
        """The most telling of the cards that must go home before this one, if any is left."""
        suit = (Card(rank, card.suit) for rank in range(ACE, card.rank))
        return min(
            (lower for lower in suit if not self._is_home(lower)),
            key=lambda lower: (
                lower not in self.out_of_reach and lower not in self.stuck.unmoved,
                lower not in self.cards,
                card not in self._cards_on(lower),
            ),
            default=None,
        )

    def _needs(self, card: Card) -> list[Card]:
        return [need for need in (*self._parents(card), self._lower_card(card)) if need]

    def _placed_needs(self, card: Card) -> dict[Card, Place]:
        return {need: place for need in self._needs(card) if (place := self._place(need, card))}

    def _loose_ends(self, card: Card) -> int:
        """How much a card's sentence leaves unexplained. An empty column counts as one."""
        needs = self._needs(card)
        loose = sum((need not in self.out_of_reach) + (need not in self.cards) for need in needs)
        return loose + fills(card, self.rules.spaces)

    def _rivals(self, card: Card) -> list[Card]:
        """The core's other cards that fit on a parent of this one that is within reach."""
        parents = set(self._parents(card)) - self.out_of_reach
        stuck = {card, *self.out_of_reach, *self.stuck.unmoved}
        return [c for c in self.cards if c not in stuck and parents.intersection(self._parents(c))]

    def _deprives(self, moved: Card, card: Card) -> bool:
        """Whether a card has gone onto a parent of this one, or was one and has gone home."""
        if self._is_home(moved):
            return moved in self._parents(card)
        return moved in self._rivals(card)

    def _is_home(self, card: Card) -> bool:
        return card.rank <= self.position.foundations[SUITS.index(card.suit)]

    def _place(self, need: Card, card: Card) -> Place | None:
        """Where a need of `card` lies, if that is the same in every exchange."""
        if self._is_home(need):
            return "is", "home"
        if need not in self.cards:
            return ("never comes", "within reach") if self.hides_the_rest else None
        if need in self.talon:
            pile = "in the stock" if need in self.position.stock else "in the waste"
            return "is", f"stuck {pile}" if need in self.stuck.unplayed else pile
        covers = self._cards_on(need)
        if card in covers:
            return "lies", "under it"
        if covers and need not in self.stuck.unmoved:
            cover = next((c for c in covers if c in self.stuck.unmoved), covers[0])
            return "lies", f"under {cover.symbol}"
        number = next(n for n, column in enumerate(self.columns, 1) if need in column)
        return "is", f"{'stuck ' * (need in self.stuck.unmoved)}in column {number}"

    def _cards_on(self, card: Card) -> list[Card]:
        """The core's cards that lie on a card, nearest first."""
        column = next((column for column in self.columns if card in column), (card,))
        return [cover for cover in column[column.index(card) + 1 :] if cover in self.cards]

    def _covering(self) -> list[Card]:
        """The core's cards that must move before another of them can turn up."""
        return [card for pile in self.piles for card in pile[1:]]

    def _first_to_move(self, parent: Card) -> Card | None:
        """The card of the core that must move before a parent can be used, if there is one."""
        if parent in self.cards and parent in self.talon:
            return parent
        return dict(pair for pile in self.piles for pair in pairwise(pile)).get(parent)


def _plural(verb: str) -> str:
    return "are" if verb == "is" else verb.removesuffix("s")


def _listed(cards: Sequence[Card], conjunction: str = "and") -> str:
    *others, last = (card.symbol for card in cards)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _shortlisted(cards: Sequence[Card]) -> str:
    if len(cards) <= _MAX_LISTED:
        return _listed(cards)
    named = [card.symbol for card in cards[: _MAX_LISTED - 2]]
    return f"{', '.join(named)} and {len(cards) - len(named)} more of these cards"
