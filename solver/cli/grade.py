"""`klondike grade`: how hard given deals are."""

from dataclasses import asdict
from itertools import chain

import click

import solver
from solver.cli.options import (
    deal_arguments,
    json_option,
    limit_options,
    open_all,
    rule_options,
    rules_for,
)
from solver.cli.output import announce_compiling, note, say, say_json
from solver.formats.entry import is_fresh
from solver.formats.line import entry_fields
from solver.game.errors import InvalidDealError
from solver.game.rules import Rules
from solver.search.limits import Limits


@click.command()
@deal_arguments
@rule_options
@limit_options
@json_option
def grade(
    sources: tuple[str, ...],
    more_sources: tuple[str, ...],
    rules: Rules,
    limits: Limits,
    as_json: bool,
) -> None:
    """Say how hard each deal is, as `generate` measures it.

    DEAL is a number, a range, a file or the cards of a fresh deal. The difficulty runs from 0 for
    the easiest to 1 for a deal that cannot be won.

    \b
    klondike grade 1-10 --draw 1
    """
    from solver.study.generate.grading import panel_notes

    groups = open_all(sources + more_sources)
    for entry in chain(*(group for group in groups if isinstance(group, list))):
        if not is_fresh(entry.position):
            raise InvalidDealError(f"{entry.name}: only a fresh deal can be graded")
    announce_compiling()
    last = None
    for entry in chain(*groups):
        game = rules_for(entry, rules)
        if game != last:
            for text in panel_notes(last := game):
                note(text)
        found = solver.grade(entry.position, rules=game, limits=limits)
        if as_json:
            say_json({**entry_fields(entry), **asdict(game), **asdict(found)})
        else:
            say(
                f"Deal {entry.name} ({game}): {found.level or found.verdict}, "
                f"difficulty {found.difficulty:.3f}, grade {found.grade:.3f}"
            )
