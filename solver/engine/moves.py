"""Exact moves on a state: every move of the plain rules, one for one.

A move is 15 bits:

    bits 0-5    the card
    bits 6-9    its source: a column 0 to 6, `WASTE` or `FOUNDATION`
    bits 10-13  its target: a column or `FOUNDATION`
    bit  14     set for `DRAW` and `RECYCLE` alone
"""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL, parents
from solver.engine.cards import CARDS, CODES, card_of, rank_of, suit_of
from solver.engine.state import (
    COLUMN_SIZE,
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    MAX_RECYCLED,
    RECYCLED,
    RECYCLES,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
    build_of,
    card_at,
    fillers_of,
    top_card,
    waste_top,
)
from solver.game import moves as plain
from solver.game.moves import COLUMN_COUNT, Move
from solver.jit import inline, routine
from solver.jit.intrinsics import wide

Moves = NDArray[np.int16]

WASTE, FOUNDATION = 7, 8
DRAW, RECYCLE = 1 << 14, 1 << 14 | 1
# With three empty columns that take any card: 57 cards into each, 16 onto parents, 4 home, a turn.
MAX_MOVES = 192
_TURNED_UP = 1 << 8


@inline
def make_move(card: int, source: int, target: int) -> int:
    return card | source << 6 | target << 10


@inline
def move_card(move: int) -> int:
    return move & 63


@inline
def move_source(move: int) -> int:
    return move >> 6 & 15


@inline
def move_target(move: int) -> int:
    return move >> 10 & 15


@inline
def can_go_home(state: State, card: int) -> bool:
    return wide(state[HOME + suit_of(card)]) == rank_of(card)


@inline
def accepts(state: State, column: int, card: int) -> bool:
    """Whether a card may be put on a column."""
    if state[LENGTH + column] == 0:
        return fillers_of(state) >> card & 1 != 0
    return parents(1 << card & ALL, build_of(state)) >> top_card(state, column) & 1 != 0


@routine
def locate(state: State, card: int) -> tuple[int, int]:
    """A known card's column and its depth there; or `WASTE` for the talon, or `FOUNDATION`."""
    for column in range(COLUMN_COUNT):
        for depth in range(wide(state[LENGTH + column])):
            if card_at(state, column, depth) == card:
                return column, depth
    return FOUNDATION if rank_of(card) < state[HOME + suit_of(card)] else WASTE, 0


@inline
def turn_move(state: State) -> int:
    """`DRAW` or `RECYCLE`, whichever is legal, or 0."""
    if state[WASTE_SIZE] < state[TALON_SIZE]:
        return DRAW
    return RECYCLE if state[WASTE_SIZE] > 0 and state[RECYCLES] != 0 else 0


@routine
def generate(state: State, moves: Moves) -> int:
    """Write every legal move into `moves`, which holds `MAX_MOVES`, and return how many."""
    count = 0
    for column in range(COLUMN_COUNT):
        length = wide(state[LENGTH + column])
        for depth in range(wide(state[HIDDEN + column]), length):
            card = card_at(state, column, depth)
            count = _add_moves(state, moves, count, card, column, depth == length - 1)
    if state[WASTE_SIZE] > 0:
        count = _add_moves(state, moves, count, waste_top(state), WASTE, True)
    for suit in range(4):
        if state[TAKE_BACK] and state[HOME + suit] > 0:
            card = card_of(wide(state[HOME + suit]) - 1, suit)
            count = _add_moves(state, moves, count, card, FOUNDATION, False)
    if turn_move(state):
        moves[count] = turn_move(state)
        count += 1
    return count


@inline
def _add_moves(state: State, moves: Moves, count: int, card: int, source: int, free: bool) -> int:
    if free and can_go_home(state, card):
        moves[count] = make_move(card, source, FOUNDATION)
        count += 1
    for column in range(COLUMN_COUNT):
        if accepts(state, column, card):
            moves[count] = make_move(card, source, column)
            count += 1
    return count


@inline
def is_legal(state: State, move: int) -> bool:
    """Whether `generate` would list a move."""
    if move >= DRAW:
        return move == turn_move(state)
    card, source, target = move_card(move), move_source(move), move_target(move)
    in_reach = is_bare = False
    if source < WASTE:
        for depth in range(wide(state[HIDDEN + source]), wide(state[LENGTH + source])):
            is_bare = card_at(state, source, depth) == card
            in_reach |= is_bare
    elif source == WASTE:
        in_reach = is_bare = waste_top(state) == card
    elif source == FOUNDATION and state[TAKE_BACK]:
        in_reach = wide(state[HOME + suit_of(card)]) == rank_of(card) + 1
    if target == FOUNDATION:
        return is_bare and can_go_home(state, card)
    return in_reach and target < COLUMN_COUNT and accepts(state, target, card)


