"""What to do next, for a player who cannot see every card, and the chances of winning."""

from collections.abc import Iterable
from dataclasses import replace

from solver.advice.budget import Progress, is_late, prepare
from solver.advice.certain_loss import cause_of_loss, quick_proof
from solver.advice.guide.fewest_taps import PlanChoice
from solver.advice.guide.wording import UNLIKELY, UNLIKELY_IN_VEGAS, WON
from solver.advice.real_game import GameRecord
from solver.advice.results import Chance, Hint, Option, in_words, undo_in_words
from solver.advice.without_undo import ExpertHint
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Layout, Observation, Position, rules_of
from solver.game.rules import Rules
from solver.game.values import Switch
from solver.search.blockers import blocking_cards
from solver.search.explain.cause import Cause
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter

_SMALL_CHANCE = 0.05  # For the top of the interval.
_NO_CHANCE = Chance(estimate=0.0, low=0.0, high=0.0, samples=0)
_UNSETTLED = (
    "Not settled: the search stopped before it found a plan, or a proof that there is none."
)
_LOST_SINCE_ENTERED = (
    "The game is certainly lost from the position at which it was entered, but the deal itself may "
    "be winnable. Undo further in your game, or restart the deal, and enter that position."
)


def hint(
    layout: Observation | Position,
    *,
    moves: Iterable[Move | str] | str = (),
    undo: bool = False,
    rules: Rules | None = None,
    vegas: bool = False,
    effort: int | None = None,
    seed: int = 0,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress | None = None,
) -> Hint:
    """Advise on what to do next. Following the plans always ends, in a win or a proved loss.

    Args:
        layout: The position from which `moves` were made, with every card learnt so far in its
            place, face down or not. If that is every card, the plan is a win, where there is one.
        moves: The moves that stand. A bad one raises `InvalidMoveError` or `IllegalMoveError`.
        undo: Whether those may be taken back. Then every game that can be won is won.
        rules: By default the layout's own. A clock is the time that was left before `moves`. The
            chance of being winnable ignores it.
        vegas: Without `undo`, play for the most cards home on average, and not for the win. The
            passes are still those of `rules`.
        effort: Nodes of looking ahead. It also sets how many samples the chances rest on.
        seed: The source of all chance.
        limits: The time is for the whole hint, and the nodes for each proof. With neither, it has
            three seconds, and more in step with an effort above the default.
        progress: Called with the seconds so far, many times a second. It may raise to stop.
    """
    if not isinstance(layout, Layout):
        given = type(layout).__name__
        raise InvalidDealError(f"a hint needs an Observation or a Position, not {given}")
    if layout.waste and layout.waste[-1] is None:
        raise InvalidDealError("the waste's top card is face up, so it cannot be unknown")
    rules = rules_of(layout, rules)
    meter, effort, seed = prepare(rules, limits, effort, seed, progress)
    record = GameRecord(layout, rules, moves)
    now, undo = record.now, Switch().check("undo", undo)
    vegas = Switch().check("vegas", vegas) and not undo
    if now.is_won:
        sure = Chance(estimate=1.0, low=1.0, high=1.0, samples=1)
        return replace(_advising(None, sure, meter), status="won", text=WON)
    if not undo:
        record = GameRecord(now, record.rules_now)
    cause = quick_proof(record, meter)
    if not undo:
        advice = ExpertHint(record, meter, effort, seed, vegas).advise(is_lost=bool(cause))
    elif cause:
        advice = _lost(meter)
    else:
        advice = _with_undo(record, meter, effort, seed)
    if advice.certainly_lost:
        cause = cause or cause_of_loss(record, meter)
        return replace(_with_cause(advice, record, cause, undo), seconds=meter.seconds)
    if advice.limit and not advice.plan and not vegas:
        guess = f" The expert would play this: {advice.text}" * bool(advice.move)
        advice = replace(advice, text=_UNSETTLED + guess)
    if advice.winnable.high < _SMALL_CHANCE:
        counsel = UNLIKELY_IN_VEGAS if vegas else UNLIKELY
        return replace(advice, text=f"{advice.text} {counsel}", unlikely=True)
    return advice


def _advising(option: Option | None, winnable: Chance, meter: Meter) -> Hint:
    return Hint(
        status="move" if option else "no useful move",
        move=option.moves[0] if option else None,
        text=option.text if option else "",
        options=(option,) if option else (),
        winnable=winnable,
        expert_wins=winnable,
        certainly_lost=False,
        nodes=meter.nodes,
        seconds=meter.seconds,
        limit=None,
    )


def _lost(meter: Meter) -> Hint:
    return replace(_advising(None, _NO_CHANCE, meter), certainly_lost=True)


def _with_cause(advice: Hint, record: GameRecord, cause: Cause, undo: bool) -> Hint:
    """Advice on a game that is proved lost. It may still have a move, as cards home may score."""
    none = replace(_NO_CHANCE, samples=advice.winnable.samples)
    since_entered = undo and record.is_under_way
    opening = f"The game is certainly lost{' from here' * record.is_under_way}."
    playing_on = f"If you play on: {advice.text}" if advice.move else advice.text
    lines = _LOST_SINCE_ENTERED if since_entered else opening, cause.text, playing_on
    return replace(
        advice,
        text="\n".join(filter(None, lines)),
        winnable=none,
        expert_wins=none,
        unlikely=True,
        blockers=blocking_cards(record.start, record.rules),
        cause=cause.text,
        cause_cards=cause.cards,
        lost_since_entered=since_entered,
    )


def _with_undo(record: GameRecord, meter: Meter, effort: int, seed: int) -> Hint:
    choice = PlanChoice(record, meter, effort, seed)
    try:
        plan = choice.choose()
    except LimitReached as reached:
        here = GameRecord(record.now, record.rules_now)
        guess = ExpertHint(here, meter, effort, seed, vegas=False).guess()
        return replace(_advising(guess, choice.winnable, meter), limit=reached.limit)
    if plan is None:
        return _lost(meter)
    undone = record.moves[plan.point :]
    words = in_words(record.at(plan.point).now, plan.moves, record.rules)
    return replace(
        _advising(Option(moves=plan.moves, text=words, cost=0.0), choice.winnable, meter),
        text=f"{undo_in_words(undone)} Then: {words}" if undone else words,
        undo=len(undone),
        plan=plan.moves,
        limit="timeout" if is_late(meter) else None,
    )
