"""Set the chance that a hint states beside how often the expert then wins.

    python -m benchmarks.calibration LOG [--only NAME] [--games N]

Each of the expert's decisions is equally likely to be taken, so the choice says nothing of how its
game ends. A chance has 100 samples, the fewest that a hint uses. The positions of one game share
its result, which the intervals allow for. The log grows by a line a game, and a run goes on where
it stops.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks.expert_games import Z, extend_log
from benchmarks.expert_regret import decisions, new_game
from solver.engine.samples import Samples
from solver.game.cards import PACK
from solver.players.expert.route import unseen_slots

FIRST_DEAL = 9_000_001
NAMES = ("draw1", "draw3", "passes", "clock")
ONE_IN, SAMPLES, BANDS = 10, 100, 4


def play(name: str, number: int) -> dict:
    (expert, game), rng, chances = new_game(name, number), random.Random(number), []
    for view in decisions(expert, game, rng):
        if rng.randrange(ONE_IN) == 0:
            states = Samples(view, SAMPLES, number).states()
            chances.append(expert.play_out(states, unseen_slots(view)).mean())
    return {"kind": name, "deal": number, "stated": chances, "won": game.home == len(PACK)}


def gap(label: str, games: list[dict], band: int | None = None) -> str:
    """The wins less the stated chances, over the positions whose chance is in a band."""
    taken = [
        [chance for chance in game["stated"] if band in (None, min(int(BANDS * chance), BANDS - 1))]
        for game in games
    ]
    counts, stated = (np.array([*map(total, taken)]) for total in (len, sum))
    gaps, positions = counts * [game["won"] for game in games] - stated, max(counts.sum(), 1)
    margin = Z * np.linalg.norm(gaps - counts * gaps.sum() / positions) / positions
    return (
        f"{label:20}{counts.sum():6,} positions: stated {stated.sum() / positions:6.1%}, "
        f"won {100 * gaps.sum() / positions:+.1f} ± {100 * margin:.1f} points more"
    )


def summary(games: list[dict]) -> Iterator[str]:
    yield gap("In all", games)
    for name in dict.fromkeys(game["kind"] for game in games):
        yield gap(name, [game for game in games if game["kind"] == name])
    for band in range(BANDS):
        yield gap(f"{band / BANDS:.0%} to {(band + 1) / BANDS:.0%}", games, band)


@click.command(help=__doc__.splitlines()[0])
@click.argument("log", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(NAMES), help="Play just this kind.")
@click.option("--games", "most", default=1000, help="Of each kind. 0 only sums up the log.")
def main(log: Path, only: tuple[str, ...], most: int) -> None:
    games = extend_log(log, only or NAMES, range(FIRST_DEAL, FIRST_DEAL + most), play)
    click.echo("\n".join(summary(games)))


if __name__ == "__main__":
    main()
