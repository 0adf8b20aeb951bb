"""What a lemma says, and what the rules make of it. The terms are those of the proof checker."""

from typing import Annotated, NamedTuple

from solver.engine.bitboard import (
    ALL,
    ALTERNATE,
    KINGS,
    and_above,
    and_below,
    fitting_on,
    open_classes,
    parents,
    surplus,
)
from solver.engine.cards import PACK_SIZE
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.jit import Record, Words, inline, routine
from solver.jit.intrinsics import lowest, popcount

PASS = 32  # A time is `PASS` for each pass since the start, plus the places of the talon turned.
NEVER = 1 << 30


class Facts(NamedTuple):
    stay: int
    gone: int
    held: int
    home: int
    far: int
    moved: int
    time: int


class Room(NamedTuple):
    is_possible: bool
    covered: int
    placeless: int
    carrying: int


class Start(Record):
    """The game that is to be proved lost."""

    draw: int
    take_back: int
    end: int  # The time at which the last pass is over, or `NEVER`.
    stay: int
    talon: int
    bottoms: int  # The cards at the bottom of a column, but for kings.
    covering: int  # The cards that lie on a face-down card.
    under: Annotated[Words, PACK_SIZE]  # All the cards under each of those.
    place: Annotated[Words, PACK_SIZE]  # Of each card of the talon, from 1.
    turned: Annotated[Words, PASS]  # The cards up to each place.


@inline
def implies(facts: Facts, lemma: Facts) -> bool:
    cards = lemma.stay & ~facts.stay | lemma.gone & ~facts.gone | lemma.held & ~facts.held
    cards |= lemma.home & ~facts.home | lemma.far & ~facts.far | lemma.moved & ~facts.moved
    return not cards and lemma.time <= facts.time


@inline
def covered_by(start: Start, cards: int) -> int:
    covered, cards = cards & 0, cards & start.covering
    while cards:
        covered |= start.under[lowest(cards)]
        cards &= cards - 1 & ~covered
    return covered


@routine
def completed(start: Start, facts: Facts) -> Facts:
    """The same facts, with what goes without saying."""
    stay, gone, held, home, far, moved, time = facts
    covered = covered_by(start, stay | moved)
    stay, gone = (stay | covered) & start.stay, gone | moved | ALL & ~start.stay
    held = and_above(held | stay | covered)
    return Facts(stay, gone, held, and_below(home), far & stay, moved, time)


@routine
def room_for(start: Start, facts: Facts) -> Room:
    """Count the parents and the columns."""
    lying, out = facts.stay | facts.moved, facts.gone & facts.held
    columns, riders = popcount(lying & start.bottoms | out & KINGS), out & ~KINGS
    covered = covered_by(start, lying)
    absent, more = -1, covered | lying & start.talon | facts.home
    while more != absent:
        absent = more
        open_ = open_classes(ALL & ~absent, riders, ALTERNATE)
        placed = fitting_on(open_, ALTERNATE) | (KINGS if columns < COLUMN_COUNT else 0)
        placeless = ALL & ~(placed | out)
        more |= start.talon & placeless | and_below(facts.gone & placeless)
    is_possible = columns <= COLUMN_COUNT and not surplus(ALL & ~absent, riders, ALTERNATE)
    return Room(is_possible, covered, placeless, parents(riders, ALTERNATE) & ~(absent | open_))


@inline
def with_carriers(start: Start, facts: Facts, carrying: int) -> Facts:
    stay, gone, held, home, far, moved, time = facts
    gone, held = gone | carrying & start.talon, held | and_above(carrying)
    return Facts(stay, gone, held, home, far, moved, time)


@routine
def deduced(start: Start, facts: Facts) -> tuple[bool, Facts]:
    """Whether the facts can be true, and the facts with all that counting adds to them."""
    while True:
        room = room_for(start, facts)
        more = with_carriers(start, facts, room.carrying)
        if not room.is_possible or implies(facts, more):
            return room.is_possible, facts
        facts = more


@inline
def soonest(start: Start, facts: Facts, card: int) -> int:
    """The earliest time at which a card can move."""
    if start.end == NEVER or not card & facts.stay & start.talon:
        return facts.time
    place, turned = int(start.place[lowest(card)]), facts.time % PASS
    if start.turned[turned] & ~start.turned[place] & facts.stay:
        return facts.time - turned + PASS + place
    return facts.time - turned + max(turned, place)


@inline
def _is_passed_over(start: Start, ahead: int, stay: int, gone: int) -> bool:
    return popcount(ahead & stay) // start.draw == (popcount(ahead & ~gone) + 1) // start.draw


@inline
def still_far(start: Start, far: int, stay: int, gone: int) -> int:
    """The far cards that remain so, whichever cards are played but those that stay."""
    cards = far
    while cards:
        card = cards & -cards
        place = cover = start.place[lowest(card)]
        while cover < STOCK_SIZE and not start.turned[cover] & ~(start.turned[place] | gone):
            cover += 1
        is_covered = start.turned[cover] & ~start.turned[place] & stay
        if not (is_covered and _is_passed_over(start, start.turned[place - 1], stay, gone)):
            far ^= card
        cards ^= card
    return far


@routine
def after_move(start: Start, facts: Facts, card: int, goes_home: bool, asked_far: int) -> Facts:
    """The facts after a card's move. Only of the cards `asked_far` is it worked out if they are."""
    stay, gone, held, home, far = facts.stay & ~card, facts.gone | card, *facts[2:5]
    if goes_home:
        held, home = held & ~card, home | and_below(card)
    if card & facts.stay & start.talon:
        far, asked_far, played = 0, asked_far & stay, start.turned[start.place[lowest(card)]]
        while asked_far:
            other = asked_far & -asked_far
            before = start.turned[start.place[lowest(other)] - 1]
            covers = stay & start.talon & ~(before | other) & (played if other & played else ALL)
            is_missed = (other & (played | facts.far)) != 0
            is_missed |= _is_passed_over(start, before & ~played, stay, gone)
            if covers and is_missed and _is_passed_over(start, before, stay, gone):
                far |= other
            asked_far ^= other
    return Facts(stay, gone, held, home, far, card & facts.stay, soonest(start, facts, card))
