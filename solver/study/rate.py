"""Measure the share of deals that can be won, under several rule sets."""

import os
from functools import partial
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.tuning import Search, check_search
from solver.study.deals import LAST_NUMBER, Deals, DealsLike, RulesLike, find_deals
from solver.study.jobs import Extras, Job
from solver.study.results import Study
from solver.study.run import Setup, StudyPlan, check_limits, run_study
from solver.study.solving import solve_all
from solver.study.stats import deals_for_precision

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
    sample_effort: bool = False,
    search: Search | None = None,
    store: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Any = None,
    scheduler: str | None = None,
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
        sample_effort: Search the first 1,000 deals even where their verdict is implied, so that
            each rule set has a fair sample of search effort.
        search: Use only the `"table"` search, or insist on the `"learning"` one.
        store: An SQLite file to save results in, and to resume from.
        workers: Threads to use; by default one for each core. With an executor, its workers.
        executor: A `concurrent.futures` executor or a Dask client, which is left running. With
            `"auto"`, work in plain Python goes to processes, as in the commands.
        scheduler: The address of a Dask cluster to run on.
        progress: Show a bar with the running estimates.
    """
    chosen = _choose_deals(deals, precision)
    sets = chosen.rule_sets(rules, vegas, DEFAULT_DRAWS)
    extras = Extras(vegas=bool(vegas) or chosen.states_vegas, limits=check_limits(limits))
    for each in sets:
        check_search(search, each)
    best = best or extras.vegas
    jobs = [Job(kind="best" if best else "solve", rules=each, search=search) for each in sets]
    work = partial(
        solve_all, limits=limits, verify=verify, imply=imply, sample_effort=sample_effort
    )
    plan = StudyPlan(chosen, jobs, extras, work, in_python=best or verify)
    return run_study(plan, Setup(store, workers, executor, scheduler, progress))


def _choose_deals(given: DealsLike | None, precision: float | None) -> Deals:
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
