"""The panels of a study's summary. Most have a line for each row of a table."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from solver.study.findings import Findings, Record
from solver.study.jobs import LOST, WON
from solver.study.plots.axes import (
    BLUE,
    GREY,
    ORANGE,
    intervals,
    legend,
    log_scale,
    name_rows,
    shown,
)
from solver.study.stats import EFFORT_EDGES, MIN_SAMPLE

_CEILING = ("ceiling", "ceiling_high")
# Each verdict's word, colour and distance from the middle of its line.
_VERDICTS = {WON: ("winnable", BLUE, -0.17), LOST: ("unwinnable", ORANGE, 0.17)}


def win_rates(axes: Axes, findings: Findings, title: str) -> None:
    rows, labels = findings.featured(), findings.short_labels()
    name_rows(axes, [labels[row["label"]] for row in rows])
    intervals(axes, rows, "rate", BLUE, scale=100)
    for line, row in enumerate(rows):
        if row["rate"] is not None:
            unknown = f" ({row['unknown']:,} unknown)" if row.get("unknown") else ""
            _caption(axes, f"{row['rate']:.1%}{unknown}", row, line)
    ceilings = np.array([[row.get(end) for row in rows] for end in _CEILING], float)
    if not np.isnan(ceilings).all():
        axes.plot(100 * ceilings, [range(len(rows))] * 2, "|-", color=GREY, ms=12, mew=2)
        axes.plot([], [], "|", color=GREY, ms=9, mew=2, label="ceiling")
        legend(axes)
    axes.set(title=title, xlabel="% of deals, with 95% interval", xlim=(0, 100))


def score(axes: Axes, findings: Findings) -> None:
    """The Vegas score if that was asked for, and else the cards home."""
    field = "vegas" if findings.vegas else "cards_home"
    rows = [
        {field: row[field], "low": row[f"{field}_low"], "high": row[f"{field}_high"]}
        for row in findings.featured()
    ]
    intervals(axes, rows, field, BLUE)
    if findings.vegas:
        axes.axvline(0, color=GREY, linewidth=0.8)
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
    log_scale(axes)
    axes.set(title="Search effort", xlabel="nodes: range, 10% to 90%, median")
    axes.grid(axis="y", visible=False)
    legend(axes)


def _sample(searched: int, deals: int) -> str:
    if searched == deals:
        return f"{deals:,} deal{'s' * (deals != 1)}"
    return f"a sample: {searched:,} of {deals:,}" if searched else "implied: see --no-imply"


def ablation(axes: Axes, rows: Sequence[Record]) -> None:
    settings = list(dict.fromkeys(row["setting"] for row in rows))
    for setting, (_, colour, shift) in zip(settings, _VERDICTS.values(), strict=True):
        own = [row for row in rows if row["setting"] == setting]
        intervals(axes, own, "difference", colour, scale=100, shift=shift, label=setting)
    name_rows(axes, [f"{row['tip']}: {row['rule']}" for row in own])
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlabel("points of win rate, with 95% intervals that hold together")
    axes.set_title(f"What each tip adds: {rows[0]['label']}", wrap=True)
    legend(axes)


def node_ratios(axes: Axes, findings: Findings) -> None:
    labels = findings.short_labels()
    for word, colour, shift in _VERDICTS.values():
        rows = [row for row in findings.pairs if row["verdict"] == word]
        intervals(axes, rows, "node_ratio", colour, shift=shift, label=word)
    name_rows(axes, [labels[row["first"]] for row in rows])
    axes.axvline(1, color=GREY, linewidth=0.8)
    if axes.get_xlim()[1] > 2:  # Less would leave a log scale with hardly a label.
        log_scale(axes, steps=(1, 1.5, 2, 3, 5, 7))
    axes.set_xlabel("geometric mean over the deals, with 95% interval")
    base = next(job.player for job in findings.jobs if job.restarts)
    axes.set_title(f"Nodes, as a multiple of {shown(base)} with restarts")
    legend(axes)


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
                label=shown(labels[job.label()]),
            )
        log_scale(axes)
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set(title=f"{word.title()} deals still open", xlabel="budget in nodes", ylim=(0, None))
    pair[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _caption(axes: Axes, text: str, row: Record, line: int) -> None:
    """Words beside an interval, on the side that has room."""
    end, gap, side = ("high", 6, "left") if row["high"] < 1 - row["low"] else ("low", -6, "right")
    place = (100 * row[end], line)
    axes.annotate(text, place, (gap, 0), textcoords="offset points", ha=side, va="center")
