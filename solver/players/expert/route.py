"""From edges to the exact moves that a player makes."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from solver.engine.bitboard import ALL, next_home
from solver.engine.cards import UNKNOWN
from solver.engine.moves import (
    DRAW,
    Moves,
    locate,
    make_move,
    move_card,
    move_source,
    move_target,
    play,
    turn_move,
)
from solver.engine.route import MAX_LEG, TO_COLUMN, TO_FOUNDATION, carry
from solver.engine.state import (
    DRAW_SIZE,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    fillers_of,
    home_cards,
    top_card,
    waste_top,
)
from solver.jit import kernel
from solver.players.expert.edges import (
    COLUMN_HOME,
    COLUMN_MOVE,
    LOOK,
    STOCK_HOME,
    STOCK_MOVE,
    can_come_back,
    edge_card,
    edge_home,
    edge_kind,
    follow,
    make_edge,
)
from solver.players.expert.node import (
    PlanNode,
    PlanWorkspace,
    cards_at,
    covering,
    indexes_in_reach,
    openings_of,
    read_state,
    safe_at,
    stock_is_free,
)


def unseen_slots(view: State) -> int:
    talon = view[TALON:][: view[TALON_SIZE]].tolist()
    return sum(1 << slot for slot, card in enumerate(talon) if card == UNKNOWN)


def each_card(cards: int) -> Iterator[int]:
    while cards:
        yield (cards & -cards).bit_length() - 1
        cards &= cards - 1


def rearrangements(work: PlanWorkspace, node: PlanNode) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each set of cards home that reversible moves lead to, nearest first, with the cards moved."""
    waiting: deque[tuple[int, tuple[int, ...]]] = deque([(node.home, ())])
    met = {node.home}
    while waiting:
        home, moved = waiting.popleft()
        yield home, moved
        up = (node.home | node.up) & ~home
        now = openings_of(work, up, node.bases, node.pending)
        steps = up & ~node.bases & now.bare & next_home(home) | can_come_back(work, home, now)
        for card in each_card(steps if work.status.take_back else 0):
            if home ^ 1 << card not in met:
                met.add(home ^ 1 << card)
                waiting.append((home ^ 1 << card, (*moved, card)))


