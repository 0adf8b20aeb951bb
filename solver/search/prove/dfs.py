"""The steps of a depth-first search, on an explicit path. `search.plies` nodes on it are open."""

from solver.engine.bitboard import ALL
from solver.jit import Words, routine
from solver.search.prove.deadend import is_dead_end
from solver.search.prove.movegen import expand
from solver.search.prove.node import after, is_won, relaxed, settled, with_home, without_slot
from solver.search.prove.order import DISCARD, GOES_HOME, LINKED, card_in, kind_of, origin_of
from solver.search.prove.search_state import LOST, OPEN, WON, SearchState, game_at, load, save
from solver.search.prove.table import has_room, probe, store_loss, store_win
from solver.search.prove.tuning import DEAD_ENDS

ALIVE = 2


@routine
def examine(search: SearchState, table: Words, number: int, last_node: int) -> int:
    """Settle the node at the end of the path if that takes no search.

    Returns `WON`, `LOST` or `ALIVE`; or `OPEN` if it is new and the nodes or the memory are spent.
    """
    if search.link[search.plies]:  # Only part of a move: it is not counted, tested or kept.
        return ALIVE
    game = game_at(search, number)
    node = settled(search, game, load(search.path, search.plies))
    if is_won(search, game, node):
        return WON
    known = probe(search, table, game, node)
    if known != OPEN or search.nodes >= last_node or not has_room(search, table):
        return known
    search.nodes += 1
    if search.prunings & DEAD_ENDS and is_dead_end(search, game, node):
        store_loss(search, table, game, node)
        return LOST
    save(search.path, search.plies, node)
    return ALIVE


@routine
def open_node(search: SearchState, number: int) -> bool:
    """List the moves of the node at the end of the path. False if the stacks overflow."""
    if not expand(search, game_at(search, number), load(search.path, search.plies), search.plies):
        return False
    search.opened_at[search.plies] = search.nodes
    search.plies += 1
    return True


@routine
def next_node(search: SearchState, table: Words, number: int, floor: int) -> int:
    """Back up past the nodes with no move left, which are lost, and make the next move.

    Returns the card moved, or -1 if no node from ply `floor` on has a move left.
    """
    game = game_at(search, number)
    while search.plies > floor:
        ply = search.plies - 1
        node = load(search.path, ply)
        if search.next_move[ply] < search.moves_end[ply]:
            move = search.moves[search.next_move[ply]]
            card, kind = card_in(move), kind_of(move)
            search.next_move[ply] += 1
            if kind == DISCARD:
                node = without_slot(search, game, node, search.slot[card])
            else:
                node = with_home(node, search.walk[origin_of(move)] & ALL)
                node = after(search, game, node, card, kind == GOES_HOME)
            save(search.path, ply + 1, node)
            search.link[ply + 1] = (kind == LINKED) << card
            return int(card)
        if not search.link[ply]:
            store_loss(search, table, game, node)
        search.plies = ply
    return -1


@routine
def search_relaxation(
    search: SearchState, table: Words, number: int, ply: int, last_node: int
) -> int:
    """Search a node of the real path as one of a relaxation, past the end of that path."""
    game, floor = game_at(search, number), search.plies
    save(search.path, floor, relaxed(search, game, load(search.path, ply)))
    search.link[floor] = 0
    while True:
        verdict = examine(search, table, number, last_node)
        if verdict == ALIVE and not open_node(search, number):
            verdict = OPEN
        if verdict in (WON, OPEN):
            break
        if next_node(search, table, number, floor) < 0:
            return LOST
    if verdict == WON:
        for step in range(floor, search.plies):
            store_win(search, table, game, load(search.path, step))
    search.plies = floor
    return verdict
