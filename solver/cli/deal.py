"""`klondike deal`."""

from dataclasses import replace
from itertools import chain

import click

from solver.cli.options import (
    deal_arguments,
    is_vegas,
    json_option,
    line_order,
    open_all,
    rule_options,
    typed_rules,
)
from solver.cli.output import say_json, say_utf8
from solver.formats.entry import Entry, is_fresh
from solver.formats.line import entry_fields
from solver.formats.writing import WRITERS, write
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.stated import Stated, chosen_rules


@click.command()
@deal_arguments
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(WRITERS)}."
    "  [default: line, or board for a game under way or with its own rules]",
)
@rule_options
@click.option("--hide", is_flag=True, help="Write ?? for each card that a player cannot see.")
@json_option
def deal(
    sources: tuple[str, ...],
    more_sources: tuple[str, ...],
    format_name: str | None,
    rules: Rules,
    hide: bool,
    as_json: bool,
) -> None:
    """Print deals, or convert them to another format.

    DEAL is a number (42, solvitaire:22), a range (1-100), a file in any format, - for standard
    input, or the cards themselves. Rules are stated in the formats that can: board and sigoden.
    """
    for index, given in enumerate(chain(*open_all(sources + more_sources))):
        entry = replace(given, stated=_to_state(given, rules))
        if hide:
            entry = replace(entry, layout=given.position.observe())
        text = write(entry, format_name or _usual_format(given), line_order())
        if as_json:
            say_json(
                {**entry_fields(entry), **entry.stated} | ({"text": text} if format_name else {})
            )
        else:
            say_utf8(f"\n{text}" if index and "\n" in text else text)


def _usual_format(entry: Entry) -> str:
    """A line, unless that would lose the moves made or the rules that board text states."""
    has_rules = entry.format == "board" and entry.layout.rules != DEFAULT_RULES
    return "line" if is_fresh(entry.layout) and not has_rules else "board"


def _to_state(entry: Entry, rules: Rules) -> Stated:
    """The rules that were stated or typed. The others are left to whoever reads the text."""
    scoring = {"vegas": True} if is_vegas() or entry.stated.get("vegas") else {}
    return chosen_rules(entry.stated, typed_rules(rules), is_vegas()) | scoring
