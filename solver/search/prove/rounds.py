"""The course of a proof: growing rounds of search, with a new pattern and order after each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL
from solver.engine.moves import Moves
from solver.engine.route import TO_COLUMN, TO_FOUNDATION, carry
from solver.engine.state import (
    RECYCLES,
    TAKE_BACK,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
    home_cards,
)
from solver.game.rules import STOCK_SIZE
from solver.jit import Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, nanoseconds, wide
from solver.search.prove.dfs import ALIVE, EXHAUSTED, examine, next_node
from solver.search.prove.movegen import step_towards
from solver.search.prove.node import after, forced_cards, reach_from, relaxed, with_home
from solver.search.prove.order import GOES_HOME, card_in, kind_of, origin_of, reorder, score_cards
from solver.search.prove.patterns import is_refuted, learn
from solver.search.prove.search_state import (
    ANY_PASSES,
    FIRST_PATTERN,
    LOST,
    NO_LIMIT,
    OPEN,
    REAL,
    REAL_TAG,
    TAKE_BACKS,
    WON,
    Node,
    SearchState,
    cards_in,
    game_at,
    load,
    read_deal,
    save,
    set_game,
)
from solver.search.prove.table import clear
from solver.search.prove.tuning import PATTERNS

SLICE = 1 << 16  # Nodes between pauses. A pause changes the search, so each deal counts its own.
MAX_LINE = 4096
_NO_CARD = 63
_MAX_ROUND = 1 << 22
# A trial of a relaxation gets a sixteenth of a round. The search cannot pause between trials.
_TRIALS_IN_A_ROUND, _MIN_TRIAL, _MAX_TRIAL = 16, 8, 16_000


class Batch(NamedTuple):
    """States, what is asked about them, and what has been found."""

    states: State  # One row each. A row is played out when its line is written.
    goals: Words  # Each row's `SearchState.goal`.
    free: Words  # Its free cards,
    ordered: Words  # and how many of its talon's slots are kept in order.
    verdicts: NDArray[np.int8]
    nodes: Words
    nanoseconds: Words
    moves: Moves  # The lines written in one call, end to end; empty if none are wanted.
    lengths: Words


@kernel
def prove_rows(
    search: SearchState, table: Words, batch: Batch, row: int, resume: bool, max_nodes: int
) -> int:
    """Work from this row on for about a slice, and return the first row that is not done.

    A row is done when it is settled or has used `max_nodes`. If the row returned has been begun,
    its nodes are not 0, and a call with `resume` goes on with it.
    """
    spent = written = 0
    while row < len(batch.states) and spent < SLICE:
        if 0 < len(batch.moves) < written + MAX_LINE:
            break
        start = nanoseconds()
        if not resume:
            search.goal, search.max_nodes = batch.goals[row], max_nodes
            _begin(search, table, batch.states[row], batch.free[row], batch.ordered[row])
        verdict = _advance(search, table, search.nodes + SLICE)
        if verdict == WON and len(batch.moves):
            line = batch.moves[written : written + MAX_LINE]
            batch.lengths[row] = _write_line(search, batch.states[row], line)
            written += max(batch.lengths[row], 0)
        batch.verdicts[row], batch.nodes[row] = verdict, search.nodes
        batch.nanoseconds[row] += nanoseconds() - start
        if verdict == OPEN and search.nodes < max_nodes:
            break
        row, resume, spent = row + 1, False, spent + search.nodes + 16
    return row


@routine
def _begin(search: SearchState, table: Words, state: State, free: int, kept: int) -> None:
    """Make a state the root, and its rules the real game, relaxed as far as is asked."""
    up, bases, depths = read_deal(search, state)
    slots, recycles = (1 << wide(state[TALON_SIZE])) - 1, wide(state[RECYCLES])
    if recycles == UNLIMITED or recycles >= STOCK_SIZE:  # No card needs more than one.
        recycles = NO_LIMIT
    ordered = 0 if search.draw == 1 and recycles == NO_LIMIT else slots
    reach = reach_from(search, ordered, wide(state[WASTE_SIZE]), recycles)
    root = Node(
        home_cards(state), up, bases, cards_in(search, slots), slots, reach, recycles, depths
    )
    allows = ANY_PASSES * (recycles == NO_LIMIT) | TAKE_BACKS * wide(state[TAKE_BACK])
    set_game(search, REAL, free, ordered & (1 << kept) - 1, allows, REAL_TAG)
    if free or ordered >> kept:
        root = relaxed(search, game_at(search, REAL), root)
    save(search.root, 0, root)
    score_cards(search)
    clear(search, table)
    search.nodes = search.rounds = search.noise = search.seed = search.overflowed = 0
    search.game_count, search.tag_count = FIRST_PATTERN, REAL_TAG + 1
    search.round_size = search.round_end = search.first_round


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
            count = carry(state, line, count, card, _leg(True))
            node = after(search, game, node, card, True)
        if ply == search.plies:
            break
        move = search.moves[search.next_move[ply] - 1]
        while node.home != search.walk[origin_of(move)] & ALL:
            home = step_towards(search, node.home, origin_of(move))
            count = carry(state, line, count, lowest(home ^ node.home), _leg(home > node.home))
            node = with_home(node, home)
        home, goes_home = node.home, kind_of(move) == GOES_HOME
        node = after(search, game, node, card_in(move), goes_home)
        cards = node.home ^ home | 1 << card_in(move)
        while cards:
            count = carry(state, line, count, lowest(cards), _leg(goes_home))
            cards &= cards - 1
    cards = 0 if (node.up | node.home) & search.goal else ALL & ~node.home
    while cards:
        count = carry(state, line, count, lowest(cards), _leg(True))
        cards &= cards - 1
    return count


@inline
def _leg(goes_home: bool) -> int:
    return TO_FOUNDATION if goes_home else TO_COLUMN
