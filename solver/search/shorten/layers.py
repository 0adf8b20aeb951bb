"""The memory of a beam: the layer in hand, the pool for the next, and the trail behind.

The pool is a transposition table: rows, chained from a hash table. Keys are compared in full.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import PACK_SIZE
from solver.jit import Record, Words, inline, kernel
from solver.jit.intrinsics import shift_right, wide, wrapping_mul
from solver.search.limits import LimitReached, Meter
from solver.search.shorten.node import DOMINANCE, NEVER, LineNode, Records, Root, runs_of, turn_to
from solver.search.shorten.ways import moves_apart

END = -1  # Of a chain.
REMOVED = 2**15 - 1  # As a rank.
_MULTIPLIERS = 0x9E3779B97F4A7C15 - 2**64, 0xBF58476D1CE4E5B9 - 2**64
_HALF_WORD = 32

ROW = np.dtype(
    [
        ("home", np.int64),
        ("slots", np.int32),
        ("next", np.int32),
        ("depths", np.uint16),
        ("cost", np.int16),
        ("rank", np.int16),  # A beam keeps the lowest.
        ("cursor", np.int8),
        ("recycles", np.int8),
        ("ties", np.int64),
        ("high_ties", np.int64),
        ("grounded", np.int64),
        ("origin", np.int64),  # The parent's row and the step from it: see `expand.py`.
    ]
)
Layer = Annotated[Records, ROW]

_FIRST_POOL = 256
_POOL_TO_WIDTH = 4
_CHUNK = 2**19  # Rows moved between looks at the time.
_MAX_ROWS = 2**30
_BYTES_A_ROW = ROW.itemsize + 8  # With up to two chain heads.
BYTES_A_WIDTH = 2 * _POOL_TO_WIDTH * _BYTES_A_ROW + PACK_SIZE * 8  # Two pools and the trail.


class BeamState(Record):
    """What a beam seeks, and how it stands. A line's *score* is to be as low as can be."""

    any_end: int  # 0: the score is a win's cost. 1: it is the cards not home, wherever it ends.
    left_out: int  # Without `any_end`, how many cards a line may leave out and count as a win.
    spare: int  # With `any_end`, the cost of a win that would just fit the clock.
    price: int  # What a move counts for when nodes are compared: 0 if length does not matter.
    hasty: int  # Whether to try only one of several bare parents, and only cheap walks.
    bound: int  # Only lower scores are sought.
    first_bound: int  # The bound at the start. Walks go by it, so that they can be made again.
    ending: int  # Where the line that last lowered the bound ends, as an origin.
    allowed: int  # The cards that may make this layer's step.
    cutoff: int  # Nodes of this rank or more are dropped.
    dropped: int  # Whether any node was lost, so that the beam proves nothing.
    filled: int  # Rows in the pool.
    patience: int  # How many more pairs of stops to compare before a pause.


class NodePool(NamedTuple):
    rows: Layer
    heads: NDArray[np.int32]  # The first row of each chain. Its length is a power of two.


def new_pool(capacity: int) -> NodePool:
    heads = np.full(1 << (capacity - 1).bit_length(), END, np.int32)
    return NodePool(np.empty(capacity, ROW), heads)


def layer_of(node: LineNode) -> Layer:
    layer = np.zeros(1, ROW)
    write_row(layer[0], node)
    return layer


@inline
def read_row(root: Root, row: np.void, talon: int) -> LineNode:
    runs = runs_of(root, wide(row["ties"]), wide(row["high_ties"]), wide(row["grounded"]))
    depths, cursor, recycles = wide(row["depths"]), wide(row["cursor"]), wide(row["recycles"])
    home, slots, cost = wide(row["home"]), wide(row["slots"]), wide(row["cost"])
    return LineNode(home, talon, slots, runs, depths, cursor, recycles, cost)


@inline
def write_row(row: np.void, node: LineNode) -> None:
    row["home"], row["slots"], row["cost"] = node.home, node.slots, node.cost
    row["ties"], row["high_ties"], row["grounded"] = node.runs
    row["depths"], row["cursor"], row["recycles"] = node.depths, node.cursor, node.recycles


