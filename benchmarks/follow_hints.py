"""Play whole games by following `hint`, which is told only the cards that have been seen.

    python -m benchmarks.follow_hints 1-500 --draw 3 --log draw3.jsonl

Each game is added to the log as it ends, and a run goes on where its log stops. A won game is
replayed, and with undo a lost one is checked against `solve`. Times are CPU seconds.
"""

import json
import time
from pathlib import Path
from statistics import mean, median, stdev

import click

from solver import Rules, deal, hint, replay, solve
from solver.advice.real_game import GameRecord
from solver.cli.options import rule_options, rules_in_force
from solver.game.moves import length


def follow(number: int, rules: Rules, undo: bool) -> dict:
    """One game: how it ended, its taps, and the time of each answer."""
    position = deal(number)
    record = GameRecord(position.observe(), rules)
    taps, warned_at, seconds = 0, None, []
    while not record.table.is_won:
        started = time.process_time()
        advice = hint(record.start, moves=record.moves, undo=undo, rules=rules)
        seconds.append(round(time.process_time() - started, 4))
        if advice.unlikely and warned_at is None:
            warned_at = taps
        if not advice.plan:
            break
        taps += length(record.moves[len(record.moves) - advice.undo :]) + length(advice.plan)
        record.undo(advice.undo)
        for made, move in enumerate(advice.plan, 1):
            record.play(move)
            if bool(record.question or record.table.is_won) != (made == len(advice.plan)):
                raise click.ClickException(f"deal {number}: a plan does not end where it should")
        record.name_from(position)
    won = replay(position, record.moves, rules=rules).is_won
    ending = "won" if won else "lost" if advice.certainly_lost else "unsettled"
    truth = "winnable" if won else solve(position, rules=rules, shorten=False).verdict
    game = {"deal": number, "rules": str(rules), "undo": undo, "ending": ending, "truth": truth}
    return game | {"taps": taps, "warned_at": warned_at, "seconds": seconds}


def summary(games: list[dict]) -> list[str]:
    won, lost = ([game for game in games if game["ending"] == end] for end in ("won", "lost"))
    winnable = [game for game in games if game["truth"] == "winnable"]
    seconds = [answer for game in games for answer in game["seconds"]]
    lines = [
        f"{len(games)} games: {len(won)} won of {len(winnable)} winnable, "
        f"{len(lost)} certainly lost, {len(games) - len(won) - len(lost)} unsettled",
        f"{len(seconds)} answers: mean {mean(seconds):.3f} s, slowest {max(seconds):.2f} s",
    ]
    if len(won) > 1:
        taps = [game["taps"] for game in won]
        lines.append(
            f"Won: mean {mean(taps):.1f} taps (standard error {stdev(taps) / len(taps) ** 0.5:.1f})"
            f", median {median(taps):.0f}, most {max(taps)}; "
            f"{sum(game['warned_at'] is not None for game in won)} were once called very unlikely"
        )
    if lost:
        lines.append(
            f"Lost: mean {mean(game['taps'] for game in lost):.0f} taps to the proof, and "
            f"{mean(game['warned_at'] for game in lost):.0f} until a win was called very unlikely"
        )
    return lines


@click.command(help=__doc__.splitlines()[0])
@click.argument("deals", default="1-20")
@rule_options
@click.option("--undo/--no-undo", default=True)
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), required=True)
def main(deals: str, rules: Rules, undo: bool, log: Path) -> None:
    rules = rules_in_force({}, rules)
    first, last = map(int, deals.split("-"))
    lines = log.read_text().splitlines(keepends=True) if log.exists() else []
    log.write_text("".join(lines := [line for line in lines if line.endswith("\n")]))
    games = {
        game["deal"]: game
        for game in map(json.loads, lines)
        if (game["rules"], game["undo"]) == (str(rules), undo) and first <= game["deal"] <= last
    }
    for layout in deal(1).observe(), deal(1):  # Load the compiled code before any timing.
        hint(layout, undo=undo, rules=rules)
    for number in sorted(set(range(first, last + 1)) - set(games)):
        games[number] = follow(number, rules, undo)
        with log.open("a") as file:
            print(json.dumps(games[number]), file=file)
    click.echo("\n".join(summary(list(games.values()))))
    if undo and any(
        game["ending"] != "won" and game["truth"] == "winnable" for game in games.values()
    ):
        raise click.ClickException("a winnable deal was not won")


if __name__ == "__main__":
    main()
