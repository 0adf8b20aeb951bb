"""`generate`, for Python."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.study.conduct import check_limits
from solver.study.deals import DealsLike, find_deals
from solver.study.generate.formats import read_deals
from solver.study.generate.order import Tally, make_order, seeded_deals
from solver.study.generate.output import format_for, open_output
from solver.study.generate.record import LEVELS, GradedDeal
from solver.study.generate.sift import sift
from solver.study.workers import worker_count


def generate(
    count: int = 10,
    *,
    levels: str | Iterable[str] = LEVELS,
    rules: Rules | None = None,
    seed: int = 0,
    deals: DealsLike | None = None,
    limits: Limits = DEFAULT_LIMITS,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
) -> list[GradedDeal]:
    """Find winnable deals, each with a replayed solution, graded by how often players win them.

    Args:
        count: Deals in all, which the `levels` (`easy`, `medium`, `hard`) share evenly.
        rules: By default those that a file of `deals` states, or else the usual ones.
        seed: Each seed goes through other shuffles.
        deals: Choose from these, as `rate` takes them, and not by `seed`.
        limits: Bounds on the search of a deal that no player wins; by default 100,000 nodes.
        output: Also write to this JSON Lines or `.csv` file, and resume from what it holds.
        workers: Threads to use; by default one for each core.
    """
    if deals is not None and seed:
        raise InvalidOptionError("seed and deals both choose the shuffles: give one")
    if not isinstance(rules, Rules | None):
        raise InvalidOptionError(f"rules must be one Rules, not {rules!r}")
    source = seeded_deals(seed) if deals is None else find_deals(deals)
    order = make_order(count, levels, source, rules or Rules(**source.stated), check_limits(limits))
    tally = Tally(source.first)
    found = sift(order, tally, worker_count(workers), lambda: None)
    if output is None:
        return list(found)
    path = Path(output)
    with open_output(path, format_for(path), order, tally) as append, closing(found):
        for deal in found:
            append(deal)
    with path.open(encoding="utf-8") as lines:
        return [deal for _, deal in read_deals(lines)]