@inline
def row_for(root: Root, pool: NodePool, size: int, node: LineNode, price: int) -> int:
    """Where to write a node: over one that it dominates, at `size`, or `END` if it is no use."""
    chain = _chain_of(pool, node.home, node.slots, node.depths)
    index, found = wide(pool.heads[chain]), size
    while index != END:
        row = pool.rows[index]
        alike = row["home"] == node.home and row["slots"] == node.slots
        if alike and row["depths"] == node.depths and row["rank"] != REMOVED:
            other = read_row(root, row, node.talon)
            if found == size and _dominates(root, other, node, price):
                return END
            if _dominates(root, node, other, price):
                row["rank"], found = REMOVED, index
        index = wide(row["next"])
    if found == size:
        pool.rows[size]["next"], pool.heads[chain] = pool.heads[chain], size
    return found


@inline
def _chain_of(pool: NodePool, home: int, slots: int, depths: int) -> int:
    word = wrapping_mul(slots << _HALF_WORD | depths, _MULTIPLIERS[0]) ^ home
    word = wrapping_mul(word ^ shift_right(word, _HALF_WORD), _MULTIPLIERS[1])
    return shift_right(word, _HALF_WORD) & len(pool.heads) - 1


@inline
def _dominates(root: Root, one: LineNode, other: LineNode, price: int) -> bool:
    """Whether `one` can do all that `other` can, at no more cost. They hold the same cards."""
    draws, recycles = turn_to(root, one, other.cursor)
    behind = draws + moves_apart(root, one.runs, other.runs)
    if draws == NEVER or (behind and not root.prunings & DOMINANCE):
        return False
    return recycles >= other.recycles and price * (one.cost + behind - other.cost) <= 0


@kernel
def _link_rows(pool: NodePool, start: int, stop: int) -> None:
    """Enter rows in the table after they have moved."""
    for index in range(start, stop):
        row = pool.rows[index]
        chain = _chain_of(pool, wide(row["home"]), wide(row["slots"]), wide(row["depths"]))
        row["next"], pool.heads[chain] = pool.heads[chain], index


class Layers:
    """Keeps the best `width` nodes of each layer, or with `None` all that the memory holds."""

    def __init__(self, first: Layer, width: int | None, state: BeamState, meter: Meter) -> None:
        self._width, self._state, self._meter = width, state, meter
        self._trail_bytes = 0
        self.trail: list[Words] = []  # The origin of each row, in each layer after the first.
        self.layer = first
        self.pool: NodePool
        self._open_pool(_FIRST_POOL)

    def make_room(self) -> None:
        """Cull or enlarge a full pool."""
        size = int(self._state.filled)
        if self._width and size >= _POOL_TO_WIDTH * self._width:
            rows, capacity = self._best_rows(self._width), size
        else:
            rows, capacity = self.pool.rows, self._affordable(2 * size, len(self.layer) + size)
            if capacity < size + size // 8:
                raise LimitReached("memory")
        self.pool, self._state.filled = new_pool(capacity), len(rows)
        for start in range(0, len(rows), _CHUNK):
            stop = min(start + _CHUNK, len(rows))
            # NumPy copies plain words several times faster than records.
            self.pool.rows[start:stop].view(np.int64)[:] = rows[start:stop].view(np.int64)
            _link_rows(self.pool, start, stop)
            self._meter.tick()

    def advance(self) -> None:
        """Make the pool the layer in hand."""
        size = int(self._state.filled)
        if self._width and size > self._width:
            self.layer, wanted = self._best_rows(self._width), _POOL_TO_WIDTH * self._width
        else:
            self.layer, wanted = self.pool.rows[:size], 2 * size
        self.trail.append(self.layer["origin"].copy())
        self._trail_bytes += self.trail[-1].nbytes
        self._open_pool(self._affordable(max(wanted, _FIRST_POOL), len(self.layer)))

    def _open_pool(self, capacity: int) -> None:
        if capacity < _FIRST_POOL:
            raise LimitReached("memory")
        self.pool = new_pool(capacity)
        self._state.filled, self._state.cutoff = 0, REMOVED

    def _affordable(self, wanted: int, held: int) -> int:
        """How many more rows fit beside those held, up to `wanted`."""
        free = self._meter.limits.memory - self._trail_bytes - held * _BYTES_A_ROW
        return min(wanted, free // _BYTES_A_ROW, _MAX_ROWS)

    def _best_rows(self, count: int) -> Layer:
        """A copy of the pool's rows of lowest rank. Later rows must beat those left out."""
        rows = self.pool.rows[: self._state.filled]
        ranks = rows["rank"].copy()
        order = np.argsort(ranks, kind="stable")
        if (cutoff := ranks[order[count]]) != REMOVED:
            self._state.cutoff, self._state.dropped = cutoff, 1
        return rows.take(order[:count])
