"""Time this tree beside another release, which is installed for another Python.

    python -m benchmarks.release PYTHON [--ours PYTHON] [--folder FOLDER] [--only WORD]

Each row gives the CPU time of both, and their ratio. The two take turns on small blocks of deals
that no tuning used, so a busy machine slows both alike. Start-up is left out, but for the rows
"warm start" and "first runs". For those, install this tree with pip and give its Python as
`--ours`, since a checkout has to compile. FOLDER holds `deals/hard.tsv`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import known
from benchmarks.startup import Cost, median, run

FIRST = 7_000_001
# Reads a statement a line, and answers with its CPU time and the peak memory so far.
WORKER = """
import contextlib, io, resource, sys, time
import solver
from solver import Rules
from solver.cli.main import cli

def rate(deals, **rules):
    solver.rate(deals, rules=Rules(**rules), workers=1)

def vegas(deals):
    solver.rate(deals, rules=[Rules(draw=1, passes=1), Rules(passes=3)], best=True, workers=1)

def command(text):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        with contextlib.suppress(SystemExit):
            cli(text.split())

def loop(deals):
    global started
    positions = [solver.deal(number) for number in range(*map(int, deals.split("-")))]
    started = time.process_time()  # Dealing is left out.
    for position in positions:
        solver.solve(position, shorten=False)

for statement in sys.stdin:
    started = time.process_time()
    exec(statement)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(time.process_time() - started, peak, flush=True)
"""
# A statement, the deals in all, and the deals in a block.
ROWS = {
    "rate, draw 3": ("rate('{}')", 50_000, 2000),
    "rate, draw 1": ("rate('{}', draw=1)", 50_000, 10_000),
    "rate, draw 7": ("rate('{}', draw=7)", 50_000, 2000),
    "rate, draw 3, 3 passes": ("rate('{}', passes=3)", 10_000, 1000),
    "rate, draw 1, 3 passes": ("rate('{}', draw=1, passes=3)", 10_000, 1000),
    "rate --vegas": ("vegas('{}')", 1000, 200),
    "solve, with its short line": ("command('solve {} --json')", 150, 15),
    "solve --verdict-only --json": ("command('solve {} --verdict-only --json')", 5000, 500),
    "solve in a loop": ("loop('{}')", 5000, 500),
}
WARM = "solve 42 --verdict-only"
FIRST_RUNS = [
    "solve 42",
    "rate --deals 1-10",
    "compare --strategy greedy,tuned --deals 1-10",
    "hint 2 --no-peek",
    "generate --count 3",
]


class Release:
    """A Python with a release, which imports it from `folder` if it is there."""

    def __init__(self, python: str, folder: Path) -> None:
        self.python, self.folder = python, folder
        self.variables = {name: v for name, v in os.environ.items() if name != "PYTHONPATH"}

    def worker(self) -> subprocess.Popen:
        return subprocess.Popen(
            [self.python, "-c", WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.folder,
            env=self.variables,
        )

    def run(self, arguments: str, cache: str) -> Cost:
        command = [self.python, "-m", "solver", *arguments.split()]
        return run(command, cwd=self.folder, env=self.variables | {"NUMBA_CACHE_DIR": cache})


def ask(worker: subprocess.Popen, statement: str) -> tuple[float, float]:
    print(statement, file=worker.stdin, flush=True)
    seconds, kilobytes = worker.stdout.readline().split()
    return float(seconds), int(kilobytes) / 1024


def in_turn(name: str, releases: list[Release], warm_up: str, statements: list[str], total=sum):
    with releases[0].worker() as old, releases[1].worker() as new:
        for worker in (old, new):
            ask(worker, warm_up)
        answers = [(ask(old, statement), ask(new, statement)) for statement in statements]
    seconds = [total(pair[side][0] for pair in answers) for side in range(2)]
    show(name, *seconds, " / ".join(f"{peak:.0f}" for _, peak in answers[-1]))


def show(name: str, old: float, new: float, megabytes: str = "") -> None:
    print(f"| {name} | {old:.2f} | {new:.2f} | {old / new:.2f} | {megabytes} |", flush=True)


def first_runs(releases: list[Release]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        times = [[release.run(each, cache).cpu for release in releases] for each in FIRST_RUNS]
    show("first `solve 42`", *times[0])
    show("first run of five commands", *map(sum, zip(*times, strict=True)))


def warm_start(releases: list[Release]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        for release in releases:  # Release 0.2.0 compiles its prover only for several deals.
            release.run("solve 1-30 --verdict-only", cache)
        costs = [[release.run(WARM, cache) for release in releases] for _ in range(9)]
    old, new = map(median, zip(*costs, strict=True))
    show(f"`{WARM}`, warm", old.cpu, new.cpu, f"{old.megabytes:.0f} / {new.megabytes:.0f}")


@click.command(help=__doc__)
@click.argument("python")
@click.option("--ours", metavar="PYTHON", help="A Python for which this tree is installed.")
@click.option("--folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Only the rows whose name holds this.")
@click.option("--share", default=1.0, help="Use this share of each row's deals.")
def main(python: str, ours: str | None, folder: Path | None, only: str, share: float) -> None:
    print(
        "| Work | That release, s | This tree, s | Times as fast | Peak MB |\n" + "|---" * 5 + "|"
    )
    with tempfile.TemporaryDirectory() as empty:
        releases = [
            Release(python, Path(empty)),
            Release(ours or sys.executable, Path(empty) if ours else Path(__file__).parents[1]),
        ]
        for name, (statement, count, size) in ROWS.items():
            if only in name:
                starts = range(FIRST, FIRST + round(share * count), size)
                blocks = [statement.format(f"{start}-{start + size - 1}") for start in starts]
                in_turn(name, releases, statement.format("1-20"), blocks)
        if folder and only in "slowest hard seed":
            seeds = [
                f"rate('solvitaire:{row['seed']}', draw={row['draw']})"
                for row in known.table(folder, "hard.tsv")
            ]
            in_turn("slowest hard seed", releases, seeds[0], seeds, max)
        if only in "warm start":
            warm_start(releases)
        if only in "first runs":
            first_runs(releases)


if __name__ == "__main__":
    main()
