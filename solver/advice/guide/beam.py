"""A beam search for plans: lines of known cards that end by showing an unknown one, or in a win.

It works on views, which are engine states with `UNKNOWN` cards, and tries every legal move, so it
holds under any rules. A *point* of a game is a number of its moves. A *step* is a card move with
the turns of the stock that lead up to it. A *tap* is a move or an undo, but for a recycle.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.advice.real_game import GameRecord
from solver.engine.cards import CODES, PACK_SIZE, UNKNOWN
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    MAX_MOVES,
    RECYCLE,
    WASTE,
    Moves,
    decode_move,
    encode_move,
    generate,
    locate,
    make_move,
    move_card,
    move_source,
    move_target,
    play,
    turn_move,
)
from solver.engine.state import (
    COLUMN_SIZE,
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLED,
    STATE_SIZE,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    card_at,
    cards_home,
    copy_state,
    encode,
    is_won,
    top_card,
)
from solver.game import moves as plain
from solver.game.moves import COLUMN_COUNT, Move
from solver.game.rules import STOCK_SIZE
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import wide
from solver.search.limits import Meter

Met = dict[bytes, int]  # The lowest price at which each view has been reached.

NARROW = 64  # A search of no more than this width is quick, and no limit stops it.
TAP = 100  # Costs and estimates are in hundredths of a tap.

# What each card adds to the estimate of the taps still needed.
_NOT_HOME = 90
_LOW_AT_HOME = -25  # At most two ranks above the lowest foundation, so seldom missed.
_FACE_DOWN = 80
_IN_TALON, _IN_TALON_A_TURN = 55, 240  # The second is shared between the cards of a turn.
_IN_STOCK_A_TURN = 50
# A layer prefers, by this much a card, the views with fewer cards face down and in the talon.
# Otherwise it fills with lines that only move cards to and fro.
_PROGRESS = 150

# The columns of a table of steps. `_SHORTEST_WIN` is a lower bound on the moves still needed.
_PARENT, _TURNS, _MOVE, _TAPS, _ENDS, _ESTIMATE, _SHORTEST_WIN, _STEP_SIZE = range(8)
_MAX_STEPS = MAX_MOVES + (2 * STOCK_SIZE + 1) * (COLUMN_COUNT + 1)  # From one view.
_BUFFER_ROWS = 4 * _MAX_STEPS
# A search that has dropped a view can prove nothing, and stops after so many steps. Moves to and
# fro could feed it almost for ever.
_MAX_DEPTH = 100
_ENDLESS = 1 << 40


class Branch(NamedTuple):
    """A line from a point of the game.

    Attributes:
        steps: For each, how often the stock is turned, and then a move of the engine or 0.
        taps: Those of the steps, and of the undos back to the point.
        length: The game's, up to the end of the steps.
        cost: The taps, and an estimate of those that a win from `view` will take.
    """

    point: int
    steps: tuple[tuple[int, int], ...]
    taps: int
    length: int
    cost: int
    view: State


class _Children(NamedTuple):
    """Every step from a layer, a row each. The last three fields are as in a `Branch`."""

    views: State
    steps: Words
    taps: Words
    lengths: Words
    costs: Words


class PlanSearch:
    """Searches from the points of one game.

    Attributes:
        views, lengths, estimates: For each point its view, the game's length so far, and an
            estimate of the taps that a win from there will take.
        complete: Whether the last search dropped nothing. If it found no plan, there is none.
    """

    def __init__(self, record: GameRecord, meter: Meter) -> None:
        self._meter, self._max_moves = meter, record.rules.max_moves
        self._buffers = (
            np.empty((_BUFFER_ROWS, STATE_SIZE), np.int8),
            np.empty((_BUFFER_ROWS, _STEP_SIZE), np.int64),
        )
        self._scratch = np.empty(STATE_SIZE, np.int8), np.empty(MAX_MOVES, np.int16)
        self.views, self.estimates = _views_along(encode(record.start, record.rules), record.moves)
        self.lengths = np.cumsum([0, *(move != plain.RECYCLE for move in record.moves)])
        self.complete = False

    def plans(self, points: Iterable[int], width: int, margin: int) -> Iterator[list[Branch]]:
        """The plans of one step, of two and so on, the cheapest first. All leave time to win.

        Args:
            width: How many views of a layer are kept.
            margin: A line is given up when it costs this much more than a plan.
        """
        layer = [self._branch(point) for point in points if not shows_unknown(self.views[point])]
        met = {b.view.tobytes(): b.length if self._max_moves else b.taps for b in layer}
        self.complete, ceiling = True, _ENDLESS
        while layer and (self.complete or len(layer[0].steps) < _MAX_DEPTH):
            if width > NARROW:
                self._meter.allowance()
            children = self._expand(layer)
            views, steps, _, lengths, costs = children
            useful, ends = costs <= ceiling, steps[:, _ENDS] != 0
            if self._max_moves is not None:
                useful &= lengths + steps[:, _SHORTEST_WIN] <= self._max_moves
            ranks = costs + _PROGRESS * (views[:, HIDDEN:HOME].sum(axis=1) + views[:, TALON_SIZE])
            plans = self._best(layer, children, _in_order(useful & ends, costs), {}, width)
            layer = self._best(layer, children, _in_order(useful & ~ends, ranks), met, width)
            if plans:
                ceiling = min(ceiling, plans[0].cost + margin)
                yield plans

    def branch_of(self, point: int, moves: Sequence[Move]) -> Branch:
        """A line that was found elsewhere."""
        views, estimates = _views_along(self.views[point], moves)
        first, taps = self._branch(point), plain.length(list(moves))
        steps = tuple(
            (0, encode_move(view, move)) for view, move in zip(views, moves, strict=False)
        )
        cost = TAP * (first.taps + taps) + int(estimates[-1])
        return Branch(point, steps, first.taps + taps, first.length + taps, cost, views[-1])

    def moves_of(self, branch: Branch) -> list[Move]:
        view, codes = self.views[branch.point].copy(), []
        for turns, move in branch.steps:
            for turn in range(turns + bool(move)):
                codes.append(turn_move(view) if turn < turns else move)
                play(view, codes[-1])
        return list(map(decode_move, codes))

    def _branch(self, point: int) -> Branch:
        length = int(self.lengths[point])
        undos = int(self.lengths[-1]) - length
        cost = TAP * undos + int(self.estimates[point])
        return Branch(point, (), undos, length, cost, self.views[point])

    def _expand(self, layer: list[Branch]) -> _Children:
        parents, row, parts = np.array([branch.view for branch in layer]), 0, []
        while row < len(parents):
            self._meter.tick()
            row, count = _list_steps(parents, row, *self._buffers, *self._scratch)
            parts.append([buffer[:count].copy() for buffer in self._buffers])
        self._meter.nodes += len(parents)
        views, steps = map(np.concatenate, zip(*parts, strict=True))
        before = np.array([(branch.taps, branch.length) for branch in layer])[steps[:, _PARENT]]
        taps, lengths = before.T + steps[:, _TAPS]
        return _Children(views, steps, taps, lengths, TAP * taps + steps[:, _ESTIMATE])

    def _best(
        self, layer: list[Branch], children: _Children, rows: Words, met: Met, width: int
    ) -> list[Branch]:
        """The first of these children, but for those met before."""
        views, steps, taps, lengths, costs = children
        # On a clock the better way to a view is the shorter game, whatever the undos.
        kept = list(islice(_unmet(rows, views, lengths if self._max_moves else taps, met), width))
        self.complete &= len(kept) < width
        columns = (each[kept].tolist() for each in (steps[:, :_TAPS], taps, lengths, costs))
        return [
            Branch(layer[row].point, (*layer[row].steps, (turns, move)), *totals)
            for (row, turns, move), *totals in zip(*columns, views[kept], strict=True)
        ]


def _in_order(chosen: NDArray[np.bool_], ranks: Words) -> Words:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(ranks[rows], kind="stable")]


def _unmet(rows: Words, views: State, prices: Words, met: Met) -> Iterator[int]:
    """The rows whose views have not been reached at so low a price before."""
    for row, price in zip(rows.tolist(), prices[rows].tolist(), strict=True):
        key = views[row].tobytes()
        if price < met.get(key, _ENDLESS):
            met[key] = price
            yield row


def _views_along(view: State, moves: Sequence[Move]) -> tuple[State, Words]:
    """The view at each point of a line, and its estimate."""
    views, estimates = np.tile(view, (len(moves) + 1, 1)), np.empty(len(moves) + 1, np.int64)
    _follow(views, np.array(list(map(_without_source, moves)), np.int16), estimates)
    return views, estimates


def _without_source(move: Move) -> int:
    if move.card is None:
        return DRAW if move == plain.DRAW else RECYCLE
    return make_move(CODES[move.card], 0, FOUNDATION if move.column is None else move.column - 1)


@kernel
def _follow(views: Rows[State], line: Moves, estimates: Words) -> None:
    """Play a line, whose moves lack their sources, and leave each view in the next row."""
    for point in range(len(views)):
        view = views[point]
        if point:
            copy_state(view, views[point - 1])
            move = wide(line[point - 1])
            if move < DRAW:
                card = move_card(move)
                move = make_move(card, locate(view, card)[0], move_target(move))
            play(view, move)
        _clear_unused(view)
        estimates[point] = _estimate(view)


@kernel
def _list_steps(
    parents: Rows[State],
    row: int,
    children: Rows[State],
    steps: Rows[Words],
    turned: State,
    moves: Moves,
) -> tuple[int, int]:
    """Make every step from the views from this row on. Returns the row reached, and the count.

    Turns of the stock can wait until a card of the waste is played, and none needs two recycles.
    """
    count = 0
    while row < len(parents) and count + _MAX_STEPS <= len(children):
        copy_state(turned, parents[row])
        turns = recycles = 0
        while True:
            for index in range(generate(turned, moves)):
                move = wide(moves[index])
                is_step = move < DRAW and (turns == 0 or move_source(move) == WASTE)
                if is_step and not _swaps_columns(turned, move):
                    _add_step(children[count], steps[count], turned, move, turns, recycles)
                    steps[count, _PARENT], count = row, count + 1
            turn, waste = turn_move(turned), wide(turned[WASTE_SIZE])
            turns, recycles = turns + 1, recycles + (turn == RECYCLE)
            if turn == 0 or recycles > 1:
                break
            play(turned, turn)
            if _waste_has_unknown(turned, waste):
                _add_step(children[count], steps[count], turned, 0, turns, recycles)
                steps[count, _PARENT], count = row, count + 1
                break
        row += 1
    return row, count


@routine
def _add_step(
    child: State, step: Words, turned: State, move: int, turns: int, recycles: int
) -> None:
    """Make a card move after these turns. With no move, the last turn showed an unknown card."""
    copy_state(child, turned)
    if move:
        play(child, move)
    _clear_unused(child)
    draw, stock = wide(child[DRAW_SIZE]), wide(child[TALON_SIZE]) - wide(child[WASTE_SIZE])
    step[_TURNS], step[_MOVE], step[_TAPS] = turns, move, turns - recycles + (move != 0)
    step[_ENDS] = move == 0 or shows_unknown(child) or is_won(child)
    step[_ESTIMATE] = _estimate(child)
    step[_SHORTEST_WIN] = PACK_SIZE - cards_home(child) + (stock + draw - 1) // draw


@inline
def _swaps_columns(view: State, move: int) -> bool:
    """Whether a move fills an empty column with a whole column, or is not to the first of them."""
    source, target = move_source(move), move_target(move)
    if target == FOUNDATION or view[LENGTH + target]:
        return False
    for column in range(target):
        if view[LENGTH + column] == 0:
            return True
    return source < WASTE and card_at(view, source, 0) == move_card(move)


@inline
def shows_unknown(view: State) -> bool:
    """Whether an unknown card is on top of a column or of the waste."""
    for column in range(COLUMN_COUNT):
        if view[LENGTH + column] and top_card(view, column) == UNKNOWN:
            return True
    return _waste_has_unknown(view, max(wide(view[WASTE_SIZE]) - 1, 0))


@inline
def _waste_has_unknown(view: State, height: int) -> bool:
    """Whether the waste has an unknown card from this height up."""
    while height < view[WASTE_SIZE] and view[TALON + height] != UNKNOWN:
        height += 1
    return height < wide(view[WASTE_SIZE])


@inline
def _clear_unused(view: State) -> None:
    """Clear the bytes that do not matter, so that equal positions are equal arrays."""
    for column in range(COLUMN_COUNT):
        for depth in range(wide(view[LENGTH + column]), COLUMN_SIZE):
            view[column * COLUMN_SIZE + depth] = 0
    for slot in range(wide(view[TALON_SIZE]), STOCK_SIZE):
        view[TALON + slot] = 0
    view[RECYCLED] = 0


@inline
def _estimate(view: State) -> int:
    """The taps that a win from here may take. It is a guess, on which no proof depends."""
    talon = wide(view[TALON_SIZE])
    turning = _IN_TALON_A_TURN * talon + _IN_STOCK_A_TURN * (talon - wide(view[WASTE_SIZE]))
    total = _NOT_HOME * (PACK_SIZE - cards_home(view)) + _IN_TALON * talon
    lowest = wide(min(view[HOME], view[HOME + 1], view[HOME + 2], view[HOME + 3]))
    for suit in range(4):
        total += _LOW_AT_HOME * min(wide(view[HOME + suit]), lowest + 2)
    for column in range(COLUMN_COUNT):
        total += _FACE_DOWN * wide(view[HIDDEN + column])
    return total + turning // wide(view[DRAW_SIZE])
