"""Measure the share of deals that can be won, under several rule sets."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.study.deals import LAST_NUMBER, Deals, DealsLike, RulesLike, find_deals
from solver.study.jobs import Extras, Job
from solver.study.results import Study
from solver.study.run import StudyPlan, check_limits, run_study
from solver.study.solving import solve_all
from solver.study.stats import deals_for_precision
from solver.study.summary import sum_rates
from solver.study.workers import open_pool

DEFAULT_DRAWS = (1, 3)


def rate(
    deals: DealsLike | None = None,
    *,
    rules: RulesLike | None = None,
    limits: Limits = DEFAULT_LIMITS,
    precision: float | None = None,
    best: bool = False,
    vegas: bool = False,
    verify: bool = False,
    imply: bool = True,
    store: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool = False,
) -> Study:
    """Solve the same deals under each rule set, for a player who knows every card.

    Args:
        deals: A range such as `"1-1000"`, `"solvitaire:1-1000"` or `range(1, 1001)`, a file, or
            a list of deal numbers or fresh positions. By default, deals 1 to 1,000.
        rules: One rule set or several. A mapping such as `{"passes": 3}` changes only those of
            the rules that the deals state. If nobody states a draw, both 1 and 3 are solved.
        limits: Bounds on the search of each deal. A deal that reaches one is unknown.
        precision: Take the first so many deals that each interval is within ± this many
            percentage points, unless unknowns widen it.
        best: Also find the most cards that can go home, and the mean Vegas score.
        vegas: The same, with Vegas's usual passes for each rule set that has no limit on them.
        verify: Replay every win by the plain rules.
        imply: Let a verdict under one rule set settle the deal under others.
        store: An SQLite file to save results in, and to resume from.
        workers: Threads to use; by default one for each core. With an executor, its workers.
        executor: A `concurrent.futures` executor or a Dask client, which is left running.
        progress: Show a bar with the running estimates.
    """
    chosen = choose_deals(deals, precision)
    sets = chosen.rule_sets(rules, vegas, DEFAULT_DRAWS)
    vegas = bool(vegas) or chosen.states_vegas
    plan = plan_rate(chosen, sets, limits, best=best, vegas=vegas, verify=verify, imply=imply)
    return run_study(plan, open_pool(workers, executor), store, progress=progress)


def plan_rate(
    deals: Deals,
    rules: Iterable[Rules],
    limits: Limits,
    *,
    best: bool,
    vegas: bool,
    **switches: Any,
) -> StudyPlan:
    """The `switches` are those of `solve_all`."""
    best = best or vegas
    jobs = [Job(kind="best" if best else "solve", rules=each) for each in rules]
    work = partial(solve_all, limits=check_limits(limits), **switches)
    return StudyPlan(
        deals, jobs, work, sum_rates, Extras(vegas), in_python=best or switches["verify"]
    )


def choose_deals(given: DealsLike | None, precision: float | None) -> Deals:
    deals = find_deals(given)
    if precision is None:
        return deals
    needed = deals_for_precision(precision)
    if needed > LAST_NUMBER:
        raise InvalidOptionError(f"precision {precision:g} needs more deals than have a number")
    if given is not None and needed > deals.size:
        raise InvalidOptionError(
            f"precision {precision:g} needs {needed:,} deals, and {deals.size:,} are given"
        )
    return deals.head(needed)
