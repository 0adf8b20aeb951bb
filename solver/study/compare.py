"""Compare strategies in play, or move orders in the search, on the same deals."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import solver
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.game.values import whole_number
from solver.players.strategies import Specs, find_strategies
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.tuning import ORDERS, Tuning
from solver.study.deals import Deals, DealsLike, RulesLike, find_deals
from solver.study.errors import notify
from solver.study.jobs import Budget, Extras, Job
from solver.study.playing import PlayWork, player_notes
from solver.study.results import Findings, Study
from solver.study.run import StudyPlan, check_limits, run_study
from solver.study.runner import StudyRun, sweep
from solver.study.solving import QUICK_NODES, solve_all
from solver.study.store import Store, StoredJob
from solver.study.summary import ablation_players, sum_games, sum_orders
from solver.study.workers import open_pool

DEFAULT_STRATEGIES = ("greedy", "tips")
# Unless limits are given. Near the shortest win, one deal on a clock can take minutes to settle.
CLOCK_CEILING_NODES = 20_000

Weights = Mapping[str, int]
Orderings = bool | str | Iterable[str] | Mapping[str, str | Weights]


class GameOptions(NamedTuple):
    """How the games of a comparison are played, and what is measured beside them."""

    stock_known: bool = False
    seed: int = 0
    effort: int | None = None
    ceiling: bool = True
    ablate: bool = False
    vegas: bool = False
    resume: bool = False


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
    orderings: Orderings = False,
    limits: Limits = DEFAULT_LIMITS,
    store: str | os.PathLike[str] | None = None,
    resume: bool = False,
    workers: int | None = None,
    executor: Any = None,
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
        orderings: Compare move orders inside the solver instead: `True` for the built-in ones,
            their names, or a mapping from names to `{feature: weight}`. The first is the baseline.
        resume: Vouch that your strategies without a version still play as they did, so that
            their latest games in the store are kept.

    The other arguments are those of `rate`.
    """
    chosen = find_deals(deals)
    sets = chosen.rule_sets(rules, vegas)
    vegas = bool(vegas) or chosen.states_vegas
    options = GameOptions(stock_known, seed, effort, ceiling, ablate, vegas, resume)
    plan = plan_compare(chosen, strategies, orderings, sets, limits, options)
    for note in plan.notes:
        notify(note)
    return run_study(plan, open_pool(workers, executor), store, progress=progress)


def plan_compare(
    deals: Deals,
    strategies: Specs | None,
    orderings: Orderings,
    rules: Sequence[Rules],
    limits: Limits,
    options: GameOptions,
) -> StudyPlan:
    check_limits(limits)
    if orderings is False:
        strategies = DEFAULT_STRATEGIES if strategies is None else strategies
        return _plan_games(deals, strategies, rules, limits, options)
    if (
        strategies is not None
        or options._replace(ceiling=True, vegas=False, resume=False) != GameOptions()
    ):
        raise InvalidOptionError(
            "orderings are compared inside the solver, so they take no strategy, "
            "ablation, effort, seed or known stock"
        )
    work = partial(solve_all, limits=check_limits(limits, QUICK_NODES), verify=False, imply=False)
    return StudyPlan(deals, order_jobs(orderings, rules), work, sum_orders, Extras())


def _plan_games(
    deals: Deals, given: Specs, rules: Sequence[Rules], limits: Limits, options: GameOptions
) -> StudyPlan:
    players = find_strategies(given, effort=options.effort, vegas=options.vegas)
    unpaired = [name for name in ablation_players() if options.ablate and name not in players]
    players |= find_strategies(unpaired) if unpaired else {}
    seed, known = whole_number("seed", options.seed, 0, 2**64 - 1), bool(options.stock_known)
    games = [
        Job(
            kind="play",
            rules=each,
            player=name,
            code=player.fingerprint,
            seed=seed,
            stock_known=known,
        )
        for each in rules
        for name, player in players.items()
    ]
    unversioned = [name for name, player in players.items() if not player.resumable]
    ceilings = [Job(kind="solve", rules=each) for each in rules if options.ceiling]

    def work(run: StudyRun, stored: Sequence[StoredJob]) -> None:
        if run.store.path is not None and not options.resume:
            for name in unversioned:
                notify(
                    f"{name} has no version, so all its games are played anew. To go on with this "
                    "run later, add --resume (in Python, resume=True)."
                )
        by_name = isinstance(run.pool.executor, ProcessPoolExecutor)
        playing = PlayWork(
            jobs=tuple(games),
            strategies=tuple(
                (by_name and players[job.player].spec) or players[job.player] for job in games
            ),
            budget=run.store.budget_key(Budget(DEFAULT_LIMITS, solver.__version__)),
        )
        sweep(run, stored[: len(games)], playing)
        _solve_ceilings(run, stored[len(games) :], limits)

    def sum_up(store: Store, stored: Sequence[StoredJob]) -> Findings:
        return sum_games(store, stored[: len(games)], stored[len(games) :], unpaired)

    in_python = not all(player.compiled for player in players.values())
    return StudyPlan(
        deals,
        [*games, *ceilings],
        work,
        sum_up,
        Extras(options.vegas),
        in_python,
        player_notes(players.values(), rules),
        unversioned if options.resume else (),
    )


def _solve_ceilings(run: StudyRun, stored: Sequence[StoredJob], limits: Limits) -> None:
    for timed, within in ((False, limits), (True, check_limits(limits, CLOCK_CEILING_NODES))):
        if jobs := [each for each in stored if bool(each.job.rules.clock) == timed]:
            solve_all(run, jobs, within, verify=False, imply=True)


def order_jobs(given: Orderings, rules: Sequence[Rules]) -> list[Job]:
    """Each order with restarts on and off. One order alone is compared with the default."""
    orders = _read_orders(given)
    if len(orders) == 1:
        orders = {"default": ORDERS["default"]} | orders
    return [
        Job(kind="order", rules=each, player=name, code=_code(weights), restarts=restarts)
        for each in rules
        for restarts in (True, False)
        for name, weights in orders.items()
    ]


def _read_orders(given: Orderings) -> dict[str, Weights]:
    if given is True:
        return dict(ORDERS)
    if isinstance(given, Mapping):
        orders = {str(name): _weights(order) for name, order in given.items()}
    elif isinstance(given, Iterable):
        specs = [given] if isinstance(given, str) else given
        orders = {str(spec): _weights(spec) for spec in specs}
    else:
        orders = {}
    if not orders:
        raise InvalidOptionError(f"orderings must be True, names or named weights, not {given!r}")
    return orders


def _weights(order: object) -> Weights:
    """From a mapping, a built-in name, or text such as `depth=3,stock=-1`."""
    if isinstance(order, Mapping):
        return order
    if isinstance(order, str) and order in ORDERS:
        return ORDERS[order]
    try:
        terms = [term.split("=") for term in str(order).split(",")]
        return {feature.strip(): int(weight) for feature, weight in terms}
    except ValueError:
        raise InvalidOptionError(
            f"{order!r} is no move order: use {', '.join(ORDERS)}, "
            "or whole weights as in FEATURE=3,FEATURE=-1"
        ) from None


def _code(weights: Weights) -> str:
    return json.dumps(dict(Tuning(order=weights).order), sort_keys=True)
