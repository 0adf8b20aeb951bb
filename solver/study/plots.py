"""The figure of each kind of study, and its panels. Most have a line for each row of a table."""

import io
import os
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from solver.formats.names import printable
from solver.study.jobs import LOST, WON
from solver.study.results import Findings, Record, picture_format
from solver.study.stats import EFFORT_EDGES, MIN_SAMPLE

_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "text.parse_math": False,  # A user's names stay text.
}
_WIDTH, _ROW_HEIGHT, _MARGIN, _TALLEST = 11.0, 0.42, 1.3, 200.0

_BLUE, _ORANGE, _GREY = "#0b6cb0", "#d9690a", "#555555"
_CEILING = ("ceiling", "ceiling_high")
# Each verdict's word, colour and distance from the middle of its line.
_VERDICTS = {WON: ("winnable", _BLUE, -0.17), LOST: ("unwinnable", _ORANGE, 0.17)}


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=90)
        return png.getvalue()


def draw(findings: Findings, path: str | os.PathLike[str] | None) -> Figure:
    kind = None if path is None else picture_format(path)
    with matplotlib.rc_context(_STYLE):
        figure = {"play": _games, "order": _orders}.get(findings.kind, _rates)(findings)
        figure.suptitle(
            textwrap.fill(printable(findings.setting()), 130), x=0.01, ha="left", fontsize=10
        )
        if path is not None:
            figure.savefig(path, format=kind, dpi=130)
    return figure


def _rates(findings: Findings) -> Figure:
    figure = _blank(_height(len(findings.jobs)))
    left, right = figure.subplots(1, 2, sharey=True)
    win_rates(left, findings, "Winnable with every card known")
    (score if findings.kind == "best" else effort)(right, findings)
    return figure


