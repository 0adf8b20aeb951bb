"""Measure the win rate of our own deals to ±0.01 points, a million deals at a time.

    python -m benchmarks.precise_rate [--draw N] [--millions N] [--store FILE]

Each million's counts go into `precise_rate.tsv`, beside this file, and a run goes on with those
that are missing. So the work can be shared between machines, or between runs at once.
"""

import csv
import time
from pathlib import Path

import click

import solver
from solver.advice.intervals import rate_interval

COUNTS = Path(__file__).with_suffix(".tsv")
FIELDS = ("draw", "million", "won", "lost", "unknown", "cpu_seconds")
MILLION = 1_000_000
MILLIONS = {1: 34, 3: 57}  # What ±0.01 points at 95% takes, at each draw.


def read_counts(draw: int) -> dict[int, dict[str, int]]:
    """The rows of one draw, by their million: 1 is deals 1 to 1,000,000."""
    with COUNTS.open(newline="") as file:
        rows = [{k: int(v) for k, v in row.items()} for row in csv.DictReader(file, delimiter="\t")]
    return {row["million"]: row for row in rows if row["draw"] == draw}


def measure(draw: int, million: int, store: Path | None, workers: int | None) -> None:
    deals, started = range((million - 1) * MILLION + 1, million * MILLION + 1), time.process_time()
    study = solver.rate(deals, rules=solver.Rules(draw=draw), store=store, workers=workers)
    (row,) = study.summary
    seconds = round(time.process_time() - started)
    with COUNTS.open("a") as file:
        print(draw, million, *(row[name] for name in FIELDS[2:5]), seconds, sep="\t", file=file)


def summary(draw: int) -> str:
    rows = read_counts(draw).values()
    if not rows:
        return f"Draw {draw}: none of {MILLIONS[draw]} million deals yet"
    won, lost, unknown, seconds = (sum(row[name] for row in rows) for name in FIELDS[2:])
    low, high = rate_interval(won, lost, unknown)
    return (
        f"Draw {draw}: {len(rows)} of {MILLIONS[draw]} million deals, {won:,} won, {lost:,} lost, "
        f"{unknown:,} unknown: {won / (len(rows) * MILLION):.4%} ({low:.4%} to {high:.4%}), "
        f"in {seconds / 60:.0f} minutes of CPU"
    )


@click.command(help=__doc__.splitlines()[0])
@click.option("--draw", "draws", multiple=True, type=click.Choice(list(MILLIONS)), default=[1, 3])
@click.option("--millions", type=int, help="Measure at most this many. 0 only sums up.")
@click.option("--backwards", is_flag=True, help="From the last, to meet another run halfway.")
@click.option("--store", type=Path, help="Also keep every verdict here.")
@click.option("--workers", type=int, help="Threads; by default one for each core.")
def main(
    draws: list[int], millions: int | None, backwards: bool, store: Path | None, workers: int | None
) -> None:
    for draw in draws:
        for _ in range(MILLIONS[draw] if millions is None else millions):
            if missing := set(range(1, MILLIONS[draw] + 1)) - set(read_counts(draw)):
                measure(draw, max(missing) if backwards else min(missing), store, workers)
        click.echo(summary(draw))


if __name__ == "__main__":
    main()
