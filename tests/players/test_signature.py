"""Each player's wins on fixed deals, and a checksum of every move. A refactor changes neither."""

import zlib

import numpy as np
import pytest

from benchmarks.players import in_python
from solver import Rules
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.players.strategies import find_strategy

GAMES = [  # The rules, and whether the stock is known.
    (Rules(), False),
    (Rules(draw=1), True),
    (Rules(passes=3, take_back=False), False),
    (Rules(draw=1, clock=300), False),
    (Rules(draw=2, passes=8), True),
]


def any_move(seen, rng):
    return rng.choice(seen.legal_moves())


@pytest.mark.parametrize(
    ("spec", "deals", "signature"),
    [
        ("random", 100, (55, 583580080)),
        ("greedy", 100, (103, 3075677902)),
        ("plain", 100, (92, 1057025150)),
        ("tips", 100, (79, 3041952010)),
        ("plain+1b+2b+3b+4b+5b", 100, (71, 2535518118)),
        ("tuned", 100, (200, 4244421298)),
        ("expert", 4, (16, 1157837122)),
        (in_python, 10, (4, 1060946217)),
        (any_move, 1, (0, 3324698118)),
    ],
)
def test_a_player_makes_the_same_moves_as_ever(spec, deals, signature):
    strategy, cards = find_strategy(spec, effort=500), own_deals(np.arange(1, deals + 1))
    wins = checksum = 0
    for rules, stock_known in GAMES:
        games = strategy.play(cards, rules, stock_known=stock_known, seed=7, lines=True)
        wins += games.won.sum()
        for line in games.lines:
            checksum = zlib.crc32(" ".join(map(str, decode_line(line))).encode(), checksum)
    assert (wins, checksum) == signature
