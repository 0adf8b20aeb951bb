"""Games a second of each rule-based player on one core, beside a strategy written in Python.

python -m benchmarks.players
"""

import random
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from solver import Move, Observation, Rules
from solver.engine.shuffle import own_deals
from solver.players.interface import Strategy
from solver.players.strategies import find_strategy

PLAYERS = ("random", "greedy", "plain", "tips", "tuned")
POINTS = 'version = 1\nstart = "tuned"\n[points]\nuncovers = 600\n'


def in_python(seen: Observation, rng: random.Random) -> Move | None:
    """The example of `docs/walkthroughs/test-a-strategy.md`."""
    covering = {run[0] for run, down in zip(seen.shown, seen.hidden, strict=True) if down}

    def worth(move: Move) -> int:
        if move.card is None:
            return 1
        if move.card in covering:
            return 4
        return 3 if move.kind == "home" else 2 if move.card in seen.waste else 0

    best = max(seen.legal_moves(), key=worth)
    return best if worth(best) else None


def games_a_second(strategy: Strategy, rules: Rules, count: int, lines: bool = False) -> float:
    deals = own_deals(np.arange(1, count + 1))
    strategy.play(deals[:1], rules)  # Compiles.
    start = time.process_time()
    strategy.play(deals, rules, lines=lines)
    return count / (time.process_time() - start)


@click.command(help=__doc__)
@click.option("--games", default=20_000, help="Games for each compiled player and draw.")
def main(games: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "mine.toml")).write_text(POINTS)
        players = {name: find_strategy(name) for name in PLAYERS} | {"points": find_strategy(file)}
    for draw in (3, 1):
        rules = Rules(draw=draw)
        base = games_a_second(find_strategy(in_python), rules, max(games // 400, 1))
        click.echo(f"draw {draw}  in Python {base:9,.0f} games/s")
        for name, player in players.items():
            speed, kept = (games_a_second(player, rules, games, lines) for lines in (False, True))
            click.echo(
                f"draw {draw}  {name:9} {speed:9,.0f} games/s  {speed / base:6,.0f}×"
                f"  {kept:9,.0f} keeping the moves"
            )


if __name__ == "__main__":
    main()
