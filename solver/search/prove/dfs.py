"""The steps of a depth-first search, on an explicit path. `search.plies` nodes on it are open."""

from solver.engine.bitboard import ALL
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import wide
from solver.search.prove.deadend import is_dead_end
from solver.search.prove.movegen import list_moves, moved_on_the_way, start_walk
from solver.search.prove.node import (
    after,
    asleep_after,
    is_won,
    relaxed,
    settled,
    with_home,
    without_slot,
)
from solver.search.prove.order import DISCARD, GOES_HOME, LINKED, card_in, kind_of, origin_of
from solver.search.prove.search_state import (
    LOST,
    OPEN,
    WON,
    Game,
    Node,
    SearchState,
    game_at,
    load,
    save,
)
from solver.search.prove.table import has_room, probe, store_loss, store_win
from solver.search.tuning import DEAD_ENDS, SLEEP_SETS

ALIVE = 2
EXHAUSTED, OVERFLOW = -1, -2


@routine
def examine(search: SearchState, table: Words, number: int, last_node: int) -> int:
    """Settle the node at the end of the path if that takes no search, and else open it.

    Returns `WON`, `LOST` or `ALIVE`; or `OPEN` if it is new and the nodes or the memory are spent.
    """
    if search.link[search.plies]:  # Only part of a move: it is not counted, tested or kept.
        return _open(search, load(search.path, search.plies))
    game, unsettled = game_at(search, number), load(search.path, search.plies)
    node = settled(search, game, unsettled)
    if is_won(search, game, node):
        return WON
    known = probe(search, table, game, node)
    if known != OPEN or search.nodes >= last_node or not has_room(search, table):
        return known
    search.nodes += 1
    asleep = asleep_after(search, game, search.asleep[search.plies], unsettled, node, wide(0))
    if search.prunings & DEAD_ENDS and is_dead_end(search, game, node, asleep):
        store_loss(search, table, game, node)
        return LOST
    save(search.path, search.plies, node)
    search.asleep[search.plies] = asleep
    return _open(search, node)


@inline
def _open(search: SearchState, node: Node) -> int:
    start_walk(search, node, search.plies)
    search.opened_at[search.plies] = search.nodes
    search.plies += 1
    return ALIVE


@routine
def next_node(search: SearchState, table: Words, number: int, floor: int) -> int:
    """Back up past the nodes with no move left, which are lost, and make the next move.

    Returns the card moved; or `EXHAUSTED` if no node from ply `floor` on has one; or `OVERFLOW`.
    """
    game = game_at(search, number)
    while search.plies > floor:
        ply = search.plies - 1
        node = load(search.path, ply)
        if search.next_move[ply] < search.moves_end[ply]:
            search.next_move[ply] += 1
            return _make_move(search, game, node, ply, search.moves[search.next_move[ply] - 1])
        if search.walk_next[ply] < search.walk_end[ply]:
            if not list_moves(search, number, ply):
                return OVERFLOW
            continue
        if not search.link[ply]:
            store_loss(search, table, game, node)
        search.plies = ply
    return EXHAUSTED


@inline
def _make_move(search: SearchState, game: Game, node: Node, ply: int, move: int) -> int:
    """Put the node that a move leads to on the path, and return the card moved."""
    card, kind = card_in(move), kind_of(move)
    if kind == DISCARD:
        child = without_slot(search, game, node, search.slot[card])
    else:
        position = with_home(node, search.walk[origin_of(move)] & ALL)
        child = after(search, game, position, card, kind == GOES_HOME)
    save(search.path, ply + 1, child)
    search.link[ply + 1] = (kind == LINKED) << card
    walked = moved_on_the_way(search, node.home, origin_of(move))
    moved = walked | (kind != GOES_HOME) << card
    search.asleep[ply + 1] = asleep_after(search, game, search.asleep[ply], node, child, moved)
    if search.prunings & SLEEP_SETS and not kind and not walked:
        search.asleep[ply] |= 1 << card  # The search comes back here only if this move loses.
    return int(card)


@routine
def search_relaxation(
    search: SearchState, table: Words, number: int, ply: int, last_node: int
) -> int:
    """Search a node of the real path as one of a relaxation, past the end of that path."""
    game, floor = game_at(search, number), search.plies
    save(search.path, floor, relaxed(search, game, load(search.path, ply)))
    search.link[floor] = search.asleep[floor] = 0
    while True:
        verdict = examine(search, table, number, last_node)
        if verdict in (WON, OPEN):
            break
        card = next_node(search, table, number, floor)
        if card < 0:
            verdict = LOST if card == EXHAUSTED else OPEN
            break
    if verdict == WON:
        for step in range(floor, search.plies):
            store_win(search, table, game, load(search.path, step))
    search.plies = floor
    return verdict
