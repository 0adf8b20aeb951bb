"""`klondike deal`."""

from dataclasses import replace
from itertools import chain

import click

from solver.cli.options import deal_arguments, json_option, open_all
from solver.cli.output import say_json, say_utf8
from solver.formats.entry import Entry, is_fresh
from solver.formats.writing import WRITERS, entry_fields, write
from solver.game.rules import STOCK_SIZE


@click.command()
@deal_arguments
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(WRITERS), case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(WRITERS)}.  [default: line, or board for a part-played game]",
)
@click.option(
    "--draw",
    type=click.IntRange(1, STOCK_SIZE),
    metavar="N",
    help="The draw to state, in the formats that can: board and sigoden.",
)
@click.option("--hide", is_flag=True, help="Write ?? for each card that a player cannot see.")
@json_option
def deal(
    sources: tuple[str, ...],
    more_sources: tuple[str, ...],
    format_name: str | None,
    draw: int | None,
    hide: bool,
    as_json: bool,
) -> None:
    """Print deals, or convert them to another format.

    DEAL is a number (42, solvitaire:22), a range (1-100), a file in any format, - for standard
    input, or the cards themselves.
    """
    for index, given in enumerate(chain(*open_all(sources + more_sources))):
        entry = replace(given, draw=draw or given.draw)
        if hide:
            entry = replace(entry, layout=given.position.observe())
        text = write(entry, format_name or ("line" if is_fresh(entry.layout) else "board"))
        if as_json:
            say_json(_fields(entry) | ({"text": text} if format_name else {}))
        else:
            say_utf8(f"\n{text}" if index and "\n" in text else text)


def _fields(entry: Entry) -> dict[str, object]:
    return entry_fields(entry) | ({"draw": entry.draw} if entry.draw else {})
