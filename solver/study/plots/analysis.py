"""The panels that say why: rates by a feature of the deal, causes of losses, and histograms."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from solver.study.findings import Findings, Record, grouped
from solver.study.plots.axes import COLOURS, intervals, log_scale, name_rows, shown
from solver.study.stats import MIN_SAMPLE

ACROSS = 3  # Panels side by side.
_MOST_NAMED_VALUES = 12
_SEEN = {True: " (in sight)", False: " (hidden)", None: ""}
_MEASURES = {
    "length": ("Shortest wins found", "moves"),
    "cards_home": ("Cards home", "cards"),
    "nodes": ("Search effort", "nodes"),
}


def features(findings: Findings, panels: Sequence[Sequence[Record]], strip: SubFigure) -> None:
    """For each feature, the rate at each of its values. A dot on few deals is hollow."""
    for axes, rows in zip(_grid(strip, len(panels)), panels, strict=True):
        places = _places(axes, [row["value"] for row in rows])
        step = min(np.diff(sorted(places.values())), default=1)
        for own, colour, shift in _series(findings, rows, spread=0.3):
            x = np.array([places[row["value"]] for row in own]) + shift * step
            rate, low, high, deals = _columns(own, "rate", "low", "high", "deals")
            sure = deals >= MIN_SAMPLE
            axes.vlines(x, 100 * low, 100 * high, colour, alpha=np.where(sure, 1, 0.3))
            axes.plot(x[sure], 100 * rate[sure], "o", color=colour, ms=4.5)
            axes.plot(x[~sure], 100 * rate[~sure], "o", color=colour, mfc="white", ms=4, alpha=0.6)
        title = shown(rows[0]["feature"]) + _SEEN[rows[0]["visible"]]
        outcome = "won" if findings.kind == "play" else "winnable"
        axes.set(title=title, ylabel=f"% {outcome}", ylim=_rate_range(rows))
    _key(
        strip, findings, f"Rates by feature, with 95% intervals (hollow: under {MIN_SAMPLE} deals)"
    )


def _rate_range(rows: Sequence[Record]) -> tuple[float, float]:
    """Room for every dot, and for the intervals of those that rest on enough deals."""
    ends = [
        row[end if row["deals"] >= MIN_SAMPLE else "rate"]
        for row in rows
        for end in ("low", "high")
    ]
    return 100 * min(ends) - 3, 100 * max(ends) + 3


def _places(axes: Axes, values: Sequence[Any]) -> dict[Any, float]:
    """Where each value stands on the axis. Numbers keep their distances."""
    distinct = list(dict.fromkeys(values))
    if all(type(value) in (int, float) and math.isfinite(value) for value in distinct):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        return {value: float(value) for value in distinct}
    named = range(0, len(distinct), math.ceil(len(distinct) / _MOST_NAMED_VALUES))
    names = [shown(distinct[place]) for place in named]
    axes.set_xticks(named, names, rotation=90 * (len("".join(names)) > 30))
    axes.set_xlim(-0.6, len(distinct) - 0.4)
    return {value: place for place, value in enumerate(distinct)}


def losses(findings: Findings, rows: Sequence[Record], strip: SubFigure) -> None:
    """The share of the games that each cause loses, and how early it does."""
    shares, moves = strip.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for own, colour, shift in _series(findings, rows, spread=0.7):
        intervals(shares, own, "rate", colour, scale=100, shift=shift)
        first, median, third = _columns(own, "first_quartile", "median_move", "third_quartile")
        heights = np.arange(len(own)) + shift
        moves.plot([first, third], [heights] * 2, color=colour, linewidth=3, alpha=0.5)
        moves.plot(median, heights, "o", color=colour, ms=4.5)
    name_rows(shares, [row["cause"] for row in own])
    shares.set(title="Cause", xlabel="% of all games, with 95% interval", xlim=(0, None))
    moves.set(title="How early", xlabel="number of the losing move: median, middle half")
    moves.set_xlim(0, None)
    moves.grid(axis="y", visible=False)
    _key(strip, findings, "Where games are thrown away")


def histograms(findings: Findings, panels: Sequence[Sequence[Record]], strip: SubFigure) -> None:
    """Each bin's share of the deals, as a step over a band that is its interval."""
    for axes, rows in zip(_grid(strip, len(panels)), panels, strict=True):
        is_log = rows[0]["measure"] == "nodes"
        for own, colour, _ in _series(findings, rows):
            start, end, *shares = _columns(own, "start", "end", "share", "low", "high")
            start = np.maximum(start - 0.5, 0.5) if is_log else start - 0.5
            edges = np.unique([start, np.maximum(end + 0.5, start + 0.5)])
            share, low, high = heights = np.zeros((3, len(edges) - 1))
            heights[:, np.searchsorted(edges, start)] = 100 * np.array(shares)
            axes.stairs(high, edges, baseline=low, fill=True, color=colour, alpha=0.2, linewidth=0)
            axes.stairs(share, edges, color=colour, linewidth=1.5)
        if is_log:
            log_scale(axes)
        title, unit = _MEASURES[rows[0]["measure"]]
        title = ", ".join(filter(None, [title, rows[0]["group"]]))
        axes.set(title=title, xlabel=unit, ylabel="% of these deals", ylim=(0, None))
    _key(strip, findings, "Histograms, with 95% intervals")


def _grid(strip: SubFigure, count: int) -> list[Axes]:
    down = math.ceil(count / ACROSS)
    across = math.ceil(count / down)
    return [strip.add_subplot(down, across, place + 1) for place in range(count)]


def _columns(rows: Sequence[Record], *fields: str) -> list[Any]:
    return [np.array([row[field] for row in rows], float) for field in fields]


def _colours(findings: Findings) -> dict[str, str]:
    labels = [row["label"] for row in findings.featured()]
    many = map(to_hex, colormaps["turbo"](np.linspace(0, 1, len(labels))))
    return dict(zip(labels, COLOURS if len(labels) <= len(COLOURS) else many, strict=False))


def _series(
    findings: Findings, rows: Sequence[Record], spread: float = 0
) -> Iterator[tuple[list[Record], str, float]]:
    """The rows under each line of the summary, its colour, and a shift that sets it apart."""
    colours = _colours(findings)
    shifts = {label: (place + 0.5) / len(colours) - 0.5 for place, label in enumerate(colours)}
    for own in grouped(rows, "label"):
        yield own, colours[own[0]["label"]], spread * shifts[own[0]["label"]]


def _key(strip: SubFigure, findings: Findings, title: str) -> None:
    colours, labels = _colours(findings), findings.short_labels()
    names = [shown(labels[label]) for label in colours]
    marks = [Line2D([], [], color=colour, marker="o", ms=4.5) for colour in colours.values()]
    across = max(1, 140 // (10 + max(map(len, names))))
    strip.legend(marks, names, loc="outside lower center", ncols=across)
    strip.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
