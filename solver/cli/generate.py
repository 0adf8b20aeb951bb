"""`klondike generate`: winnable deals, graded by level."""

from contextlib import closing
from pathlib import Path

import click

import solver
from solver.cli.options import (
    is_given,
    is_vegas,
    json_option,
    limit_options,
    line_order_option,
    open_batch,
    rule_options,
    seed_option,
    typed_rules,
)
from solver.cli.output import announce_compiling, note, say_utf8
from solver.cli.progress import Ticker
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.study.generate.records import FORMATS, LEVELS, write_line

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
@click.option("--rising", is_flag=True, help="Sort the set by difficulty, the easiest first.")
@seed_option
@click.option("--deals", metavar="DEALS", help="Choose from this range or file, not by --seed.")
@line_order_option
@limit_options
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Cores to use.  [default: all]"
)
@json_option
def generate(
    count: int,
    level: str,
    rules: Rules,
    output: Path | None,
    form: str | None,
    rising: bool,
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
    output = None if output == Path("-") else output
    if as_json and form == "csv" and output is None:
        raise click.UsageError("--json and --format csv cannot both go to standard output.")
    if deals is not None and is_given("seed"):
        raise click.UsageError("--seed and --deals both choose the shuffles: give one.")
    wanted = solver.DealSet(
        count,
        levels=level,
        rules=typed_rules(rules),
        vegas=is_vegas(),
        seed=seed,
        deals=None if deals is None else open_batch(deals),
        limits=limits,
    )
    announce_compiling()
    printed, ticker = "jsonl" if as_json else form or "jsonl", Ticker()
    found = wanted.find(
        output,
        format=form,
        rising=rising,
        workers=workers,
        progress=lambda: ticker.show(str(wanted)),
    )
    try:
        with ticker, closing(found):
            for place, deal in enumerate(found):
                if as_json or output is None:
                    say_utf8(write_line(printed, deal, header=place == 0).removesuffix("\n"))
    except (InvalidOptionError, KeyboardInterrupt) as stop:
        _sum_up(wanted)
        if output and isinstance(stop, KeyboardInterrupt):
            note(f"The deals so far are in {output}. The same command resumes.")
        raise
    _sum_up(wanted)


def _sum_up(wanted: "solver.DealSet") -> None:
    note(f"{wanted}; {wanted.rules}.")
    skipped = wanted.skipped
    names = ", ".join(skipped[:_UNKNOWN_SHOWN] + ["..."] * (len(skipped) > _UNKNOWN_SHOWN))
    note(f"Skipped as unknown: {len(skipped):,}{f' ({names})' if names else ''}.")
