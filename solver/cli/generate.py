"""`klondike generate`: winnable deals, graded by level."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from solver.cli.options import (
    is_given,
    json_option,
    limit_options,
    line_order_option,
    open_batch,
    rule_options,
    rules_for,
    rules_in_force,
    seed_option,
)
from solver.cli.output import announce_compiling, note, say_utf8
from solver.cli.progress import Ticker
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.study.generate.records import FORMATS, LEVELS, GradedDeal, write_header, write_line

if TYPE_CHECKING:
    from solver.study.generate.request import SetProgress, SetRequest

_UNKNOWN_SHOWN = 10


@click.command()
@click.option("--count", default=10, metavar="N", help="Deals in all.  [default: 10]")
@click.option(
    "--level",
    default=",".join(LEVELS),
    metavar="LEVEL,...",
    help="The levels that share the count evenly.  [default: easy,medium,hard]",
)
@rule_options
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path, allow_dash=True),
    metavar="FILE",
    help="Write to this file, and resume from what it holds.  [default: standard output]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="JSON Lines or CSV.  [default: csv for a .csv file, else jsonl]",
)
@seed_option
@click.option("--deals", metavar="DEALS", help="Choose from this range or file, not by --seed.")
@line_order_option
@limit_options
@click.option("--workers", type=int, metavar="N", help="Cores to use.  [default: all]")
@json_option
def generate(
    count: int,
    level: str,
    rules: Rules,
    output: Path | None,
    form: str | None,
    seed: int,
    deals: str | None,
    limits: Limits,
    workers: int | None,
    as_json: bool,
) -> None:
    """Find winnable deals, each with a solution, graded by how often players win them.

    The players see no hidden card. A deal that none of them wins is searched, for 100,000
    positions unless you set a limit, and skipped if it stays unknown.

    \b
    klondike generate --count 1000 --level easy,medium,hard -o deals.jsonl
    """
    from solver.study.deals import find_deals
    from solver.study.generate.request import SetProgress, format_for, make_request, seeded_deals
    from solver.study.generate.selection import panel_notes
    from solver.study.workers import worker_count

    output = None if output == Path("-") else output
    form = form or format_for(output)
    if as_json and form == "csv" and output is None:
        raise click.UsageError("--json and --format csv cannot both go to standard output.")
    if deals is not None and is_given("seed"):
        raise click.UsageError("--seed and --deals both choose the shuffles: give one.")
    if deals is None:
        source, rules = seeded_deals(seed), rules_in_force({}, rules)
    else:
        source, rules = find_deals(batch := open_batch(deals)), rules_for(batch, rules)
    request, held = make_request(count, level, source, rules, limits), SetProgress(source.first)
    workers = worker_count(workers)
    for text in panel_notes(rules):
        note(text)
    announce_compiling()
    with ExitStack() as stack:
        writers = [] if output is None else [_resume(stack, output, form, request, held)]
        if output is None or as_json:
            printed = "jsonl" if as_json else form
            click.echo(write_header(printed, request.field_names), nl=False)
            writers.append(partial(_print, printed, request.field_names))
        _fill(request, held, workers, writers)


def _print(form: str, names: tuple[str, ...], deal: GradedDeal) -> None:
    say_utf8(write_line(form, names, deal).removesuffix("\n"))


def _resume(
    stack: ExitStack, path: Path, form: str, request: "SetRequest", held: "SetProgress"
) -> Callable[[GradedDeal], None]:
    from solver.study.generate.request import open_output

    def on_exit(kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt:
            note(f"The deals so far are in {path}. The same command resumes.")

    append = stack.enter_context(open_output(path, form, request, held))
    stack.push(on_exit)
    if held.kept:
        note(f"{path} already holds {held.kept.total():,} of the {request.count:,} deals.")
    return append


def _fill(
    request: "SetRequest",
    held: "SetProgress",
    workers: int,
    writers: list[Callable[[GradedDeal], None]],
) -> None:
    from solver.study.generate.selection import select_deals

    ticker = Ticker()

    def show_progress() -> None:
        looked = held.next_number - request.deals.first
        ticker.show(f"{_levels(request, held)}, from {looked:,} shuffles")

    try:
        with ticker, closing(select_deals(request, held, workers, show_progress)) as found:
            for deal in found:
                for write in writers:
                    write(deal)
    except (InvalidOptionError, KeyboardInterrupt):
        _sum_up(request, held)
        raise
    _sum_up(request, held)


def _levels(request: "SetRequest", held: "SetProgress") -> str:
    counts = ", ".join(f"{held.kept[level]:,} {level}" for level in request.shares)
    return f"{held.kept.total():,} of {request.count:,} deals ({counts})"


def _sum_up(request: "SetRequest", held: "SetProgress") -> None:
    looked = held.next_number - request.deals.first
    note(f"{_levels(request, held)} from {looked:,} shuffles; {request.rules}.")
    names = [request.deals.source.label(number) for number in held.unknown[:_UNKNOWN_SHOWN]]
    names += ["..."] * (len(held.unknown) > _UNKNOWN_SHOWN)
    listed = f" ({', '.join(names)})" if names else ""
    note(f"Skipped as unknown: {len(held.unknown):,}{listed}.")
