"""The expert's decisions: a safe move, a free look, or else the plan that looks best."""

import random
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL
from solver.engine.cards import PACK_SIZE
from solver.engine.state import WASTE_SIZE, State, cards_home
from solver.game.rules import Rules
from solver.jit import Rows, Words
from solver.players.expert.hindsight import Hindsight
from solver.players.expert.lookahead import look_ahead, open_node, rows_for
from solver.players.expert.network import SURE, fitted_network
from solver.players.expert.node import (
    EDGE,
    PARENT,
    PENDING,
    PLY,
    VALUE,
    PlanNode,
    is_as_good_as_won,
    just_turned,
    load,
    looking_is_free,
    new_workspace,
    normal_form,
    spare_moves,
)
from solver.players.expert.plans import QUICK_BREADTH, QUICK_NODES
from solver.players.expert.playouts import PLAYOUT_BREADTH, play_games
from solver.players.expert.route import Route, rearrangements

_MAX_BREADTH = 2000  # Nodes after the first plan,
_MAX_NODES = 100_000  # and in all.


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
        self.work = new_workspace(fitted_network(), _MAX_NODES, rows_for(effort))
        self.work.status.for_score = self.for_score = for_score
        self.moves_left = rules.max_moves
        self._rules, self._effort = rules, effort
        # That a game stays winnable says little of its score.
        self._hindsight = Hindsight(rules, 0 if for_score else effort)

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
        return self._plan(route, self._fullest(view) if steady else view, seed)

    def play_out(self, states: State, unseen: int) -> NDArray[np.bool_]:
        """Which of these games the best-scoring plans win, not knowing these slots of the talon.

        They must all have as many cards home.
        """
        scores = np.zeros(len(states), np.int64)
        if self.moves_left is None or self.moves_left >= PACK_SIZE - cards_home(states[0]):
            self._set_clock(states[0])
            self.work.status.max_nodes = QUICK_NODES
            play_games(self.work, states, unseen, scores)
        return np.equal(scores, SURE)

    def worth(self, node: PlanNode, seed: int) -> float:
        """The value of the node last read by a route, looking one card ahead."""
        if not node.pending:
            if not len(plans := self.search(node)):
                return 0
            if not (node := load(plans[0])).pending:
                return int(plans[0, VALUE]) / SURE
        open_node(self.work, node, QUICK_NODES, QUICK_BREADTH, seed)
        return int(self.work.ahead[0, VALUE]) / SURE

    def search(self, node: PlanNode) -> Rows[Words]:
        """The best plans by their scores, as rows of `work.ahead`. The search stays in the tree."""
        breadth = min(PLAYOUT_BREADTH + self._effort // 10, _MAX_BREADTH)
        return open_node(self.work, node, _MAX_NODES, breadth)

    def _set_clock(self, view: State) -> None:
        self.work.status.spare = spare_moves(self.moves_left, cards_home(view), self._rules.draw)

    def _one_home(self, view: State) -> list[int]:
        route = self.route(view)
        route.play_home(route.node(), ALL)
        return route.moves

    def _fullest(self, view: State) -> State:
        """The one view that stands for all that reversible moves join: it has most cards home."""
        route = self.route(view)
        ways = rearrangements(self.work, route.node())
        route.rearrange(max(ways, key=lambda way: (way[0].bit_count(), way[0]))[1])
        route.view[WASTE_SIZE] = normal_form(self.work, route.node()).waste
        return route.view

    def _plan(self, route: Route, view: State, seed: int) -> Decision:
        """Choose a plan at `view`, and make it along a route from any view joined to that."""
        node = self.route(view).node()
        plans = self.search(node)
        tree = self.work.tree[1 : self.work.status.count]
        first_edges = tree[tree[:, PARENT] == 0, EDGE].tolist()[::-1]
        reason = Reason.PLAN
        if any(plan[PENDING] or self._wins(plan) for plan in plans):
            lines = self._ranked(view, plans, seed)
        elif not (lines := self._guesses(tree, node)):
            if not self.for_score:
                return Decision(Reason.STUCK, [])
            if not len(plans) or not plans[0, PLY]:
                return Decision(Reason.STUCK, self._one_home(route.view))
            reason, lines = Reason.STUCK, [self._edges(plans[0])]
        for number, edge in enumerate(lines[0], 1):
            route.make(edge, bank=self.for_score and number == len(lines[0]))
        # The last plan must also play the cards that its end takes to be home, since they score.
        while reason == Reason.STUCK and route.play_home(route.node(), load(plans[0]).home):
            pass
        openings = tuple(dict.fromkeys([line[0] for line in lines] + first_edges))
        return Decision(reason, route.moves, openings)

    def _ranked(self, view: State, plans: Rows[Words], seed: int) -> list[list[int]]:
        """The edges of each plan of the last search, best first. `work.ranking` has their rows."""
        lines = {row: self._edges(plan) for row, plan in enumerate(plans, 1)}
        self.work.status.max_nodes = QUICK_NODES
        look_ahead(self.work, 0, self._effort, seed)
        ranking = self.work.ranking[: len(plans)]
        values, worths = (self.work.ahead[ranking, VALUE] / SURE).tolist(), {}
        for place in self._hindsight.contenders(values):
            route = self.route(view)
            for edge in lines[ranking[place]]:
                route.make(edge)
            worths[place] = self._hindsight.worth(route.view, values[place], seed)
        best = max(worths, key=worths.__getitem__, default=0)
        ranking[: best + 1] = np.roll(ranking[: best + 1], 1)
        return [lines[row] for row in ranking]

    def _wins(self, plan: Words) -> bool:
        """Whether a plan wins, leaving the clock aside."""
        return is_as_good_as_won(load(plan), self._rules.draw)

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
