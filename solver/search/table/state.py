"""One thread's memory for the table search, but for the table itself."""

from typing import Annotated

from solver.jit import Record, Words
from solver.search.common.order import MoveOrder
from solver.search.common.root import Game, Root, StoredNode

REAL_TAG, MAX_TAGS = 1, 1 << 13
MAX_PATTERNS = 16
MAX_PLIES = 256  # For two games at once. A card makes at most two moves that cannot be undone.
STACK_SIZE = 1 << 15


class Ply(Record):
    """A node on the path, and its stretches of the two stacks."""

    node: StoredNode
    link: int  # The card just laid, if the next move must use it.
    asleep: int  # The node's sleep set: see `sleep.py`.
    opened_at: int  # `TableSearch.nodes` when its moves were listed.
    next_move: int
    moves_end: int
    walk_next: int
    walk_end: int


class Pattern(Record):
    """A relaxation that is searched beside the real game."""

    credit: int  # Nodes that it may still be searched for.
    hits: int  # Real nodes that it has refuted.
    game: Game


class TableSearch(Record):
    root: Root
    order: MoveOrder

    stop: int  # A `Stop`.
    nodes: int
    max_nodes: int
    rounds: int
    round_size: int
    round_end: int

    # The transposition table.
    entries: int
    table_bits: int

    # The path from the root.
    plies: int
    path: Annotated[list[Ply], MAX_PLIES]
    moves: Annotated[Words, STACK_SIZE]  # See `common/order.py`.
    walk: Annotated[Words, STACK_SIZE]  # See `movegen.py`.

    # Relaxations.
    trial: Game  # The one being tried out.
    pattern_count: int
    patterns: Annotated[list[Pattern], MAX_PATTERNS]
    tag_count: int
    tagged: Annotated[Words, MAX_TAGS]  # The relaxation that each tag stands for.
