"""Time the command from start to answer, and how soon Ctrl-C stops it.

    python -m benchmarks.startup [--install FOLDER]...

Times are medians, shown beside a Python that only imports NumPy. `--install` times only
`pip install` of each checkout named, with an empty cache and without its dependencies.
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from typing import NamedTuple

import click

KLONDIKE = [sys.executable, "-m", "solver"]
STARTS = ["--help", "solve --help", "deal 42", "solve 42 --verdict-only", "solve 42"]
# Each goes on for longer than it is left to run.
SEARCHES = [
    "solve 1-100000000 --verdict-only",
    "solve 1-1000 --draw 1 --shortest",
    "solve 1-1000 --draw 1 --clock 200",
    "solve 1-1000 --draw 1 --passes 1 --best",
]
SEARCH_SECONDS = [0.5, 1.1, 1.7]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def run(command: list[str], **options: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(command)} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024)


def typical(command: list[str], repeats: int) -> Cost:
    run(command)
    return median([run(command) for _ in range(repeats)])


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def installing(checkout: str) -> Cost:
    with tempfile.TemporaryDirectory() as empty:
        # A copy, so that nothing is left in the checkout or taken from an earlier build.
        subprocess.run(["git", "clone", "--quiet", checkout, f"{empty}/source"], check=True)
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", f"--target={empty}/installed"]
        return run([*pip, f"{empty}/source"], env=os.environ | {"NUMBA_CACHE_DIR": empty})


def stopping_time(arguments: str, after: float) -> float:
    """Seconds from a Ctrl-C, sent some time after the first verdict, until the process is gone."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [*KLONDIKE, *arguments.split(), "--json"],
            stdout=output,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not os.fstat(output.fileno()).st_size and process.poll() is None:
            time.sleep(0.05)
        time.sleep(after)
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        if process.wait() != 130:
            raise click.ClickException(f"{arguments} ended with {process.returncode}, not 130")
        return time.perf_counter() - started


def show(name: str, cost: Cost, base: Cost) -> None:
    times = f"{cost.wall:.2f} | {cost.cpu:.2f} | {cost.cpu / base.cpu:.2f}"
    print(f"| {name} | {times} | {cost.megabytes:.0f} |", flush=True)


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True)
@click.option("--install", multiple=True, type=click.Path(exists=True, file_okay=False))
def main(repeats: int, install: tuple[str, ...]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    print("| Command | Wall s | CPU s | CPU / importing NumPy | Peak MB |\n|---|---|---|---|---|")
    base = typical([sys.executable, "-c", "import numpy"], repeats)
    show('`python -c "import numpy"`', base, base)
    for checkout in install:
        show(f"`pip install {checkout}`", installing(checkout), base)
    if install:
        return
    for arguments in STARTS:
        show(f"`klondike {arguments}`", typical([*KLONDIKE, *arguments.split()], repeats), base)
    print(f"\n| Command | Ctrl-C to exit, worst of {len(SEARCH_SECONDS)}, s |\n|---|---|")
    for arguments in SEARCHES:
        worst = max(stopping_time(arguments, after) for after in SEARCH_SECONDS)
        print(f"| `klondike {arguments}` | {worst:.2f} |", flush=True)


if __name__ == "__main__":
    main()