@routine
def play(state: State, move: int) -> int:
    """Make a legal move, and return what `undo` needs."""
    if move >= DRAW:
        return _turn(state, move)
    card, source, target = move_card(move), move_source(move), move_target(move)
    if source >= WASTE:
        _take(state, card, source)
        _put(state, card, target)
        return 1
    length = wide(state[LENGTH + source])
    start = length - 1
    while card_at(state, source, start) != card:
        start -= 1
    for depth in range(start, length):
        _put(state, card_at(state, source, depth), target)
    state[LENGTH + source] = start
    if start > 0 and start == state[HIDDEN + source]:
        state[HIDDEN + source] -= 1
        return length - start | _TURNED_UP
    return length - start


@routine
def undo(state: State, move: int, record: int) -> None:
    """Unmake the last move, given what `play` returned."""
    if move >= DRAW:
        state[WASTE_SIZE] = record & 31
        state[RECYCLED] = record >> 5
        if move == RECYCLE and state[RECYCLES] != UNLIMITED:
            state[RECYCLES] += 1
        return
    card, source, target = move_card(move), move_source(move), move_target(move)
    if record & _TURNED_UP:
        state[HIDDEN + source] += 1
    if target == FOUNDATION:
        _take(state, card, FOUNDATION)
        _put(state, card, source)
        return
    length = wide(state[LENGTH + target])
    start = length - (record & ~_TURNED_UP)
    for depth in range(start, length):
        _put(state, card_at(state, target, depth), source)
    state[LENGTH + target] = start


@inline
def _turn(state: State, move: int) -> int:
    waste = wide(state[WASTE_SIZE])
    record = waste | wide(state[RECYCLED]) << 5
    if move == DRAW:
        state[WASTE_SIZE] = min(waste + wide(state[DRAW_SIZE]), wide(state[TALON_SIZE]))
    else:
        state[WASTE_SIZE] = 0
        state[RECYCLED] = min(wide(state[RECYCLED]) + 1, MAX_RECYCLED)
        if state[RECYCLES] != UNLIMITED:
            state[RECYCLES] -= 1
    return record


@inline
def _take(state: State, card: int, source: int) -> None:
    """Remove the top card of the waste or of a foundation."""
    if source == FOUNDATION:
        state[HOME + suit_of(card)] -= 1
        return
    for slot in range(TALON + wide(state[WASTE_SIZE]), TALON + wide(state[TALON_SIZE])):
        state[slot - 1] = state[slot]
    state[WASTE_SIZE] -= 1
    state[TALON_SIZE] -= 1


@inline
def _put(state: State, card: int, target: int) -> None:
    if target == FOUNDATION:
        state[HOME + suit_of(card)] += 1
    elif target == WASTE:
        top = TALON + wide(state[WASTE_SIZE])
        for slot in range(TALON + wide(state[TALON_SIZE]), top, -1):
            state[slot] = state[slot - 1]
        state[top] = card
        state[WASTE_SIZE] += 1
        state[TALON_SIZE] += 1
    else:
        state[target * COLUMN_SIZE + wide(state[LENGTH + target])] = card
        state[LENGTH + target] += 1


@cache
def plain_moves() -> NDArray[np.object_]:
    """The `Move` of each code."""
    moves = np.empty(RECYCLE + 1, object)
    moves[DRAW], moves[RECYCLE] = plain.DRAW, plain.RECYCLE
    for code, card in enumerate(CARDS):
        moves[make_move(code, 0, FOUNDATION)] = Move("home", card)
        for column in range(COLUMN_COUNT):
            moves[make_move(code, 0, column)] = Move("column", card, column + 1)
    by_fields = moves[:DRAW].reshape(16, 16, 64)  # By target, source and card.
    by_fields[:] = by_fields[:, :1]
    return moves


def decode_move(move: int) -> Move:
    decoded: Move = plain_moves()[move]
    return decoded


def decode_line(line: Moves) -> list[Move]:
    decoded: list[Move] = plain_moves().take(line).tolist()
    return decoded


def encode_move(state: State, move: Move) -> int:
    """The engine's form of a move that is legal in this state."""
    if move.card is None:
        return DRAW if move == plain.DRAW else RECYCLE
    card = CODES[move.card]
    target = FOUNDATION if move.column is None else move.column - 1
    return make_move(card, locate(state, card)[0], target)


def encode_line(state: State, line: Iterable[Move]) -> Moves:
    """The engine's form of a line that is legal from this state."""
    state, moves = state.copy(), []
    for move in line:
        moves.append(encode_move(state, move))
        play(state, moves[-1])
    return np.array(moves, np.int16)
