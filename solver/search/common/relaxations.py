"""The steps by which a game is made easier. A relaxation is one word:

bits 0-51   `Game.free`
bits 52-56  how many slots stay in `Game.ordered`
bits 57-58  `Game.allows`
"""

from solver.engine.bitboard import ALL
from solver.engine.node import cards_in
from solver.engine.stock import ALL_SLOTS
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import popcount
from solver.search.common.root import ANY_PASSES, Game, Root, set_game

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
def unrelaxed(root: Root) -> int:
    """The real game, as the relaxation that all others start from."""
    game = root.game
    return game.free | popcount(game.ordered) << _ORDERED_SHIFT | game.allows << _ALLOWS_SHIFT


@inline
def with_any_passes(root: Root, relaxation: int) -> int:
    relaxation |= ANY_PASSES << _ALLOWS_SHIFT
    return relaxation & ~(_ORDERED_BITS << _ORDERED_SHIFT) if root.draw == 1 else relaxation


@inline
def relax(root: Root, relaxation: int, step: int, rounds: int) -> int:
    """Take one of the `STEPS`. A column is always freed whole: see `learning/rounds.py`."""
    ordered = relaxation >> _ORDERED_SHIFT & _ORDERED_BITS
    if step < FIRST_TURNS_STEP:
        return relaxation | 1 << _ALLOWS_SHIFT + step
    if step < FIRST_COLUMN_STEP:
        kept = _TURNS[step - FIRST_TURNS_STEP] * max(root.draw, 3)
        return relaxation - (max(ordered - kept, 0) << _ORDERED_SHIFT)
    if step < _FIRST_RANKS_STEP:  # The columns come in another order in each round.
        column = (step - FIRST_COLUMN_STEP) * (1 + rounds % 6) + rounds
        return int(relaxation | root.columns[column % COLUMN_COUNT])
    return relaxation | _RANKS[step - _FIRST_RANKS_STEP] & cards_in(
        root.by_slots, ALL_SLOTS & -(1 << ordered)
    )


@inline
def set_relaxation(root: Root, game: Game, relaxation: int) -> None:
    ordered = (1 << (relaxation >> _ORDERED_SHIFT & _ORDERED_BITS)) - 1
    set_game(root, game, relaxation & ALL, ordered, relaxation >> _ALLOWS_SHIFT)
