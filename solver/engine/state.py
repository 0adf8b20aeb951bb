"""A position as one array of 192 bytes.

    offset    size    holds
    0         7 * 20  each column's cards, bottom card first
    LENGTH    7       cards in each column
    HIDDEN    7       face-down cards in each column
    HOME      4       cards home in each suit, in `SUIT_ORDER`
    TALON     24      the waste from its bottom, then the stock in the order it will be turned
    TALON_SIZE, WASTE_SIZE
    RECYCLES          recycles left, or `UNLIMITED`
    DRAW_SIZE, TAKE_BACK
    BUILD, SPACES     the rule's place in `_BUILDS` and in `_SPACES`
    RECYCLED          recycles made, up to 127

Bytes past the end of a column or of the talon mean nothing.
"""

from functools import lru_cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import SUITS as SUIT_MASKS
from solver.engine.cards import CARDS, CODES, NO_CARD, PACK_SIZE, SUIT_ORDER, UNKNOWN, Cards
from solver.game.cards import SUITS, Card
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Layout, Observation, Position, check_build
from solver.game.rules import HOUSE_RULES, STOCK_SIZE, Build, Rules, Spaces, fills
from solver.jit import Rows, inline, kernel
from solver.jit.intrinsics import wide

State = NDArray[np.int8]

COLUMN_SIZE = 20
LENGTH = COLUMN_COUNT * COLUMN_SIZE
HIDDEN = LENGTH + COLUMN_COUNT
HOME = HIDDEN + COLUMN_COUNT
TALON = HOME + 4
TALON_SIZE = TALON + STOCK_SIZE
WASTE_SIZE, RECYCLES, DRAW_SIZE, TAKE_BACK, RECYCLED = range(TALON_SIZE + 1, TALON_SIZE + 6)
BUILD, SPACES = RECYCLED + 1, RECYCLED + 2
STATE_SIZE = 192
UNLIMITED = -1
MAX_RECYCLED = 127

SCOPE = HOUSE_RULES  # The rules that the engine plays.
_BUILDS: tuple[Build, ...] = ("alternate", "same-suit", "any-suit")  # As in `bitboard.py`.
_SPACES: tuple[Spaces, ...] = ("king", "any", "none")
_FILLERS = tuple(sum(1 << CODES[card] for card in CARDS if fills(card, s)) for s in _SPACES)
_code_of, _in_suit_order = CODES.__getitem__, itemgetter(*map(SUITS.index, SUIT_ORDER))


def blank_state(rules: Rules) -> State:
    """A state with these rules and no cards, for `deal_into`."""
    return np.frombuffer(bytearray(_blank(rules)), np.int8)


@lru_cache(64)
def _blank(rules: Rules) -> bytes:
    SCOPE.require(rules, "the compiled game")
    state = np.zeros(STATE_SIZE, np.int8)
    state[BUILD], state[SPACES] = _BUILDS.index(rules.build), _SPACES.index(rules.spaces)
    state[RECYCLES] = UNLIMITED if rules.passes is None else rules.passes - 1
    state[DRAW_SIZE] = rules.draw
    state[TAKE_BACK] = rules.take_back
    return state.tobytes()


def encode(layout: Layout[Card | None], rules: Rules) -> State:
    """The state of a position or observation. The clock is not part of it."""
    check_build(layout, rules)
    state = bytearray(_blank(rules))
    for column, (down, run) in enumerate(zip(layout.hidden, layout.shown, strict=True)):
        cards, start = down + run, column * COLUMN_SIZE
        state[start : start + len(cards)] = map(_code_of, cards)
        state[LENGTH + column], state[HIDDEN + column] = len(cards), len(down)
    state[HOME:TALON] = _in_suit_order(layout.foundations)
    talon = layout.waste + layout.stock
    state[TALON : TALON + len(talon)] = map(_code_of, talon)
    state[TALON_SIZE], state[WASTE_SIZE] = len(talon), len(layout.waste)
    state[RECYCLED] = min(layout.recycles, MAX_RECYCLED)
    if rules.passes is not None:
        state[RECYCLES] = max(rules.passes - 1 - layout.recycles, 0)
    return np.frombuffer(state, np.int8)


