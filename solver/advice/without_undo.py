"""The hint for a player who cannot undo: the expert's move, its rivals, and two chances."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solver.advice.budget import is_late, solve_within, time_left, with_nodes
from solver.advice.chances import chance_from
from solver.advice.guide.fewest_taps import PlanChoice
from solver.advice.real_game import GameRecord, as_plan
from solver.advice.results import Chance, Hint, HintStatus, Option, in_words
from solver.engine.moves import decode_move, encode_line, play
from solver.engine.samples import Samples
from solver.engine.state import RECYCLES, UNLIMITED, State, decode_observation, encode
from solver.formats.words import describe, narrate
from solver.game.errors import IllegalMoveError
from solver.game.moves import Move
from solver.game.position import Observation, Position
from solver.game.replay import replay
from solver.players.expert.choices import RatedLine, aim, rank_choices
from solver.players.expert.planner import Decision, Planner, Reason
from solver.players.expert.route import unseen_slots
from solver.search.limits import Limit, LimitReached, Meter
from solver.search.prover import LOST, OPEN, WON, Prover

_FEWEST_SAMPLES, _NODES_A_SAMPLE = 100, 25  # A sample for each 25 nodes of effort,
_SAMPLE_NODES, _EFFORTS_A_PROOF = 2000, 5  # whose proof may take this, and five times the effort.
_KNOWN_NODES = 500_000  # For each proof when every card is known.

_REASONS = {
    Reason.SAFE: "{card} can safely go home: no card needs it in a column.",
    Reason.FINISH: "Every card is face up, and the game is as good as won.",
    Reason.FREE_LOOK: "Going through the stock costs nothing: note its cards before you choose.",
}
_ENDINGS: dict[HintStatus, str] = {
    "no passes left": "No passes are left, and without one no move leads to a new card or a win.",
    "no useful move": "No useful move is left: none leads to a new card or a win.",
}


class ExpertHint:
    """One hint, on the start of a record without moves."""

    def __init__(
        self, record: GameRecord, meter: Meter, effort: int, seed: int, vegas: bool
    ) -> None:
        self.record, self.meter, self.effort, self.seed = record, meter, effort, seed
        self.layout, self.rules = record.start, record.rules
        self.view = encode(self.layout, self.rules)
        self.expert = Planner(self.rules, effort, for_score=vegas)
        self.samples = Samples(self.view, max(effort // _NODES_A_SAMPLE, _FEWEST_SAMPLES), seed)
        # Proofs can guide the move if every card is known, but they take no account of a clock.
        self.is_known = not record.unseen and self.rules.clock is None
        nodes = (_KNOWN_NODES if self.is_known else _SAMPLE_NODES) + _EFFORTS_A_PROOF * effort
        self.prover = Prover(replace(self.rules, clock=None), with_nodes(meter.limits, nodes))
        self.has_win = False  # Whether every card is known and a win is proved.
        self.limit: Limit | None = None

    def advise(self, is_lost: bool) -> Hint:
        """The hint. A game that is known to be lost gets a move, but no plan."""
        decision = self.expert.decide(self.view, self.seed, steady=True)
        winnable, expert_wins = self._chances()
        self.has_win = self.is_known and winnable.low == 1
        if self.has_win:
            decision = self._keeping_the_win()
        is_lost |= winnable.high == 0 or (decision.reason == Reason.STUCK and winnable.low == 0)
        plan = None if is_lost else self._plan(decision)
        if plan and _decoded(decision.moves) != plan[: max(len(decision.moves), 1)]:
            step = narrate(self.layout, plan, rules=self.rules)[0]
            decision = Decision(Reason.PLAN, encode_line(self.view, step.moves).tolist())
        status = self._status(decision)
        options = self._options(decision) if status == "move" else ()
        return Hint(
            status=status,
            move=options[0].moves[0] if options else None,
            plan=plan or (),
            text=self._explain(decision.reason, options[0]) if options else _ENDINGS[status],
            options=options,
            winnable=winnable,
            expert_wins=expert_wins,
            certainly_lost=plan is None,
            nodes=self.meter.nodes + self.expert.nodes,
            seconds=self.meter.seconds,
            limit=self.limit,
        )

    def guess(self) -> Option | None:
        """The expert's own line, if it has one, with no proof and no sample."""
        decision = self.expert.decide(self.view, self.seed, steady=True)
        return self._option(decision.moves, 0) if self._status(decision) == "move" else None

    def _plan(self, decision: Decision) -> tuple[Move, ...] | None:
        """The expert's plan, or else any. Empty after a limit, and `None` if there is none.

        For the score, no other plan replaces a line of the expert's that stops short.
        """
        try:
            with suppress(IllegalMoveError):  # The expert gets stuck, or runs out of time.
                return as_plan(self.record, 0, self._playing_on(decision)).moves
            plan = PlanChoice(self.record, self.meter, self.effort, self.seed).choose()
            if plan and self.expert.for_score:
                return ()
        except LimitReached as reached:
            self.limit = self.limit or reached.limit
            return ()
        return plan.moves if plan else None

    def _playing_on(self, decision: Decision) -> Iterator[Move]:
        """A decision's moves, and then the expert's; or with every card known, a short win's."""
        if isinstance(self.layout, Position):
            if self.has_win:
                yield from (first := _decoded(decision.moves))
                after = replay(self.layout, first, rules=self.rules)
                yield from solve_within(self.meter, after, self.rules, time_left(self.meter)).moves
            return
        view, moves, met = self.view.copy(), decision.moves, set()
        while moves and (here := _position_key(view)) not in met:
            met.add(here)
            for move in moves:
                yield decode_move(move)
                play(view, move)
            self.meter.tick()
            moves = self.expert.decide(view, self.seed).moves

    def _chances(self) -> tuple[Chance, Chance]:
        """That the position is winnable, and that the expert wins it without looking ahead."""
        verdicts: list[int] = []
        wins = 0
        for states in self.samples.batches():
            found = self._prove(states)
            if not self.is_known:
                won = self.expert.play_out(states, unseen_slots(self.view))
                found[won & (found == OPEN)] = WON
                wins += int(won.sum())
            verdicts += found.tolist()
            if self._is_late():
                break
        won_count, lost, unsettled = map(verdicts.count, (WON, LOST, OPEN))
        winnable = chance_from(self.samples, won_count, lost, unsettled)
        if self.is_known and unsettled:
            self.limit = self.limit or "nodes"
        if self.is_known:
            return winnable, winnable
        return winnable, chance_from(self.samples, wins, len(verdicts) - wins)

    def _is_late(self) -> bool:
        if is_late(self.meter):
            self.limit = "timeout"
        return self.limit == "timeout"

    def _prove(self, states: State) -> NDArray[np.int8]:
        self.meter.tick()
        share = time_left(self.meter, 1 / len(states))
        self.prover.limits = replace(self.prover.limits, timeout=share.timeout)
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
        decision = self.expert.decide(self.view, self.seed, steady=True)
        unsettled = []
        for edge in decision.openings:
            route = self.expert.route(self.view)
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
        if decision.reason != Reason.STUCK or decision.moves:
            return "move"
        if self.view[RECYCLES] != 0 or not self.layout.waste:
            return "no useful move"
        unbound = self.view.copy()
        unbound[RECYCLES] = UNLIMITED
        would_help = self.expert.decide(unbound, self.seed).reason != Reason.STUCK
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
        if verdict == OPEN or (verdict == LOST and self.expert.for_score):
            return choice
        return choice._replace(worth=float(verdict == WON))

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
