"""The steps by which a game is made easier. A relaxation is one word:

bits 0-51   `Game.free`
bits 52-56  how many slots stay in `Game.ordered`
bits 57-58  `Game.allows`
"""

from solver.engine.bitboard import ALL
from solver.engine.stock import ALL_SLOTS
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import popcount
from solver.search.prove.search_state import (
    ANY_PASSES,
    REAL,
    SearchState,
    cards_in,
    game_at,
    set_game,
)

_ORDERED_SHIFT, _ALLOWS_SHIFT = 52, 57
_ORDERED_BITS = 31

# The steps, in order: lift each of two rules, keep only some turns of the stock in order, free
# each column, and free the reserve's cards of ranks A to 4, J to K, 5 to 7 and 8 to 10.
_TURNS = (0, 1, 2, 3, 4, 6)
_RANKS = (0xFFFF, 0xFFF << 40, 0xFFF << 16, 0xFFF << 28)
TAKE_BACKS_STEP, FIRST_TURNS_STEP = 1, 2
FIRST_COLUMN_STEP = FIRST_TURNS_STEP + len(_TURNS)
_FIRST_RANKS_STEP = FIRST_COLUMN_STEP + COLUMN_COUNT
STEPS = _FIRST_RANKS_STEP + len(_RANKS)


@inline
def real_game(search: SearchState) -> int:
    rules = game_at(search, REAL)
    return rules.free | popcount(rules.ordered) << _ORDERED_SHIFT | rules.allows << _ALLOWS_SHIFT


@inline
def with_any_passes(search: SearchState, game: int) -> int:
    game |= ANY_PASSES << _ALLOWS_SHIFT
    return game & ~(_ORDERED_BITS << _ORDERED_SHIFT) if search.draw == 1 else game


@inline
def relax(search: SearchState, game: int, step: int) -> int:
    ordered = game >> _ORDERED_SHIFT & _ORDERED_BITS
    if step < FIRST_TURNS_STEP:
        return game | 1 << _ALLOWS_SHIFT + step
    if step < FIRST_COLUMN_STEP:
        kept = _TURNS[step - FIRST_TURNS_STEP] * max(search.draw, 3)
        return game - (max(ordered - kept, 0) << _ORDERED_SHIFT)
    if step < _FIRST_RANKS_STEP:  # The columns come in another order in each round.
        column = (step - FIRST_COLUMN_STEP) * (1 + search.rounds % 6) + search.rounds
        return int(game | search.columns[column % COLUMN_COUNT])
    return game | _RANKS[step - _FIRST_RANKS_STEP] & cards_in(search, ALL_SLOTS & -(1 << ordered))


@inline
def set_relaxation(search: SearchState, number: int, game: int, tag: int) -> None:
    ordered = (1 << (game >> _ORDERED_SHIFT & _ORDERED_BITS)) - 1
    set_game(search, number, game & ALL, ordered, game >> _ALLOWS_SHIFT, tag)
