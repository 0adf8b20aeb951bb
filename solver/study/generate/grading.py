"""How hard a deal is, by the games of a panel of players that see no hidden card."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards
from solver.engine.moves import decode_line
from solver.game.moves import Move
from solver.game.rules import Rules
from solver.players.strategies import find_strategy
from solver.study.playing import player_notes
from solver.study.solving import check_win

# Each player's games of a deal. `tuned` uses no chance, so one game tells all.
PANEL = {"plain": 12, "tips": 12, "tuned": 1}
_GAMES = [(find_strategy(name), seed) for name, count in PANEL.items() for seed in range(count)]
_WEIGHTS = np.array([1 / PANEL[player.name] / len(PANEL) for player, _ in _GAMES])


class Grades(NamedTuple):
    """For each deal, the mean of the players' win rates, and the shortest game that won it."""

    grades: list[float]
    shortest: NDArray[np.intp]


def panel_notes(rules: Rules) -> list[str]:
    return player_notes(map(find_strategy, PANEL), [rules])


def grade_deals(deals: Cards, rules: Rules) -> Grades:
    played = [player.play(deals, rules, seed=seed) for player, seed in _GAMES]
    won = np.array([games.won for games in played])
    moves = np.array([games.moves for games in played])
    grades = (won * _WEIGHTS[:, None]).sum(axis=0).round(3)
    return Grades(grades.tolist(), np.where(won, moves, moves.max() + 1).argmin(axis=0))


def winning_moves(deal: Cards, rules: Rules, game: int) -> tuple[Move, ...]:
    """Play one of the panel's games again, for its moves, and replay them by the plain rules."""
    player, seed = _GAMES[game]
    lines = player.play(deal[None], rules, seed=seed, lines=True).lines
    assert lines is not None
    check_win(deal, lines[0], rules, rules)
    return tuple(decode_line(lines[0]))
