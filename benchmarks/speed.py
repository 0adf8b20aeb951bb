"""Time the verdicts beside other solvers on the same deals, and check that they agree.

\b
    python -m benchmarks.speed                     the node-count signature alone
    python -m benchmarks.speed --count 2000 --peer 'name=command {draw}'
    python -m benchmarks.speed --checkout OTHER    the search alone, beside another version's
    python -m benchmarks.speed FOLDER              beside FOLDER/baseline.py too

A peer reads deal lines on standard input, and prints `index W|L|? nodes microseconds` for each.
In its command, {draw} is the draw, and {passes} the pass limit or 0.
The fresh deals are ones that no tuning has used. The others are read from FOLDER.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks import known
from benchmarks.contenders import Run, run_peer, run_product
from solver.engine.cards import Cards, decode_cards
from solver.engine.shuffle import own_deals
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import Prover

SIGNATURE_RULES = [
    Rules(draw=1),
    Rules(draw=3),
    Rules(draw=3, take_back=False),
    Rules(draw=1, passes=1),
    Rules(draw=3, passes=3),
]
FIRST_FRESH, FIRST_BESIDE = 40_000_001, 50_000_000
# Rules, the deals in all, and the deals that each version searches in its turn.
BESIDE = [
    ({"draw": 1}, 10_000, 2000),
    ({"draw": 3}, 10_000, 1000),
    ({"passes": 3}, 2000, 200),
    ({"spaces": "none", "build": "any-suit"}, 800, 50),
]
TIMER = """
import json, sys, time
import numpy as np
from solver.engine.shuffle import own_deals
from solver.search.solve import Limits, Prover, Rules
for fields, first, count in map(json.loads, sys.stdin):
    prover = Prover(Rules(**fields), Limits(max_nodes=3_000_000))
    deals = own_deals(np.arange(count) + first)
    prover.prove_deals(deals[:1])
    started = time.thread_time_ns()
    each = prover.prove_deals(deals).nanoseconds
    print(json.dumps([time.thread_time_ns() - started, *each.tolist()]), flush=True)
