"""What a host asks, checked as `game/validate.py` checks a position, and laid out as a state."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from solver.engine.bitboard import ALL
from solver.engine.cards import CODES, PACK_SIZE, suit_of
from solver.engine.moves import accepts
from solver.engine.state import (
    BUILD,
    COLUMN_SIZE,
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLED,
    RECYCLES,
    SPACES,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
)
from solver.game.cards import KING, PACK
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import MAX_PASSES, STOCK_SIZE
from solver.jit import Record, Words, inline
from solver.jit.intrinsics import lowest

# A host numbers the cards by their places in `PACK`. These are the engine's codes for them.
_CODES = np.array([CODES[card] for card in PACK])


class Question(Record):
    """Hosts rely on the order of these fields: see `docs/reference/module.md`."""

    goes_on: int  # Whether to go on with the search in hand, and read nothing else.
    draw: int
    passes: int  # 0 for no limit.
    take_back: int
    spaces: int
    build: int
    max_nodes: int  # 0 for no limit.
    recycles: int
    foundations: Annotated[Words, 4]
    hidden: Annotated[Words, COLUMN_COUNT]  # How many cards each pile holds.
    shown: Annotated[Words, COLUMN_COUNT]
    stock: int
    waste: int
    cards: Annotated[Words, PACK_SIZE]  # Each column from its bottom, the stock, then the waste.


class Fault(IntEnum):
    """What is wrong with a question. Each comes with the two numbers named here."""

    NONE = 0
    OPTION = 1  # The place of the field, counted in words.
    FOUNDATION = 2  # The suit.
    FACE_DOWN = 3  # The column, and how many face-down cards it has.
    NO_FACE_UP = 4  # The column.
    TALON = 5  # How many cards the stock and waste hold.
    TOO_MANY = 6  # How many cards there are.
    NOT_A_CARD = 7  # Its place in `cards`.
    TWICE = 8  # The card.
    MISSING = 9  # The card.
    RUN = 10  # The column, and the card that cannot lie where it does.
    PASSES_USED = 11
    NO_SEARCH = 12  # There is none to go on with.
    SMALL_TABLE = 13


Finding = tuple[int, int, int]  # A `Fault`, and its numbers.


@inline
def lay_out(question: Question, state: State) -> Finding:
    """Make the question's state, unless it has a fault."""
    fault, first, second = _check_numbers(question)
    if not fault:
        fault, first, second = _check_pack(question)
    if fault:
        return fault, first, second
    state[DRAW_SIZE], state[TAKE_BACK], state[RECYCLED] = question.draw, question.take_back, 0
    state[SPACES], state[BUILD] = question.spaces, question.build
    state[RECYCLES] = question.passes - 1 - question.recycles if question.passes else UNLIMITED
    for suit in range(4):
        state[HOME + suit_of(_CODES[KING * suit])] = question.foundations[suit]
    dealt = 0
    for column in range(COLUMN_COUNT):
        state[HIDDEN + column], state[LENGTH + column] = question.hidden[column], 0
        for depth in range(question.hidden[column] + question.shown[column]):
            card, dealt = question.cards[dealt], dealt + 1
            if depth > question.hidden[column] and not accepts(state, column, _CODES[card]):
                return _found(Fault.RUN, column + 1, card)
            state[COLUMN_SIZE * column + depth], state[LENGTH + column] = _CODES[card], depth + 1
    size = question.stock + question.waste
    for slot in range(size):  # The talon begins with the waste.
        state[TALON + slot] = _CODES[question.cards[dealt + (slot + question.stock) % size]]
    state[TALON_SIZE], state[WASTE_SIZE] = size, question.waste
    return _found(Fault.NONE, 0, 0)


@inline
def _found(fault: Fault, first: int, second: int) -> Finding:
    return fault.value, first, second


@inline
def _check_numbers(question: Question) -> Finding:
    in_range = (
        1 <= question.draw <= STOCK_SIZE,
        0 <= question.passes <= MAX_PASSES,
        0 <= question.take_back <= 1,
        0 <= question.spaces <= 2,
        0 <= question.build <= 2,
        question.max_nodes >= 0,
        question.recycles >= 0,
    )
    for place in range(len(in_range)):
        if not in_range[place]:
            return _found(Fault.OPTION, place + 1, 0)
    if 0 < question.passes <= question.recycles:
        return _found(Fault.PASSES_USED, 0, 0)
    for suit in range(4):
        if not 0 <= question.foundations[suit] <= KING:
            return _found(Fault.FOUNDATION, suit, 0)
    for column in range(COLUMN_COUNT):
        hidden, shown = question.hidden[column], question.shown[column]
        if not 0 <= hidden <= column:
            return _found(Fault.FACE_DOWN, column + 1, hidden)
        if shown < min(hidden, 1):
            return _found(Fault.NO_FACE_UP, column + 1, 0)
        if shown > PACK_SIZE:
            return _found(Fault.TOO_MANY, shown, 0)
    if question.stock < 0 or not 0 <= question.waste <= STOCK_SIZE - question.stock:
        return _found(Fault.TALON, question.stock + question.waste, 0)
    return _found(Fault.NONE, 0, 0)


@inline
def _check_pack(question: Question) -> Finding:
    count, home, seen = question.stock + question.waste, 0, 0
    for column in range(COLUMN_COUNT):
        count += question.hidden[column] + question.shown[column]
    for suit in range(4):
        home += question.foundations[suit]
        seen |= (1 << question.foundations[suit]) - 1 << KING * suit
    for place in range(min(count, PACK_SIZE)):
        card = question.cards[place]
        if not 0 <= card < PACK_SIZE:
            return _found(Fault.NOT_A_CARD, place, 0)
        if seen >> card & 1:
            return _found(Fault.TWICE, card, 0)
        seen |= 1 << card
    if count + home > PACK_SIZE:
        return _found(Fault.TOO_MANY, count + home, 0)
    if seen != ALL:
        return _found(Fault.MISSING, lowest(~seen), 0)
    return _found(Fault.NONE, 0, 0)
