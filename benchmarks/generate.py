"""Time `klondike generate`.

python -m benchmarks.generate [--count N] [--workers N]
"""

import os
import subprocess
import sys
import time

import click


def generate(count: int, workers: int) -> None:
    options = ["--count", str(count), "--workers", str(workers)]
    command = [sys.executable, "-m", "solver", "generate", *options]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


@click.command(help=__doc__)
@click.option("--count", default=10_000, help="Deals in the set.")
@click.option("--workers", default=2)
def main(count: int, workers: int) -> None:
    generate(3, 1)  # Loads the kernels into the cache.
    start, before = time.perf_counter(), os.times()
    generate(count, workers)
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    click.echo(f"{count:,} deals on {workers} workers: {wall:.1f} s, {cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
