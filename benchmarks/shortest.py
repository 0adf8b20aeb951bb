"""Short and shortest wins: their lengths, and the CPU time that they take.

    python -m benchmarks.shortest table FOLDER [--ksolve PROGRAM] [--every 5]
    python -m benchmarks.shortest sample [--deals 100] [--max-nodes 50000000]
    python -m benchmarks.shortest best [--deals 100] [--max-nodes 5000000]
    python -m benchmarks.shortest exact [--positions 300] [--seed 1]
    python -m benchmarks.shortest most-home [--positions 20000] [--seed 1]

`table` checks against KSolve's proved lengths. FOLDER/deals holds the deals and the table.
Given KSolve itself, it also times both on some of the rows, side by side.
`sample` takes our own deals as they come, the hard ones too, and `best` the lost ones.
`exact` checks random positions against the exhaustive search, under every house rule.
`most-home` checks the prover's most cards home against the beam's, on random positions.
"""

import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import click

from solver import Limits, Position, Result, Rules, deal, parse, solve
from solver.formats.other_solvers import write_pysol
from solver.search.limits import LimitReached
from solver.search.shorten.node import ALL_PRUNINGS
from tests.search.shorten.exhaustive import FAR, exhaust
from tests.search.shorten.late import COMBINATIONS, check_all, crowded_game, late_game, spoilt_game
from tests.search.test_most_home import TUNINGS, by_beam, by_prover, strayed_game

DRAWS = (1, 3)


class Trial(NamedTuple):
    """One winnable deal, solved by default and for its shortest win."""

    default: Result
    default_seconds: float
    shortest: Result
    seconds: float


def try_deal(position: Position, rules: Rules, limits: Limits) -> Trial | None:
    start = time.process_time()
    default = solve(position, rules=rules, limits=limits)
    middle = time.process_time()
    if default.verdict != "winnable":
        return None
    shortest = solve(position, rules=rules, limits=limits, shortest=True)
    return Trial(default, middle - start, shortest, time.process_time() - middle)


def summary(trials: list[Trial]) -> str:
    """Where the shortest is not proved, the default line is held against the lower bound."""
    excess = [t.default.length / (t.shortest.lower_bound or 1) - 1 for t in trials]
    seconds = sorted(t.seconds for t in trials)
    return (
        f"{len(trials)} winnable, {sum(t.shortest.is_shortest for t in trials)} proved shortest, "
        f"mean {statistics.mean(t.shortest.length for t in trials):.1f} moves\n"
        f"  default:  {statistics.mean(t.default_seconds for t in trials):.3f} s a deal, "
        f"{statistics.mean(excess):.2%} longer, at worst {max(excess):.1%}, "
        f"shortest in {excess.count(0)}\n"
        f"  shortest: mean {statistics.mean(seconds):.2f} s, "
        f"median {statistics.median(seconds):.2f} s, longest {seconds[-1]:.2f} s, "
        f"{sum(t.shortest.nodes for t in trials):,} nodes in all"
    )


def read_rows(folder: Path, draw: int) -> Iterator[tuple[Position, int, float]]:
    """Each deal with its fewest moves and KSolve's seconds."""
    lines = (folder / "deals" / "random.txt").read_text().splitlines()
    for row in csv.DictReader(
        (folder / "deals" / "fewest-moves.tsv").read_text().splitlines(), delimiter="\t"
    ):
        position = parse(lines[int(row["index"])])
        assert isinstance(position, Position)
        if int(row["draw"]) == draw:
            yield position, int(row["fewest_moves"]), float(row["seconds"])


