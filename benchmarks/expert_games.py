"""Play the expert's measured games, and pair them with those of another version.

    python -m benchmarks.expert_games LOG [--only NAME] [--deals N] [--effort N] [--against LOG]

They are the games that `klondike compare` plays, on deals from 5,000,001. A deal that is proved
unwinnable counts as lost without being played, except in Vegas. The kinds take turns, the log grows
as they go, and a run goes on where it stops. Times are CPU seconds, of the games that were played.

This file uses only documented names, so an earlier release can run it to write a log of its own.
"""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import NormalDist, mean, stdev
from typing import NamedTuple

import click

from solver import Rules, compare, deal, rate

FIRST_DEAL, BATCH = 5_000_001, 250
Z = NormalDist().inv_cdf(0.975)


class Kind(NamedTuple):
    rules: Rules
    options: dict


KINDS = {
    "draw1": Kind(Rules(draw=1), {"stock_known": True}),
    "draw3": Kind(Rules(), {"stock_known": True}),
    "passes": Kind(Rules(passes=3), {}),
    "vegas": Kind(Rules(draw=1, passes=1), {"vegas": True}),
    "clock": Kind(Rules(clock=300), {}),
}


def play(name: str, first: int, effort: int | None) -> dict:
    """One batch. Its results are points of win rate, or in Vegas dollars."""
    (rules, options), deals = KINDS[name], [*map(deal, range(first, first + BATCH))]
    results, places, for_score = [0] * BATCH, [*range(BATCH)], "vegas" in options
    if not for_score:
        verdicts = rate(deals, rules=replace(rules, clock=None), workers=1).deals
        places = [row["deal"] - 1 for row in verdicts if row["verdict"] != "unwinnable"]
    options = options | {"rules": rules, "effort": effort, "ceiling": False, "workers": 1}
    compare(deals[:1], strategies="expert", **options)  # Load the compiled code before any timing.
    started = time.process_time()
    for game in compare([deals[place] for place in places], strategies="expert", **options).deals:
        result = 5 * game["cards_home"] - 52 if for_score else 100 * game["won"]
        results[places[game["deal"] - 1]] = result
    seconds = round((time.process_time() - started) / len(places), 4)
    return {"kind": name, "deal": first, "effort": effort, "seconds": seconds, "results": results}


def read_log(log: Path) -> list[dict]:
    """Its lines, without any that was being written when a run was stopped."""
    lines = log.read_text().splitlines(keepends=True) if log.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def extend_log(
    log: Path, names: Iterable[str], deals: range, play: Callable[[str, int], dict]
) -> list[dict]:
    """Add the line that the log lacks for each kind and deal, and return all its lines."""
    lines = read_log(log)
    done = {(line["kind"], line["deal"]) for line in lines}
    if turns := [(name, at) for at in deals for name in names if (name, at) not in done]:
        log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    for name, number in turns:
        lines.append(play(name, number))
        with log.open("a") as file:
            print(json.dumps(lines[-1]), file=file)
    return lines


def results_of(name: str, batches: list[dict]) -> dict[int, int]:
    own = (batch for batch in batches if batch["kind"] == name)
    return {at: result for b in own for at, result in enumerate(b["results"], b["deal"])}


def estimate(values: list[int], sign: str = "") -> str:
    margin = Z * stdev(values) / len(values) ** 0.5
    return f"{mean(values):{sign}.2f} ± {margin:.2f} on {len(values):,} deals"


def summary(name: str, batches: list[dict], others: list[dict]) -> str:
    ours, theirs = results_of(name, batches), results_of(name, others)
    seconds = mean(batch["seconds"] for batch in batches if batch["kind"] == name)
    text = f"{name}: {estimate([*ours.values()])}, {seconds:.3f} s a game"
    if gains := [ours[at] - theirs[at] for at in ours.keys() & theirs.keys()]:
        text += f"; gain {estimate(gains, '+')}"
    return text


@click.command(help=__doc__.splitlines()[0])
@click.argument("log", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(KINDS)), help="Play just this kind.")
@click.option("--deals", default=20_000, help="Of each kind. 0 only sums up the log.")
@click.option("--effort", type=click.IntRange(0), help="In place of the default.")
@click.option("--against", type=click.Path(exists=True, path_type=Path), help="Another log.")
def main(log: Path, only: tuple[str, ...], deals: int, effort: int | None, against: Path | None):
    if deals and any(batch["effort"] != effort for batch in read_log(log)):
        raise click.UsageError(f"{log} holds games at another effort.")
    firsts = range(FIRST_DEAL, FIRST_DEAL + deals, BATCH)
    batches = extend_log(log, only or KINDS, firsts, partial(play, effort=effort))
    for name in KINDS:
        if results_of(name, batches):
            click.echo(summary(name, batches, read_log(against) if against else []))


if __name__ == "__main__":
    main()
