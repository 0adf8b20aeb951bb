"""Plot the expert's wins against its effort, with the stock known.

    python -m benchmarks.expert_effort FILE.png [--store FILE]

It takes about nine minutes on one core. With a store it resumes.
"""

from pathlib import Path

import click
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solver import Rules, compare

DEALS = "1000001-1001000"
EFFORTS = (0, 1000, 3000, 10_000)
PUBLISHED = {3: 47.58, 1: 68.9}  # The best that we know of: lonelybot, and a patch of it.


def measure(draw: int, effort: int, store: Path | None) -> dict:
    study = compare(
        DEALS,
        strategies="expert",
        rules=Rules(draw=draw),
        stock_known=True,
        effort=effort,
        ceiling=False,
        workers=1,
        store=store,
    )
    (row,) = study.summary
    click.echo(
        f"draw {draw}, effort {effort:>6,}: {row['rate']:.1%} ({row['low']:.1%} to "
        f"{row['high']:.1%}), {row['seconds'] / row['games']:.3f} s a game"
    )
    return row


def plot(axes: Axes, draw: int, rows: list[dict]) -> None:
    rates, lows, highs = ([100 * row[name] for row in rows] for name in ("rate", "low", "high"))
    places = range(len(rows))
    axes.fill_between(places, lows, highs, alpha=0.15, linewidth=0, label="95% interval")
    axes.plot(places, rates, "o-", label="expert")
    axes.axhline(PUBLISHED[draw], color="grey", linestyle="--", label="best published player")
    times = (row["seconds"] / row["games"] for row in rows)
    axes.set_xticks(places, [f"{e:,}\n{t:.2f} s" for e, t in zip(EFFORTS, times, strict=True)])
    axes.set(xlabel="Effort in nodes, and CPU time a game", ylabel="Games won (%)")
    axes.set_title(f"Draw {draw}, {rows[0]['games']:,} deals, stock known", loc="left", size=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")


@click.command(help=__doc__.splitlines()[0])
@click.argument("picture", type=Path)
@click.option("--store", type=Path, help="Save the games here, and resume from it.")
def main(picture: Path, store: Path | None) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, draw in zip(figure.subplots(1, 2), PUBLISHED, strict=True):
        plot(axes, draw, [measure(draw, effort, store) for effort in EFFORTS])
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False
    )
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main()
