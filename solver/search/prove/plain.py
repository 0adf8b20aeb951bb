"""Depth-first search over the engine's exact moves, with no pruning at all.

It is the tests' oracle, and the fallback for rules that the fast search does not know. It assumes
only that the order of the columns does not matter. It settles late positions and easy wins; most
lost deals are beyond it.
"""

from collections.abc import Callable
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
from solver.jit import Words, inline, kernel, search_seconds
from solver.jit.intrinsics import wide, wrapping_mul
from solver.search.limits import Limit, Limits
from solver.search.prove.search_state import LOST, OPEN, WON

# A key has a byte for each card, which says where it lies, then the waste's size and the recycles.
_KEY_SIZE = PACK_SIZE + 2
_AT_HOME, _ON_TABLE, _IN_TALON, _FACE_DOWN = 53, 54, 55, 64  # Else the code of the card under it.
_BYTES_A_NODE = _KEY_SIZE + 2 * 4 + 3 * 2
_FIRST_SIZE, _SLICE = 1 << 14, 1 << 15
_PLY, _NODES = range(2)
_MOVE, _UNDO, _TRIED = range(3)
_TIERS = 4


class Outcome(NamedTuple):
    verdict: int
    nodes: int
    seconds: float
    limit: Limit | None
    line: Moves


class _Memory(NamedTuple):
    state: State  # The position at the end of the path.
    counts: Words  # `_PLY` and `_NODES`.
    keys: NDArray[np.int8]  # Every position met, from row 1.
    rows: NDArray[np.int32]  # A hash table of rows of `keys`.
    path: NDArray[np.int16]  # For each ply: `_MOVE`, `_UNDO`, and how many moves were `_TRIED`.
    legal: Moves


def search_plainly(
    state: State,
    limits: Limits,
    progress: Callable[[int], object] | None = None,
    goal: int = 0,
) -> Outcome:
    """Try every legal move everywhere, until a win or a card of `goal` is in play."""
    started, largest, max_nodes = search_seconds(), limits.memory // _BYTES_A_NODE, limits.max_nodes
    size, limit = min(_FIRST_SIZE, largest), None
    memory = _start(state, size)
    while True:
        pause = min(int(memory.counts[_NODES]) + _SLICE, size, max_nodes or size)
        verdict = _search(memory, goal, pause)
        nodes, seconds = int(memory.counts[_NODES]), search_seconds() - started
        if verdict == OPEN:
            limit = _limit_reached(limits, nodes, seconds, largest)
        if verdict != OPEN or limit:
            plies = memory.counts[_PLY] if verdict == WON else 0
            return Outcome(verdict, nodes, seconds, limit, memory.path[:plies, _MOVE].copy())
        if progress:
            progress(nodes)
        if nodes == size:  # Start again with more room, which costs an eighth.
            size = min(8 * size, largest)
            del memory
            memory = _start(state, size)


def _limit_reached(limits: Limits, nodes: int, seconds: float, largest: int) -> Limit | None:
    if nodes == limits.max_nodes:
        return "nodes"
    if nodes == largest:
        return "memory"
    return "timeout" if limits.timeout is not None and seconds >= limits.timeout else None


def _start(state: State, size: int) -> _Memory:
    keys, rows = np.empty((size + 2, _KEY_SIZE), np.int8), np.zeros(2 * size + 1, np.int32)
    path, legal = np.zeros((size + 1, 3), np.int16), np.empty(MAX_MOVES, np.int16)
    return _Memory(state.copy(), np.zeros(2, np.int64), keys, rows, path, legal)


@kernel
def _search(memory: _Memory, goal: int, pause: int) -> int:
    """Go on from the end of the path, until the verdict or `pause` nodes."""
    state, counts, _, _, path, legal = memory
    while counts[_NODES] < pause:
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
