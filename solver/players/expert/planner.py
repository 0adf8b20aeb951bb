"""Choosing a plan, by looking ahead over the cards that it might show.

This is expectimax, with the fitted value at its leaves. Every choice in the tree is made on the
cards seen by then, so a plan gets no credit for knowledge that its player would lack.

The tree grows where it matters. A plan's weight is the chance of meeting it, times how close it is
to being the choice there, times how open its result is. Each round opens the plans above a
threshold, and the threshold halves until the effort is spent or the choice is clear.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL
from solver.engine.cards import PACK_SIZE
from solver.engine.state import State, cards_home
from solver.game.rules import Rules
from solver.jit import Words
from solver.players.expert.network import SURE, fitted_weights
from solver.players.expert.node import (
    EDGE,
    LOOKING,
    PARENT,
    PENDING,
    PLY,
    SCORE,
    PlanNode,
    PlanWorkspace,
    is_as_good_as_won,
    just_turned,
    load,
    looking_is_free,
    new_workspace,
    spare_moves,
    store,
)
from solver.players.expert.plans import (
    QUICK_BREADTH,
    QUICK_NODES,
    SCORE_SCALE,
    UNFINISHED,
    new_outcomes,
    search_outcomes,
)
from solver.players.expert.playouts import new_log, play_games
from solver.players.expert.route import Route, rearrangements

_RIVALS = 10  # Plans that are weighed against each other.
_MAX_BREADTH = 2000  # Nodes after the first plan,
_MAX_NODES = 100_000  # and in all.
REPLIES = 3  # Plans kept after each outcome.
DOUBT = 0.2  # A plan counts as a rival while it trails by less than this times √(p(1-p)).
TRUST = 0.2  # The share that a plan's own score keeps in its value once it has been opened.
MIN_WEIGHT = 20  # Nothing is opened whose weight is less than this over the effort.


@dataclass(slots=True)
class RatedPlan:
    """The end of a plan, as a row of a tree, and what is known of its value."""

    end: Words
    guess: float
    value: float
    outcomes: list[list["RatedPlan"]] | None = None

    @property
    def shows_a_card(self) -> bool:
        return bool(self.end[PENDING])

    def mean_reply(self) -> float:
        """The mean value of the best plan after each outcome, once they have been searched."""
        if self.outcomes is None:
            return self.value
        return fsum(map(_best_value, self.outcomes)) / len(self.outcomes)


class Lookahead:
    def __init__(self, work: PlanWorkspace, seed: int) -> None:
        self._work, self._seed = work, seed
        self._outcomes = new_outcomes(REPLIES)
        self._stop, self._scale = 0, SCORE_SCALE if work.status.for_score else 1

    def weigh(self, plans: Sequence[RatedPlan], effort: int) -> None:
        """Improve the values of rival plans, beginning no work after `effort` nodes."""
        self._stop = int(self._work.status.spent) + effort
        threshold = 0.25
        while threshold * effort >= MIN_WEIGHT and plans[1:] and self._has_nodes():
            ranked = sorted(plans, key=lambda plan: -plan.value)
            best = ranked[0].value
            # The leader is worth only as much work as its nearest rival.
            self._deepen(ranked[0], self._closeness(ranked[1].value, best), threshold)
            for plan in ranked[1:]:
                self._deepen(plan, self._closeness(plan.value, best), threshold)
            threshold /= 2

    def open(self, plan: RatedPlan) -> None:
        """Search each outcome of a plan, if that is still to do."""
        if plan.outcomes is None and plan.shows_a_card:
            found = self._outcomes
            count = search_outcomes(self._work, plan.end, QUICK_BREADTH, self._seed, found)
            plan.outcomes = _rated(found[:count])
            _back_up(plan)

    def _has_nodes(self) -> bool:
        return self._work.status.spent < self._stop

    def _deepen(self, plan: RatedPlan, weight: float, threshold: float) -> None:
        if weight * self._spread(plan.value) < threshold or not self._has_nodes():
            return
        self.open(plan)
        # The workspace holds one order of the talon, so the tree ends at new stock cards.
        if not plan.outcomes or plan.end[PENDING] == LOOKING:
            return
        weight /= len(plan.outcomes)
        if weight < threshold:
            return
        for replies in plan.outcomes:
            best = _best_value(replies)
            for reply in replies:
                self._deepen(reply, weight * self._closeness(reply.value, best), threshold)
        _back_up(plan)

    def _spread(self, value: float) -> float:
        """How far off a value may be: 1 for an even chance, and 0 for a certainty."""
        return 2 * sqrt(value * (1 - value)) * self._scale

    def _closeness(self, value: float, best: float) -> float:
        """1 for a value as good as the best, falling to 0."""
        if value == best:
            return 1
        return max(1 - 2 * (best - value) / (DOUBT * self._spread((best + value) / 2)), 0) ** 2


def _rated(outcomes: Words) -> list[list[RatedPlan]]:
    """The plans that `search_outcomes` found after each outcome."""
    ends, scores = outcomes.copy(), outcomes[:, :, SCORE].tolist()
    return [
        [RatedPlan(ends[i, j], s / SURE, s / SURE) for j, s in enumerate(row) if s != UNFINISHED]
        for i, row in enumerate(scores)
    ]


def _back_up(plan: RatedPlan) -> None:
    mean = plan.mean_reply()
    plan.value = TRUST * plan.guess + (1 - TRUST) * mean if 0 < mean < 1 else mean


def _best_value(plans: Sequence[RatedPlan]) -> float:
    return max([plan.value for plan in plans]) if plans else 0


class Reason(Enum):
    SAFE = auto()  # A card is of no more use outside its foundation.
    FINISH = auto()  # The game is as good as won.
    FREE_LOOK = auto()  # Seeing the stock costs nothing.
    PLAN = auto()
    # Proved: no card can be seen, and the game cannot be won. Any moves are for the score.
    STUCK = auto()


class Decision(NamedTuple):
    """Engine moves, and why. They end when a card is seen, or sooner."""

    reason: Reason
    moves: list[int]
    # For a plan: every edge that could come first, the most promising first.
    openings: tuple[int, ...] = ()


class Planner:
    """The expert. It remembers nothing between views, and each thread needs its own.

    A view is a state whose unseen cards are `UNKNOWN`.

    Attributes:
        for_score: Whether it plays for the most cards home on average, and not for the win.
        moves_left: Those on the clock at the views that it is asked about.
    """

    def __init__(self, rules: Rules, effort: int, *, for_score: bool = False) -> None:
        self.work = new_workspace(fitted_weights(), _MAX_NODES)
        self.work.status.for_score = self.for_score = for_score
        self.moves_left = rules.max_moves
        self._rules, self._effort = rules, effort
        self._rivals = new_outcomes(_RIVALS)

    @property
    def nodes(self) -> int:
        return int(self.work.status.spent)

    def route(self, view: State) -> Route:
        """A route from a view, whose nodes know the clock."""
        self._set_clock(view)
        return Route(self.work, view)

    def next_moves(self, view: State, moves_left: int | None, rng: random.Random) -> list[int]:
        """The moves of `decide`; or in a lost game one card home, since those still count."""
        self.moves_left = moves_left
        return self.decide(view, rng.getrandbits(62)).moves or self._one_home(view)

    def forget(self) -> None:
        """There is nothing to forget."""

    def decide(self, view: State, seed: int, *, steady: bool = False) -> Decision:
        """What to do next.

        With `steady`, all the views that reversible moves join get the same plan. So a player who
        asks again after every move is never sent back and forth.
        """
        route = self.route(view)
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
        """Which of these games the best-scoring plans win, not knowing these slots of the talon.

        They must all have as many cards home.
        """
        scores, slots = np.zeros(len(states), np.int64), np.full(len(states), unseen, np.int64)
        if self.moves_left is None or self.moves_left >= PACK_SIZE - cards_home(states[0]):
            self._set_clock(states[0])
            self.work.status.max_nodes = QUICK_NODES
            play_games(self.work, states, slots, QUICK_BREADTH, scores, new_log(0))
        return np.equal(scores, SURE)

    def worth(self, node: PlanNode, seed: int) -> float:
        """The value of the node last read by a route, looking one card ahead."""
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
        return _rated(self._rivals[:1])[0]

    def _set_clock(self, view: State) -> None:
        self.work.status.spare = spare_moves(self.moves_left, cards_home(view), self._rules.draw)

    def _one_home(self, view: State) -> list[int]:
        route = self.route(view)
        route.play_home(route.node(), ALL)
        return route.moves

    def _fullest(self, node: PlanNode) -> PlanNode:
        homes = (home for home, _ in rearrangements(self.work, node))
        home = max(homes, key=lambda home: (home.bit_count(), home))
        return node._replace(home=home, up=(node.home | node.up) & ~home)

    def _plan(self, route: Route, node: PlanNode, seed: int) -> Decision:
        plans = self.search(node)
        tree = self.work.tree[1 : self.work.status.count]
        first_edges = tree[tree[:, PARENT] == 0, EDGE].tolist()[::-1]
        reason = Reason.PLAN
        if any(plan.shows_a_card or self._wins(plan) for plan in plans):
            lines = [self._edges(plan.end) for plan in plans]
            self.work.status.max_nodes = QUICK_NODES
            Lookahead(self.work, seed).weigh(plans, self._effort)
            lines = [lines[i] for i in sorted(range(len(plans)), key=lambda i: -plans[i].value)]
        elif not (lines := self._guesses(tree, node)):
            if not self.for_score:
                return Decision(Reason.STUCK, [])
            if not plans or not plans[0].end[PLY]:
                return Decision(Reason.STUCK, self._one_home(route.view))
            reason, lines = Reason.STUCK, [self._edges(plans[0].end)]
        for number, edge in enumerate(lines[0], 1):
            route.make(edge, bank=self.for_score and number == len(lines[0]))
        # The last plan must also play the cards that its end takes to be home, since they score.
        while reason == Reason.STUCK and route.play_home(route.node(), load(plans[0].end).home):
            pass
        openings = tuple(dict.fromkeys([line[0] for line in lines] + first_edges))
        return Decision(reason, route.moves, openings)

    def _wins(self, plan: RatedPlan) -> bool:
        """Whether a plan wins, leaving the clock aside."""
        return is_as_good_as_won(load(plan.end), self._rules.draw)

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
