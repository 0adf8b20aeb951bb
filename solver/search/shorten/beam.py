"""One beam search through the layers, and the way back from its ending to exact moves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import ALL
from solver.engine.cards import CODES, PACK_SIZE
from solver.engine.moves import RECYCLE, Moves, decode_line
from solver.engine.route import MAX_LEG, TO_FOUNDATION, TO_SPACE, carry
from solver.engine.state import State, encode
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.jit import Rows, Words, kernel
from solver.jit.intrinsics import lowest
from solver.search.limits import LimitReached, Meter
from solver.search.shorten.bounds import cards_stranded, cost_to_win, set_up
from solver.search.shorten.expand import (
    A_ROW,
    A_STOP,
    A_WAY,
    MAX_STOPS,
    STOP,
    UNBOUNDED,
    Beam,
    expand_rows,
)
from solver.search.shorten.layers import BeamState, Layers, layer_of, new_pool
from solver.search.shorten.node import (
    ALL_PRUNINGS,
    OPEN_TIES,
    SCOPE,
    LineNode,
    LinePruning,
    Tableau,
    tableau_of,
)
from solver.search.shorten.ways import (
    HOP,
    RANK,
    SPACE,
    SPLIT,
    after_move,
    at_place,
    riders_on,
    with_safe_cards_home,
)

Line = tuple[Move, ...]
Leg = tuple[int, int]  # A card, and where it goes: see `engine/route.py`.

_UNTIMED = 2**20  # As a cost that no line reaches.
_PATIENCE = 10**7  # Keeps a timeout or Ctrl-C prompt where walks are long.
_EITHER_PARENT = -1  # As where a leg goes, until the rest of its route is known.


class Ending(NamedTuple):
    """The end of a line. Its score is its length, or for the most cards home those left out."""

    score: int
    origins: list[int]  # From the root on. The last has a stop, but no step.
    first_bound: int  # This and the next are as in the `BeamState` that found it.
    hasty: bool


class LineSearch:
    """Seeks short lines that bring `cards_home` cards home, or with `None` as many as can go."""

    def __init__(
        self,
        position: Position,
        rules: Rules,
        cards_home: int | None = PACK_SIZE,
        prunings: LinePruning = ALL_PRUNINGS,
    ) -> None:
        SCOPE.require(rules, "the search for short and best lines")
        self.position, self.rules, self.complete = position, rules, False
        self._is_for_wins = cards_home == PACK_SIZE
        self._state = state = BeamState.zeros()
        state.price, self._offset = 1, 0  # The offset leads from the kernel's scores to ours.
        if cards_home is not None:
            state.left_out, self._offset = PACK_SIZE - cards_home, cards_home - position.cards_home
        elif rules.max_moves is None:
            state.any_end, state.spare, state.price = 1, _UNTIMED, 0
        else:
            state.any_end = 1
            state.spare = min(rules.max_moves - (PACK_SIZE - position.cards_home), _UNTIMED)
        if not self._is_for_wins:
            prunings &= ~LinePruning.ESTIMATE
            if state.price:
                prunings &= ~LinePruning.SAFE_TALON
        self._start = encode(position, rules)
        self._root, self._node = set_up(position, self._start, rules, prunings)
        self._has_many_ways = rules.spaces == "any" or rules.build == "any-suit"
        self._walk = np.empty(MAX_STOPS, STOP)

    def least_length(self) -> int:
        """A lower bound on a line's length, without a search."""
        return self._offset + cost_to_win(self._root, self._node)

    def most_home(self) -> int:
        """An upper bound on the cards that can go home, without a search."""
        root, node = self._root, self._node
        return PACK_SIZE - cards_stranded(root, node, tableau_of(root, node))

    def steps_in(self, line: Line) -> list[int]:
        """The cards that make a line's steps, as bitboards and in order."""
        fixed = self._root.cards["stride"]
        moved = dict.fromkeys(CODES[move.card] for move in line if move.card)
        return [1 << card for card in moved if fixed[card] or self._root.talon >> card & 1]

    def beam(
        self, meter: Meter, bound: int, width: int | None, order: Sequence[int] = ()
    ) -> Iterator[Ending]:
        """Yield ever better endings that score below `bound`, keeping `width` nodes of a layer.

        Afterwards `complete` tells whether it is proved that there is no better one. `order`
        gives for each step the cards that may make it.
        """
        state, self.complete = self._state, False
        state.bound = state.first_bound = min(bound - self._offset, UNBOUNDED)
        state.dropped = bool(order)
        state.hasty = hasty = width is not None and self._has_many_ways
        first = layer_of(with_safe_cards_home(self._root, self._node))
        try:
            layers = Layers(first, width, state, meter)
            while len(layers.layer):
                depth, before = len(layers.trail), int(state.bound)
                state.allowed = order[depth] if depth < len(order) else ALL
                self._expand(layers, meter)
                if state.bound < before:
                    origins = [int(state.ending)]
                    for layer in reversed(layers.trail):
                        origins.insert(0, int(layer[origins[0] // A_ROW]))
                    score = int(state.bound) + self._offset
                    yield Ending(score, origins, int(state.first_bound), hasty)
                layers.advance()
        except MemoryError:
            raise LimitReached("memory") from None
        self.complete = not state.dropped

    def _expand(self, layers: Layers, meter: Meter) -> None:
        start = 0
        while start < len(layers.layer):
            stop = min(start + meter.allowance(), len(layers.layer))
            beam = Beam(self._root, self._state, layers.pool, self._walk)
            self._state.patience = _PATIENCE
            reached = expand_rows(beam, layers.layer, start, stop)
            meter.nodes += reached - start
            if reached < stop and self._state.filled == len(layers.pool.rows):
                layers.make_room()
            start = reached

    def line(self, ending: Ending) -> Line:
        """The moves that lead to an ending. Unless it is a win, detours are cut from them."""
        route = list(self._route(ending))
        moves = self._play(route)
        if moves is None or (self._is_for_wins and _length(moves) != ending.score):
            raise RuntimeError("the search made a route that does not play as it counted")
        for index in reversed(range(0 if self._is_for_wins else len(route))):
            if route[index][1] != TO_FOUNDATION:
                shorter = [*route[:index], *route[index + 1 :]]
                other = self._play(shorter)
                if other is not None and _length(other) < _length(moves):
                    route, moves = shorter, other
        return tuple(decode_line(moves))

    def _route(self, ending: Ending) -> Iterator[Leg]:
        """Only origins are kept, so the nodes on the way are made again."""
        root, node = self._root, self._node
        for depth, origin in enumerate(ending.origins, 1):
            before, node = node, with_safe_cards_home(root, node)
            yield from _going_home(node.home & ~before.home)
            moves = self._walk_to(node, origin % A_ROW // A_STOP, ending)
            for move in [*moves, origin] if depth < len(ending.origins) else moves:
                way, card = divmod(move % A_STOP, A_WAY)
                tableau = tableau_of(root, node)
                yield from self._legs(node, tableau, card, way)
                node = after_move(root, node, tableau, card, way)
        if self._is_for_wins:
            yield from _going_home(ALL & ~node.home)

    def _legs(self, node: LineNode, tableau: Tableau, card: int, way: int) -> list[Leg]:
        is_open = self._root.prunings & OPEN_TIES
        if way == SPACE:
            return [(card, TO_SPACE)]
        if way < HOP:
            return [(card, _EITHER_PARENT if is_open else at_place(card + RANK, way))]
        if way >= SPLIT:
            return [(at_place(card - RANK, way - SPLIT), TO_SPACE), (card, TO_FOUNDATION)]
        if not is_open and (rider := riders_on(self._root, node.runs, tableau, card)):
            return [(lowest(rider), at_place(card, way - HOP)), (card, TO_FOUNDATION)]
        return [(card, TO_FOUNDATION)]

    def _walk_to(self, node: LineNode, stop: int, ending: Ending) -> list[int]:
        """The origins of the stops that lead to this one on a node's walk."""
        origins: list[int] = []
        if stop:
            state = self._state.copy()  # type: ignore[attr-defined]
            state.bound = state.first_bound = ending.first_bound
            state.hasty, state.allowed = ending.hasty, 0
            beam = Beam(self._root, state, new_pool(1), self._walk)
            expand_rows(beam, layer_of(node), 0, 1)
        while stop:
            origins.insert(0, int(self._walk["origin"][stop]))
            stop = origins[0] // A_STOP
        return origins

    def _play(self, route: Sequence[Leg]) -> Moves | None:
        """The exact moves of a route, if it can be played."""
        legs = [
            (card, _parent_for(card, route[index + 1 :]) if onto == _EITHER_PARENT else onto)
            for index, (card, onto) in enumerate(route)
        ]
        line = np.empty(MAX_LEG * len(legs), np.int16)
        count = _play_legs(self._start.copy(), np.array(legs, np.int64).reshape(-1, 2), line)
        return line[:count] if count >= 0 else None


@kernel
def _play_legs(state: State, legs: Rows[Words], line: Moves) -> int:
    count = 0
    for index in range(len(legs)):
        count = carry(state, line, count, legs[index, 0], legs[index, 1])
    return count


def _length(moves: Moves) -> int:
    return int(np.count_nonzero(moves != RECYCLE))


def _parent_for(card: int, later: Sequence[Leg]) -> int:
    """The better of two bare parents: the first to go home must be bare by then."""
    riders = {card}
    for other, onto in later:
        if other | 1 == card | 1:
            riders = riders | {other} if onto == _EITHER_PARENT else riders - {other}
        if not riders:
            break
        if onto == TO_FOUNDATION and other | 1 == card + RANK | 1:
            return other ^ 1 if card in riders else other
    return card + RANK


def _going_home(cards: int) -> Iterator[Leg]:
    """Lowest first, so that each card is bare when its turn comes."""
    return ((card, TO_FOUNDATION) for card in range(cards.bit_length()) if cards >> card & 1)