class Route:
    """Moves the cards of a copy of a view, and lists the moves. It stops when a card turns up."""

    def __init__(self, work: PlanWorkspace, view: State) -> None:
        self.view = view.copy()
        self.moves: list[int] = []
        self._work = work
        self._draw = int(view[DRAW_SIZE])

    def node(self) -> PlanNode:
        return _read_state(self._work, self.view, unseen_slots(self.view))

    def stock_in_reach(self, node: PlanNode) -> int:
        """The talon's cards that turning alone brings up. `node` is the latest `self.node()`."""
        this_pass, next_pass = indexes_in_reach(node, self._draw)
        return cards_at(self._work, node, this_pass | next_pass)

    def safe_cards_in_reach(self, node: PlanNode) -> int:
        """The cards that lose nothing by going home as soon as they can."""
        stock = node.talon if stock_is_free(node, self._draw) else 0
        return (node.up | stock) & safe_at(self._work, node.home)

    def play_safe_cards(self) -> PlanNode:
        """Make the moves home that a normal form takes for granted, and return the node then."""
        while True:
            node = self.node()
            if not self.play_home(node, self.safe_cards_in_reach(node) & ~covering(node)):
                return node

    def play_home(self, node: PlanNode, cards: int) -> bool:
        """Send one of these cards home if any can go: from a column, or else the nearest."""
        cards &= next_home(node.home)
        if ready := cards & node.up & self.movable(node, node.home, COLUMN_HOME):
            self.move_card(min(each_card(ready), key=self._is_covered), home=True)
        elif ready := cards & node.talon and cards & self.stock_in_reach(node):
            while (top := waste_top(self.view)) not in each_card(ready):
                self._turn()
            self.move_card(top, home=True)
        return bool(ready)

    def make(self, edge: int, *, bank: bool = False) -> None:
        """Make an edge, after as few reversible moves as it needs.

        If a card is safe at home or can come back, an edge to a column leads to the same node as
        one home, and the search keeps whichever came first. The first kind of card is sent home
        here, and with `bank` also the second.
        """
        node, card = self.play_safe_cards(), edge_card(edge)
        if card == LOOK:
            self.look()
            return
        ways = rearrangements(self._work, node)
        self.rearrange(next(moved for home, moved in ways if self._allows(node, home, edge)))
        home, kind = home_cards(self.view), edge_kind(edge)
        as_good = safe_at(self._work, home) if kind == STOCK_MOVE else 0
        is_alone = kind == STOCK_MOVE or (kind == COLUMN_MOVE and not self._is_covered(card))
        as_good |= ALL if bank and is_alone and self.view[TAKE_BACK] else 0
        goes_home = kind in (COLUMN_HOME, STOCK_HOME) or (next_home(home) & as_good) >> card & 1
        self.move_card(card, home=bool(goes_home))

    def rearrange(self, cards: Iterable[int]) -> None:
        """Send each of these cards home in turn, or take it back if it is there."""
        for card in cards:
            self.move_card(card, home=not home_cards(self.view) >> card & 1)

    def look(self) -> None:
        """Turn the stock until it shows a card that has not been seen."""
        while True:
            start = int(self.view[WASTE_SIZE])
            self._turn()
            if UNKNOWN in self.view[TALON:][start : self.view[WASTE_SIZE]]:
                return

    def move_card(self, card: int, *, home: bool) -> None:
        """Move a card home or to a column, first turning the stock to it or laying it bare."""
        leg = np.zeros(MAX_LEG, np.int16)
        count = _carry(self.view, leg, card, TO_FOUNDATION if home else TO_COLUMN)
        assert count > 0, "a plan's move cannot be made"
        for move in leg[:count].tolist():
            self._list(move)

    def movable(self, node: PlanNode, home: int, kind: int) -> int:
        """The cards for which a kind of edge has a place, with these cards home."""
        now = openings_of(self._work, (node.home | node.up) & ~home, node.bases, 0)
        if kind in (COLUMN_MOVE, STOCK_MOVE):
            return now.fitting
        return next_home(home) & (now.bare if kind == COLUMN_HOME else ALL)

    def _allows(self, node: PlanNode, home: int, edge: int) -> bool:
        """Whether an edge can be made with these cards home, to the same effect.

        The effect is the same if one set of cards home holds the other, unless the way from one to
        the other may need an empty column that the edge fills.
        """
        kind, card = edge_kind(edge), edge_card(edge)
        if home & edge_home(edge) not in (home, edge_home(edge)):
            return False
        if not self.movable(node, home, kind) >> card & 1:
            return False
        if fillers_of(self.view) != ALL:
            return True
        ours, planned = (follow(self._work, node, e) for e in (make_edge(home, kind, card), edge))
        return any(found == planned.home for found, _ in rearrangements(self._work, ours))

    def _is_covered(self, card: int) -> bool:
        return top_card(self.view, locate(self.view, card)[0]) != card

    def _list(self, move: int) -> None:
        """Two moves of one card in a row are listed as one, or as none if it goes back."""
        last = self.moves[-1] if self.moves else DRAW
        if max(last, move) < DRAW and move_card(last) == move_card(move):
            move = make_move(move_card(move), move_source(self.moves.pop()), move_target(move))
            if move_source(move) == move_target(move):
                return
        self.moves.append(move)

    def _turn(self) -> None:
        move = turn_move(self.view)
        assert move, "the stock cannot be turned"
        play(self.view, move)
        self.moves.append(move)


_read_state = kernel(read_state)


@kernel
def _carry(state: State, leg: Moves, card: int, onto: int) -> int:
    return carry(state, leg, 0, card, onto)
