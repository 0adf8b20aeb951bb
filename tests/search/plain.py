"""Depth-first search over the engine's exact moves, with no pruning at all.

It is the oracle that the provers are tested against, and assumes only that the order of the columns
does not matter. It settles late positions and easy wins; most lost deals are beyond it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import PACK_SIZE
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    MAX_MOVES,
    WASTE,
    Moves,
    generate,
    move_card,
    move_source,
    move_target,
    play,
    undo,
)
from solver.engine.rng import mix
from solver.engine.state import (
    HIDDEN,
    LENGTH,
    RECYCLES,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    card_at,
    is_won,
)
from solver.game.moves import COLUMN_COUNT
from solver.jit import Rows, Words, inline, kernel
from solver.jit.intrinsics import wide, wrapping_mul
from solver.search.limits import Limits
from solver.search.stops import LOST, OPEN, WON

# A key has a byte for each card, which says where it lies, then the waste's size and the recycles.
_KEY_SIZE = PACK_SIZE + 2
_AT_HOME, _ON_TABLE, _IN_TALON, _FACE_DOWN = 53, 54, 55, 64  # Else the code of the card under it.
_PLY, _NODES = range(2)
_MOVE, _UNDO, _TRIED = range(3)
_TIERS = 4


class Outcome(NamedTuple):
    verdict: int
    nodes: int
    line: Moves


class _Memory(NamedTuple):
    state: State  # The position at the end of the path.
    counts: Words  # `_PLY` and `_NODES`.
    keys: Rows[NDArray[np.int8]]  # Every position met, from row 1.
    rows: NDArray[np.int32]  # A hash table of rows of `keys`.
    path: Rows[
        NDArray[np.int16]
    ]  # For each ply: `_MOVE`, `_UNDO`, and how many moves were `_TRIED`.
    legal: Moves


def search_plainly(state: State, limits: Limits, goal: int = 0) -> Outcome:
    """Try every legal move everywhere, until a win, a card of `goal` in play, or `max_nodes`."""
    size = limits.max_nodes
    keys, rows = np.empty((size + 2, _KEY_SIZE), np.int8), np.zeros(2 * size + 1, np.int32)
    path, legal = np.zeros((size + 1, 3), np.int16), np.empty(MAX_MOVES, np.int16)
    counts = np.zeros(2, np.int64)
    verdict = _search(_Memory(state.copy(), counts, keys, rows, path, legal), goal, size)
    plies = counts[_PLY] if verdict == WON else 0
    return Outcome(verdict, int(counts[_NODES]), path[:plies, _MOVE].copy())


@kernel
def _search(memory: _Memory, goal: int, max_nodes: int) -> int:
    """Search until the verdict or `max_nodes` nodes."""
    state, counts, _, _, path, legal = memory
    while counts[_NODES] < max_nodes:
        ply = wide(counts[_PLY])
        if path[ply, _TRIED] == 0 and (is_won(state) or (goal and _in_play(state) & goal)):
            return WON
        move = 0
        if path[ply, _TRIED] or _is_new(memory):
            move, path[ply, _TRIED] = _next_move(state, legal, wide(path[ply, _TRIED]))
        if move:
            path[ply, _MOVE], path[ply, _UNDO] = move, play(state, move)
            path[ply + 1, _TRIED], counts[_PLY] = 0, ply + 1
        elif ply:
            undo(state, wide(path[ply - 1, _MOVE]), wide(path[ply - 1, _UNDO]))
            counts[_PLY] = ply - 1
        else:
            return LOST
    return OPEN


@inline
def _next_move(state: State, legal: Moves, tried: int) -> tuple[int, int]:
    """The next move in order, or 0, and the new count. Each tier goes through the list once."""
    count = generate(state, legal)
    while tried < _TIERS * count:
        move = wide(legal[tried % count])
        tried += 1
        if _tier(state, move) == (tried - 1) // count:
            return move, tried
    return 0, tried


@inline
def _tier(state: State, move: int) -> int:
    """Cards go home first, then bases and stock cards move, then the stock turns, then the rest."""
    if move >= DRAW:
        return 2
    source = move_source(move)
    if move_target(move) == FOUNDATION:
        return 0
    if source >= WASTE:
        return 1 if source == WASTE else 3
    hidden = wide(state[HIDDEN + source])
    return 1 if hidden and card_at(state, source, hidden) == move_card(move) else 3


@inline
def _in_play(state: State) -> int:
    """The cards that are neither face down nor in the talon."""
    cards = 0
    for column in range(COLUMN_COUNT):
        for depth in range(wide(state[HIDDEN + column])):
            cards |= 1 << card_at(state, column, depth)
    for slot in range(wide(state[TALON_SIZE])):
        cards |= 1 << wide(state[TALON + slot])
    return ~cards


@inline
def _is_new(memory: _Memory) -> bool:
    """Note the position, unless it has been met before."""
    state, counts, keys, rows, _, _ = memory
    key = keys[counts[_NODES] + 1]
    _write_key(state, key)
    digest = 0
    for byte in key:
        digest = wrapping_mul(digest, 131) ^ wide(byte)
    at = mix(digest) % len(rows)
    while rows[at]:
        differences = 0
        for i in range(_KEY_SIZE):
            differences += keys[rows[at], i] != key[i]
        if not differences:
            return False
        at = (at + 1) % len(rows)
    counts[_NODES] += 1
    rows[at] = counts[_NODES]
    return True


@inline
def _write_key(state: State, key: NDArray[np.int8]) -> None:
    for card in range(PACK_SIZE):
        key[card] = _AT_HOME
    for column in range(COLUMN_COUNT):
        under = _ON_TABLE
        for depth in range(wide(state[LENGTH + column])):
            card = card_at(state, column, depth)
            key[card], under = under + (_FACE_DOWN if depth < state[HIDDEN + column] else 0), card
    for slot in range(wide(state[TALON_SIZE])):
        key[state[TALON + slot]] = _IN_TALON
    key[PACK_SIZE], key[PACK_SIZE + 1] = state[WASTE_SIZE], state[RECYCLES]
