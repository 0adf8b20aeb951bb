"""`klondike solve`."""

import sys
from collections import Counter
from itertools import chain
from pathlib import Path

import click

from solver.cli.options import (
    count,
    deal_arguments,
    is_vegas,
    json_option,
    limit_options,
    open_all,
    rule_options,
    rules_for,
    search_option,
)
from solver.cli.output import say
from solver.cli.progress import Ticker
from solver.cli.solve_output import DealReport, SolveFlags
from solver.formats.names import printable
from solver.formats.sources import STDIN
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.tuning import Search, check_search

_PROOF_START = b"klondike proof"


@click.command()
@deal_arguments
@click.option("--verdict-only", is_flag=True, help="Spoil nothing: no moves, no face-down cards.")
@click.option("--steps", is_flag=True, help="Show the board after each step.")
@click.option("--shortest", is_flag=True, help="Improve the line until it is proved shortest.")
@click.option("--best", is_flag=True, help="On a lost deal, bring the most cards home.")
@click.option(
    "--explain/--no-explain",
    default=None,
    help="On a lost deal, give every card that loses it, and the whole chain of reasons."
    "  [default: the main cause, for one deal in a terminal]",
)
@click.option(
    "--proof",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="If the deal is lost, write a proof that `verify` can check.",
)
@search_option
@rule_options
@limit_options
@json_option
def solve(
    sources: tuple[str, ...],
    more_sources: tuple[str, ...],
    rules: Rules,
    limits: Limits,
    best: bool,
    explain: bool | None,
    search: Search | None,
    proof: Path | None,
    **given: bool,
) -> None:
    """Find a win for each deal, or prove that there is none.

    DEAL is a number (42, solvitaire:22), a range (1-100), a file in any format, - for standard
    input, or the cards themselves. It may be a part-played game, but every card must be known.
    """
    if given["steps"] and (given["verdict_only"] or given["as_json"]):
        raise click.UsageError("--steps does not go with --verdict-only or --json.")
    if explain and given["verdict_only"]:
        raise click.UsageError("--explain names hidden cards: it does not go with --verdict-only.")
    groups = open_all(sources + more_sources)
    for entry in chain(*(group for group in groups if isinstance(group, list))):
        _ = entry.position  # Refuse unknown cards before any deal is solved.
    total = count(groups)
    if proof:
        _check_proof_file(proof, total)
    chain_asked = bool(explain)
    if explain is None:
        explain = total == 1 and not (given["verdict_only"] or given["as_json"]) and _is_terminal()
    verdicts: Counter[str] = Counter()
    with Ticker() as ticker:
        for number, entry in enumerate(chain(*groups), 1):
            if number > 1 and not given["as_json"]:
                say()
            place = f"Deal {number:,} of {total:,}" if total > 1 else ""
            in_force, vegas = rules_for(entry, rules), is_vegas()
            check_search(search, in_force)
            flags = SolveFlags(
                **given,
                search=search,
                proof=proof,
                best=best or vegas,
                vegas=vegas,
                explain=explain,
                chain=chain_asked,
            )
            report = DealReport(entry, in_force, flags, ticker, place)
            verdicts[report.run(limits).verdict] += 1
    if total > 1 and not given["as_json"]:
        counts = (f"{verdicts[name]:,} {name}" for name in ("winnable", "unwinnable", "unknown"))
        say(f"\n{total:,} deals: {', '.join(counts)}.")


def _check_proof_file(path: Path, deals: int) -> None:
    if deals > 1:
        raise click.UsageError("--proof takes one deal.")
    if str(path) == STDIN:
        raise click.UsageError("--proof needs the name of a file.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(_PROOF_START))
        if start not in (b"", _PROOF_START):
            raise click.UsageError(
                f"--proof would overwrite {printable(str(path))}, which is no proof."
            )


def _is_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())
