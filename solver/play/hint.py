"""What to do next, for a player who cannot see every card, and the chances of winning."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solver.engine.cards import CODES
from solver.engine.moves import decode_move, encode_line, play
from solver.engine.state import RECYCLES, UNLIMITED, State, decode_observation, encode
from solver.formats.words import describe, narrate
from solver.game.cards import PACK, Card
from solver.game.errors import IllegalMoveError, InvalidDealError
from solver.game.moves import Move
from solver.game.position import Layout, Observation, Position, rules_of
from solver.game.replay import replay
from solver.game.rules import Rules
from solver.game.values import Switch
from solver.play.advice import (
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
from solver.play.expert.planner import Decision, Reason
from solver.play.expert.policy import ExpertPolicy, RatedLine, aim, rank_choices
from solver.play.expert.route import Route, unseen_slots
from solver.play.plan_choice import PlanChoice
from solver.play.record import GameRecord, as_plan
from solver.play.samples import Samples
from solver.search.limits import DEFAULT_LIMITS, Limit, LimitReached, Limits, Meter
from solver.search.prove.blockers import blocking_cards
from solver.search.prove.prover import LOST, OPEN, WON, Prover
from solver.search.result import Result, count_moves, details
from solver.search.solve import solve

_FEWEST_SAMPLES, _NODES_A_SAMPLE = 100, 25  # A sample for each 25 nodes of effort,
_SAMPLE_NODES, _EFFORTS_A_PROOF = 2000, 5  # whose proof may take this, and five times the effort.
_KNOWN_NODES = 500_000  # For each proof when every card is known.
_RELAXED_NODES = 10_000  # For the proof that the known cards alone lose.
_UNLIKELY = 0.05  # For the top of the interval.

_REASONS = {
    Reason.SAFE: "{card} can safely go home: no card needs it in a column.",
    Reason.FINISH: "Every card is face up, and the game is as good as won.",
    Reason.FREE_LOOK: "Going through the stock costs nothing: note its cards before you choose.",
}
_ENDINGS: dict[HintStatus, str] = {
    "won": "Every card is home: the game is won.",
    "no passes left": "No passes are left, and without one no move leads to a new card or a win.",
    "no useful move": "No useful move is left: none leads to a new card or a win.",
}


def hint(
    layout: Observation | Position,
    *,
    moves: Iterable[Move | str] | str = (),
    undo: bool = False,
    rules: Rules | None = None,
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
    now = record.now
    if now.is_won:
        sure = Chance(estimate=1.0, low=1.0, high=1.0, samples=1)
        advice = _without_move("won", sure)
    elif Switch().check("undo", undo):
        advice = _with_undo(record, meter, effort, seed)
    else:
        advice = _ExpertAdvice(GameRecord(now, record.rules_now), meter, effort, seed).advise()
    is_unlikely = advice.winnable.high < _UNLIKELY
    if is_unlikely and not advice.certainly_lost:
        advice = replace(advice, text=f"{advice.text} A win is now very unlikely: you may stop.")
    return replace(advice, unlikely=is_unlikely, nodes=meter.nodes, seconds=meter.seconds)


def _without_move(status: HintStatus, winnable: Chance) -> Hint:
    return Hint(
        status=status,
        move=None,
        text=_ENDINGS.get(status, ""),
        options=(),
        winnable=winnable,
        expert_wins=winnable,
        certainly_lost=False,
        nodes=0,
        seconds=0.0,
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
        prover = Prover(replace(rules, clock=None), with_nodes(meter.limits, _RELAXED_NODES))
        free = sum(1 << CODES[card] for card in unseen)
        proofs = prover.prove_relaxed(state, free)
        meter.nodes += int(proofs.nodes[0])
        if proofs.verdicts[0] == LOST:
            return "No line would win even if every unseen card were at hand.", ()
    return "", ()


def _lost(advice: Hint, cause: str, blockers: tuple[Card, ...] = ()) -> Hint:
    """Advice on a game that is proved lost. It may still have a move, as cards home may score."""
    none = Chance(estimate=0.0, low=0.0, high=0.0, samples=advice.winnable.samples)
    text = f"The game is certainly lost. {cause}".rstrip()
    return replace(
        advice,
        text=f"{text} If you play on: {advice.text}" if advice.move else text,
        plan=(),
        winnable=none,
        expert_wins=none,
        certainly_lost=True,
        blockers=blockers,
    )


def _with_undo(record: GameRecord, meter: Meter, effort: int, seed: int) -> Hint:
    choice = PlanChoice(record, meter, effort, seed)
    cause, blockers = _plain_loss(record, meter)
    try:
        way = None if cause else choice.choose()
    except LimitReached as reached:
        text = "The search reached a limit before it found a plan, or a proof that there is none."
        advice = _without_move("no useful move", choice.winnable)
        return replace(advice, text=text, limit=reached.limit)
    if way is None:
        cause = cause or "No line wins from any point of it, whatever cards are still unseen."
        return _lost(_without_move("no useful move", choice.winnable), cause, blockers)
    undone = record.moves[way.point :]
    record.undo(len(undone))
    words = in_words(record.now, way.moves, record.rules)
    return replace(
        _without_move("move", choice.winnable),
        undo=len(undone),
        move=way.moves[0],
        plan=way.moves,
        text=f"{undo_in_words(undone)} Then: {words}" if undone else words,
        options=(Option(moves=way.moves, text=words, cost=0.0),),
        limit="timeout" if is_late(meter) else None,
    )


class _ExpertAdvice:
    """One hint for a player who cannot undo, on the start of a record without moves."""

    def __init__(self, record: GameRecord, meter: Meter, effort: int, seed: int) -> None:
        self.record, self.meter, self.effort, self.seed = record, meter, effort, seed
        self.layout, self.rules = record.start, record.rules
        self.view = encode(self.layout, self.rules)
        self.expert = ExpertPolicy(self.rules, effort)
        self.samples = Samples(self.view, max(effort // _NODES_A_SAMPLE, _FEWEST_SAMPLES), seed)
        # Proofs can guide the move if every card is known, but they take no account of a clock.
        self.is_known = not record.unseen and self.rules.clock is None
        nodes = (_KNOWN_NODES if self.is_known else _SAMPLE_NODES) + _EFFORTS_A_PROOF * effort
        self.prover = Prover(replace(self.rules, clock=None), with_nodes(meter.limits, nodes))
        self.has_win = False  # Whether every card is known and a win is proved.
        self.limit: Limit | None = None

    def advise(self) -> Hint:
        decision = self.expert.advise(self.view, self.seed)
        winnable, expert_wins = self._chances()
        self.has_win = self.is_known and winnable.low == 1
        if self.has_win:
            decision = self._keeping_the_win()
        cause, blockers = _plain_loss(self.record, self.meter)
        is_stuck = decision.reason == Reason.STUCK and not winnable.low
        plan = None if cause or is_stuck or winnable.high == 0 else self._plan(decision)
        if plan and not (
            decision.moves and plan[: len(decision.moves)] == _decoded(decision.moves)
        ):
            step = narrate(self.layout, plan, rules=self.rules)[0]
            decision = Decision(Reason.PLAN, encode_line(self.view, step.moves).tolist())
        advice = _without_move(self._status(decision), winnable)
        if advice.status == "move":
            options = self._options(decision)
            text = self._explain(decision.reason, options[0])
            advice = replace(advice, move=options[0].moves[0], text=text, options=options)
        self.meter.nodes += self.expert.nodes
        advice = replace(advice, plan=plan or (), expert_wins=expert_wins, limit=self.limit)
        if plan is None:
            return _lost(advice, cause or ("" if advice.move else advice.text), blockers)
        return advice

    def _plan(self, decision: Decision) -> tuple[Move, ...] | None:
        """The expert's plan, or else any. Empty after a limit, and `None` if there is none."""
        limits = with_nodes(self.meter.limits, _KNOWN_NODES + _EFFORTS_A_PROOF * self.effort)
        self.meter.limits = limits
        try:
            with suppress(IllegalMoveError):  # The expert gets stuck, or runs out of time.
                return as_plan(self.record, 0, self._playing_on(decision)).moves
            way = PlanChoice(self.record, self.meter, self.effort, self.seed).choose()
        except LimitReached as reached:
            self.limit = self.limit or reached.limit
            return ()
        return way.moves if way else None

    def _playing_on(self, decision: Decision) -> Iterator[Move]:
        """A decision's moves, and then the expert's; or with every card known, a short win's."""
        if not self.record.unseen:
            if self.has_win:
                yield from (first := _decoded(decision.moves))
                after = replay(self.layout, first, rules=self.rules)  # type: ignore[arg-type]
                yield from solve(after, rules=self.rules, limits=self.meter.limits).moves
            return
        view, moves, met = self.view.copy(), decision.moves, set()
        while moves and (here := _position_key(view)) not in met:
            met.add(here)
            for move in moves:
                yield decode_move(move)
                play(view, move)
            self.meter.tick()
            moves = self.expert.advise(view, self.seed).moves

    def _chances(self) -> tuple[Chance, Chance]:
        """That the position is winnable, and that the expert wins it."""
        verdicts: list[int] = []
        wins = 0
        for states in self.samples.batches():
            found = self._prove(states)
            if not self.is_known:
                won = self.expert.play_out(self.view, states, unseen_slots(self.view))
                found[won & (found == OPEN)] = WON
                wins += int(won.sum())
            verdicts += found.tolist()
            if self._is_late():
                break
        won_count, lost, unsettled = map(verdicts.count, (WON, LOST, OPEN))
        winnable = self.samples.chance(won_count, lost, unsettled)
        if self.is_known and unsettled:
            self.limit = self.limit or "nodes"
        if self.is_known:
            return winnable, winnable
        return winnable, self.samples.chance(wins, len(verdicts) - wins)

    def _is_late(self) -> bool:
        if is_late(self.meter):
            self.limit = "timeout"
        return self.limit == "timeout"

    def _prove(self, states: State) -> NDArray[np.int8]:
        self.meter.tick()
        proofs = self.prover.prove_states(states)
        self.meter.nodes += int(proofs.nodes.sum())
        return proofs.verdicts

    def _verdict_after(self, moves: Sequence[int]) -> int:
        state = self.view.copy()
        for move in moves:
            play(state, move)
        return OPEN if self._is_late() else int(self._prove(state[None])[0])

    def _keeping_the_win(self) -> Decision:
        """The most promising first edge of a plan that is proved to keep the win."""
        decision = self.expert.planner.decide(self.view, self.seed, steady=True)
        unsettled = []
        for edge in decision.openings:
            route = Route(self.expert.planner.work, self.view)
            route.make(edge)
            verdict = self._verdict_after(route.moves)
            if verdict == WON:
                return decision._replace(moves=route.moves)
            if verdict == OPEN:
                unsettled.append(route.moves)
        if not unsettled:
            return decision
        self.limit = self.limit or "nodes"
        return decision._replace(moves=unsettled[0])

    def _status(self, decision: Decision) -> HintStatus:
        if self.rules.max_moves == 0:
            return "no useful move"
        if decision.reason != Reason.STUCK:
            return "move"
        if self.view[RECYCLES] != 0 or not self.layout.waste:
            return "no useful move"
        unbound = self.view.copy()
        unbound[RECYCLES] = UNLIMITED
        would_help = self.expert.planner.decide(unbound, self.seed).reason != Reason.STUCK
        return "no passes left" if would_help or not self.layout.stock else "no useful move"

    def _options(self, decision: Decision) -> tuple[Option, ...]:
        best = decision.moves
        choices = rank_choices(self.expert, self.view, self.seed)
        if self.has_win:
            choices = sorted(map(self._proved, choices), key=lambda choice: -choice.worth)
        others = [choice for choice in choices if aim(choice.moves) != aim(best)]
        first = [choice for choice in choices if choice not in others] or choices
        ranked = (self._option(c.moves, max(first[0].worth - c.worth, 0)) for c in others)
        return self._option(best, 0), *ranked

    def _proved(self, choice: RatedLine) -> RatedLine:
        verdict = self._verdict_after(choice.moves)
        return choice if verdict == OPEN else choice._replace(worth=float(verdict == WON))

    def _option(self, codes: Sequence[int], cost: float) -> Option:
        moves = _decoded(codes)
        text = in_words(self.layout, moves, self.rules)
        return Option(moves=moves, text=text, cost=round(float(cost), 4))

    def _explain(self, reason: Reason, best: Option) -> str:
        move, last = best.moves[0], best.moves[-1]
        words = describe(self.layout, move, rules=self.rules)
        if move.kind == "recycle":
            words += ", to turn the stock again"
        text = f"{words}. The plan: {best.text}" if len(best.moves) > 1 else best.text
        if reason in _REASONS:
            text += " " + _REASONS[reason].format(card=last.card and last.card.symbol)
        return text


def _decoded(codes: Iterable[int]) -> tuple[Move, ...]:
    return tuple(map(decode_move, codes))


def _position_key(view: State) -> tuple[Observation, int]:
    return replace(decode_observation(view), recycles=0), int(view[RECYCLES])
