"""Verdicts on a clock: a win must fit it, and a loss is a proof that none does."""

import numpy as np

from solver.engine.cards import Cards, decode_cards
from solver.engine.moves import RECYCLE, Moves, decode_line, encode_line
from solver.engine.state import State, decode, encode
from solver.game.position import Position
from solver.game.rules import Rules
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prove.prover import LOST, OPEN, WON, Progress, Proof, Proofs, Prover
from solver.search.prove.tuning import DEFAULT_TUNING, Tuning
from solver.search.shorten.beam import LineSearch
from solver.search.shorten.goals import win_within

_NO_LINE: Moves = np.zeros(0, np.int16)


class ClockProver:
    """A `Prover` for rules that have a clock. Each thread needs its own."""

    def __init__(
        self, rules: Rules, limits: Limits = DEFAULT_LIMITS, tuning: Tuning = DEFAULT_TUNING
    ) -> None:
        self.rules, self.limits = rules, limits
        self._prover = Prover(rules, limits, tuning)

    def prove(self, state: State, progress: Progress | None = None) -> Proof:
        """Settle an engine state that carries this prover's rules."""
        return self._prove(state, True, progress)

    def prove_deals(
        self, deals: Cards, lines: bool = False, progress: Progress | None = None
    ) -> Proofs:
        """Settle fresh deals, given as rows of 52 cards. The limits hold for each one."""
        verdicts = np.zeros(len(deals), np.int8)
        nodes, times = np.zeros((2, len(deals)), np.int64)
        found = []
        for row, deal in enumerate(deals):
            timer = Meter(self.limits)
            state = encode(Position.from_cards(decode_cards(deal)), self.rules)
            verdicts[row], nodes[row], _, line = self._prove(state, lines, progress)
            times[row] = round(timer.seconds * 1e9)
            found.append(line)
            if progress:
                progress(int(nodes[row]))
        return Proofs(verdicts, nodes, times, found if lines else None)

    def _prove(self, state: State, want_line: bool, progress: Progress | None) -> Proof:
        meter: Meter = Meter(self.limits, lambda: progress and progress(meter.nodes))
        proof = self._prover.prove(state, progress)
        max_moves = self.rules.max_moves
        fits = max_moves is not None and np.count_nonzero(proof.line != RECYCLE) <= max_moves
        if proof.verdict == LOST or (proof.verdict == WON and fits) or max_moves is None:
            return proof
        meter.nodes = proof.nodes
        known = tuple(decode_line(proof.line)) if proof.verdict == WON else None
        try:
            win = win_within(LineSearch(decode(state), self.rules), meter, max_moves, known)
        except LimitReached as reached:
            return Proof(OPEN, meter.nodes, reached.limit, _NO_LINE)
        if win is None:
            return Proof(LOST, meter.nodes, None, _NO_LINE)
        return Proof(WON, meter.nodes, None, encode_line(state, win) if want_line else _NO_LINE)