def _games(findings: Findings) -> Figure:
    labels = list(dict.fromkeys(row["label"] for row in findings.ablation))
    effects = [[row for row in findings.ablation if row["label"] == label] for label in labels]
    heights = [_height(len(findings.featured())), *(_height(len(rows) // 2) for rows in effects)]
    figure = _blank(sum(heights))
    top, *others = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    left, right = top.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    stock = "known" if findings.jobs[0].stock_known else "unseen"
    win_rates(left, findings, f"Won with hidden cards, the stock {stock}")
    score(right, findings)
    for part, rows in zip(others, effects, strict=True):
        ablation(part.subplots(), rows)
    return figure


def _orders(findings: Findings) -> Figure:
    heights = [_height(len(findings.pairs) // 2), 3.8]
    figure = _blank(sum(heights))
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
    node_ratios(top.subplots(), findings)
    settled(bottom.subplots(1, 2), findings)
    return figure


def _height(rows: int) -> float:
    return _MARGIN + _ROW_HEIGHT * max(rows, 3)


def _blank(height: float) -> Figure:
    return NotebookFigure(figsize=(_WIDTH, min(height + 0.3, _TALLEST)), layout="constrained")


def win_rates(axes: Axes, findings: Findings, title: str) -> None:
    rows, labels = findings.featured(), findings.short_labels()
    _lines(axes, [labels[row["label"]] for row in rows])
    _intervals(axes, rows, "rate", _BLUE, scale=100)
    for line, row in enumerate(rows):
        if row["rate"] is not None:
            unknown = f" ({row['unknown']:,} unknown)" if row.get("unknown") else ""
            _caption(axes, f"{row['rate']:.1%}{unknown}", row, line)
    ceilings = np.array([[row.get(end) for row in rows] for end in _CEILING], float)
    if not np.isnan(ceilings).all():
        axes.plot(100 * ceilings, [range(len(rows))] * 2, "|-", color=_GREY, ms=12, mew=2)
        axes.plot([], [], "|", color=_GREY, ms=9, mew=2, label="ceiling")
        _legend(axes)
    axes.set(title=title, xlabel="% of deals, with 95% interval", xlim=(0, 100))


def score(axes: Axes, findings: Findings) -> None:
    """The Vegas score if that was asked for, and else the cards home."""
    field = "vegas" if findings.vegas else "cards_home"
    rows = [
        {field: row[field], "low": row[f"{field}_low"], "high": row[f"{field}_high"]}
        for row in findings.featured()
    ]
    _intervals(axes, rows, field, _BLUE)
    if findings.vegas:
        axes.axvline(0, color=_GREY, linewidth=0.8)
        axes.set(title="Vegas score", xlabel="mean $ a game, with 95% interval")
    else:
        axes.set(title="Cards home", xlabel="mean of a game, with 95% interval", xlim=(0, 52))
    axes.grid(axis="y", visible=False)


def effort(axes: Axes, findings: Findings) -> None:
    """The spread of nodes, each with the number of deals that it rests on."""
    for verdict, (word, colour, shift) in _VERDICTS.items():
        axes.plot([], [], color=colour, linewidth=5, label=word)
        for line, counts in enumerate(findings.spread[verdict]):
            heights, deals = [line + shift] * 2, counts.sum()
            if deals:
                shares = np.cumsum(counts) / deals
                least = EFFORT_EDGES[counts.nonzero()[0][0]]
                low, median, high, most = EFFORT_EDGES[np.searchsorted(shares, (0.1, 0.5, 0.9, 1))]
                axes.plot([least, most], heights, "|-", color=colour, linewidth=1, ms=4)
            if deals >= MIN_SAMPLE:
                axes.plot([low, high], heights, color=colour, linewidth=6, solid_capstyle="butt")
                axes.plot(median, line + shift, "o", color="white", mec=colour, ms=6)
            axes.annotate(
                _sample(int(deals), findings.summary[line]["won" if verdict == WON else "lost"]),
                (1.01, line + shift),
                xycoords=axes.get_yaxis_transform(),
                color=colour,
                fontsize=8,
                va="center",
            )
    _log_scale(axes)
    axes.set(title="Search effort", xlabel="nodes: range, 10% to 90%, median")
    axes.grid(axis="y", visible=False)
    _legend(axes)


def _sample(searched: int, deals: int) -> str:
    if searched == deals:
        return f"{deals:,} deal{'s' * (deals != 1)}"
    return f"a sample: {searched:,} of {deals:,}" if searched else "implied: see --no-imply"


def ablation(axes: Axes, rows: Sequence[Record]) -> None:
    settings = list(dict.fromkeys(row["setting"] for row in rows))
    for setting, (_, colour, shift) in zip(settings, _VERDICTS.values(), strict=True):
        own = [row for row in rows if row["setting"] == setting]
        _intervals(axes, own, "difference", colour, scale=100, shift=shift, label=setting)
    _lines(axes, [f"{row['tip']}: {row['rule']}" for row in own])
    axes.axvline(0, color=_GREY, linewidth=0.8)
    axes.set_xlabel("points of win rate, with 95% intervals that hold together")
    axes.set_title(f"What each tip adds: {rows[0]['label']}", wrap=True)
    _legend(axes)


def node_ratios(axes: Axes, findings: Findings) -> None:
    labels = findings.short_labels()
    for word, colour, shift in _VERDICTS.values():
        rows = [row for row in findings.pairs if row["verdict"] == word]
        _intervals(axes, rows, "node_ratio", colour, shift=shift, label=word)
    _lines(axes, [labels[row["first"]] for row in rows])
    axes.axvline(1, color=_GREY, linewidth=0.8)
    if axes.get_xlim()[1] > 2:  # Less would leave a log scale with hardly a label.
        _log_scale(axes, steps=(1, 1.5, 2, 3, 5, 7))
    axes.set_xlabel("geometric mean over the deals, with 95% interval")
    base = next(job.player for job in findings.jobs if job.restarts)
    axes.set_title(f"Nodes, as a multiple of {printable(base)} with restarts")
    _legend(axes)


def settled(pair: Sequence[Axes], findings: Findings) -> None:
    """How many deals each budget leaves open, on winnable and on unwinnable deals."""
    labels = findings.short_labels()
    players = list(dict.fromkeys((job.player, job.rules) for job in findings.jobs))
    for axes, (verdict, (word, _, _)) in zip(pair, _VERDICTS.items(), strict=True):
        spread = findings.spread[verdict]
        size = int(np.max(spread.nonzero()[1], initial=0)) + 1
        deals = {
            row[side]: row["deals"]
            for row in findings.pairs
            for side in ("first", "second")
            if row["verdict"] == word
        }
        for job, counts in zip(findings.jobs, spread, strict=True):
            axes.plot(
                EFFORT_EDGES[:size],
                deals.get(job.label(), counts.sum()) - np.cumsum(counts[:size]),
                "-" if job.restarts else ":",
                color=f"C{players.index((job.player, job.rules))}",
                label=printable(labels[job.label()]),
            )
        _log_scale(axes)
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set(title=f"{word.title()} deals still open", xlabel="budget in nodes", ylim=(0, None))
    pair[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _lines(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), [*map(printable, labels)])
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)


def _intervals(
    axes: Axes,
    rows: Sequence[Record],
    field: str,
    colour: str,
    *,
    scale: float = 1,
    shift: float = 0,
    label: str | None = None,
) -> None:
    """A dot for each row's `field`, on a line from its `low` to its `high`."""
    middle, low, high = (
        scale * np.array([row[name] for row in rows], float) for name in (field, "low", "high")
    )
    heights = np.arange(len(rows)) + shift
    axes.plot(np.array([low, high]), [heights] * 2, "|-", color=colour, linewidth=1.5, ms=8)
    axes.plot(middle, heights, "o", color=colour, ms=4.5, label=label)


def _caption(axes: Axes, text: str, row: Record, line: int) -> None:
    """Words beside an interval, on the side that has room."""
    end, gap, side = ("high", 6, "left") if row["high"] < 1 - row["low"] else ("low", -6, "right")
    place = (100 * row[end], line)
    axes.annotate(text, place, (gap, 0), textcoords="offset points", ha=side, va="center")


def _log_scale(axes: Axes, steps: Sequence[float] = (1,)) -> None:
    if not np.isfinite(axes.dataLim.intervalx).all():
        axes.set_xlim(1, 10)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(_short_number))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _short_number(value: float, _place: int) -> str:
    power = int(np.clip(np.log10(value) // 3, 0, 4))
    return f"{value / 1000**power:g}{' kMGT'[power]}".rstrip()


def _legend(axes: Axes) -> None:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, borderaxespad=0)