def time_ksolve(program: str, position: Position, draw: int, fewest: int) -> float:
    """KSolve's CPU seconds on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "deal.txt")
        path.write_text(write_pysol(position) + "\n")
        before = os.times()
        command = [program, "-dc", str(draw), "-t", "1", "-o", "2", str(path)]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = os.times()
    if f"Minimal solution in {fewest} moves" not in output:
        raise click.ClickException(f"KSolve did not find {fewest} moves: {output}")
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def comparison(times: list[tuple[float, float]]) -> str:
    theirs, ours = map(statistics.mean, zip(*times, strict=True))
    return (
        f"{len(times)} deals, mean {theirs:.2f} s against our {ours:.3f} s: "
        f"{theirs / ours:.1f} times, and at least {min(a / b for a, b in times):.1f} on each"
    )


@click.group(help=__doc__)
def main() -> None:
    solve(deal(1))


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--ksolve", type=click.Path(exists=True, dir_okay=False))
@click.option("--every", default=5)
def table(folder: Path, ksolve: str | None, every: int) -> None:
    wrong = 0
    for draw in DRAWS:
        trials, listed, timed = [], [], []
        for number, (position, fewest, seconds) in enumerate(read_rows(folder, draw)):
            trial = try_deal(position, Rules(draw=draw), Limits(timeout=20))
            if trial is None or not trial.shortest.is_shortest or trial.shortest.length != fewest:
                wrong += 1
                print(f"row {number} at draw {draw} has {fewest} moves, but we found {trial}")
                continue
            trials.append(trial)
            listed.append((seconds, trial.seconds))
            if ksolve and number % every == 0:
                timed.append((time_ksolve(ksolve, position, draw, fewest), trial.seconds))
        print(f"draw {draw}: {summary(trials)}\n  KSolve as listed: {comparison(listed)}")
        if timed:
            print(f"  KSolve side by side: {comparison(timed)}")
    sys.exit(bool(wrong))


@main.command()
@click.option("--deals", default=100)
@click.option("--max-nodes", default=50_000_000)
def sample(deals: int, max_nodes: int) -> None:
    for draw in DRAWS:
        rules, limits = Rules(draw=draw), Limits(max_nodes=max_nodes)
        trials = (try_deal(deal(number), rules, limits) for number in range(1, deals + 1))
        print(f"draw {draw}: {summary(list(filter(None, trials)))}", flush=True)


@main.command()
@click.option("--deals", default=100)
@click.option("--max-nodes", default=5_000_000)
def best(deals: int, max_nodes: int) -> None:
    limits = Limits(max_nodes=max_nodes)
    for rules in (Rules(draw=1, passes=1), Rules(passes=3), Rules(draw=1), Rules()):
        results, seconds = [], []
        for position in map(deal, range(1, deals + 1)):
            if solve(position, rules=rules, limits=limits, shorten=False).verdict == "unwinnable":
                start = time.process_time()
                results.append(solve(position, rules=rules, limits=limits, best=True))
                seconds.append(time.process_time() - start)
        print(
            f"{rules}: {len(results)} lost, {sum(result.is_best for result in results)} proved, "
            f"mean {statistics.mean(result.cards_home for result in results):.1f} cards home, "
            f"mean {statistics.mean(seconds):.2f} s, median {statistics.median(seconds):.2f} s",
            flush=True,
        )


@main.command()
@click.option("--positions", default=300)
@click.option("--seed", default=1)
def exact(positions: int, seed: int) -> None:
    for house_rules in COMBINATIONS:
        rng, checked, wins, losses, unsettled = random.Random(seed), 0, 0, 0, 0
        for make in islice(cycle([late_game, crowded_game, spoilt_game]), positions):
            rules, position = make(rng, **house_rules)
            truth = exhaust(position, rules)
            if make is spoilt_game and truth.horizon < FAR:
                continue
            checked += 1
            try:
                check_all(position, rules, truth, ALL_PRUNINGS, rng.randint(1, 20))
            except LimitReached:
                unsettled += 1
                continue
            except AssertionError:
                sys.exit(f"wrong at {rules}:\n{position}")
            wins += truth.fewest[-1] < FAR
            losses += truth.fewest[-1] == truth.horizon == FAR
        print(
            f"{' + '.join(house_rules.values())}: {wins} shortest wins and {losses} losses agree, "
            f"{checked - wins - losses - unsettled} lower bounds agree, {unsettled} met a limit",
            flush=True,
        )


@main.command()
@click.option("--positions", default=20_000)
@click.option("--seed", default=1)
def most_home(positions: int, seed: int) -> None:
    rng, compared = random.Random(seed), 0
    for _ in range(positions):
        house_rules = rng.choice([COMBINATIONS[0], rng.choice(COMBINATIONS)])
        make = rng.choice([strayed_game, strayed_game, late_game, crowded_game])
        rules, position = make(rng, **house_rules)
        found = by_prover(position, rules, rng.choice(TUNINGS[:2]))
        if found not in (None, 52) and (truth := by_beam(position, rules)) is not None:
            if found != truth:
                sys.exit(f"{found} cards against {truth} at {rules}:\n{position}")
            compared += 1
    print(f"The two searches agree on all {compared:,} lost positions that both settled.")


if __name__ == "__main__":
    main()
