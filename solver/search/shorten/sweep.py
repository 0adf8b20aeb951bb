"""One sweep through the layers, from the root to the last step."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver.engine.bits import Words
from solver.engine.cards import CODES, PACK_SIZE
from solver.game.position import Position
from solver.game.rules import Rules
from solver.search.meter import LimitReached, Meter
from solver.search.prove.masks import ALL
from solver.search.shorten.estimate import cost_to_win
from solver.search.shorten.expand import (
    GOES_HOME,
    ROW_SHIFT,
    STOP_SHIFT,
    UNBOUNDED,
    UNTIMED,
    Sweep,
    Tally,
    after_step,
    expand_rows,
)
from solver.search.shorten.layers import Layers, layer_of, new_pool
from solver.search.shorten.model import ALL_PRUNINGS, Node, Pruning
from solver.search.shorten.places import places_of, with_safe_cards_home
from solver.search.shorten.root import set_up
from solver.search.shorten.spell import Leg, Line, spell_out
from solver.search.shorten.walk import LONGEST_WALK, STOP, node_at

_STEP_BITS = (1 << ROW_SHIFT) - 1


class Found(NamedTuple):
    """A line and its score: a win's length, or with `any_end` the cards that it leaves out."""

    score: int
    moves: Line
    route: list[Leg]


class Sweeper:
    """Searches one position for wins, or with `any_end` for lines that bring most cards home."""

    def __init__(
        self,
        position: Position,
        rules: Rules,
        *,
        any_end: bool = False,
        cards_home: int = PACK_SIZE,
        prunings: Pruning = ALL_PRUNINGS,
    ) -> None:
        self.position, self.rules = position, rules
        self.complete = False
        out = cards_home - position.cards_home
        self._offset = 0 if any_end else out  # From the kernel's scores to ours.
        self._tally = tally = Tally.zeros()
        tally.any_end, tally.spare = any_end, UNTIMED if any_end else 0
        if any_end and rules.max_moves is not None:
            tally.spare = min(rules.max_moves - out, UNTIMED)
            prunings &= ~Pruning.SAFE_TALON
        tally.left_out = PACK_SIZE - cards_home
        if tally.left_out:
            prunings &= ~(Pruning.SAFE_TALON | Pruning.ESTIMATE)
        self._game, self._root = set_up(position, rules, prunings)
        self._walk = np.zeros(LONGEST_WALK, STOP)

    def least_length(self) -> int:
        """A lower bound on a win's length, without a search."""
        return self._offset + cost_to_win(self._game, self._root)

    def steps_in(self, line: Line) -> list[int]:
        """The cards that make a line's steps, as masks and in order."""
        moved = dict.fromkeys(1 << CODES[move.card] for move in line if move.card)
        return [card for card in moved if card & (self._game.fixed | self._game.talon)]

    def sweep(
        self, meter: Meter, bound: int, width: int | None, order: Sequence[int] = ()
    ) -> Iterator[Found]:
        """Yield ever better lines that score below `bound`, keeping `width` nodes of a layer.

        Afterwards `complete` tells whether it is proved that there is no better one. `order`
        gives for each step the cards that may make it.
        """
        tally, self.complete = self._tally, False
        tally.bound = tally.first_bound = min(bound - self._offset, UNBOUNDED)
        tally.dropped = bool(order)
        try:
            layers = Layers(with_safe_cards_home(self._game, self._root), width, tally, meter)
            while len(layers.layer):
                depth, before = len(layers.trail), int(tally.bound)
                tally.allowed = order[depth] if depth < len(order) else ALL
                self._expand(layers, meter)
                if tally.bound < before:
                    route = list(self._retrace(layers.trail))
                    moves = spell_out(self.position, self.rules, route)
                    yield Found(int(tally.bound) + self._offset, moves, route)
                layers.advance()
        except MemoryError:
            raise LimitReached("memory") from None
        self.complete = not tally.dropped

    def _expand(self, layers: Layers, meter: Meter) -> None:
        start = 0
        while start < len(layers.layer):
            stop = min(start + meter.allowance(), len(layers.layer))
            sweep = Sweep(self._game, self._tally, layers.pool, self._walk)
            reached = expand_rows(sweep, layers.layer, start, stop)
            meter.nodes += reached - start
            if reached < stop:
                layers.make_room()
            start = reached

    def _retrace(self, trail: list[Words]) -> Iterator[Leg]:
        """The route to the tally's ending. Only origins are kept, so the nodes are made again."""
        origins = [int(self._tally.ending)]
        for layer in reversed(trail):
            origins.append(int(layer[origins[-1] >> ROW_SHIFT]))
        game, node = self._game, self._root
        while origins:
            origin = origins.pop()
            tidied = with_safe_cards_home(game, node)
            yield from _going_home(tidied.home & ~node.home)
            node, legs = self._walk_to(tidied, (origin & _STEP_BITS) >> STOP_SHIFT)
            yield from legs
            if origins:
                step = origin % (1 << STOP_SHIFT)
                yield Leg(step % GOES_HOME, step >= GOES_HOME)
                node = after_step(game, node, places_of(game, node), step)
        if not self._tally.any_end and not self._tally.left_out:
            yield from _going_home(ALL & ~node.home)

    def _walk_to(self, node: Node, stop: int) -> tuple[Node, list[Leg]]:
        """A stop on a node's walk, and the legs that lead there."""
        if stop == 0:
            return node, []
        tally = Tally.zeros()
        tally.any_end, tally.spare = self._tally.any_end, self._tally.spare
        tally.left_out = self._tally.left_out
        tally.bound = tally.first_bound = self._tally.first_bound
        expand_rows(Sweep(self._game, tally, new_pool(1), self._walk), layer_of(node), 0, 1)
        end = node_at(self._walk, stop, node)
        homes = [end.home]
        while stop:
            stop = self._walk["source"][stop]
            homes.insert(0, int(self._walk["home"][stop]))
        return end, [Leg((a ^ b).bit_length() - 1, b > a) for a, b in pairwise(homes)]


def _going_home(cards: int) -> Iterator[Leg]:
    """Lowest first, so that each card is bare when its turn comes."""
    while cards:
        yield Leg((cards & -cards).bit_length() - 1, True)
        cards &= cards - 1
