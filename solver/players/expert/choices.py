"""The moves that a hint or a review sets beside the expert's own, each with its value."""

from collections.abc import Iterator
from typing import NamedTuple

from solver.engine.moves import DRAW, FOUNDATION, move_card, move_target
from solver.engine.state import State
from solver.players.expert.edges import (
    COLUMN_HOME,
    COLUMN_MOVE,
    LOOK,
    STOCK_HOME,
    STOCK_MOVE,
    can_look,
    follow,
    make_edge,
)
from solver.players.expert.node import PlanNode
from solver.players.expert.planner import Planner
from solver.players.expert.route import Route, each_card


class RatedLine(NamedTuple):
    """Engine moves, and an estimate of the value after them."""

    moves: list[int]
    worth: float


def rank_choices(planner: Planner, view: State, seed: int) -> list[RatedLine]:
    """Every card that can go home or make a lasting move, and a look at the stock; best first.

    A card of the talon counts if turning alone brings it up.
    """
    work, start = planner.work, planner.route(view)
    node, choices = start.node(), []
    for kind, card in list(possible_edges(start, node)):
        route = Route(work, view)
        if card == LOOK:
            route.look()
        else:
            route.move_card(card, home=kind in (COLUMN_HOME, STOCK_HOME))
        worth = planner.worth(follow(work, start.node(), make_edge(node.home, kind, card)), seed)
        choices.append(RatedLine(route.moves, worth))
    return sorted(choices, key=lambda choice: (-choice.worth, len(choice.moves)))


def aim(moves: list[int]) -> tuple[int, bool] | None:
    """The card that a line moves first and whether it goes home, or `None` if it only turns."""
    played = (move for move in moves if move < DRAW)
    return next(((move_card(move), move_target(move) == FOUNDATION) for move in played), None)


def possible_edges(route: Route, node: PlanNode) -> Iterator[tuple[int, int]]:
    """The kind and card of each edge that needs no card to go home or come back first."""
    stock = route.stock_in_reach(node)
    kinds = COLUMN_HOME, COLUMN_MOVE, STOCK_HOME, STOCK_MOVE
    for kind, cards in zip(kinds, (node.up, node.bases, stock, stock), strict=True):
        for card in each_card(cards & route.movable(node, node.home, kind)):
            yield kind, card
    if can_look(node):
        yield STOCK_HOME, LOOK
