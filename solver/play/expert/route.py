"""From edges to the exact moves that a player makes."""

from collections import deque
from collections.abc import Iterator

from solver.engine.cards import UNKNOWN
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    WASTE,
    accepts,
    make_move,
    play,
    turn_move,
)
from solver.engine.state import (
    COLUMN_SIZE,
    DRAW_SIZE,
    LENGTH,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
)
from solver.game.moves import COLUMN_COUNT
from solver.play.expert.edges import (
    COLUMN_HOME,
    COLUMN_MOVE,
    LOOK,
    STOCK_HOME,
    STOCK_MOVE,
    edge_card,
    edge_home,
    edge_kind,
)
from solver.play.expert.node import (
    PlanNode,
    PlanWorkspace,
    cards_at,
    indexes_in_reach,
    lids,
    open_cards,
    read_state,
    stock_is_free,
    welcome_cards,
)
from solver.search.prove.masks import below, next_home, safe_cards


def unseen_slots(view: State) -> int:
    talon = view[TALON:][: view[TALON_SIZE]].tolist()
    return sum(1 << slot for slot, card in enumerate(talon) if card == UNKNOWN)


def each_card(cards: int) -> Iterator[int]:
    while cards:
        yield (cards & -cards).bit_length() - 1
        cards &= cards - 1


def rearrangements(node: PlanNode, take_back: bool) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each set of cards home that reversible moves lead to, nearest first, with the cards moved."""
    waiting: deque[tuple[int, tuple[int, ...]]] = deque([(node.home, ())])
    met = {node.home}
    while waiting:
        home, moved = waiting.popleft()
        yield home, moved
        shown = (node.home | node.shown) & ~home
        going = shown & ~node.bases & open_cards(shown, node.bases) & next_home(home)
        returning = home & ~below(home) & ~safe_cards(home, True)
        returning &= welcome_cards(shown, node.bases, 0)
        for card in each_card(going | returning if take_back else 0):
            if home ^ 1 << card not in met:
                met.add(home ^ 1 << card)
                waiting.append((home ^ 1 << card, (*moved, card)))


class Route:
    """Moves the cards of a copy of a view, and lists the moves. It stops when a card turns up."""

    def __init__(self, work: PlanWorkspace, view: State) -> None:
        self.view = view.copy()
        self.moves: list[int] = []
        self._work = work
        self._draw, self._take_back = int(view[DRAW_SIZE]), bool(view[TAKE_BACK])

    def node(self) -> PlanNode:
        return read_state(self._work, self.view, unseen_slots(self.view))

    def stock_in_reach(self, node: PlanNode) -> int:
        """The talon's cards that turning alone brings up. `node` is the latest `self.node()`."""
        this_pass, next_pass = indexes_in_reach(node, self._draw)
        return cards_at(self._work, node, this_pass | next_pass)

    def safe_cards_in_reach(self, node: PlanNode) -> int:
        """The cards that lose nothing by going home as soon as they can."""
        stock = node.talon if stock_is_free(node, self._draw) else 0
        return (node.shown | stock) & safe_cards(node.home, self._take_back)

    def play_safe_cards(self) -> PlanNode:
        """Make the moves home that a normal form takes for granted, and return the node then."""
        while True:
            node = self.node()
            if not self.play_home(node, self.safe_cards_in_reach(node) & ~lids(node)):
                return node

    def play_home(self, node: PlanNode, cards: int) -> bool:
        """Send one of these cards home if any can go: from a column, or else the nearest."""
        cards &= next_home(node.home)
        if ready := cards & node.shown & open_cards(node.shown, node.bases):
            self.move_card(min(each_card(ready), key=self._is_covered), home=True)
        elif ready := cards & node.talon and cards & self.stock_in_reach(node):
            self.move_card(self._turn_to(ready), home=True)
        return bool(ready)

    def make(self, edge: int) -> None:
        """Make an edge, after as few reversible moves as it needs."""
        node, card = self.play_safe_cards(), edge_card(edge)
        if card == LOOK:
            self.look()
            return
        ways = rearrangements(node, self._take_back)
        for moved in next(moved for home, moved in ways if _allows(node, home, edge)):
            self.move_card(moved, home=not self.node().home >> moved & 1)
        self.move_card(card, home=edge_kind(edge) in (COLUMN_HOME, STOCK_HOME))

    def look(self) -> None:
        """Turn the stock until it shows a card that has not been seen."""
        while True:
            start, move = int(self.view[WASTE_SIZE]), turn_move(self.view)
            self._play(move)
            if move == DRAW and UNKNOWN in self.view[TALON:][start : self.view[WASTE_SIZE]]:
                return

    def move_card(self, card: int, *, home: bool) -> None:
        """Move a card home or to a column, first turning the stock to it or laying it bare."""
        source = self._source(card)
        if source == WASTE:
            self._turn_to(1 << card)
        elif home and self._is_covered(card):
            column = self._column(source)
            self.move_card(column[column.index(card) + 1], home=False)
        columns = (column for column in range(COLUMN_COUNT) if accepts(self.view, column, card))
        self._play(make_move(card, source, FOUNDATION if home else next(columns)))

    def _column(self, column: int) -> list[int]:
        cards: list[int] = self.view[column * COLUMN_SIZE :][: self.view[LENGTH + column]].tolist()
        return cards

    def _source(self, card: int) -> int:
        if card in self.view[TALON:][: self.view[TALON_SIZE]].tolist():
            return WASTE
        return next((c for c in range(COLUMN_COUNT) if card in self._column(c)), FOUNDATION)

    def _is_covered(self, card: int) -> bool:
        return self._column(self._source(card))[-1] != card

    def _turn_to(self, cards: int) -> int:
        """Turn the stock until one of these cards is on top of the waste, and return it."""
        while True:
            waste = int(self.view[WASTE_SIZE])
            if waste and cards >> (top := int(self.view[TALON + waste - 1])) & 1:
                return top
            self._play(turn_move(self.view))

    def _play(self, move: int) -> None:
        assert move, "the stock cannot be turned"
        play(self.view, move)
        self.moves.append(move)


def _allows(node: PlanNode, home: int, edge: int) -> bool:
    """Whether an edge can be made with these cards home, to the same effect.

    The effect is the same if one set of cards home holds the other.
    """
    if home & edge_home(edge) not in (home, edge_home(edge)):
        return False
    shown, kind = (node.home | node.shown) & ~home, edge_kind(edge)
    if kind in (COLUMN_MOVE, STOCK_MOVE):
        movable = welcome_cards(shown, node.bases, 0)
    else:
        movable = next_home(home) & (open_cards(shown, node.bases) if kind == COLUMN_HOME else -1)
    return bool(movable >> edge_card(edge) & 1)
