"""What to do next, for a player who cannot see every card, and the chances of winning."""

from collections.abc import Iterable
from dataclasses import replace

from solver.advice.guide.fewest_taps import PlanChoice
from solver.advice.real_game import GameRecord
from solver.advice.results import (
    Chance,
    Hint,
    HintStatus,
    Option,
    check_options,
    in_words,
    is_late,
    undo_in_words,
    with_nodes,
)
from solver.advice.samples import Samples
from solver.advice.without_undo import ExpertHint
from solver.engine.cards import CODES
from solver.engine.state import encode
from solver.game.cards import PACK, Card
from solver.game.errors import InvalidDealError
from solver.game.moves import Move
from solver.game.position import Layout, Observation, Position, rules_of
from solver.game.rules import Rules
from solver.game.values import Switch
from solver.search.blockers import blocking_cards
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prover import LOST, Prover
from solver.search.result import Result, count_moves, details

_RELAXED_NODES = 10_000  # For the proof that the known cards alone lose.
_UNLIKELY = 0.05  # For the top of the interval.
_NO_CHANCE = Chance(estimate=0.0, low=0.0, high=0.0, samples=0)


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
) -> Hint:
    """Advise on what to do next. Following the plans always ends, in a win or a proved loss.

    Args:
        layout: The position from which `moves` were made, with every card learnt so far in its
            place, face down or not. If that is every card, the plan is a win, where there is one.
        moves: The moves that stand. A bad one raises `InvalidMoveError` or `IllegalMoveError`.
        undo: Whether those may be taken back. Then every game that can be won is won.
        rules: By default those of a strategy's observation, or else `Rules()`. A clock is the time
            that was left before `moves`. The chance of being winnable ignores it.
        vegas: Without `undo`, play for the most cards home on average, and not for the win. The
            passes are still those of `rules`.
        effort: Nodes of looking ahead. It also sets how many samples the chances rest on.
        seed: The source of all chance.
        limits: They bound the samples and each proof, and so widen the intervals.
    """
    if not isinstance(layout, Layout):
        given = type(layout).__name__
        raise InvalidDealError(f"a hint needs an Observation or a Position, not {given}")
    if layout.waste and layout.waste[-1] is None:
        raise InvalidDealError("the waste's top card is face up, so it cannot be unknown")
    rules = rules_of(layout, rules)
    effort, seed = check_options(rules, limits, effort, seed)
    record, meter = GameRecord(layout, rules, moves), Meter(limits)
    now, undo = record.now, Switch().check("undo", undo)
    vegas = Switch().check("vegas", vegas) and not undo
    if now.is_won:
        sure = Chance(estimate=1.0, low=1.0, high=1.0, samples=1)
        return _without_move("won", "Every card is home: the game is won.", sure, meter)
    if not undo:
        record = GameRecord(now, record.rules_now)
    cause, blockers = _plain_loss(record, meter)
    if not undo:
        advice = ExpertHint(record, meter, effort, seed, vegas).advise(is_lost=bool(cause))
    elif cause:
        advice = _without_move("no useful move", "", _NO_CHANCE, meter)
    else:
        advice = _with_undo(record, meter, effort, seed)
    if advice.certainly_lost:
        return _as_lost(advice, cause, blockers)
    if advice.winnable.high < _UNLIKELY:
        counsel = ", but each card home still scores" if vegas else ": you may stop"
        text = f"{advice.text} A win is now very unlikely{counsel}."
        return replace(advice, text=text, unlikely=True)
    return advice


def _without_move(status: HintStatus, text: str, winnable: Chance, meter: Meter) -> Hint:
    return Hint(
        status=status,
        move=None,
        text=text,
        options=(),
        winnable=winnable,
        expert_wins=winnable,
        certainly_lost=winnable.high == 0,
        nodes=meter.nodes,
        seconds=meter.seconds,
        limit=None,
    )


def _plain_loss(record: GameRecord, meter: Meter) -> tuple[str, tuple[Card, ...]]:
    """Why the known cards alone lose the game from its start, if that is quickly proved.

    Also any cards that block each other.
    """
    start, rules = record.start, record.rules
    if blockers := blocking_cards(start, rules):
        (cause,) = details(Result(verdict="unwinnable", blockers=blockers), rules)
        return cause, blockers
    allowed, needed = rules.max_moves, len(PACK) - start.cards_home
    if allowed is not None and allowed < needed:
        return f"The clock allows {count_moves(allowed)}, and a win takes at least {needed}.", ()
    if unseen := record.unseen:
        state = next(Samples(encode(start, rules), 1, 0).batches())
        limits = with_nodes(meter.limits, _RELAXED_NODES)
        prover = Prover(replace(rules, clock=None), limits, defer_compiling=True)
        free = sum(1 << CODES[card] for card in unseen)
        proofs = prover.prove_relaxed(state, free)
        meter.nodes += int(proofs.nodes[0])
        if proofs.verdicts[0] == LOST:
            return "No line would win even if every unseen card were at hand.", ()
    return "", ()


def _as_lost(advice: Hint, cause: str, blockers: tuple[Card, ...]) -> Hint:
    """Advice on a game that is proved lost. It may still have a move, as cards home may score."""
    none = replace(_NO_CHANCE, samples=advice.winnable.samples)
    parts = "The game is certainly lost.", cause, advice.move and "If you play on:", advice.text
    text = " ".join(filter(None, parts))
    return replace(
        advice, text=text, winnable=none, expert_wins=none, unlikely=True, blockers=blockers
    )


def _with_undo(record: GameRecord, meter: Meter, effort: int, seed: int) -> Hint:
    choice = PlanChoice(record, meter, effort, seed)
    try:
        way = choice.choose()
    except LimitReached as reached:
        text = "The search reached a limit before it found a plan, or a proof that there is none."
        advice = _without_move("no useful move", text, choice.winnable, meter)
        return replace(advice, limit=reached.limit)
    if way is None:
        text = "No line wins from any point of it, whatever cards are still unseen."
        return _without_move("no useful move", text, _NO_CHANCE, meter)
    undone = record.moves[way.point :]
    record.undo(len(undone))
    words = in_words(record.now, way.moves, record.rules)
    text = f"{undo_in_words(undone)} Then: {words}" if undone else words
    return replace(
        _without_move("move", text, choice.winnable, meter),
        undo=len(undone),
        move=way.moves[0],
        plan=way.moves,
        options=(Option(moves=way.moves, text=words, cost=0.0),),
        limit="timeout" if is_late(meter) else None,
    )
