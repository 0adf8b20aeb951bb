"""How hard a deal is: by the games of a panel of players that see no hidden card, and a search."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import Cards, encode_cards
from solver.engine.moves import decode_line
from solver.formats.entry import is_fresh
from solver.game.cards import PACK
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Position, all_cards, rules_of
from solver.game.rules import Rules
from solver.players.strategies import find_strategy
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.prover import Prover
from solver.search.solve import solve
from solver.study.generate.records import level_of
from solver.study.playing import player_notes
from solver.study.run import check_limits
from solver.study.solving import check_win

# Each player's games of a deal. `tuned` uses no chance, so one game tells all.
PANEL = {"plain": 12, "tips": 12, "tuned": 1}
_GAMES = [(find_strategy(name), seed) for name, count in PANEL.items() for seed in range(count)]
_WEIGHTS = np.array([1 / PANEL[player.name] / len(PANEL) for player, _ in _GAMES])

# Unless limits are given. A few lost deals would otherwise take most of the time.
_VERDICT_NODES, _CLOCK_VERDICT_NODES = 100_000, 20_000
# The search that measures a deal has limits of its own, so that the caller's change no difficulty.
_MEASURING = Limits(max_nodes=10_000)
_HALF_EFFORT = 100  # Nodes: twice those of a win that is found without a wrong turn.


@dataclass(frozen=True, kw_only=True)
class Grade:
    """How hard a deal is.

    Attributes:
        verdict: `winnable`, `unwinnable` or `unknown`, for a player who knows every card.
        level: `easy`, `medium` or `hard`; `None` unless it is winnable.
        grade: How often the panel of players wins it, from 0 to 1.
        difficulty: From 0 for the easiest. It is 1 for an unwinnable deal, and for no other.
    """

    verdict: str
    level: str | None
    grade: float
    difficulty: float


def grade(
    position: Position, *, rules: Rules | None = None, limits: Limits = DEFAULT_LIMITS
) -> Grade:
    """Measure a fresh deal as `generate` would.

    Args:
        rules: By default the position's own.
        limits: Bounds on the search of a deal that no player wins; by default 100,000 nodes.
    """
    if not isinstance(position, Position) or not is_fresh(position):
        raise InvalidDealError("only a fresh deal, with every card known, can be graded")
    rules = rules_of(position, rules)
    limits = verdict_limits(limits, rules)
    deals = encode_cards([*filter(None, all_cards(position))])[None]
    games = play_panel(deals, rules)
    (share,), verdict = games.grades(), "winnable"
    if share > 0:
        winning_moves(deals[0], rules, games.shortest()[0])
    else:
        verdict = solve(position, rules=rules, limits=limits, shorten=False).verdict
    return Grade(
        verdict=verdict,
        level=level_of(share) if verdict == "winnable" else None,
        grade=share,
        difficulty=1.0 if verdict == "unwinnable" else difficulties(deals, rules, games)[0],
    )


class PanelGames(NamedTuple):
    """Each array has a row for each of the panel's games, and a column for each deal."""

    won: NDArray[np.bool_]
    home: NDArray[np.int64]
    moves: NDArray[np.int64]

    def of(self, deals: list[int]) -> "PanelGames":
        return PanelGames(self.won[:, deals], self.home[:, deals], self.moves[:, deals])

    def grades(self) -> list[float]:
        """For each deal, the mean of the players' win rates."""
        return list(map(float, _mean(self.won).round(3)))

    def shortest(self) -> NDArray[np.intp]:
        """For each deal, the shortest game that won it."""
        lengths = np.where(self.won, self.moves, self.moves.max() + 1)
        return np.asarray(lengths.argmin(axis=0))


def play_panel(deals: Cards, rules: Rules) -> PanelGames:
    played = [player.play(deals, rules, seed=seed) for player, seed in _GAMES]
    return PanelGames(
        *(np.array([getattr(games, name) for games in played]) for name in PanelGames._fields)
    )


def difficulties(deals: Cards, rules: Rules, games: PanelGames) -> list[float]:
    """A weighted mean of three shares, each of which grows with the trouble that a deal gives.

    The cards that the panel leaves out count most. The search's effort ranks the deals that the
    panel always loses, and the moves that send no card home rank those that it always wins.
    """
    nodes = Prover(replace(rules, clock=None), _MEASURING).prove_deals(deals).nodes
    left_out = 1 - _mean(games.home) / len(PACK)
    effort = nodes / (nodes + _HALF_EFFORT)
    detours = 1 - _mean(games.home / np.maximum(games.moves, 1))
    return list(map(float, (0.6 * left_out + 0.3 * effort + 0.1 * detours).round(5)))


def _mean(values: NDArray[np.generic]) -> NDArray[np.float64]:
    """Over the games, with the same weight for each player.

    They are added in order, so that a deal's last digit does not depend on the deals beside it.
    """
    return np.asarray(sum(row * weight for row, weight in zip(values, _WEIGHTS, strict=True)))


def verdict_limits(limits: Limits, rules: Rules) -> Limits:
    return check_limits(limits, _CLOCK_VERDICT_NODES if rules.clock else _VERDICT_NODES)


def panel_notes(rules: Rules) -> list[str]:
    return player_notes(map(find_strategy, PANEL), [rules])


def winning_moves(deal: Cards, rules: Rules, game: int) -> tuple[Move, ...]:
    """Play one of the panel's games again, for its moves, and replay them by the plain rules."""
    player, seed = _GAMES[game]
    lines = player.play(deal[None], rules, seed=seed, lines=True).lines
    assert lines is not None
    check_win(deal, lines[0], rules, rules)
    return tuple(decode_line(lines[0]))
