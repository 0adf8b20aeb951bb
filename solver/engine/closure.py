"""Play on as if no move used anything up: an upper bound on what can ever be played.

Every card that has been reached stays of use as a parent, wherever it has gone since, and no moved
card covers anything. The sets only grow, and by induction they contain those of any real line.
A caller repeats `widen` until nothing changes, and decides for itself which stock cards come within
reach and which cards turn up.
"""

from typing import NamedTuple

from solver.engine.bitboard import (
    ALL,
    KINGS,
    Openings,
    bared,
    below,
    classes,
    fitting_on,
    next_home,
    open_classes,
    parents,
    surplus,
)
from solver.jit import inline


class Start(NamedTuple):
    """What a closure keeps of the position that it starts from."""

    riders: int
    free: int
    vacating: int  # Cards that may empty a column by going home.
    relieving: int  # Cards that may empty one by coming to the columns, as a parent.
    build: int
    fillers: int


class Closure(NamedTuple):
    home: int  # Cards that can have gone home.
    shown: int  # Cards that were face up or can have turned up.
    table: int  # Those, and the cards that can have come to the columns.
    room: int  # The `fillers`, once a column can have been empty.


@inline
def start_closure(
    home: int, up: int, now: Openings, free: int, build: int, fillers: int
) -> tuple[Start, Closure]:
    grounded = classes(surplus(up, now.riders, build), build) if fillers == ALL else 0
    vacating, relieving = KINGS | grounded & now.riders, parents(grounded, build) & ~up
    start = Start(now.riders, free, vacating, relieving, build, fillers)
    return start, Closure(home, up, up, now.room)


@inline
def widen(start: Start, closure: Closure, stock: int, returning: int) -> tuple[Closure, int, int]:
    """One round, with these stock cards within reach and these cards free to leave home.

    Also returns the cards that had a place in a column, and those that could be laid bare.
    """
    home, shown, table, room = closure
    if home & start.vacating | table & start.relieving:
        room = start.fillers
    open_ = open_classes(table, start.riders & ~home, start.build)
    fitting, bare = fitting_on(open_, start.build) | start.free | room, bared(open_, room)
    home |= next_home(home) & (stock | shown & bare)
    return Closure(home, shown, table | (stock | returning) & fitting, room), fitting, bare


@inline
def can_return(home: int, closure: Closure) -> int:
    """The cards that were `home` at the start, and whose cover there can have come back."""
    return home & ~below(home & ~closure.table)


@inline
def uncover(start: Start, closure: Closure, turned: int, emptied: int) -> Closure:
    """Let these cards turn up, and if `emptied` let a column be empty."""
    home, shown, table, room = closure
    return Closure(home, shown | turned, table | turned, start.fillers if emptied else room)
