"""A study's figure: a stack of parts, each of one or more panels."""

import io
import math
import os
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure, SubFigure

from solver.formats.names import printable
from solver.study.findings import Findings, Record, grouped, picture_format
from solver.study.plots import analysis, summary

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
_PANEL_HEIGHT, _KEY_HEIGHT = 2.6, 0.8


class Part(NamedTuple):
    """A strip of the figure: what it shows in words, its inches of height, and how to draw it."""

    name: str
    height: float
    draw: Callable[[SubFigure], None]


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=90)
        return png.getvalue()


def draw(findings: Findings, path: str | os.PathLike[str] | None) -> Figure:
    kind = None if path is None else picture_format(path)
    with matplotlib.rc_context(_STYLE):
        figure = _stack(list(_parts(findings)))
        title = textwrap.fill(printable(findings.setting()), 130)
        figure.suptitle(title, x=0.01, ha="left", fontsize=10)
        if path is not None:
            figure.savefig(path, format=kind, dpi=130)
    return figure


def pictures(findings: Findings) -> Iterator[tuple[str, bytes]]:
    """Each part's name, and the part alone as SVG whose words are text."""
    for part in _parts(findings):
        svg = io.BytesIO()
        with matplotlib.rc_context(_STYLE | {"svg.fonttype": "none", "svg.hashsalt": "klondike"}):
            _stack([part]).savefig(svg, format="svg", metadata={"Date": None})
        yield part.name, svg.getvalue()


def _stack(parts: Sequence[Part]) -> Figure:
    heights = [part.height for part in parts]
    size = _WIDTH, min(sum(heights) + 0.3, _TALLEST)
    figure = NotebookFigure(figsize=size, layout="constrained")
    strips = figure.subfigures(len(parts), squeeze=False, height_ratios=heights)[:, 0]
    for part, strip in zip(parts, strips, strict=True):
        part.draw(strip)
    return figure


def _parts(findings: Findings) -> Iterator[Part]:
    if findings.kind == "order":
        ratios = _height(len(findings.pairs) // 2)
        yield Part(
            "Nodes of each move order",
            ratios,
            lambda strip: summary.node_ratios(strip.subplots(), findings),
        )
        yield Part(
            "Deals left open by each budget",
            3.8,
            lambda strip: summary.settled(strip.subplots(1, 2), findings),
        )
    else:
        yield Part("Win rates", _height(len(findings.featured())), partial(_rates, findings))
    for rows in grouped(findings.ablation, "label"):
        yield Part("What each tip adds", _height(len(rows) // 2), partial(_ablation, rows))
    yield from _analyses(findings)


def _analyses(findings: Findings) -> Iterator[Part]:
    labels = {row["label"] for row in findings.featured()}
    by, losses, bins = (
        [row for row in rows if row["label"] in labels]
        for rows in (findings.by, findings.losses, findings.histograms)
    )
    key = _KEY_HEIGHT + 0.07 * len(labels)
    if panels := grouped(by, "feature"):
        yield Part(
            "Rates by feature",
            key + _grid_height(panels),
            partial(analysis.features, findings, panels),
        )
    causes = {row["cause"] for row in losses if row["games"]}
    if losses := [row for row in losses if row["cause"] in causes]:
        height = (
            key + _MARGIN / 2 + len(losses) / len(labels) * max(_ROW_HEIGHT, 0.14 * len(labels))
        )
        yield Part(
            "Where games are thrown away", height, partial(analysis.losses, findings, losses)
        )
    if panels := grouped(
        [row for row in bins if row["measure"] != "losing_move"], "measure", "group"
    ):
        yield Part(
            "Histograms", key + _grid_height(panels), partial(analysis.histograms, findings, panels)
        )


def _grid_height(panels: Sequence[object]) -> float:
    return _PANEL_HEIGHT * math.ceil(len(panels) / analysis.ACROSS)


def _rates(findings: Findings, strip: SubFigure) -> None:
    if findings.kind == "play":
        stock = "known" if findings.jobs[0].stock_known else "unseen"
        title, widths = f"Won with hidden cards, the stock {stock}", (3, 2)
    else:
        title, widths = "Winnable with every card known", (1, 1)
    left, right = strip.subplots(1, 2, sharey=True, width_ratios=widths)
    summary.win_rates(left, findings, title)
    (summary.effort if findings.kind == "solve" else summary.score)(right, findings)


def _ablation(rows: Sequence[Record], strip: SubFigure) -> None:
    summary.ablation(strip.subplots(), rows)


def _height(rows: int) -> float:
    return _MARGIN + _ROW_HEIGHT * max(rows, 3)
