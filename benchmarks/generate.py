"""Time `klondike generate`, and see how players outside its panel do at each level.

python -m benchmarks.generate [--count N] [--expert N]
"""

import json
import os
import subprocess
import sys
import time

import click
import numpy as np

from solver import Rules
from solver.engine.shuffle import own_deals
from solver.players.strategies import find_strategy
from solver.study.generate.records import LEVELS


def generate(count: int, workers: int) -> str:
    options = ["--count", str(count), "--workers", str(workers)]
    command = [sys.executable, "-m", "solver", "generate", *options]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@click.command(help=__doc__)
@click.option("--count", default=10_000, help="Deals in the set.")
@click.option("--workers", default=2)
@click.option("--expert", default=0, help="Deals of each level for the expert, at effort 0.")
def main(count: int, workers: int, expert: int) -> None:
    generate(3, 1)  # Compiles.
    start, before = time.perf_counter(), os.times()
    output = generate(count, workers)
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    click.echo(f"{count:,} deals on {workers} workers: {wall:.1f} s, {cpu:.1f} s of CPU")
    found = [json.loads(line) for line in output.splitlines()]
    for level in LEVELS:
        rows = [each for each in found if each["level"] == level]
        deals = own_deals(np.array([each["number"] for each in rows]))
        shares = {"greedy": deals, "random": deals} | ({"expert": deals[:expert]} if expert else {})
        rates = [
            f"{name} {find_strategy(name, effort=0).play(share, Rules()).won.mean():.1%}"
            for name, share in shares.items()
        ]
        moves = np.mean([len(each["moves"]) - each["moves"].count("recycle") for each in rows])
        click.echo(f"{level:7} {', '.join(rates)}; solutions of {moves:.0f} moves")


if __name__ == "__main__":
    main()
