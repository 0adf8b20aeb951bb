"""Choosing a plan, by looking ahead over the cards that it might show.

This is expectimax, with the fitted value at its leaves. Every choice in the tree is made on the
cards seen by then, so a plan gets no credit for knowledge that its player would lack.

The tree grows where it matters. A plan's weight is the chance of meeting it, times how close it is
to being the choice there, times how open its result is. Each round opens the plans above a
threshold, and the threshold halves until the effort is spent or the choice is clear.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL
from solver.engine.state import State
from solver.game.rules import Rules
from solver.jit import Words
from solver.play.expert.network import SURE, chance_of, weights_for
from solver.play.expert.node import (
    EDGE,
    LOOKING,
    PARENT,
    SCORE,
    PlanNode,
    PlanWorkspace,
    is_as_good_as_won,
    just_turned,
    load,
    looking_is_free,
    new_workspace,
    store,
)
from solver.play.expert.plans import (
    QUICK_BREADTH,
    QUICK_NODES,
    UNFINISHED,
    new_log,
    new_outcomes,
    play_games,
    search_outcomes,
)
from solver.play.expert.route import Route, rearrangements

_RIVALS = 10  # Plans that are weighed against each other.
_MAX_BREADTH = 2000  # Nodes after the first plan,
_MAX_NODES = 100_000  # and in all.
REPLIES = 3  # Plans kept after each outcome.
DOUBT = 0.2  # A plan counts as a rival while it trails by less than this times √(p(1-p)).
TRUST = 0.2  # The share that a plan's own score keeps in its value once it has been opened.
MIN_WEIGHT = 20  # Nothing is opened whose weight is less than this over the effort.


@dataclass(slots=True)
class RatedPlan:
    """The end of a plan, as a row of a tree, and what is known of its chance of winning."""

    end: Words
    guess: float
    value: float
    outcomes: list[list["RatedPlan"]] | None = None

    @classmethod
    def ending(cls, end: Words) -> "RatedPlan":
        guess = chance_of(int(end[SCORE]))
        return cls(end, guess, guess)

    def mean_reply(self) -> float:
        """The mean value of the best plan after each outcome, once they have been searched."""
        if self.outcomes is None:
            return self.value
        return fsum(map(_best_value, self.outcomes)) / len(self.outcomes)


class Lookahead:
    def __init__(self, work: PlanWorkspace, seed: int) -> None:
        self._work, self._seed = work, seed
        self._outcomes = new_outcomes(REPLIES)
        self._stop = 0

    def weigh(self, plans: Sequence[RatedPlan], effort: int) -> None:
        """Improve the values of rival plans, beginning no work after `effort` nodes."""
        self._stop = int(self._work.status.spent) + effort
        threshold = 0.25
        while threshold * effort >= MIN_WEIGHT and plans[1:] and self._has_nodes():
            ranked = sorted(plans, key=lambda plan: -plan.value)
            best = ranked[0].value
            # The leader is worth only as much work as its nearest rival.
            self._deepen(ranked[0], _closeness(ranked[1].value, best), threshold)
            for plan in ranked[1:]:
                self._deepen(plan, _closeness(plan.value, best), threshold)
            threshold /= 2

    def open(self, plan: RatedPlan) -> None:
        """Search each outcome of a plan, if that is still to do."""
        if plan.outcomes is None and plan.end[SCORE] != SURE:
            found = self._outcomes
            count = search_outcomes(self._work, plan.end, QUICK_BREADTH, self._seed, found)
            plan.outcomes = [
                [RatedPlan.ending(end) for end in ends if end[SCORE] != UNFINISHED]
                for ends in found[:count].copy()
            ]
            _back_up(plan)

    def _has_nodes(self) -> bool:
        return self._work.status.spent < self._stop

    def _deepen(self, plan: RatedPlan, weight: float, threshold: float) -> None:
        if weight * _spread(plan.value) < threshold or not self._has_nodes():
            return
        self.open(plan)
        # The workspace holds one order of the talon, so the tree ends at new stock cards.
        if not plan.outcomes or load(plan.end).pending == LOOKING:
            return
        weight /= len(plan.outcomes)
        if weight < threshold:
            return
        for replies in plan.outcomes:
            best = _best_value(replies)
            for reply in replies:
                self._deepen(reply, weight * _closeness(reply.value, best), threshold)
        _back_up(plan)


def _back_up(plan: RatedPlan) -> None:
    mean = plan.mean_reply()
    plan.value = TRUST * plan.guess + (1 - TRUST) * mean if 0 < mean < 1 else mean


def _best_value(plans: Sequence[RatedPlan]) -> float:
    return max((plan.value for plan in plans), default=0)


def _spread(chance: float) -> float:
    """1 for an even chance, and 0 for a certainty."""
    return 2 * sqrt(chance * (1 - chance))


def _closeness(value: float, best: float) -> float:
    """1 for a value as good as the best, falling to 0."""
    if value == best:
        return 1
    return max(1 - 2 * (best - value) / (DOUBT * _spread((best + value) / 2)), 0) ** 2


class Reason(Enum):
    SAFE = auto()  # A card is of no more use outside its foundation.
    FINISH = auto()  # The game is as good as won.
    FREE_LOOK = auto()  # Seeing the stock costs nothing.
    PLAN = auto()
    STUCK = auto()  # Proved: no card can be seen, and the game cannot be won.


class Decision(NamedTuple):
    """Engine moves, and why. They end when a card is seen, or sooner."""

    reason: Reason
    moves: list[int]
    # For a plan: every edge that could come first, the most promising first.
    openings: tuple[int, ...] = ()


class Planner:
    """It remembers nothing between views. Each thread needs its own."""

    def __init__(self, rules: Rules, effort: int) -> None:
        self.work = new_workspace(weights_for(rules.draw), _MAX_NODES)
        self._rules, self._effort = rules, effort
        self._rivals = new_outcomes(_RIVALS)

    @property
    def nodes(self) -> int:
        return int(self.work.status.spent)

    def decide(self, view: State, seed: int, *, steady: bool = False) -> Decision:
        """What to do next.

        With `steady`, all the views that reversible moves join get the same plan. So a player who
        asks again after every move is never sent back and forth.
        """
        route = Route(self.work, view)
        node = route.node()
        if route.play_home(node, route.safe_cards_in_reach(node)):
            return Decision(Reason.SAFE, route.moves)
        if is_as_good_as_won(node, self._rules.draw):
            route.play_home(node, ALL)
            return Decision(Reason.FINISH, route.moves)
        if node.unseen and looking_is_free(node, self._rules.draw):
            route.look()
            return Decision(Reason.FREE_LOOK, route.moves)
        return self._plan(route, self._fullest(node) if steady else node, seed)

    def play_out(self, states: State, unseen: int) -> NDArray[np.bool_]:
        """Which of these games the best-scoring plans win, not knowing these slots of the talon."""
        won, slots = np.zeros(len(states), np.bool_), np.full(len(states), unseen)
        self.work.status.max_nodes = QUICK_NODES
        play_games(self.work, states, slots, QUICK_BREADTH, won, new_log(0))
        return won

    def worth(self, node: PlanNode, seed: int) -> float:
        """The chance of winning from the node last read by a route, looking one card ahead."""
        plans = [RatedPlan(_as_row(node), 0, 0)] if node.pending else self.search(node)
        if not plans:
            return 0
        self.work.status.max_nodes = QUICK_NODES
        Lookahead(self.work, seed).open(plans[0])
        return plans[0].mean_reply()

    def search(self, node: PlanNode) -> list[RatedPlan]:
        """The best plans by their scores. The search stays in the workspace."""
        self.work.status.max_nodes = _MAX_NODES
        breadth = min(QUICK_BREADTH + self._effort // 10, _MAX_BREADTH)
        search_outcomes(self.work, _as_row(node), breadth, 0, self._rivals)
        return [RatedPlan.ending(end) for end in self._rivals[0].copy() if end[SCORE] != UNFINISHED]

    def _fullest(self, node: PlanNode) -> PlanNode:
        homes = (home for home, _ in rearrangements(self.work, node))
        home = max(homes, key=lambda home: (home.bit_count(), home))
        return node._replace(home=home, shown=(node.home | node.shown) & ~home)

    def _plan(self, route: Route, node: PlanNode, seed: int) -> Decision:
        plans = self.search(node)
        tree = self.work.tree[1 : self.work.status.count]
        first_edges = tree[tree[:, PARENT] == 0, EDGE].tolist()[::-1]
        lines = [self._edges(plan.end) for plan in plans] or self._guesses(tree, node)
        if not lines:
            return Decision(Reason.STUCK, [])
        if plans:
            self.work.status.max_nodes = QUICK_NODES
            Lookahead(self.work, seed).weigh(plans, self._effort)
            lines = [lines[i] for i in sorted(range(len(plans)), key=lambda i: -plans[i].value)]
        for edge in lines[0]:
            route.make(edge)
        openings = tuple(dict.fromkeys([line[0] for line in lines] + first_edges))
        return Decision(Reason.PLAN, route.moves, openings)

    def _guesses(self, tree: Words, root: PlanNode) -> list[list[int]]:
        """A line to play when the search has found no plan, but has not proved the game lost.

        Either it ran out of room, or a card that the player forgot can be bared in the waste.
        """
        if self.work.status.cut_short:
            return [self._edges(row) for row in tree[:1]]
        if not root.unseen:
            return []
        return [self._edges(row) for row in tree if just_turned(load(row), 1)][:1]

    def _edges(self, end: Words) -> list[int]:
        edges, row = [int(end[EDGE])], end[PARENT]
        while row:
            edges.append(int(self.work.tree[row, EDGE]))
            row = self.work.tree[row, PARENT]
        return edges[::-1]


def _as_row(node: PlanNode) -> Words:
    row = np.zeros(SCORE + 1, np.int64)
    store(row, node)
    return row
