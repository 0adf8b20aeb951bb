"""The steps of a depth-first search, on an explicit path. `search.plies` nodes on it are open."""

from solver.engine.bitboard import ALL
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import wide
from solver.search.common.node import after, relaxed, with_home, without_slot
from solver.search.common.order import DISCARD, GOES_HOME, LINKED, card_in, kind_of, origin_of
from solver.search.common.root import Game, Node, load, save, unsigned
from solver.search.stops import LOST, OPEN, WON
from solver.search.table.deadend import is_dead_end
from solver.search.table.forced import is_won, settled
from solver.search.table.most_home import meets_target
from solver.search.table.movegen import list_moves, moved_on_the_way, start_walk
from solver.search.table.sleep import asleep_after
from solver.search.table.state import TableSearch
from solver.search.table.transpositions import has_room, probe, store_loss, store_win
from solver.search.tuning import DEAD_ENDS, SLEEP_SETS

ALIVE = 2
EXHAUSTED, OVERFLOW = -1, -2


@routine
def examine(search: TableSearch, table: Words, game: Game, last_node: int) -> int:
    """Settle the node at the end of the path if that takes no search, and else open it.

    Returns `WON`, `LOST` or `ALIVE`; or `OPEN` if it is new and the nodes or the memory are spent.
    """
    root, here = search.root, search.path[unsigned(search.plies)]
    unsettled = load(here.node)
    if here.link:  # Only part of a move: it is not counted, tested or kept.
        return _open(search, unsettled)
    node = settled(root, game, unsettled)
    if is_won(root, game, node) or meets_target(root, game, node):
        return WON
    known = probe(search, table, game, node)
    if known != OPEN or search.nodes >= last_node or not has_room(search, table):
        return known
    search.nodes += 1
    asleep = asleep_after(root, game, here.asleep, unsettled, node, wide(0))
    if root.prunings & DEAD_ENDS and is_dead_end(root, game, node, asleep):
        store_loss(search, table, game, node)
        return LOST
    save(here.node, node)
    here.asleep = asleep
    return _open(search, node)


@inline
def _open(search: TableSearch, node: Node) -> int:
    start_walk(search, node, search.plies)
    search.path[unsigned(search.plies)].opened_at = search.nodes
    search.plies += 1
    return ALIVE


@routine
def next_node(search: TableSearch, table: Words, game: Game, floor: int) -> int:
    """Back up past the nodes with no move left, which are lost, and make the next move.

    Returns the card moved; or `EXHAUSTED` if no node from ply `floor` on has one; or `OVERFLOW`.
    """
    while search.plies > floor:
        ply = unsigned(search.plies - 1)
        here = search.path[ply]
        if here.next_move < here.moves_end:
            here.next_move += 1
            return _make_move(search, game, ply, search.moves[unsigned(here.next_move - 1)])
        if here.walk_next < here.walk_end:
            if not list_moves(search, game, ply):
                return OVERFLOW
            continue
        if not here.link:
            store_loss(search, table, game, load(here.node))
        search.plies = ply
    return EXHAUSTED


@inline
def _make_move(search: TableSearch, game: Game, ply: int, move: int) -> int:
    """Put the node that a move leads to on the path, and return the card moved."""
    root, here, there = search.root, search.path[ply], search.path[ply + 1]
    node, card, kind = load(here.node), card_in(move), kind_of(move)
    if kind == DISCARD:
        child = without_slot(root, game, node, root.slot[card])
    else:
        position = with_home(node, search.walk[origin_of(move)] & ALL)
        child = after(root, game, position, card, kind == GOES_HOME)
    save(there.node, child)
    there.link = (kind == LINKED) << card
    walked = moved_on_the_way(search, node.home, origin_of(move))
    moved = walked | (kind != GOES_HOME) << card
    there.asleep = asleep_after(root, game, here.asleep, node, child, moved)
    if root.prunings & SLEEP_SETS and not kind and not walked:
        here.asleep |= 1 << card  # The search comes back here only if this move loses.
    return int(card)


@inline
def start_at(search: TableSearch, node: Node) -> None:
    """Put a node with no past at the end of the path."""
    here = search.path[search.plies]
    save(here.node, node)
    here.link = here.asleep = 0


@routine
def search_relaxation(
    search: TableSearch, table: Words, game: Game, ply: int, last_node: int
) -> int:
    """Search a node of the real path as one of a relaxation, past the end of that path."""
    floor = search.plies
    start_at(search, relaxed(search.root, game, load(search.path[ply].node)))
    while True:
        verdict = examine(search, table, game, last_node)
        if verdict in (WON, OPEN):
            break
        card = next_node(search, table, game, floor)
        if card < 0:
            verdict = LOST if card == EXHAUSTED else OPEN
            break
    if verdict == WON:
        for step in range(floor, search.plies):
            store_win(search, table, game, load(search.path[step].node))
    search.plies = floor
    return verdict
