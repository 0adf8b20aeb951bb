"""What a store of very many deals costs: its size, and the CPU time and memory of using it.

    python -m benchmarks.store [--deals 57000000]

Nothing that large is solved. The rows of ten blocks of real deals are written over and over, into
a folder that is removed afterwards. Each block is packed by itself, so the size is true to life.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import click
import numpy as np

import solver
from solver import Limits, Rules
from solver.study.deals import find_deals
from solver.study.packs import BLOCK_SIZE
from solver.study.store import open_store

MAX_NODES = 1_000_000


def fill(path: Path, deals: int) -> float:
    """Write the store as a run would, and return the CPU seconds of writing."""
    limits = Limits(max_nodes=MAX_NODES)
    solver.rate(range(10 * BLOCK_SIZE), rules=Rules(), limits=limits, store=path, workers=1)
    with open_store(path, write=True) as store:
        (job,) = store.jobs()
        blocks = cycle([rows for _, rows in store.blocks([job])])
        store.register(find_deals(range(deals)), [job.job], job.extras)
        start = time.process_time()
        for first, rows in zip(range(0, deals, BLOCK_SIZE), blocks, strict=False):
            numbers = np.arange(first, min(first + BLOCK_SIZE, deals))
            store.write([job], numbers, rows[:, : len(numbers)], np.ones((1, len(numbers)), bool))
        return time.process_time() - start


def measure(name: str, *arguments: object) -> None:
    command = [sys.executable, "-m", "solver", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{name} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{name}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {megabytes:.0f} MB")


@click.command(help=__doc__)
@click.option("--deals", default=57_000_000, type=click.IntRange(10 * BLOCK_SIZE))
def main(deals: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.db"
        # In a process of its own: a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as executor:
            seconds, size = executor.submit(fill, path, deals).result(), path.stat().st_size
        print(f"{deals:,} deals: {size / 1e6:,.0f} MB, {size / deals:.1f} bytes a deal")
        print(f"Saving: {seconds / deals * 1e6:.2f} µs of CPU a deal")
        run = "rate", "--draw", 3, "--max-nodes", MAX_NODES, "--workers", 1, "--store", path
        measure("Adding a slice of 1,000 deals", *run, "--deals", f"{deals}-{deals + 999}")
        measure("Resuming the whole run, with its summary", *run, "--deals", f"0-{deals + 1999}")
        measure("Report", "report", path)


if __name__ == "__main__":
    main()
