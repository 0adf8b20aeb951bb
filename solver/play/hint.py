"""The best next move for a player who cannot see every card, and the chances of winning."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solver.engine.moves import decode_move, play
from solver.engine.state import RECYCLES, UNLIMITED, State, encode
from solver.formats.words import describe
from solver.game.cards import Card
from solver.game.errors import InvalidDealError
from solver.game.position import Layout, Observation, Position, all_cards, rules_of
from solver.game.rules import Rules
from solver.play.advice import Chance, Hint, HintStatus, Option, check_options, in_words
from solver.play.expert.planner import Decision, Reason
from solver.play.expert.policy import ExpertPolicy, RatedLine, aim, rank_choices
from solver.play.expert.route import Route, unseen_slots
from solver.play.samples import Samples
from solver.search.limits import DEFAULT_LIMITS, Limits
from solver.search.meter import Meter
from solver.search.prove.prover import LOST, OPEN, WON, Prover
from solver.search.result import Limit

_FEWEST_SAMPLES, _NODES_A_SAMPLE = 100, 25  # A sample for each 25 nodes of effort,
_SAMPLE_NODES, _EFFORTS_A_PROOF = 2000, 5  # whose proof may take this, and five times the effort.
_KNOWN_NODES = 500_000  # For each proof when every card is known.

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
    rules: Rules | None = None,
    effort: int | None = None,
    seed: int = 0,
    limits: Limits = DEFAULT_LIMITS,
) -> Hint:
    """Advise on the next move. Asking again after each move never leads round in a circle.

    Args:
        layout: What the player knows, with every stock card seen so far. If that is every card,
            the move is proved to keep the win, unless the hint names a `limit`.
        rules: By default those of a strategy's observation, or else `Rules()`. A clock is the time
            that is left. The chance of being winnable ignores it.
        effort: Nodes of looking ahead. It also sets how many samples the chances rest on.
        seed: The source of all chance.
        limits: They bound the samples and proofs, and so widen the intervals. A move always comes.
    """
    if not isinstance(layout, Layout):
        given = type(layout).__name__
        raise InvalidDealError(f"a hint needs an Observation or a Position, not {given}")
    if layout.waste and layout.waste[-1] is None:
        raise InvalidDealError("the waste's top card is face up, so it cannot be unknown")
    rules = rules_of(layout, rules)
    effort, seed = check_options(rules, limits, effort, seed)
    return _Adviser(layout, rules, effort, seed, limits).advise()


class _Adviser:
    """One call of `hint`."""

    def __init__(
        self, layout: Layout[Card | None], rules: Rules, effort: int, seed: int, limits: Limits
    ) -> None:
        self.meter = Meter(limits)
        self.layout, self.rules, self.seed = layout, rules, seed
        self.view = encode(layout, rules)
        self.expert = ExpertPolicy(rules, effort)
        self.samples = Samples(self.view, max(effort // _NODES_A_SAMPLE, _FEWEST_SAMPLES), seed)
        # Proofs can guide the move if every card is known, but they take no account of a clock.
        self.is_known = None not in all_cards(layout) and rules.clock is None
        nodes = (_KNOWN_NODES if self.is_known else _SAMPLE_NODES) + _EFFORTS_A_PROOF * effort
        limits = replace(limits, max_nodes=min(limits.max_nodes or nodes, nodes))
        self.prover = Prover(replace(rules, clock=None), limits)
        self.has_win = False  # Whether every card is known and a win is proved.
        self.limit: Limit | None = None

    def advise(self) -> Hint:
        decision = self.expert.advise(self.view, self.seed)
        winnable, expert_wins = self._chances(decision)
        self.has_win = self.is_known and winnable.low == 1
        if self.has_win:
            decision = self._keeping_the_win()
        status = self._status(decision)
        options = self._options(decision) if status == "move" else ()
        return Hint(
            status=status,
            move=options[0].moves[0] if options else None,
            text=self._explain(decision.reason, options[0]) if options else _ENDINGS[status],
            options=options,
            winnable=winnable,
            expert_wins=expert_wins,
            certainly_lost=winnable.high == 0,
            nodes=self.meter.nodes + self.expert.nodes,
            seconds=self.meter.seconds,
            limit=self.limit,
        )

    def _chances(self, decision: Decision) -> tuple[Chance, Chance]:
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
        if decision.reason == Reason.STUCK and not won_count:
            winnable = Chance(estimate=0.0, low=0.0, high=0.0, samples=len(verdicts))
        if self.is_known and unsettled:
            self.limit = self.limit or "nodes"
        if self.is_known or winnable.high == 0:
            return winnable, winnable
        return winnable, self.samples.chance(wins, len(verdicts) - wins)

    def _is_late(self) -> bool:
        timeout = self.meter.limits.timeout
        if timeout is not None and self.meter.seconds >= timeout:
            self.limit = "timeout"
        return self.limit == "timeout"

    def _prove(self, states: State) -> NDArray[np.int8]:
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
        if self.layout.is_won:
            return "won"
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
        moves = tuple(map(decode_move, codes))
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
