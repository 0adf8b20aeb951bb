"""Many deals at once, where moves or cards are counted: on a clock, and for the most cards home."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solver.engine.cards import PACK_SIZE, Cards, decode_cards
from solver.engine.moves import RECYCLE, Moves, decode_line, encode_line
from solver.engine.state import TALON_SIZE, WASTE_SIZE, State, cards_home, decode, encode
from solver.game.position import Position
from solver.game.rules import Rules
from solver.jit import Words
from solver.search.clock import no_win_fits
from solver.search.limits import DEFAULT_LIMITS, LimitReached, Limits, Meter
from solver.search.prover import LOST, OPEN, WON, Progress, Proof, Proofs, Prover
from solver.search.shorten import goals
from solver.search.shorten.beam import LineSearch
from solver.search.tuning import DEFAULT_TUNING, Search, Tuning

_NO_LINE: Moves = np.zeros(0, np.int16)
_FEW_PASSES_BEAMS = (256,)  # With up to three passes, a proof takes no longer than wider ones.


class ClockProver:
    """A `Prover` for rules that have a clock. Each thread needs its own.

    A win must fit the clock, and a loss is a proof that none does.
    """

    def __init__(
        self,
        rules: Rules,
        limits: Limits = DEFAULT_LIMITS,
        tuning: Tuning = DEFAULT_TUNING,
        *,
        search: Search | None = None,
    ) -> None:
        self.rules, self.limits = rules, limits
        self._prover = Prover(rules, limits, tuning, search=search)

    def prove(self, state: State, progress: Progress | None = None) -> Proof:
        """Settle an engine state that carries this prover's rules."""
        return self._prove(state, _meter(self.limits, progress), True, progress)

    def prove_deals(
        self, deals: Cards, lines: bool = False, progress: Progress | None = None
    ) -> Proofs:
        """Settle fresh deals, given as rows of 52 cards. The limits hold for each one."""
        verdicts, found = np.zeros(len(deals), np.int8), []
        effort = np.zeros((2, len(deals)), np.int64)
        for row, position, meter in _metered(deals, self.limits, progress, effort):
            proof = self._prove(encode(position, self.rules), meter, lines, progress)
            verdicts[row] = proof.verdict
            found.append(proof.line)
        return Proofs(verdicts, effort[0], effort[1], found if lines else None)

    def _prove(
        self, state: State, meter: Meter, want_line: bool, progress: Progress | None
    ) -> Proof:
        stock = int(state[TALON_SIZE] - state[WASTE_SIZE])
        if no_win_fits(self.rules, cards_home(state), stock):
            return Proof(LOST, 0, None, _NO_LINE)
        proof, max_moves = self._prover.prove(state, progress), self.rules.max_moves
        meter.nodes = proof.nodes
        if proof.verdict == LOST or max_moves is None:
            return proof
        if proof.verdict == WON and np.count_nonzero(proof.line != RECYCLE) <= max_moves:
            return proof
        known = tuple(decode_line(proof.line)) if proof.verdict == WON else None
        try:
            win = goals.win_within(LineSearch(decode(state), self.rules), meter, max_moves, known)
        except LimitReached as reached:
            return Proof(OPEN, meter.nodes, reached.limit, _NO_LINE)
        if win is None:
            return Proof(LOST, meter.nodes, None, _NO_LINE)
        return Proof(WON, meter.nodes, None, encode_line(state, win) if want_line else _NO_LINE)


def settle_states(
    states: State,
    rules: Rules,
    limits: Limits = DEFAULT_LIMITS,
    tuning: Tuning = DEFAULT_TUNING,
    *,
    search: Search | None = None,
    lines: bool = False,
    progress: Progress | None = None,
) -> Proofs:
    """Settle rows of engine states under any rules, a clock included. The limits hold for each."""
    if rules.clock is None:
        return Prover(rules, limits, tuning, search=search).prove_states(states, lines, progress)
    prover = ClockProver(rules, limits, tuning, search=search)
    verdicts, found = np.zeros(len(states), np.int8), []
    effort = np.zeros((2, len(states)), np.int64)
    for row, state in enumerate(states):
        meter = _meter(limits, progress)
        proof = prover._prove(state, meter, lines, progress)
        verdicts[row], effort[:, row] = proof.verdict, (meter.nodes, round(meter.seconds * 1e9))
        found.append(proof.line)
        if progress:
            progress(meter.nodes)
    return Proofs(verdicts, effort[0], effort[1], found if lines else None)


class MostHome(NamedTuple):
    """For each deal, the cards that its best line found brings home, and what that took."""

    home: Words
    bound: Words  # No line brings more. It equals `home` when that is proved to be the most.
    nodes: Words
    nanoseconds: Words
    lines: list[Moves] | None


def most_home(
    deals: Cards,
    rules: Rules,
    limits: Limits = DEFAULT_LIMITS,
    lines: bool = False,
    progress: Progress | None = None,
) -> MostHome:
    """Bring most cards home in fresh deals, given as rows of 52. The limits hold for each one.

    It is right for any deal, but the prover settles one that can be won much sooner.
    """
    (home, bound), effort = np.zeros((2, 2, len(deals)), np.int64)
    found, beams = [], _FEW_PASSES_BEAMS if (rules.passes or 4) <= 3 else goals.WIDENING
    for row, position, meter in _metered(deals, limits, progress, effort):
        search = LineSearch(position, rules, cards_home=None)
        ending = goals.first_ending(search)
        try:
            for better in goals.better_endings(search, meter, ending.score, beams):
                ending = better
            bound[row] = PACK_SIZE - ending.score
        except LimitReached:
            bound[row] = search.most_home()
        home[row] = PACK_SIZE - ending.score
        if lines:
            found.append(encode_line(encode(position, rules), goals.best_part(search, ending)))
    return MostHome(home, bound, effort[0], effort[1], found if lines else None)


def _metered(
    deals: Cards, limits: Limits, progress: Progress | None, effort: Words
) -> Iterator[tuple[int, Position, Meter]]:
    """Each deal with a meter of its own, whose nodes and nanoseconds then go into `effort`."""
    for row, deal in enumerate(deals):
        meter = _meter(limits, progress)
        yield row, Position.from_cards(decode_cards(deal)), meter
        effort[:, row] = meter.nodes, round(meter.seconds * 1e9)
        if progress:
            progress(meter.nodes)


def _meter(limits: Limits, progress: Progress | None) -> Meter:
    meter: Meter = Meter(limits, lambda: progress and progress(meter.nodes))
    return meter