def decode_observation(state: State) -> Observation:
    """What a state holds, with `None` for each `UNKNOWN`."""
    return Observation(**_piles(state))  # type: ignore[arg-type]


def decode(state: State) -> Position:
    """The position of a state whose cards are all known."""
    return Position(**_piles(state))  # type: ignore[arg-type]


def _piles(state: State) -> dict[str, object]:
    data = state.tolist()

    def cards(start: int, low: int, high: int) -> list[Card | None]:
        return [None if c == UNKNOWN else CARDS[c] for c in data[start + low : start + high]]

    sizes = [(c * COLUMN_SIZE, data[HIDDEN + c], data[LENGTH + c]) for c in range(COLUMN_COUNT)]
    return {
        "hidden": [cards(start, 0, down) for start, down, _ in sizes],
        "shown": [cards(start, down, length) for start, down, length in sizes],
        "waste": cards(TALON, 0, data[WASTE_SIZE]),
        "stock": cards(TALON, data[WASTE_SIZE], data[TALON_SIZE]),
        "foundations": [data[HOME + SUIT_ORDER.index(suit)] for suit in SUITS],
        "recycles": data[RECYCLED],
        "build": _BUILDS[data[BUILD]],
    }


@inline
def copy_state(target: State, source: State) -> None:
    for i in range(STATE_SIZE):
        target[i] = source[i]


@inline
def deal_into(state: State, blank: State, deal: Cards) -> None:
    """Lay out 52 cards in deal-line order, under the rules of a `blank_state`."""
    copy_state(state, blank)
    dealt = 0
    for column in range(COLUMN_COUNT):
        for depth in range(column + 1):
            state[column * COLUMN_SIZE + depth] = deal[dealt]
            dealt += 1
        state[LENGTH + column] = column + 1
        state[HIDDEN + column] = column
    for slot in range(STOCK_SIZE):
        state[TALON + slot] = deal[dealt + slot]
    state[TALON_SIZE] = STOCK_SIZE


def dealt_states(deals: Rows[Cards], rules: Rules) -> Rows[State]:
    """A state for each row of 52 cards in deal-line order."""
    states = np.empty((len(deals), STATE_SIZE), np.int8)
    _deal_rows(states, blank_state(rules), np.require(deals, np.int8, ["C", "W"]))
    return states


@kernel
def _deal_rows(states: Rows[State], blank: State, deals: Rows[Cards]) -> None:
    for row in range(len(deals)):
        deal_into(states[row], blank, deals[row])


@inline
def card_at(state: State, column: int, depth: int) -> int:
    return wide(state[column * COLUMN_SIZE + depth])


@inline
def top_card(state: State, column: int) -> int:
    """The exposed card of a column that is not empty."""
    return card_at(state, column, wide(state[LENGTH + column]) - 1)


@inline
def waste_top(state: State) -> int:
    """The waste's top card, or `NO_CARD`."""
    return wide(state[TALON + wide(state[WASTE_SIZE]) - 1]) if state[WASTE_SIZE] else NO_CARD


@inline
def build_of(state: State) -> int:
    return wide(state[BUILD])


@inline
def fillers_of(state: State) -> int:
    """The cards that may enter an empty column, as a bitboard."""
    return _FILLERS[wide(state[SPACES])]


@inline
def home_cards(state: State) -> int:
    """The cards on the foundations, as a bitboard."""
    cards = 0
    for suit in range(4):
        cards |= SUIT_MASKS[suit] & (1 << 4 * wide(state[HOME + suit])) - 1
    return cards


@inline
def cards_home(state: State) -> int:
    return wide(state[HOME]) + wide(state[HOME + 1]) + wide(state[HOME + 2]) + wide(state[HOME + 3])


@inline
def is_won(state: State) -> bool:
    return cards_home(state) == PACK_SIZE
