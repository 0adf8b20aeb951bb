"""Plot the chance that a hint states against how often the expert then wins.

    python -m benchmarks.calibration LOG docs/img/calibration.png

LOG is that of `benchmarks.expert_games`. Each position with a face-down card is equally likely to
be taken, so the choice says nothing of how its game ends. The chances are kept beside the log, to
resume.
"""

import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks.expert_games import KINDS, read_log
from solver import Move, deal
from solver.advice.intervals import rate_interval
from solver.advice.samples import Samples
from solver.engine.state import encode
from solver.players.expert.planner import Planner
from solver.players.expert.route import unseen_slots
from solver.players.interface import DEFAULT_EFFORT
from solver.players.referee import RefereedGame, RuledObservation

ONE_IN = 50  # Positions.
SAMPLES = 100  # Fewer than a hint takes, which changes no mean.


def positions(games: list[dict]) -> Iterator[tuple[dict, RuledObservation]]:
    for game in games:
        kind, rng = KINDS[game["kind"]], random.Random(f"{game['kind']} {game['deal']}")
        if kind.vegas:  # Nearly all of its chances would fall in the lowest tenth.
            continue
        table = RefereedGame(deal(game["deal"]), kind.rules, kind.stock_known)
        for move in game["moves"].split():
            if any(table.seen.hidden) and rng.random() * ONE_IN < 1:
                yield game, table.seen
            table.play(Move.parse(move))


def stated_chance(seen: RuledObservation) -> float:
    view, expert = encode(seen, seen.rules), Planner(seen.rules, DEFAULT_EFFORT)
    expert.moves_left = seen.moves_left
    samples = Samples(view, SAMPLES, 0)
    wins = sum(expert.play_out(states, unseen_slots(view)).sum() for states in samples.batches())
    return int(wins) / samples.count


def plot(rows: list[dict], picture: Path) -> None:
    stated, won = (np.array([row[name] for row in rows]) for name in ("stated", "won"))
    tenths = np.minimum(stated * 10, 9).astype(int)
    groups = [tenths == tenth for tenth in np.unique(tenths)]
    said, got = (100 * np.array([each[g].mean() for g in groups]) for each in (stated, won))
    bounds = 100 * np.array([rate_interval(won[g].sum(), (~won[g]).sum(), 0) for g in groups]).T
    sizes, gaps = [group.sum() for group in groups], abs(got - said)
    for line in zip(sizes, said, got, strict=True):
        click.echo("{:5} positions: stated {:5.1f}%, won {:5.1f}%".format(*line))
    click.echo(
        f"Mean gap: {gaps.mean():.1f} points, or {np.average(gaps, weights=sizes):.1f} weighted by "
        f"positions. In all, stated {stated.mean():.1%} and won {won.mean():.1%}."
    )
    figure = Figure(figsize=(4.8, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 100], [0, 100], "--", color="grey", label="stated = won")
    axes.errorbar(said, got, abs(bounds - got), fmt="o", label="a tenth, with its 95% interval")
    axes.set(xlabel="Chance that the hint states (%)", ylabel="Games then won (%)")
    axes.set_title(f"{len(rows):,} positions of the expert's games", loc="left", size=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6")
    axes.legend(frameon=False)
    figure.savefig(picture, dpi=110)


@click.command(help=__doc__.splitlines()[0])
@click.argument("log", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("picture", type=Path)
@click.option("--positions", "count", default=2000, help="How many to take.")
def main(log: Path, picture: Path, count: int) -> None:
    kept = log.with_suffix(".chances")
    rows = read_log(kept)
    kept.write_text("".join(json.dumps(row) + "\n" for row in rows))
    for game, seen in islice(positions(read_log(log)), len(rows), count):
        rows.append({"kind": game["kind"], "stated": stated_chance(seen), "won": game["won"]})
        with kept.open("a") as file:
            print(json.dumps(rows[-1]), file=file)
    plot(rows[:count], picture)


if __name__ == "__main__":
    main()
