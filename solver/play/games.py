"""What both referees share: the results of a batch of games, and where their chance starts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards
from solver.engine.moves import Moves
from solver.engine.rng import advance, mix
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import wide


class Games(NamedTuple):
    """One entry for each deal. `moves` counts draws and card moves, and no recycles."""

    won: NDArray[np.bool_]
    home: NDArray[np.int8]
    moves: NDArray[np.int32]
    nanoseconds: NDArray[np.int64]
    lines: list[Moves] | None


def blank_games(count: int) -> Games:
    kinds = (np.bool_, np.int8, np.int32, np.int64)
    won, home, moves, nanoseconds = (np.zeros(count, kind) for kind in kinds)
    return Games(won, home, moves, nanoseconds, None)  # type: ignore[arg-type]


@inline
def game_rng(seed: int, deal: Cards) -> int:
    """A game's rng. It depends on the face-up cards alone, so it betrays no hidden one."""
    faces = 0
    for column in range(COLUMN_COUNT):
        faces = faces << 6 | wide(deal[column * (column + 3) // 2])
    return mix(mix(advance(seed)) ^ faces)
