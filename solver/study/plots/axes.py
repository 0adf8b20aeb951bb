"""What the panels share: colours, rows of intervals, scales and legends."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from solver.formats.names import printable
from solver.study.findings import Record

BLUE, ORANGE, GREY = "#0b6cb0", "#d9690a", "#555555"
COLOURS = (BLUE, ORANGE, "#2a9d55", "#b0306c", "#7a55c0", "#17a5b5", "#8c6d31", GREY)
_LONGEST_NAME = 70


def shown(name: object) -> str:
    """A user's name for something, on one line, and without its middle if it is too long."""
    text = printable(str(name)).replace("\n", r"\n")
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[-half:]}"


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), [*map(shown, labels)])
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)


def intervals(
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


def log_scale(axes: Axes, steps: Sequence[float] = (1,)) -> None:
    if not np.isfinite(axes.dataLim.intervalx).all():
        axes.set_xlim(1, 10)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(_short_number))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _short_number(value: float, _place: int) -> str:
    power = int(np.clip(np.log10(value) // 3, 0, 4))
    return f"{value / 1000**power:g}{' kMGT'[power]}".rstrip()


def legend(axes: Axes) -> None:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, borderaxespad=0)
