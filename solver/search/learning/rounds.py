"""The course of a learning search: rounds in the real game, and in relaxations of it.

A deadlock often hides a simpler one, which a search finds once the cards that do not matter are out
of its way. All the games share one store of nogoods. That is sound only because `relax` frees a
column whole: then "stays" and "gone" mean the same of each other card in every game. A king left
on free cards alone would count as gone once it was face up, where in the real game it still stays.
"""

from solver.engine.bitboard import ALL, ALTERNATE, KINGS
from solver.engine.cards import PACK_SIZE
from solver.engine.state import DRAW_SIZE, RECYCLES, UNLIMITED, State, build_of, fillers_of
from solver.game.rules import STOCK_SIZE
from solver.jit import inline, routine
from solver.jit.intrinsics import wide
from solver.search.common.node import relaxed, set_root
from solver.search.common.order import reorder, start_order
from solver.search.common.relaxations import (
    FIRST_COLUMN_STEP,
    FIRST_TURNS_STEP,
    STEPS,
    TAKE_BACKS_STEP,
    relax,
    set_relaxation,
    unrelaxed,
    with_any_passes,
)
from solver.search.common.root import load
from solver.search.learning.dfs import search_learning
from solver.search.learning.line import find_line
from solver.search.learning.state import MAX_GROUPS, LearningSearch
from solver.search.stops import LOST, OPEN, WON, Stop
from solver.search.tuning import DEADLINES, NOGOODS, PATTERNS

MAX_FALSE_WINS = 60  # The usual `LearningSearch.max_false_wins`.
_MAX_ROUND = 4096
_SLICE = 8192  # Nodes between pauses. With many nogoods a node takes microseconds.
_FULL_ROUND = 400  # After a shorter one, only the first two steps on the stock are tried.
_TRIALS_IN_A_ROUND, _MIN_TRIAL = 8, 100
_GROUP_WORDS = 727  # The memory that a group of nogoods can come to use, with its tallies.


@inline
def can_learn(search: LearningSearch, state: State) -> bool:
    """Whether this search knows a state's rules, and is switched on for them."""
    switch = NOGOODS if state[RECYCLES] == UNLIMITED else DEADLINES * (state[DRAW_SIZE] == 1)
    is_usual = build_of(state) == ALTERNATE and fillers_of(state) == KINGS
    return is_usual and search.root.prunings & switch != 0


@routine
def begin(search: LearningSearch, state: State, words: int) -> None:
    """Start on a state, counting on from `nodes`. The store may take so many words."""
    set_root(search.root, state, wide(0), wide(STOCK_SIZE))
    start_order(search.order, search.root)
    search.stop, search.groups = Stop.NONE, min(words // _GROUP_WORDS, MAX_GROUPS)
    search.rounds = search.stored = search.false_wins = search.won_steps = 0
    search.round_size = search.order.first_round
    for card in range(PACK_SIZE):
        search.activity[card] = 0


@routine
def advance(search: LearningSearch) -> int:
    """Go on until the verdict. `OPEN` after a slice, at `max_nodes`, or with a `stop`."""
    pause = min(search.nodes + _SLICE, search.max_nodes)
    relaxation = relax(search.root, unrelaxed(search.root), wide(TAKE_BACKS_STEP), search.rounds)
    while search.nodes < pause and not search.stop:
        verdict = _try(search, relaxation, search.round_size)
        if verdict == WON:
            if find_line(search):
                return WON
            search.false_wins += 1
            if search.false_wins > search.max_false_wins:
                search.stop = Stop.FALSE_WINS
        elif verdict == LOST or (search.root.prunings & PATTERNS and _is_lost(search, relaxation)):
            return LOST
        else:
            search.rounds += 1
            search.round_size = min(search.round_size + search.round_size // 2 + 1, _MAX_ROUND)
        reorder(search.order, search.nodes)
    return OPEN


@inline
def _is_lost(search: LearningSearch, relaxation: int) -> bool:
    """Relax a game step by step, keeping each step that lets in no quick win."""
    size, search.order.noise = search.round_size, 0
    if relaxation != with_any_passes(search.root, relaxation):
        relaxation = with_any_passes(search.root, relaxation)
        verdict = WON if search.won_steps & 1 else _try(search, relaxation, size)
        search.won_steps |= verdict == WON
        if verdict != OPEN:
            return verdict == LOST
    short = max(size // _TRIALS_IN_A_ROUND, _MIN_TRIAL)
    for step in range(FIRST_TURNS_STEP, STEPS if size >= _FULL_ROUND else FIRST_TURNS_STEP + 2):
        trial = relax(search.root, relaxation, step, search.rounds)
        if trial != relaxation and not search.won_steps >> step & 1:
            verdict = _try(search, trial, size if step < FIRST_COLUMN_STEP else short)
            if verdict == LOST:
                return True
            relaxation = trial if verdict == OPEN else relaxation
            search.won_steps |= (verdict == WON and step < FIRST_COLUMN_STEP) << step
    return relaxation & ALL != 0 and _try(search, relaxation, 3 * short) == LOST


@routine
def _try(search: LearningSearch, relaxation: int, budget: int) -> int:
    """Search a game from the root."""
    game, node = search.root.game, load(search.root.node)
    if relaxation != unrelaxed(search.root):
        game = search.trial
        set_relaxation(search.root, game, relaxation)
        node = relaxed(search.root, game, node)
    return search_learning(search, game, node, min(search.nodes + budget, search.max_nodes))
