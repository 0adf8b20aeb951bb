"""Check levels and difficulties against players whose games enter neither.

    python -m benchmarks.difficulty [--count 1500] [--draw 3] [--games 20] [--effort 0]

`random` and `greedy` play each deal `--games` times, and `expert` once.
"""

import click
import numpy as np
from scipy.stats import spearmanr

from solver import Rules, compare, generate
from solver.study.generate.records import LEVELS

SEED = 7  # The difficulty's weights were chosen on deals 1 to 3,000, which belong to seed 0.


def win_rates(deals: list[int], player: str, rules: Rules, games: int, effort: int) -> np.ndarray:
    options = {"strategies": player, "rules": rules, "effort": effort, "ceiling": False}
    studies = (compare(deals, seed=seed, workers=1, **options) for seed in range(games))
    return np.mean([[row["won"] for row in study.deals] for study in studies], axis=0)


@click.command(help=__doc__)
@click.option("--count", default=1500, help="Deals in the set.")
@click.option("--draw", default=3)
@click.option("--games", default=20)
@click.option("--effort", default=0, help="How hard the expert thinks.")
def main(count: int, draw: int, games: int, effort: int) -> None:
    rules = Rules(draw=draw)
    found = generate(count, rules=rules, seed=SEED, rising=True)
    difficulty, grade, level = (
        np.array([getattr(each, name) for each in found])
        for name in ("difficulty", "grade", "level")
    )
    click.echo(f"{count:,} deals: {len(set(difficulty)):,} difficulties, {len(set(grade))} grades")
    groups = {name: np.flatnonzero(level == name) for name in LEVELS}
    for name, rows in groups.items():
        low, high = np.quantile(difficulty[rows], [0.05, 0.95])
        click.echo(f"Nine in ten {name} deals lie between {low:.2f} and {high:.2f}")
    for player, repeats in {"random": games, "greedy": games, "expert": 1}.items():
        wins = win_rates([each.number for each in found], player, rules, repeats, effort)
        levels = ", ".join(f"{name} {wins[rows].mean():.1%}" for name, rows in groups.items())
        click.echo(f"\n{player} wins: {levels}")
        for name, rows in {"all": np.arange(count), "hard": groups["hard"]}.items():
            fifths = " ".join(f"{part.mean():.1%}" for part in np.array_split(wins[rows], 5))
            rho = spearmanr(difficulty[rows], 1 - wins[rows]).statistic
            click.echo(f"  {name} deals, by fifths of difficulty: {fifths}; Spearman {rho:.2f}")
        click.echo(f"  Spearman of the grade, on all deals: {spearmanr(grade, wins).statistic:.2f}")


if __name__ == "__main__":
    main()
