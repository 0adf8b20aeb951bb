"""What `--by` adds to `rate`, and how many games a second `--losses` examines, on one core.

python -m benchmarks.analyzer [--deals 20000] [--rounds 3]

Times are CPU times in this process, so they leave out the start of a command. The runs take turns,
and the quickest of each is kept.
"""

import time
from collections.abc import Callable
from functools import partial

import click

import solver

FIRST = 7_000_001  # No tuning has used these deals.


def quickest(rounds: int, *runs: Callable[[], object]) -> list[float]:
    def seconds(run: Callable[[], object]) -> float:
        start = time.process_time()
        run()
        return time.process_time() - start

    times = [[seconds(run) for run in runs] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]


@click.command(help=__doc__)
@click.option("--deals", default=20_000, type=click.IntRange(100))
@click.option("--rounds", default=3, type=click.IntRange(1))
def main(deals: int, rounds: int) -> None:
    for draw in (1, 3):
        rules = solver.Rules(draw=draw)
        rate = partial(solver.rate, range(FIRST, FIRST + deals), rules=rules, workers=1)
        plain, split = quickest(rounds, rate, partial(rate, by="all"))
        print(f"rate at draw {draw}: {plain:.2f} s; --by all takes {split / plain:.3f} times that")
    games = range(FIRST, FIRST + deals // 10)
    for name in ("greedy", "tips", "tuned"):
        compare = partial(solver.compare, games, strategies=name, losses=True, workers=1)
        (seconds,) = quickest(rounds, compare)
        print(f"compare --losses, {name} at draw 3: {len(games) / seconds:,.0f} games a second")


if __name__ == "__main__":
    main()
