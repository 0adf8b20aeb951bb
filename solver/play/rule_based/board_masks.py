"""A view as bitboards, and the moves on it that make progress.

A player that keeps to those never repeats a position. An option is one such move, or a move that
prepares one:

    bits 0-15   the first move
    bits 16-31  the move that it prepares, or zero
"""

from typing import NamedTuple

import numpy as np

from solver.engine.bits import Words, lowest, wide
from solver.engine.cards import FIRST_KING, PACK_SIZE, UNKNOWN, Cards, card_of, rank_of
from solver.engine.chance import below
from solver.engine.jit import inline
from solver.engine.moves import FOUNDATION, WASTE, make_move
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLES,
    TAKE_BACK,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    card_at,
)
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE
from solver.play.rule_based.referee import RNG

PACK = (1 << PACK_SIZE) - 1
KINGS = 15 << FIRST_KING
_EVEN = PACK // 3  # One card of each pair of twins.
_LOW_PAIRS = PACK // 5  # The first pair of twins at each rank.
# For each draw size, the multiples of it as bits.
_STRIDES = np.array(
    [sum(1 << slot for slot in range(0, STOCK_SIZE + 1, d or 1)) for d in range(STOCK_SIZE + 1)],
    np.int64,
)


class BoardMasks(NamedTuple):
    """The face-up cards of the columns, and what can be played on them."""

    shown: int
    tops: int  # Cards with nothing on them.
    bases: int  # The bottom card of each run.
    lids: int  # Bases that lie on a face-down card.
    vacant: int  # Empty columns, by their bits.
    homeward: int  # The next card of each foundation.
    welcome: int  # Cards that some column would take.


@inline
def read_board(view: State, columns: Cards) -> BoardMasks:
    """Look at a view, and note each face-up card's column in `columns`."""
    shown = tops = bases = lids = vacant = homeward = 0
    for column in range(COLUMN_COUNT):
        hidden, length = wide(view[HIDDEN + column]), wide(view[LENGTH + column])
        if length == 0:
            vacant |= 1 << column
            continue
        for depth in range(hidden, length):
            card = card_at(view, column, depth)
            shown |= 1 << card
            columns[card] = column
        base = 1 << card_at(view, column, hidden)
        tops |= 1 << card_at(view, column, length - 1)
        bases |= base
        lids |= base if hidden else 0
    for suit in range(4):
        homeward |= 1 << card_of(wide(view[HOME + suit]), suit)
    welcome = children(tops) | (KINGS if vacant else 0)
    return BoardMasks(shown, tops, bases, lids, vacant, homeward & PACK, welcome)


@inline
def has(cards: int, card: int) -> int:
    """1 if the set holds the card, else 0."""
    return cards >> card & 1


@inline
def with_twins(cards: int) -> int:
    return 3 * ((cards | cards >> 1) & _EVEN)


@inline
def children(cards: int) -> int:
    """The cards that fit on any of these."""
    return with_twins(cards) >> 4


@inline
def parents(cards: int) -> int:
    """The cards on which any of these fits."""
    return with_twins(cards) << 4 & PACK


@inline
def successors(cards: int) -> int:
    """The next card of the same suit, for each of these."""
    return ((cards & _LOW_PAIRS) << 6 | (cards & ~_LOW_PAIRS) << 2) & PACK


@inline
def predecessors(cards: int) -> int:
    """The card before in the same suit, for each of these."""
    return (cards & _LOW_PAIRS & ~15) >> 2 | (cards & ~_LOW_PAIRS) >> 6


@inline
def movable_runs(board: BoardMasks) -> int:
    """The bases worth moving: all but a king that has a column to itself already."""
    return board.lids | board.bases & ~KINGS


@inline
def foundation_tops(view: State) -> int:
    """The cards that may be taken back."""
    cards = 0
    for suit in range(4):
        if view[TAKE_BACK] and view[HOME + suit]:
            cards |= 1 << card_of(wide(view[HOME + suit]) - 1, suit)
    return cards


@inline
def links_to(waiting: int, stock: int) -> int:
    """The stock cards that lead, by way of other stock cards, to a place for a waiting card."""
    found = 0
    while waiting:
        waiting = parents(waiting) & stock
        found |= waiting
    return found


@inline
def targets(board: BoardMasks, columns: Cards, card: int) -> int:
    """The columns that would take a card, by their bits. Of the empty ones, only the first."""
    if card >= FIRST_KING:
        return board.vacant & -board.vacant
    found, tops = 0, parents(1 << card) & board.tops
    while tops:
        found |= 1 << wide(columns[lowest(tops)])
        tops &= tops - 1
    return found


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
def pass_slots(size: int, waste: int, draw: int) -> int:
    """The slots of a talon that come to the top of the waste from now to the end of the pass."""
    every = (1 << size) - 1
    return (wide(_STRIDES[draw]) << waste >> 1) & every | every ^ every >> 1


@inline
def slots_to_come(view: State) -> int:
    """The talon's slots that turning alone can bring to the top, seen or not."""
    size, waste, draw = wide(view[TALON_SIZE]), wide(view[WASTE_SIZE]), wide(view[DRAW_SIZE])
    return pass_slots(size, waste, draw) | (pass_slots(size, 0, draw) if view[RECYCLES] else 0)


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
    rng, number = below(wide(memory[RNG]), count)
    memory[RNG] = rng
    return number


# Four cards home, four kings, two cards on each column, two on each of eight take-backs, a turn.
MAX_OPTIONS = 4 + 4 + 14 + 16 + 1
MOVE_BITS = 16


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
    cards = (board.shown | stock) & board.homeward
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        source = WASTE if has(stock, card) else wide(columns[card])
        home = make_move(card, source, FOUNDATION)
        if has(board.tops | stock, card):
            options[count] = home
            count += 1
        elif has(board.tops, card ^ 1):
            cover = neighbour(view, source, card, 1)
            options[count] = make_option(make_move(cover, source, wide(columns[card ^ 1])), home)
            count += 1
    cards = (movable_runs(board) | stock) & board.welcome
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
    cards = foundation_tops(view) & board.welcome
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        column = lowest(targets(board, columns, card))
        riders = children(1 << card) & (board.bases | stock) & ~board.welcome & ~board.homeward
        while riders:
            rider = lowest(riders)
            riders &= riders - 1
            source = WASTE if has(stock, rider) else wide(columns[rider])
            ride = make_move(rider, source, column)
            options[count] = make_option(make_move(card, FOUNDATION, column), ride)
            count += 1
    return count
