"""From a route to exact moves.

A search says only which card goes where: each such *leg* leaves out the turns of the stock, the
hops of riders and the choice of column. They are put back here.
"""

from solver.engine.bitboard import ALL, above
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    WASTE,
    Moves,
    accepts,
    can_go_home,
    locate,
    make_move,
    move_card,
    move_target,
    play,
    turn_move,
)
from solver.engine.state import (
    HIDDEN,
    LENGTH,
    TAKE_BACK,
    State,
    card_at,
    fillers_of,
    home_cards,
    top_card,
    waste_top,
)
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest

# Where a leg goes, besides the code of the parent that it prefers.
TO_FOUNDATION, TO_SPACE, TO_COLUMN = 64, 65, 66
MAX_LEG = 2 * STOCK_SIZE + 4  # More than the moves that a leg can take.


@routine
def carry(state: State, line: Moves, count: int, card: int, onto: int) -> int:
    """Play a leg, write its moves from `count` on, and return the line's new length.

    That is -1 if the leg cannot be played, if the line is too short, or if `count` is -1.
    """
    if not 0 <= count <= len(line) - MAX_LEG:
        return -1
    source, depth = locate(state, card)
    for at in range(count, count + MAX_LEG):
        move = _next_move(state, card, source, depth, onto)
        if move <= 0:
            break
        play(state, move)
        line[at] = move
        arrived = onto != TO_FOUNDATION or move_target(move) == FOUNDATION
        if move < DRAW and move_card(move) == card and arrived:
            return at + 1
        if source < WASTE:  # Its run may have been moved, to empty a column.
            source, depth = locate(state, card)
    return -1


@inline
def carry_all(state: State, line: Moves, count: int, cards: int, goes_home: bool) -> int:
    """Carry a set of cards home, or to the columns, lowest first."""
    while cards:
        count = carry(state, line, count, lowest(cards), TO_FOUNDATION if goes_home else TO_COLUMN)
        cards &= cards - 1
    return count


@inline
def _next_move(state: State, card: int, source: int, depth: int, onto: int) -> int:
    """The next move towards a leg, or 0 or less if there is none."""
    if source == WASTE and waste_top(state) != card:
        return turn_move(state)
    if source < WASTE and depth < state[HIDDEN + source]:
        return -1
    if source == FOUNDATION and (above(1 << card) & home_cards(state) or not state[TAKE_BACK]):
        return -1
    if onto == TO_FOUNDATION:
        if not can_go_home(state, card):
            return -1
        if source == WASTE or depth + 1 == state[LENGTH + source]:
            return make_move(card, source, FOUNDATION)
        card, onto = card_at(state, source, depth + 1), TO_COLUMN
    target = _column_for(state, card, onto)
    return make_move(card, source, target) if target >= 0 else _emptying_move(state)


@routine
def _column_for(state: State, card: int, onto: int) -> int:
    """The column that a leg prefers, or else the first with a parent, or else an empty one."""
    best, best_rank = -1, 0
    for column in range(COLUMN_COUNT):
        if accepts(state, column, card):
            top = top_card(state, column) if state[LENGTH + column] else TO_SPACE
            rank = 3 if top == onto else 1 if top == TO_SPACE else 2
            if rank > best_rank:
                best, best_rank = column, rank
    return best


@inline
def _emptying_move(state: State) -> int:
    """A move of a whole column onto a parent, if any card may then enter it; or -1."""
    if fillers_of(state) == ALL:
        for source in range(COLUMN_COUNT):
            if state[LENGTH + source] and not state[HIDDEN + source]:
                bottom = card_at(state, source, 0)
                target = _column_for(state, bottom, TO_COLUMN)
                if target >= 0:
                    return make_move(bottom, source, target)
    return -1
