"""What makes a set of piles a Klondike position."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from solver.game.cards import KING, PACK, SUITS, Card
from solver.game.errors import InvalidDealError
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import OPTIONS, STOCK_SIZE, Build, fits

Pile = Sequence[Card | None]
_PACK = frozenset(PACK)


def check_pack(cards: Pile) -> None:
    """Require 52 different cards, and name every duplicate and missing one otherwise."""
    if len(cards) == len(PACK) and set(map(type, cards)) == {Card} and set(cards) == _PACK:
        return
    counts = Counter(card for card in cards if card is not None)
    for card in counts:
        if not isinstance(card, Card) or card not in _PACK:
            raise InvalidDealError(f"{card!r} is not a card")
    faults = []
    if len(cards) != len(PACK):
        faults.append(f"found {len(cards)} cards, not {len(PACK)}")
    faults += [
        f"{card} appears {'twice' if count == 2 else f'{count} times'}"
        for card, count in counts.items()
        if count > 1
    ]
    if faults:
        missing = [str(card) for card in PACK if card not in counts]
        if missing and None not in cards:
            faults.append(f"missing {' '.join(missing)}")
        raise InvalidDealError("; ".join(faults))


def check_columns(hidden: Sequence[Pile], shown: Sequence[Pile]) -> None:
    """Require seven columns that a game could have left like this."""
    if len(hidden) != COLUMN_COUNT or len(shown) != COLUMN_COUNT:
        found = len(shown) if len(shown) != COLUMN_COUNT else len(hidden)
        raise InvalidDealError(f"found {found} columns, not {COLUMN_COUNT}")
    for number, (down, run) in enumerate(zip(hidden, shown, strict=True), 1):
        if len(down) >= number:
            raise InvalidDealError(
                f"column {number} has {len(down)} face-down cards, but is dealt only {number - 1}"
            )
        if down and not run:
            raise InvalidDealError(f"column {number} has no face-up card")
        if None in run:
            raise InvalidDealError(f"column {number} has an unknown face-up card")


def check_runs(shown: Sequence[Sequence[Card]], build: Build) -> None:
    """Require that each face-up card fits on the one under it."""
    for number, run in enumerate(shown, 1):
        for lower, upper in pairwise(run):
            if not fits(upper, lower, build):
                # Say by which rule, if another would allow it.
                rule = f" when columns {OPTIONS['build'].words(build)}"
                raise InvalidDealError(
                    f"column {number} has an impossible run: {upper} cannot lie on {lower}"
                    + rule * fits(upper, lower, "any-suit")
                )


def check_talon(stock: Pile, waste: Pile) -> None:
    """Require no more cards in the stock and waste than were dealt there."""
    if len(stock) + len(waste) > STOCK_SIZE:
        raise InvalidDealError(
            f"the stock and waste hold {len(stock) + len(waste)} cards, "
            f"but only {STOCK_SIZE} are dealt to them"
        )


def cards_home(foundations: Sequence[int]) -> list[Card]:
    """The cards on foundations of these heights."""
    if len(foundations) != len(SUITS) or any(h not in range(KING + 1) for h in foundations):
        raise InvalidDealError(f"foundations must be four heights from 0 to 13, not {foundations}")
    return [
        card
        for suit, height in enumerate(foundations)
        for card in PACK[KING * suit :][: int(height)]
    ]
