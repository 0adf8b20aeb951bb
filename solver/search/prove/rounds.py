"""The course of a proof: growing rounds of search, with a new pattern and order after each."""

from solver.engine.bitboard import ALL
from solver.engine.moves import Moves
from solver.engine.route import carry_all
from solver.engine.state import (
    State,
)
from solver.jit import Words, inline, kernel, routine
from solver.jit.intrinsics import lowest
from solver.search.prove.batch import Batch, run_rows
from solver.search.prove.dfs import ALIVE, EXHAUSTED, examine, next_node
from solver.search.prove.movegen import step_towards
from solver.search.prove.node import after, forced_cards, set_root, with_home
from solver.search.prove.order import GOES_HOME, card_in, kind_of, origin_of, reorder, score_cards
from solver.search.prove.patterns import is_refuted, learn
from solver.search.prove.search_state import (
    FIRST_PATTERN,
    LOST,
    OPEN,
    REAL,
    REAL_TAG,
    WON,
    SearchState,
    game_at,
    load,
    save,
)
from solver.search.prove.table import clear
from solver.search.tuning import PATTERNS

_NO_CARD = 63
_MAX_ROUND = 1 << 22
# A trial of a relaxation gets a sixteenth of a round. The search cannot pause between trials.
_TRIALS_IN_A_ROUND, _MIN_TRIAL, _MAX_TRIAL = 16, 8, 16_000


@kernel
def prove_rows(search: SearchState, table: Words, batch: Batch, row: int, resume: bool) -> int:
    """See `run_rows`."""
    return run_rows(_begin, _advance, _write_line, search, table, batch, row, resume)


@routine
def _begin(search: SearchState, table: Words, state: State, free: int, kept: int) -> None:
    set_root(search, state, free, kept)
    score_cards(search)
    clear(search, table)
    search.game_count, search.tag_count = FIRST_PATTERN, REAL_TAG + 1


@routine
def _advance(search: SearchState, table: Words, pause: int) -> int:
    """Go on until the verdict. `OPEN` soon after `pause` nodes, at `max_nodes`, or if out of room.

    The table keeps every node found lost, so the next call goes on where this one stopped.
    After a win, `search.plies` and the path hold its moves.
    """
    search.crowded, pause = False, min(pause, search.max_nodes)
    while True:
        verdict = _search(search, table, min(pause, search.round_end))
        if verdict != OPEN:
            return verdict
        if search.nodes >= search.round_end and search.plies:
            budget = min(max(search.round_size // _TRIALS_IN_A_ROUND, _MIN_TRIAL), _MAX_TRIAL)
            if search.prunings & PATTERNS and learn(search, table, _stuck_ply(search), budget):
                return LOST
            search.rounds += 1
            search.round_size = min(2 * search.round_size, _MAX_ROUND)
            search.round_end = search.nodes + search.round_size
            reorder(search)
        if search.nodes >= pause or search.crowded | search.overflowed:
            return OPEN


@inline
def _search(search: SearchState, table: Words, last_node: int) -> int:
    """Search the real game from its root."""
    search.plies, search.link[0], search.asleep[0], card = 0, 0, 0, _NO_CARD
    save(search.path, 0, load(search.root, 0))
    while card >= 0:
        verdict = examine(search, table, REAL, last_node)
        if verdict in (WON, OPEN):
            return verdict
        ply = search.plies - 1
        if verdict == ALIVE and not search.link[ply] and is_refuted(search, table, card):
            search.walk_next[ply] = search.walk_end[ply]  # So it gets no moves.
        card = next_node(search, table, REAL, 0)
    search.overflowed = card != EXHAUSTED
    return LOST if card == EXHAUSTED else OPEN


@inline
def _stuck_ply(search: SearchState) -> int:
    """The deepest ply under which two fifths of the round went."""
    ply = search.plies - 1
    while ply and 5 * (search.nodes - search.opened_at[ply]) < 2 * search.round_size:
        ply -= 1
    return ply


@routine
def _write_line(search: SearchState, state: State, line: Moves) -> int:
    """Play the win just found on the root's state. Returns its length, or -1 if that fails."""
    game, node, count = game_at(search, REAL), load(search.root, 0), 0
    for ply in range(search.plies + 1):
        while forced_cards(search, game, node) and not search.link[ply]:
            card = lowest(forced_cards(search, game, node))
            count = carry_all(state, line, count, 1 << card, True)
            node = after(search, game, node, card, True)
        if ply == search.plies:
            break
        move = search.moves[search.next_move[ply] - 1]
        while node.home != search.walk[origin_of(move)] & ALL:
            home = step_towards(search, node.home, origin_of(move))
            count = carry_all(state, line, count, home ^ node.home, home > node.home)
            node = with_home(node, home)
        home, goes_home = node.home, kind_of(move) == GOES_HOME
        node = after(search, game, node, card_in(move), goes_home)
        count = carry_all(state, line, count, node.home ^ home | 1 << card_in(move), goes_home)
    cards = 0 if (node.up | node.home) & search.goal else ALL & ~node.home
    return carry_all(state, line, count, cards, True)
