"""Play the expert's measured games.

    python -m benchmarks.expert_games LOG [--only NAME] [--games N] [--effort N]

They are the games that `klondike compare` plays, on deals from 3,000,001. The kinds take turns.
Each game is added to the log as it ends, and a run goes on where that stops. Times are CPU seconds.
"""

import json
import time
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

import click

from solver import Rules
from solver.advice.intervals import rate_interval
from solver.engine.shuffle import own_deals
from solver.game.rules import vegas_score
from solver.players.interface import DEFAULT_EFFORT
from solver.players.strategies import find_strategy

FIRST_DEAL = 3_000_001


class Kind(NamedTuple):
    games: int
    rules: Rules
    stock_known: bool = False
    vegas: bool = False
    effort: int = DEFAULT_EFFORT


KINDS = {
    "draw3": Kind(5000, Rules(), stock_known=True),
    "draw1": Kind(2000, Rules(draw=1), stock_known=True),
    "passes": Kind(3000, Rules(passes=3)),
    "vegas": Kind(5000, Rules(draw=1, passes=1), vegas=True, effort=50_000),
    "clock": Kind(300, Rules(clock=300)),
}


def play(name: str, number: int, effort: int) -> dict:
    _, rules, stock_known, vegas, _ = KINDS[name]
    expert, started = find_strategy("expert", vegas=vegas, effort=effort), time.process_time()
    games = expert.play(own_deals([number]), rules, stock_known=stock_known)
    seconds = round(time.process_time() - started, 4)
    outcome = {"won": bool(games.won[0]), "home": int(games.home[0]), "seconds": seconds}
    return {"kind": name, "deal": number, "effort": effort, **outcome}


def read_log(log: Path) -> list[dict]:
    """Its games, without any that was being written when a run was stopped."""
    lines = log.read_text().splitlines(keepends=True) if log.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def summary(name: str, games: list[dict]) -> str:
    won, scores = sum(game["won"] for game in games), [vegas_score(g["home"]) for g in games]
    low, high = rate_interval(won, len(games) - won, 0)
    text = f"{name}: {len(games):,} games, {won / len(games):.1%} won ({low:.1%} to {high:.1%}), "
    if KINDS[name].vegas and len(games) > 1:
        text += f"score {mean(scores):+.2f} ± {1.96 * stdev(scores) / len(games) ** 0.5:.2f}, "
    return text + f"{mean(game['seconds'] for game in games):.3f} s a game"


@click.command(help=__doc__.splitlines()[0])
@click.argument("log", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(KINDS)), help="Play just this kind.")
@click.option("--games", "most", default=5000, help="The most of each kind. 0 only sums up.")
@click.option("--effort", type=click.IntRange(0), help="In place of each kind's own.")
def main(log: Path, only: tuple[str, ...], most: int, effort: int | None) -> None:
    games = read_log(log)
    efforts = {name: kind.effort if effort is None else effort for name, kind in KINDS.items()}
    if any(game["effort"] != efforts[game["kind"]] for game in games):
        raise click.UsageError(f"{log} holds games at another effort.")
    done = {(game["kind"], game["deal"]) for game in games}
    turns = sorted(
        (index / KINDS[name].games, name, FIRST_DEAL + index)
        for name in only or KINDS
        for index in range(min(KINDS[name].games, most))
        if (name, FIRST_DEAL + index) not in done
    )
    if turns:
        log.write_text("".join(json.dumps(game) + "\n" for game in games))
        play("draw3", 1, DEFAULT_EFFORT)  # Load the compiled code before any timing.
    for _, name, number in turns:
        games.append(play(name, number, efforts[name]))
        with log.open("a") as file:
            print(json.dumps(games[-1]), file=file)
    for name in KINDS:
        if own := [game for game in games if game["kind"] == name]:
            click.echo(summary(name, own))


if __name__ == "__main__":
    main()
