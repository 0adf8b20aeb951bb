"""Choose the plan that saves most taps, from any point of a game, or prove that there is none.

Samples of the unknown cards only ever choose between plans. Whether there is one does not depend
on those cards, and is settled by an exact search.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solver.advice.budget import MANY, is_late, solve_within, time_left, with_nodes
from solver.advice.chances import chance_from
from solver.advice.guide.beam import NARROW, TAP, Branch, PlanSearch, shows_unknown
from solver.advice.losses import Verdicts, bisect_games
from solver.advice.real_game import GameRecord, Plan, as_plan
from solver.engine.cards import UNKNOWN, Cards
from solver.engine.moves import decode_line
from solver.engine.samples import Samples, filled
from solver.engine.state import (
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLES,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    decode,
)
from solver.game.errors import IllegalMoveError
from solver.jit import Words
from solver.search.limits import LimitReached, Limits, Meter
from solver.search.prover import LOST, OPEN, WON, Proof, Proofs, Prover
from solver.search.result import Result

_FEWEST_WINS, _EFFORT_A_WIN = 6, 600  # A winnable sample is sought for each 600 nodes of effort.
_SAMPLES_A_WIN, _NODES_A_WIN, _PROOFS_A_WIN = 12, 7500, 30  # What may be spent for each.
_SAMPLE_NODES = 4000  # For the proof that a sample can be won from the start.
_FEWEST_NODES, _MEDIANS = 300, 4  # For later proofs: this, or four times the median of those.

_WIDTH, _MARGIN = 32, 8 * TAP
_NEAR = 5  # The search for plans starts at the last point, and at so many before it.
_ALIKE = 2  # Plans that are weighed, of those that show the same card in as many steps.
_ENOUGH_KEPT = 0.6  # Going further back is weighed unless a plan keeps this share winnable.
_SOLVED = (0.15, 0.5, 0.85)  # The samples then solved, as quantiles of how far back they are won.
_SOLVING_NODES = 200_000

# Beyond the way back, the price of a sample that was lost before a plan, and of one that it loses.
_STAYING_LOST, _LOSING = 10 * TAP, 25 * TAP
_RIVALS, _SAMPLES_A_ROUND = 2, 6  # Of a race.
_TRUST = 0.7  # In a plan's losses so far, as a forecast of those to come.

_WIDTHS = (NARROW, 512, 8192)  # Of the searches for any plan at all, before the widest.
_BYTES_A_WIDTH = 40_000  # A view's steps, and its share of the views met.
_MAX_POINTS = 200  # That those searches start from, besides the first.


class PlanChoice:
    """The choice of one plan. To allow no undo, give it a record without moves.

    Attributes:
        winnable: After `choose`, the chance that the game can be won from its start.
    """

    def __init__(self, record: GameRecord, meter: Meter, effort: int, seed: int) -> None:
        self._record, self._meter, self._last = record, meter, len(record.moves)
        self._search = PlanSearch(record, meter)
        self._views = self._search.views
        self._wanted = max(effort // _EFFORT_A_WIN, _FEWEST_WINS)
        self._samples = Samples(self._views[0], _SAMPLES_A_WIN * self._wanted, seed)
        self._prover = Prover(replace(record.rules, clock=None), meter.limits)
        self.winnable = chance_from(self._samples, 0, 0, 1)

    def choose(self) -> Plan | None:
        """The best plan, or `None` if the game is proved lost. Raises `LimitReached` if neither."""
        if self._samples.count == 1:
            return self._win(next(self._samples.orders())[0])
        cards = self._winnable_samples()
        if self.winnable.high == 0:
            return None
        best = self._cheapest(cards) if len(cards) else None
        return self._as_plan(best) if best else self._any_plan()

    # With every card known, or all but one.

    def _win(self, cards: Cards) -> Plan | None:
        """A short win from the last point that has one."""
        point, result = self._last, self._solve(cards, self._last, share=1 / (1 + bool(self._last)))
        if not result.moves:
            first = self._solve(cards, 0) if point else result
            if first.verdict == "unknown":
                raise LimitReached(first.limit or "nodes")
            if first.verdict == "unwinnable":
                return None
            wins = {0: first}

            def has_none(point: int) -> bool:
                wins[point] = self._solve(cards, point, share=0.25, shorten=False)
                return not wins[point].moves

            point = bisect_left(range(1, point), True, key=has_none)
            result = self._solve(cards, point) if point else first
            result = result if result.moves else wins[point]  # It may have run out of time.
        self.winnable = chance_from(self._samples, 1, 0)
        return as_plan(self._record, point, result.moves)

    def _solve(
        self, cards: Cards, point: int, share: float = 1, shorten: bool = True, nodes: int = MANY
    ) -> Result:
        """Solve a sample from a point, on what is left of the clock there."""
        record = self._record.at(point)
        state = filled(self._views[point : point + 1], cards)[0]
        position = replace(decode(state), recycles=record.table.recycles)
        limits = with_nodes(time_left(self._meter, share), nodes)
        return solve_within(self._meter, position, record.rules_now, limits, shorten=shorten)

    # By samples. Each is a row of cards, for the unknown places in their order.

    def _winnable_samples(self) -> Cards:
        """Samples that can be won from the start. It also sets the nodes of their later proofs."""
        budget, first_node = _NODES_A_WIN * self._wanted, self._meter.nodes
        self._prover.limits = self._limits(max(_SAMPLE_NODES, budget // self._samples.count))
        counts: Counter[int] = Counter()
        wins = []
        for cards in self._samples.orders():
            proofs = self._prove(self._views[[0] * len(cards)], cards)
            counts.update(proofs.verdicts.tolist())
            wins.append((cards[proofs.verdicts == WON], proofs.nodes[proofs.verdicts == WON]))
            if counts[WON] >= self._wanted or self._meter.nodes - first_node >= budget:
                break
            if is_late(self._meter):
                break
        self.winnable = chance_from(self._samples, counts[WON], counts[LOST], counts[OPEN])
        cards, nodes = map(np.concatenate, zip(*wins, strict=True))
        quick = max(_FEWEST_NODES, _MEDIANS * int(np.median(nodes)) if len(nodes) else 0)
        self._prover.limits = self._limits(quick)
        return np.compress(nodes <= quick, cards, axis=0)

    def _limits(self, nodes: int) -> Limits:
        return with_nodes(self._meter.limits, nodes)

    def _prove(self, views: State, cards: Cards) -> Proofs:
        proofs = self._prover.prove_states(filled(views, cards))
        self._meter.nodes += int(proofs.nodes.sum())
        self._meter.tick()
        return proofs

    def _wins(self, views: State, cards: Cards) -> NDArray[np.bool_]:
        """Which views are quickly won with these samples. A hard win is as bad as none."""
        return np.equal(self._prove(views, cards).verdicts, WON)

    def _last_winnable(self, cards: Cards) -> Words:
        """For each sample, the last point from which it can be won."""
        last = np.full(len(cards), self._last, np.int64)

        def judge(rows: Words, points: Words) -> Verdicts:
            return np.where(self._wins(self._views[points], cards[rows]), WON, LOST).astype(np.int8)

        won = np.where(self._wins(self._views[last], cards), last, 0)
        return bisect_games(judge, won, last)[0]

    def _cheapest(self, cards: Cards) -> Branch | None:
        """The plan with fewest taps in prospect: on from here, or on a sample's way to its win."""
        points = self._last_winnable(cards)
        race = _Race(self._search, cards, points, self._wins)
        near = range(max(self._last - _NEAR, 0), self._last + 1)
        layers = self._search.plans(near, _WIDTH, _MARGIN)
        race.run(
            [plan for layer in layers for plan in _unlike(layer)], _PROOFS_A_WIN * self._wanted
        )
        order = np.argsort(-points, kind="stable")
        solved = {int(points[row]): row for row in order[[int(q * len(order)) for q in _SOLVED]]}
        for point, row in solved.items():
            if race.kept >= _ENOUGH_KEPT or (race.best and is_late(self._meter)):
                break
            if win := self._solve(cards[row], point, nodes=_SOLVING_NODES).moves:
                race.run([self._search.branch_of(*as_plan(self._record, point, win))], len(cards))
        return race.best

    # Exactly.

    def _any_plan(self) -> Plan | None:
        """A plan that is near at hand, or else any. `None` is a proof that there is none."""
        near, *wider = _WIDTHS
        if (plan := self._nearest(near)) or self._search.complete:
            return plan
        # The prover takes no account of a clock, and only a clock keeps one from turning the stock.
        proof = None if _can_turn_unknown(self._views[0]) else self._prove_a_plan(0)
        if proof and proof.verdict == LOST:
            return None
        if proof and proof.verdict == OPEN:
            raise LimitReached(proof.limit or "nodes")
        widest = self._meter.limits.memory // _BYTES_A_WIDTH
        for width in (*(width for width in wider if width < widest), widest):
            if (plan := self._nearest(width)) or self._search.complete:
                return plan
            if proof:
                with suppress(IllegalMoveError):  # It does not fit the clock.
                    return self._provers_plan(proof)
                proof = None
        raise LimitReached("memory")

    def _nearest(self, width: int) -> Plan | None:
        points = sorted({0, *range(max(self._last - _MAX_POINTS, 0), self._last + 1)})
        plans = [layer[0] for layer in self._search.plans(points, width, 0)]
        return self._as_plan(min(plans, key=lambda plan: plan.taps)) if plans else None

    def _prove_a_plan(self, point: int) -> Proof:
        """Settle whether an unknown card can be uncovered from a point, in a column or the waste.

        Nothing before that depends on the unknown cards, so any sample serves.
        """
        view = self._views[point]
        state = filled(view[None], next(self._samples.orders())[0])[0]
        goal = state[:LENGTH][view[:LENGTH] == UNKNOWN].tolist()
        waste = view[TALON:][: view[WASTE_SIZE]]
        goal += waste[1:][(waste[:-1] == UNKNOWN) & (waste[1:] != UNKNOWN)].tolist()
        self._prover.limits = time_left(self._meter)
        bitboard = sum(1 << card for card in goal)
        proof = self._prover.prove(state, lambda _: self._meter.tick(), goal=bitboard)
        self._meter.nodes += proof.nodes
        return proof

    def _provers_plan(self, first: Proof) -> Plan:
        """The prover's line from the last point that has one, given its line from the start."""
        proofs = {0: first}

        def has_none(point: int) -> bool:
            if shows_unknown(self._views[point]):
                return True
            proofs[point] = self._prove_a_plan(point)
            return proofs[point].verdict != WON

        point = bisect_left(range(1, self._last + 1), True, key=has_none)
        return as_plan(self._record, point, decode_line(proofs[point].line))

    def _as_plan(self, branch: Branch) -> Plan:
        return as_plan(self._record, branch.point, self._search.moves_of(branch))


