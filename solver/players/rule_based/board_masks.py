"""A view as bitboards, and the moves on it that make progress.

A player that keeps to those never repeats a position. An option is one such move, or a move that
prepares one:

    bits 0-15   the first move
    bits 16-31  the move that it prepares, or zero
"""

from typing import NamedTuple

from solver.engine.bitboard import KINGS, below, children, next_home, parents
from solver.engine.cards import UNKNOWN, Cards, rank_of
from solver.engine.moves import FOUNDATION, WASTE, make_move
from solver.engine.rng import below as random_below
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    LENGTH,
    RECYCLES,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    build_of,
    card_at,
    fillers_of,
    home_cards,
)
from solver.engine.stock import pass_indexes, turn_stops
from solver.game.moves import COLUMN_COUNT
from solver.jit import Words, inline
from solver.jit.intrinsics import lowest, wide
from solver.players.rule_based.referee import RNG

MOVE_BITS = 16
# Four cards home, four on each column, 30 into an empty one, four on each take-back, and splits.
MAX_OPTIONS = 96


class BoardMasks(NamedTuple):
    """The face-up cards of the columns, and what can be played on them."""

    up: int
    tops: int  # Cards with nothing on them.
    bases: int  # The bottom card of each run.
    covering: int  # Bases that lie on a face-down card.
    vacant: int  # Empty columns, by their bits.
    home: int
    homeward: int  # The next card of each foundation.
    welcome: int  # Cards that some column would take.
    build: int
    fillers: int  # Cards that may enter an empty column.


@inline
def read_board(view: State, columns: Cards) -> BoardMasks:
    """Look at a view, and note each face-up card's column in `columns`."""
    up = tops = bases = covering = vacant = 0
    for column in range(COLUMN_COUNT):
        hidden, length = wide(view[HIDDEN + column]), wide(view[LENGTH + column])
        if length == 0:
            vacant |= 1 << column
            continue
        for depth in range(hidden, length):
            card = card_at(view, column, depth)
            up |= 1 << card
            columns[card] = column
        base = 1 << card_at(view, column, hidden)
        tops |= 1 << card_at(view, column, length - 1)
        bases |= base
        covering |= base if hidden else 0
    home, build, fillers = home_cards(view), build_of(view), fillers_of(view)
    welcome = children(tops, build) | (fillers if vacant else 0)
    homeward = next_home(home)
    return BoardMasks(up, tops, bases, covering, vacant, home, homeward, welcome, build, fillers)


@inline
def has(cards: int, card: int) -> int:
    """1 if the set holds the card, else 0."""
    return cards >> card & 1


@inline
def movable_runs(board: BoardMasks) -> int:
    """The bases whose move turns a card up, or empties a column that can be filled again."""
    emptying = board.bases & children(board.tops, board.build) if board.fillers else 0
    return board.covering & board.welcome | emptying


@inline
def foundation_tops(view: State, board: BoardMasks) -> int:
    """The cards that may be taken back."""
    return board.home & ~below(board.home) if view[TAKE_BACK] else 0


@inline
def links_to(waiting: int, stock: int, build: int) -> int:
    """The stock cards that lead, by way of other stock cards, to a place for a waiting card."""
    found = 0
    while waiting:
        waiting = parents(waiting, build) & stock
        found |= waiting
    return found


@inline
def targets(board: BoardMasks, columns: Cards, card: int) -> int:
    """The columns whose top card a welcome card fits on, by their bits; or else an empty one."""
    found, tops = 0, parents(1 << card, board.build) & board.tops
    while tops:
        found |= 1 << wide(columns[lowest(tops)])
        tops &= tops - 1
    return found or board.vacant & -board.vacant


@inline
def neighbour(view: State, column: int, card: int, step: int) -> int:
    """The card that lies on a face-up card (`step` 1) or under it (-1), in the same run."""
    base = wide(view[HIDDEN + column])
    depth = base + rank_of(card_at(view, column, base)) - rank_of(card)
    return card_at(view, column, depth + step)


@inline
def stock_unseen(view: State) -> bool:
    size = wide(view[TALON_SIZE])
    return size > 0 and wide(view[TALON + size - 1]) == UNKNOWN


@inline
def pass_from(view: State, waste: int) -> int:
    """The slots that top the waste from when it is this long to the end of the pass."""
    return pass_indexes(turn_stops(wide(view[DRAW_SIZE])), wide(view[TALON_SIZE]), waste)


@inline
def slots_to_come(view: State) -> int:
    """The talon's slots that turning alone can bring to the top, seen or not."""
    return pass_from(view, wide(view[WASTE_SIZE])) | (pass_from(view, 0) if view[RECYCLES] else 0)


@inline
def slots_in_reach(view: State) -> int:
    """The slots whose cards a player may name: the waste's top alone, until all have been seen."""
    return 1 << wide(view[WASTE_SIZE]) >> 1 if stock_unseen(view) else slots_to_come(view)


@inline
def cards_in(view: State, slots: int) -> int:
    """The cards in these slots of the talon, none of which is unseen."""
    cards = 0
    while slots:
        cards |= 1 << wide(view[TALON + lowest(slots)])
        slots &= slots - 1
    return cards


@inline
def pick(memory: Words, count: int) -> int:
    """A random number below `count`, from the policy's rng."""
    if count == 1:
        return 0
    memory[RNG], number = random_below(wide(memory[RNG]), count)
    return number


@inline
def make_option(first: int, then: int) -> int:
    return then << MOVE_BITS | first


@inline
def first_move(option: int) -> int:
    return option & (1 << MOVE_BITS) - 1


@inline
def follow_up(option: int) -> int:
    return option >> MOVE_BITS


@inline
def main_move(option: int) -> int:
    """The move that makes the progress."""
    return follow_up(option) or option


@inline
def list_progress(
    view: State, board: BoardMasks, columns: Cards, stock: int, options: Words
) -> int:
    """List cards home, splits that free one, and whole runs and `stock` cards to a column."""
    count = 0
    cards = (board.up | stock) & board.homeward
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        source = WASTE if has(stock, card) else wide(columns[card])
        home = make_move(card, source, FOUNDATION)
        if has(board.tops | stock, card):
            options[count] = home
            count += 1
            continue
        cover = neighbour(view, source, card, 1)
        if has(board.welcome, cover):
            split = make_move(cover, source, lowest(targets(board, columns, cover)))
            options[count] = make_option(split, home)
            count += 1
    cards = movable_runs(board) | stock & board.welcome
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        source = WASTE if has(stock, card) else wide(columns[card])
        spots = targets(board, columns, card)
        while spots:
            options[count] = make_move(card, source, lowest(spots))
            count += 1
            spots &= spots - 1
    return count


@inline
def list_take_backs(
    view: State, board: BoardMasks, columns: Cards, stock: int, options: Words
) -> int:
    """List each take-back that gives a place to a run or a `stock` card that has none."""
    count = 0
    # If any card may fill a space, a run that left the table could be split off to it again.
    runs = board.bases if board.fillers == KINGS else board.covering
    waiting = (runs | stock) & ~board.welcome & ~board.homeward
    cards = foundation_tops(view, board) & board.welcome
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        column = lowest(targets(board, columns, card))
        riders = children(1 << card, board.build) & waiting
        while riders:
            rider = lowest(riders)
            riders &= riders - 1
            source = WASTE if has(stock, rider) else wide(columns[rider])
            ride = make_move(rider, source, column)
            options[count] = make_option(make_move(card, FOUNDATION, column), ride)
            count += 1
    return count