"""
HEADINGS = "Solver, Mean, Ratio, Median, p99, Longest, Nodes, ns a node, Memory, Unknown"


def signature() -> int:
    """The nodes of some fixed searches. It changes only when the search does."""
    deals, limits = own_deals(np.arange(1, 201)), Limits(max_nodes=20_000)
    return sum(int(Prover(r, limits).prove_deals(deals).nodes.sum()) for r in SIGNATURE_RULES)


def beside(checkout: Path) -> None:
    """Both versions search each block of deals twice, in turn, and the quicker time counts."""
    timers = [
        subprocess.Popen(
            [sys.executable, "-c", TIMER],
            cwd=root,
            env=os.environ | {"PYTHONPATH": str(root)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for root in (checkout.resolve(), Path(__file__).resolve().parents[1])
    ]

    def time_block(timer: subprocess.Popen[str], block: object) -> object:
        assert timer.stdin is not None
        assert timer.stdout is not None
        print(json.dumps(block), file=timer.stdin, flush=True)
        return json.loads(timer.stdout.readline())

    print("| Rules | Mean µs: other, ours | Ratio | Median µs | Ratio |\n" + "|---" * 5 + "|")
    for fields, count, size in BESIDE:
        blocks = [(fields, FIRST_BESIDE + first, size) for first in range(0, count, size)]
        runs = [[[time_block(t, block) for t in timers] for _ in range(2)] for block in blocks]
        micros = np.min(np.array(runs), axis=1) / 1e3  # By block, by version: the whole, then each.
        figures = micros[:, :, 0].sum(axis=0) / count, np.median(micros[:, :, 1:], axis=(0, 2))
        cells = [f"{other:.1f}, {ours:.1f} | {other / ours:.2f}" for other, ours in figures]
        print("|", Rules(**fields), "|", " | ".join(cells), "|", flush=True)  # type: ignore[arg-type]
    for timer in timers:
        timer.communicate()


def deal_sets(folder: Path | None, kind: str, count: int) -> dict[int, Cards]:
    if kind == "fresh":
        return dict.fromkeys((1, 3), own_deals(np.arange(count) + FIRST_FRESH))
    if folder is None:
        raise click.UsageError(f"The {kind} deals are read from a FOLDER.")
    cases = known.hard_seeds(folder) if kind == "hard" else known.random_deals(folder)
    return {case.rules.draw: case.deals[:count] for case in cases}


def race(deals: Cards, rules: Rules, peers: dict[str, str], timeout: float | None) -> list[Run]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "deals.txt")
        path.write_text("".join(" ".join(map(str, decode_cards(deal))) + "\n" for deal in deals))
        product = run_product(path, rules, timeout)
        return [product, *(run_peer(*peer, path, rules) for peer in peers.items())]


def print_table(runs: list[Run]) -> None:
    print("|", HEADINGS.replace(",", " |"), "|\n" + "|---" * (HEADINGS.count(",") + 1) + "|")
    for run in runs:
        median, p99 = np.percentile(run.seconds, [50, 99]) * 1e3
        cells = [run.name, f"{run.mean * 1e3:.3f} ms", f"{run.mean / runs[0].mean:.1f}"]
        cells += [f"{median:.4f} ms", f"{p99:.1f} ms", f"{run.seconds.max():.2f} s"]
        cells += [f"{run.nodes.mean():,.0f}", f"{run.seconds.sum() / run.nodes.sum() * 1e9:.0f}"]
        cells += [f"{run.megabytes:.0f} MB", str((run.verdicts == "?").sum())]
        print("|", " | ".join(cells), "|", flush=True)


def check_agreement(runs: list[Run]) -> None:
    verdicts = np.array([run.verdicts for run in runs])
    disputed = np.flatnonzero((verdicts == "W").any(axis=0) & (verdicts == "L").any(axis=0))
    if len(disputed):
        raise click.ClickException(f"the verdicts differ on deals {disputed.tolist()}, from 0")


def plot(results: dict[Rules, list[Run]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6 * len(results), 3.6), dpi=120, layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False, sharey=True)[0]
    for axes, (rules, runs) in zip(panels, results.items(), strict=True):
        for run in runs:
            times = np.sort(np.maximum(run.seconds[run.verdicts != "?"], 1e-6))
            share = 100 * np.arange(1, len(times) + 1) / len(run.seconds)
            axes.step(times, share, where="post", label=run.name)
            axes.plot(times[-1], share[-1], "o", color=axes.lines[-1].get_color())
        axes.set(xscale="log", xlabel="Seconds allowed for a deal", title=str(rules).capitalize())
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Deals settled (%)")
    panels[0].legend(loc="lower right", title="A dot is the last settled")
    figure.savefig(path)


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--deals", "kind", type=click.Choice(["random", "hard", "fresh"]), default="fresh")
@click.option("--count", type=click.IntRange(1), default=10_000, help="At most this many deals.")
@click.option("--passes", type=int, help="A pass limit. The baseline has none, and is left out.")
@click.option("--timeout", type=float, help="Seconds for each deal, for the product.")
@click.option("--peer", "named", multiple=True, metavar="NAME=COMMAND")
@click.option("--checkout", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--plot", "picture", type=click.Path(path_type=Path))
def main(
    folder: Path | None,
    kind: str,
    count: int,
    passes: int | None,
    timeout: float | None,
    named: tuple[str, ...],
    checkout: Path | None,
    picture: Path | None,
) -> None:
    print(f"Signature: {signature()}", flush=True)
    if checkout:
        beside(checkout)
    if folder is None and not named:
        return
    peers = {}
    if folder and not passes:
        peers["baseline"] = shlex.join([sys.executable, str(folder / "baseline.py")]) + " {draw}"
    for peer in named:
        name, _, command = peer.partition("=")
        if not command or " " in name:  # A bare command.
            name, command = Path(shlex.split(peer)[0]).name, peer
        peers[name] = command
    results = {}
    for draw, deals in deal_sets(folder, kind, count).items():
        rules = Rules(draw=draw, passes=passes)
        print(f"\n{len(deals):,} {kind} deals, {rules}\n")
        runs = results[rules] = race(deals, rules, peers, timeout)
        print_table(runs)
        check_agreement(runs)
    if picture:
        plot(results, picture)


if __name__ == "__main__":
    main()
