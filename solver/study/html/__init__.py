"""A report to send: every study of a store on one page, which needs no other file."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path

import jinja2

import solver
from solver.formats.names import printable
from solver.game.errors import InvalidOptionError
from solver.study.findings import Findings
from solver.study.html.command import commands
from solver.study.html.prose import finding, heading, method
from solver.study.plots import pictures
from solver.study.results import Study, findings_of
from solver.study.tables import tables


def write_report(
    studies: Study | Sequence[Study],
    path: str | os.PathLike[str],
    *,
    title: str = "Klondike studies",
) -> None:
    """Write an `.html` page with each study's finding, tables, figures, method and command."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InvalidOptionError(f"a report is saved as .html, not as {path}")
    if not Path(path).parent.is_dir():
        raise InvalidOptionError(f"cannot make {path}: there is no folder {Path(path).parent}")
    given = studies if isinstance(studies, Sequence) else [studies]
    if not given or not all(isinstance(study, Study) for study in given):
        raise InvalidOptionError("a report needs studies, as rate, compare and read_studies give")
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("page.html").render(
        title=title,
        studies=[_section(findings_of(study)) for study in given],
        version=solver.__version__,
    )
    Path(path).write_text(printable(page), encoding="utf-8")


def _section(findings: Findings) -> dict[str, object]:
    shown = tables(findings)
    return {
        "heading": heading(findings),
        "setting": findings.setting(),
        "finding": finding(findings),
        "tables": shown,
        "histograms": [table for table in tables(findings, histograms=True) if table not in shown],
        "pictures": [(name, base64.b64encode(svg).decode()) for name, svg in pictures(findings)],
        "method": method(findings),
        "commands": commands(findings),
    }
