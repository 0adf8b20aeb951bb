"""The course of a learning search: rounds in the real game, and in relaxations of it.

A jam often hides a simpler one, which a search finds once the cards that do not matter are out of
its way. A nogood is a fact about the real game wherever it was learnt, so all share one store.
"""

from solver.engine.bitboard import ALL, ALTERNATE, KINGS
from solver.engine.cards import PACK_SIZE
from solver.engine.state import State
from solver.engine.stock import ALL_SLOTS
from solver.jit import Words, inline, kernel, routine
from solver.search.prove.batch import Batch, run_rows
from solver.search.prove.learning.dfs import search_learning
from solver.search.prove.learning.line import find_line, write_line
from solver.search.prove.learning.nogoods import forget
from solver.search.prove.node import relaxed, set_root
from solver.search.prove.order import reorder, score_cards
from solver.search.prove.relaxations import (
    FIRST_COLUMN_STEP,
    FIRST_TURNS_STEP,
    STEPS,
    TAKE_BACKS_STEP,
    real_game,
    relax,
    set_relaxation,
    with_any_passes,
)
from solver.search.prove.search_state import (
    ANY_PASSES,
    LOST,
    OPEN,
    REAL,
    TRIAL,
    WON,
    SearchState,
    cards_in,
    game_at,
    load,
    save,
)
from solver.search.tuning import PATTERNS

_MAX_ROUND = 4096
_SLICE = 8192  # Nodes between pauses. With many nogoods a node takes microseconds.
_FULL_ROUND = 400  # After a shorter one, only the first two steps on the stock are tried.
_TRIALS_IN_A_ROUND, _MIN_TRIAL = 8, 100
_MAX_FALSE_WINS = 60  # Orders of the cards for which no line was found.


@kernel
def learn_rows(search: SearchState, table: Words, batch: Batch, row: int, resume: bool) -> int:
    """See `run_rows`. A row may also be given up, and so left open short of its nodes."""
    return run_rows(_begin, _advance, write_line, search, table, batch, row, resume)


@routine
def _begin(search: SearchState, table: Words, state: State, free: int, kept: int) -> None:
    set_root(search, state, free, kept)
    score_cards(search)
    forget(search, table)
    search.false_wins = search.won_steps = 0
    for card in range(PACK_SIZE):
        search.activity[card] = 0
    has_passes = search.draw == 1 or game_at(search, REAL).allows & ANY_PASSES
    is_usual = search.build == ALTERNATE and search.fillers == KINGS
    search.overflowed = not (is_usual and has_passes)


@routine
def _advance(search: SearchState, table: Words, pause: int) -> int:
    """Go on until the verdict. `OPEN` at a pause, at `max_nodes`, or on giving up."""
    pause = min(pause, search.nodes + _SLICE, search.max_nodes)
    game = relax(search, real_game(search), TAKE_BACKS_STEP)
    while search.nodes < pause and not search.overflowed:
        verdict = _try(search, table, game, search.round_size)
        if verdict == WON:
            if find_line(search):
                return WON
            search.false_wins += 1
            search.overflowed = search.false_wins > _MAX_FALSE_WINS
        elif verdict == LOST or (search.prunings & PATTERNS and _is_lost(search, table, game)):
            return LOST
        else:
            search.rounds += 1
            search.round_size = min(search.round_size + search.round_size // 2 + 1, _MAX_ROUND)
        reorder(search)
    if search.overflowed:
        search.max_nodes = search.nodes
    return OPEN


@inline
def _is_lost(search: SearchState, table: Words, game: int) -> bool:
    """Relax a game step by step, keeping each step that lets in no quick win."""
    size, search.noise = search.round_size, 0
    if game != with_any_passes(search, game):
        game = with_any_passes(search, game)
        verdict = WON if search.won_steps & 1 else _try(search, table, game, size)
        search.won_steps |= verdict == WON
        if verdict != OPEN:
            return verdict == LOST
    short = max(size // _TRIALS_IN_A_ROUND, _MIN_TRIAL)
    for step in range(FIRST_TURNS_STEP, STEPS if size >= _FULL_ROUND else FIRST_TURNS_STEP + 2):
        trial = relax(search, game, step)
        if trial != game and not search.won_steps >> step & 1:
            verdict = _try(search, table, trial, size if step < FIRST_COLUMN_STEP else short)
            if verdict == LOST:
                return True
            game = trial if verdict == OPEN else game
            search.won_steps |= (verdict == WON and step < FIRST_COLUMN_STEP) << step
    return game & ALL != 0 and _try(search, table, game, 3 * short) == LOST


@routine
def _try(search: SearchState, table: Words, relaxation: int, budget: int) -> int:
    """Search a game from the root."""
    number, root = REAL, load(search.root, 0)
    if relaxation != real_game(search):
        number = TRIAL
        set_relaxation(search, number, relaxation, search.nodes & 0)
        root = relaxed(search, game_at(search, number), root)
    search.stock = cards_in(search, ALL_SLOTS) & ~game_at(search, number).free
    save(search.path, 0, root)
    return search_learning(search, table, number, min(search.nodes + budget, search.max_nodes))
