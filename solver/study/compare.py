"""Compare strategies in play, or move orders in the search, on the same deals."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.game.values import whole_number
from solver.players.strategies import Specs, find_strategies
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.study.deals import DealsLike, RulesLike, find_deals
from solver.study.errors import notify
from solver.study.features import FeaturesLike, find_features
from solver.study.jobs import Extras, Job
from solver.study.orders import Orderings, order_jobs
from solver.study.playing import play_all, player_notes
from solver.study.results import Study
from solver.study.run import Setup, StudyPlan, check_limits, run_study
from solver.study.runner import StudyRun
from solver.study.solving import QUICK_NODES, solve_all
from solver.study.store import StoredJob
from solver.study.summary import ablation_players

DEFAULT_STRATEGIES = ("greedy", "tips")
# Unless limits are given. Near the shortest win, one deal on a clock can take minutes to settle.
CLOCK_NODES = 20_000


def compare(
    deals: DealsLike | None = None,
    *,
    strategies: Specs | None = None,
    rules: RulesLike | None = None,
    vegas: bool = False,
    stock_known: bool = False,
    seed: int = 0,
    effort: int | None = None,
    ceiling: bool = True,
    ablate: bool = False,
    by: FeaturesLike | None = None,
    losses: bool = False,
    orderings: Orderings = False,
    limits: Limits = DEFAULT_LIMITS,
    store: str | os.PathLike[str] | None = None,
    resume: bool = False,
    workers: int | None = None,
    executor: Any = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Study:
    """Play the same deals with each strategy under each rule set, without seeing hidden cards.

    Args:
        strategies: Built-in names, `module:name`, or functions `(observation, rng) -> move`; a
            mapping gives them names of your choice. By default `greedy` and `tips`.
        rules: One rule set or several. By default those that the deals state, or the usual ones.
        vegas: Give Vegas's usual passes to each rule set that has no limit on them. `expert`
            then plays for the score, and not for the win.
        stock_known: Show the players the stock's order from the start.
        seed: The source of all the players' chance.
        effort: How hard `expert` thinks.
        ceiling: Also solve the deals with every card known, within `limits`.
        ablate: Also measure each tip alone and among the other four.
        losses: Also find, in each lost game, the move after which it could no longer be won.
        orderings: Compare move orders inside the solver instead: `True` for the built-in ones,
            their names, or a mapping from names to `{feature: weight}`. The first is the baseline.
        resume: Vouch that your strategies without a version still play as they did, so that
            their latest games in the store are kept.

    The other arguments are those of `rate`.
    """
    chosen, setup = find_deals(deals), Setup(store, workers, executor, scheduler, progress)
    sets = chosen.rule_sets(rules, vegas)
    features = find_features(by)
    extras = Extras(
        vegas=bool(vegas) or chosen.states_vegas,
        limits=check_limits(limits),
        effort=effort,
        by=tuple(features),
        losses=bool(losses),
    )
    if orderings is not False:
        if (
            strategies is not None
            or effort is not None
            or any((stock_known, seed, ablate, by, losses))
        ):
            raise InvalidOptionError(
                "orderings are compared inside the solver, so they take no strategy, "
                "ablation, effort, seed, known stock, features or losses"
            )
        search = partial(solve_all, limits=check_limits(limits, QUICK_NODES), imply=False)
        return run_study(StudyPlan(chosen, order_jobs(orderings, sets), extras, {}, search), setup)

    given = DEFAULT_STRATEGIES if strategies is None else strategies
    found = find_strategies(given, effort=effort, vegas=extras.vegas)
    # A store cannot hold a stray byte of a file's name.
    players = {name.encode(errors="backslashreplace").decode(): found[name] for name in found}
    unpaired = [name for name in ablation_players() if ablate and name not in players]
    players |= find_strategies(unpaired) if unpaired else {}
    terms: dict[str, Any] = {
        "seed": whole_number("seed", seed, 0, 2**64 - 1),
        "stock_known": bool(stock_known),
    }
    games = [
        Job(kind="play", rules=each, player=name, code=player.fingerprint, **terms)
        for each in sets
        for name, player in players.items()
    ]
    ceilings = [Job(kind="solve", rules=each) for each in sets if ceiling]
    unversioned = [name for name, player in players.items() if not player.resumable]
    for note in player_notes(players.values(), sets):
        notify(note)
    for name in unversioned if store is not None and not resume else ():
        notify(
            f"{name} has no version, so all its games are played anew. To go on with this "
            "run later, add --resume (in Python, resume=True)."
        )

    def work(run: StudyRun, stored: Sequence[StoredJob]) -> None:
        examined = {each: _bounded(limits, each, QUICK_NODES) for each in sets if losses}
        play_all(run, stored[: len(games)], players, examined)
        _solve_ceilings(run, stored[len(games) :], limits)

    in_python = not all(player.compiled for player in players.values())
    resumed = unversioned if resume else ()
    plan = StudyPlan(chosen, games + ceilings, extras, features, work, in_python, resumed, unpaired)
    return run_study(plan, setup)


def _solve_ceilings(run: StudyRun, stored: Sequence[StoredJob], limits: Limits) -> None:
    for within in dict.fromkeys(_bounded(limits, each.job.rules) for each in stored):
        solve_all(
            run, [each for each in stored if _bounded(limits, each.job.rules) == within], within
        )


def _bounded(limits: Limits, rules: Rules, nodes: int | None = None) -> Limits:
    """The caller's bound on a search, or else so many nodes, which on a clock are few."""
    return check_limits(limits, CLOCK_NODES if rules.clock else nodes)
