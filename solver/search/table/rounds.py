"""The course of a table search: growing rounds, with a new pattern and order after each."""

from solver.engine.bitboard import ALL
from solver.engine.moves import Moves
from solver.engine.route import carry_all
from solver.engine.state import State
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import lowest
from solver.search.common.node import after, set_root, with_home
from solver.search.common.order import GOES_HOME, card_in, kind_of, origin_of, reorder, start_order
from solver.search.common.root import load
from solver.search.stops import LOST, OPEN, WON, Stop
from solver.search.table.dfs import ALIVE, EXHAUSTED, examine, next_node, start_at
from solver.search.table.forced import forced_cards
from solver.search.table.movegen import step_towards
from solver.search.table.patterns import find_pattern, is_refuted
from solver.search.table.state import REAL_TAG, TableSearch
from solver.search.table.transpositions import clear
from solver.search.tuning import PATTERNS

SLICE = 1 << 16  # Nodes between pauses. A pause changes the search, so each deal counts its own.
_MAX_ROUND = 1 << 22
# A trial of a relaxation gets a sixteenth of a round. The search cannot pause between trials.
_TRIALS_IN_A_ROUND, _MIN_TRIAL, _MAX_TRIAL = 16, 8, 16_000


@routine
def begin(search: TableSearch, table: Words, state: State, free: int, kept: int) -> None:
    set_root(search.root, state, free, kept)
    start_order(search.order, search.root)
    clear(search, table)
    search.nodes = search.rounds = search.pattern_count = 0
    search.round_size = search.round_end = search.order.first_round
    search.root.game.tag, search.tag_count = REAL_TAG, REAL_TAG + 1


@routine
def advance(search: TableSearch, table: Words) -> int:
    """Go on until the verdict. `OPEN` soon after a slice, at `max_nodes`, or with a `stop`.

    The table keeps every node found lost, so the next call goes on where this one stopped.
    After a win, `search.plies` and the path hold its moves.
    """
    search.stop, pause = Stop.NONE, min(search.nodes + SLICE, search.max_nodes)
    while True:
        verdict = _search(search, table, min(pause, search.round_end))
        if verdict != OPEN:
            return verdict
        if search.nodes >= search.round_end and search.plies:
            budget = min(max(search.round_size // _TRIALS_IN_A_ROUND, _MIN_TRIAL), _MAX_TRIAL)
            seeks_patterns = search.root.prunings & PATTERNS
            if seeks_patterns and find_pattern(search, table, _stuck_ply(search), budget):
                return LOST
            search.rounds += 1
            search.round_size = min(2 * search.round_size, _MAX_ROUND)
            search.round_end = search.nodes + search.round_size
            reorder(search.order, search.nodes)
        if search.nodes >= pause or search.stop:
            return OPEN


@inline
def _search(search: TableSearch, table: Words, last_node: int) -> int:
    """Search the real game from its root."""
    search.plies = moved = 0
    start_at(search, load(search.root.node))
    while True:
        verdict = examine(search, table, search.root.game, last_node)
        if verdict in (WON, OPEN):
            return verdict
        if verdict == ALIVE:
            here = search.path[search.plies - 1]
            if not here.link and is_refuted(search, table, moved):
                here.walk_next = here.walk_end  # So it gets no moves.
        card = next_node(search, table, search.root.game, 0)
        if card == EXHAUSTED:
            return LOST
        if card < 0:
            search.stop = Stop.STACK_FULL
            return OPEN
        moved = 1 << card


@inline
def _stuck_ply(search: TableSearch) -> int:
    """The deepest ply under which two fifths of the round went."""
    ply = search.plies - 1
    while ply and 5 * (search.nodes - search.path[ply].opened_at) < 2 * search.round_size:
        ply -= 1
    return ply


@routine
def write_line(search: TableSearch, state: State, line: Moves) -> int:
    """Play the win just found on the root's state. Returns its length, or -1 if that fails."""
    root, game, node, count = search.root, search.root.game, load(search.root.node), 0
    for ply in range(search.plies + 1):
        while forced_cards(root, game, node) and not search.path[ply].link:
            card = lowest(forced_cards(root, game, node))
            count = carry_all(state, line, count, 1 << card, True)
            node = after(root, game, node, card, True)
        if ply == search.plies:
            break
        move = search.moves[search.path[ply].next_move - 1]
        while node.home != search.walk[origin_of(move)] & ALL:
            home = step_towards(search, node.home, origin_of(move))
            count = carry_all(state, line, count, home ^ node.home, home > node.home)
            node = with_home(node, home)
        home, goes_home = node.home, kind_of(move) == GOES_HOME
        node = after(root, game, node, card_in(move), goes_home)
        count = carry_all(state, line, count, node.home ^ home | 1 << card_in(move), goes_home)
    cards = 0 if (node.up | node.home) & root.goal else ALL & ~node.home
    return carry_all(state, line, count, cards, True)
