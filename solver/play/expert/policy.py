"""What the expert does in a view, a state whose unseen cards are `UNKNOWN`: plans or rollouts."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.bitboard import ALL
from solver.engine.cards import PACK_SIZE
from solver.engine.moves import DRAW, FOUNDATION, move_card, move_target, play
from solver.engine.state import (
    HIDDEN,
    HOME,
    RECYCLES,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
    cards_home,
    decode_observation,
    is_won,
)
from solver.game.rules import Rules
from solver.play.expert.edges import (
    COLUMN_HOME,
    COLUMN_MOVE,
    LOOK,
    STOCK_HOME,
    STOCK_MOVE,
    can_look,
    follow,
    make_edge,
)
from solver.play.expert.node import PlanNode
from solver.play.expert.planner import Decision, Planner, Reason
from solver.play.expert.rollouts import Rollouts
from solver.play.expert.route import Route, each_card, unseen_slots

# Rollouts do better than plans with no more passes than this, or with fewer moves on the clock
# than this for each card not home. The first of each pair is for draw 1.
_FEW_PASSES = (7, 5)
_FEW_MOVES = (7, 4)


class ExpertPolicy:
    """It remembers nothing between views. Each thread needs its own."""

    def __init__(self, rules: Rules, effort: int) -> None:
        self.planner = Planner(rules, effort)
        self.rollouts = Rollouts(rules)
        self._rules, self._effort = rules, effort

    @property
    def nodes(self) -> int:
        return self.planner.nodes + self.rollouts.nodes

    def uses_rollouts(self, view: State) -> bool:
        """Whether passes or time are so short that rollouts choose the move, rather than plans."""
        unseen, size = unseen_slots(view), int(view[TALON_SIZE])
        if unseen not in (0, (1 << size) - (1 << int(view[WASTE_SIZE]))):
            return False  # The rule-based player cannot cope with a talon that is half forgotten.
        passes, moves = (limits[self._rules.draw > 1] for limits in (_FEW_PASSES, _FEW_MOVES))
        left = self.rollouts.moves_left
        if left is not None and left < moves * (PACK_SIZE - cards_home(view)):
            return True
        return self._rules.passes is not None and self._rules.passes <= passes

    def decide(self, view: State, seed: int) -> Decision:
        """What to do next, for a player who will make all of its moves."""
        if self.uses_rollouts(view) and (moves := self.rollouts.choose(view, self._effort, seed)):
            return Decision(Reason.PLAN, moves)
        return self.planner.decide(view, seed)

    def next_moves(self, view: State, moves_left: int | None, rng: random.Random) -> list[int]:
        """The moves of `decide`; or in a lost game one card home, since those still score."""
        self.rollouts.moves_left = moves_left
        decision = self.decide(view, rng.getrandbits(62))
        if decision.reason != Reason.STUCK:
            return decision.moves
        route = Route(self.planner.work, view)
        route.play_home(route.node(), ALL)
        return route.moves

    def forget(self) -> None:
        """There is nothing to forget."""

    def advise(self, view: State, seed: int) -> Decision:
        """Like `decide`, for one who asks again after every move: it never leads in a circle."""
        planned = self.planner.decide(view, seed, steady=True)
        if planned.reason == Reason.STUCK or not self.uses_rollouts(view):
            return planned
        moves = self.rollouts.choose(view, self._effort, seed)
        if moves == planned.moves or not self._gets_somewhere(view, moves, seed):
            return planned
        return Decision(Reason.PLAN, moves)

    def play_out(self, view: State, states: State, unseen: int) -> NDArray[np.bool_]:
        """Which samples of a view it wins at effort 0, not knowing these slots of the talon."""
        if self.uses_rollouts(view):
            return np.equal(self.rollouts.cards_home(states, unseen == 0, []), PACK_SIZE)
        return self.planner.play_out(states, unseen)

    def _gets_somewhere(self, view: State, moves: list[int], seed: int) -> bool:
        """Whether asking the rollouts after every move leads to one that cannot be undone."""
        view, start, met = view.copy(), _lasting(view), set()
        while moves and (here := replace(decode_observation(view), recycles=0)) not in met:
            met.add(here)
            play(view, moves[0])
            if _lasting(view) != start or is_won(view):
                return True
            moves = self.rollouts.choose(view, self._effort, seed)
        return False


def _lasting(view: State) -> tuple[object, ...]:
    """What no sequence of moves restores once it has changed."""
    turned = None if view[RECYCLES] == UNLIMITED else (view[RECYCLES], view[WASTE_SIZE])
    newly_seen = unseen_slots(view) & (1 << int(view[WASTE_SIZE])) - 1
    return view[HIDDEN:HOME].sum(), view[TALON_SIZE], turned, newly_seen


class RatedLine(NamedTuple):
    """Engine moves, and an estimate of the chance of winning after them."""

    moves: list[int]
    worth: float


def rank_choices(policy: ExpertPolicy, view: State, seed: int) -> list[RatedLine]:
    """Every card that can go home or make a lasting move, and a look at the stock; best first.

    A card of the talon counts if turning alone brings it up.
    """
    work = policy.planner.work
    start = Route(work, view)
    node, choices = start.node(), []
    for kind, card in list(_possible(start, node)):
        route = Route(work, view)
        if card == LOOK:
            route.look()
        else:
            route.move_card(card, home=kind in (COLUMN_HOME, STOCK_HOME))
        if policy.uses_rollouts(view):
            worth = policy.rollouts.worth(view, route.moves, seed)
        else:
            edge = make_edge(node.home, kind, card)
            worth = policy.planner.worth(follow(work, start.node(), edge), seed)
        choices.append(RatedLine(route.moves, worth))
    return sorted(choices, key=lambda choice: (-choice.worth, len(choice.moves)))


def aim(moves: list[int]) -> tuple[int, bool] | None:
    """The card that a line moves first and whether it goes home, or `None` if it only turns."""
    played = (move for move in moves if move < DRAW)
    return next(((move_card(move), move_target(move) == FOUNDATION) for move in played), None)


def _possible(route: Route, node: PlanNode) -> Iterator[tuple[int, int]]:
    stock = route.stock_in_reach(node)
    kinds = COLUMN_HOME, COLUMN_MOVE, STOCK_HOME, STOCK_MOVE
    for kind, cards in zip(kinds, (node.shown, node.bases, stock, stock), strict=True):
        for card in each_card(cards & route.movable(node, node.home, kind)):
            yield kind, card
    if can_look(node):
        yield STOCK_HOME, LOOK
