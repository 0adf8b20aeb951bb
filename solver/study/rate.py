"""Measure the share of deals that can be won, under several rule sets."""

import os
from collections.abc import Sequence
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.tuning import Search, check_search
from solver.study.deals import LAST_NUMBER, Deals, DealsLike, RulesLike, find_deals
from solver.study.features import FeaturesLike, find_features
from solver.study.follow_ups import LossChecks, ShortestWins, follow_up
from solver.study.jobs import Extras, Job
from solver.study.results import Study
from solver.study.run import Setup, StudyPlan, check_limits, run_study
from solver.study.runner import StudyRun
from solver.study.solving import solve_all
from solver.study.stats import deals_for_precision
from solver.study.store import StoredJob

DEFAULT_DRAWS = (1, 3)


def rate(
    deals: DealsLike | None = None,
    *,
    rules: RulesLike | None = None,
    limits: Limits = DEFAULT_LIMITS,
    precision: float | None = None,
    by: FeaturesLike | None = None,
    shortest: bool = False,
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
        by: Split the rates by these features of a deal: names such as `"first_moves"`, functions
            of a `Position`, or a mapping that gives functions their names.
        shortest: Also find how many moves the shortest win of each deal takes.
        best: Also find the most cards that can go home, and the mean Vegas score.
        vegas: The same, with Vegas's usual passes for each rule set that has no limit on them.
        verify: Replay every win by the plain rules, and have a proof of every loss checked.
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
    features = find_features(by)
    extras = Extras(
        vegas=bool(vegas) or chosen.states_vegas,
        limits=check_limits(limits),
        by=tuple(features),
        shortest=bool(shortest),
        verify=bool(verify),
    )
    for each in sets:
        check_search(search, each)
    best = best or extras.vegas
    jobs = [Job(kind="best" if best else "solve", rules=each, search=search) for each in sets]

    def work(run: StudyRun, stored: Sequence[StoredJob]) -> None:
        solve_all(run, stored, limits, verify=verify, imply=imply, sample_effort=sample_effort)
        if verify:
            follow_up(LossChecks, run, stored, limits)
        if shortest:
            follow_up(ShortestWins, run, stored, limits)

    plan = StudyPlan(chosen, jobs, extras, features, work, in_python=best or verify or shortest)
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