class _Race:
    """Finds the plan with fewest taps in prospect, with as few proofs as it can.

    That is a mean over the samples: the plan's cost if the sample stays winnable, and otherwise
    that of going back to where it is. A sample counts as winnable until it is tried, so a plan
    that is behind even then needs no more proofs.

    Attributes:
        best: The best plan so far.
        kept: The share of the samples that it keeps winnable.
    """

    def __init__(
        self,
        search: PlanSearch,
        cards: Cards,
        points: Words,
        wins: Callable[[State, Cards], NDArray[np.bool_]],
    ) -> None:
        self._search, self._cards, self._points, self._wins = search, cards, points, wins
        self.best: Branch | None = None
        self.kept, self._taps = 0.0, np.inf

    def run(self, plans: list[Branch], max_proofs: int) -> None:
        """Weigh more plans. The arrays have a row for each plan and a column for each sample."""
        if not plans:
            return
        views = np.array([plan.view for plan in plans])
        costs = np.array([[plan.cost] for plan in plans])
        untried, if_lost = self._prospects(plans, costs)
        lost, tried = ~untried, np.zeros_like(untried)
        while True:
            taps, is_open = np.where(lost, if_lost, costs).mean(axis=1), untried.sum(axis=1) > 0
            row = int(np.where(is_open, np.inf, taps).argmin())
            if not is_open[row] and taps[row] < self._taps:
                self.best, self.kept, self._taps = plans[row], 1 - lost[row].mean(), taps[row]
            rivals = np.flatnonzero(is_open & (taps < self._taps))
            if not rivals.size or (self.best and tried.sum() >= max_proofs):
                return
            # The most promising plans meet the samples that have been lost most often.
            losses = ((if_lost - costs) * (lost & tried)).sum(axis=1)
            to_come = losses / np.maximum(tried.sum(axis=1), 1) * untried.mean(axis=1)
            rivals = rivals[np.argsort((taps + _TRUST * to_come)[rivals], kind="stable")[:_RIVALS]]
            order = np.argsort(-(lost & tried).sum(axis=0), kind="stable")
            pairs = [(r, c) for r in rivals for c in order[untried[r, order]][:_SAMPLES_A_ROUND]]
            rows, columns = np.array(pairs).T
            lost[rows, columns] = ~self._wins(views[rows], self._cards[columns])
            untried[rows, columns], tried[rows, columns] = False, True

    def _prospects(self, plans: list[Branch], costs: Words) -> tuple[NDArray[np.bool_], Words]:
        """Whether a sample is winnable where a plan starts, and the cost if not where it ends."""
        starts = np.array([[plan.point] for plan in plans])
        back = np.minimum(starts, self._points)
        there_and_back = np.array([[plan.taps + plan.length] for plan in plans])
        taps = TAP * (there_and_back - self._search.lengths[back]) + self._search.estimates[back]
        alive = starts <= self._points
        return alive, np.where(alive, np.maximum(taps + _LOSING, costs), taps + _STAYING_LOST)


def _can_turn_unknown(view: State) -> bool:
    """Whether turning the stock, and nothing else, comes to an unknown card."""
    first = 0 if view[RECYCLES] else view[WASTE_SIZE]
    return UNKNOWN in view[TALON:][first : view[TALON_SIZE]]


def _unlike(plans: list[Branch]) -> Iterator[Branch]:
    """The first few plans of those that leave the same cards face down."""
    seen: Counter[bytes] = Counter()
    for plan in plans:
        key = plan.view[HIDDEN:HOME].tobytes()
        seen[key] += 1
        if seen[key] <= _ALIKE:
            yield plan
