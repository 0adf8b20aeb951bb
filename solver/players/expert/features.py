"""What the fitted value sees of a node: 100 to 240 small patterns, each a row of its weights.

No pattern names a suit, so positions that differ by a symmetry of the suits get the same value.
Any change here needs the weights fitted again.
"""

from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import ALL, KINGS, SUITS, Openings, classes, next_home, parents, surplus
from solver.engine.cards import PACK_SIZE, card_of, rank_of, suit_of
from solver.engine.state import UNLIMITED
from solver.engine.stock import pass_indexes, turn_stops
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest, popcount, wide
from solver.players.expert.node import (
    NO_CLOCK,
    PlanNode,
    PlanWorkspace,
    Prospects,
    cards_at,
    covering,
    depth_of,
    openings_of,
    passes_are_few,
    prospects,
    stock_is_free,
    turning_is_free,
    unknown_cards,
)

# The patterns, and how many values each of their parts takes. Cards and bases have a set for each
# `_stock_kind`.
SHAPES = {
    "card": (3, 13, 32, 8),
    "pair on pair": (4, 36, 36),
    "next in suit": (5, 8, 8, 8),
    "base": (3, 7, 13, 4, 4),
    "base's kin": (7, 36, 8),
    "base's way home": (7, 4, 3, 3, 4),
    "stock place": (8, 13, 24),
    "stock way": (3, 3, 4, 7, 6, 2),
    "stock turn": (8, 7, 7, 7),
    "progress": (46, 8),
    "covering free": (8, 4, 4, 4),
    "outs": (2, 3, 9, 9),
    "kings": (4, 4, 5, 5, 3),
    "stock size": (25, 6, 3),
    "foundations": (21, 21),
    "rules": (8, 4, 2, 9),
    "house rules": (3, 3),
    # The rest are for games in which turning the stock uses up passes or time.
    "next in suit, last pass": (5, 8, 8, 8),
    "reach": (2, 4, 9, 13, 4),
    "turn's way": (14, 3, 3, 7, 6),
    "dead end": (2, 3, 2, 13, 3, 3, 3),
    "passes": (2, 7, 2, 25),
    "face down": (2, 4, 22, 8),
    "waste": (2, 4, 25, 9),
    "time in hand": (2, 64),
    "odd moves": (4,),
    "time for the stock": (2, 21, 7),
}
*_STARTS, FEATURE_COUNT = accumulate(map(prod, SHAPES.values()), initial=0)
(
    _CARD, _PAIRS, _SUIT, _BASE, _BASE_KIN, _BASE_HOME, _PLACE, _WAY, _TURN,
    _PROGRESS, _COVERING_FREE, _OUTS, _KINGS, _STOCK_SIZE, _FOUNDATIONS, _RULES, _HOUSE_RULES,
    _LAST_SUIT, _REACH, _TURN_WAY, _DEAD_END, _PASSES, _FACE_DOWN, _WASTE,
    _TIME, _ODD_MOVES, _STOCK_TIME,
) = _STARTS  # fmt: skip

_RANK_GROUP = np.array([0, 0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3], np.int64)
_SUITS = np.array(SUITS, np.int64)
_NO_USE = 6  # The `_use` of a slot that is unseen or past the end.

# A card's code:
#   bits 0-2  home, in a run, a base on the table, covering, unseen; talon: direct, near, far
#   bits 3-4  it has a place in a column: never, ever, soon, now
#   bits 5-6  the same for its foundation
#   bit 7     face up: it or its twin is bare. Otherwise: a base is waiting for it
_COLUMN_SHIFT, _HOME_SHIFT, _FLAG_SHIFT = 3, 5, 7
_WHERE, _WHEN = 7, 3  # The masks of the first field, and of the next two.
_IN_TALON = 5


class _Playable(NamedTuple):
    """What can be played now, after some stock plays, and if the whole stock were in reach."""

    now: Prospects
    soon: Prospects
    ever: Prospects
    direct: int  # Stock cards that turning alone brings up.
    near: int  # Those, and the ones that stock plays might bring up.


@routine
def describe(work: PlanWorkspace, node: PlanNode) -> int:
    """Write a node's patterns into `work.rows`, and return how many."""
    free = stock_is_free(node, work.status.draw)
    board = openings_of(work, node.up, node.bases, node.pending)
    now = Prospects(board.fitting, next_home(node.home))
    ever = prospects(work, node, board, node.talon)
    playable = _Playable(now, ever, ever, node.talon, node.talon)
    if not free:
        _list_talon(work, node)
        playable = _follow_stock(work, node, board, now, ever)
    _code_cards(work, node, board, playable)
    count = _add_cards(work, 0, node)
    count = _add_bases(work, count, node, playable)
    if passes_are_few(node, work.status.draw):
        count = _add_limited_stock(work, count, node)
    if node.recycles and not free and (work.status.draw > 1 or turning_is_free(node)):
        count = _add_stock(work, count, node)
    if not turning_is_free(node):
        count = _add_limits(work, count, node)
    return _add_totals(work, count, node, playable)


@inline
def _list_talon(work: PlanWorkspace, node: PlanNode) -> None:
    slots = node.slots
    for index in range(popcount(slots)):
        card = PACK_SIZE if slots & -slots & node.unseen else wide(work.order[lowest(slots)])
        work.listing[index], work.index_of[card] = card, index
        slots &= slots - 1


@inline
def _follow_stock(
    work: PlanWorkspace, node: PlanNode, board: Openings, now: Prospects, ever: Prospects
) -> _Playable:
    """Grow the cards within reach: a play bares the card before it, and shifts those after it."""
    draw = work.status.draw
    stops, size = turn_stops(draw), popcount(node.slots)
    this_pass = pass_indexes(stops, size, node.waste)
    next_pass = pass_indexes(stops, size, 0) if node.recycles else 0
    direct = cards_at(work, node, this_pass | (next_pass if node.recycles == UNLIMITED else 0))
    reached = this_pass | next_pass
    near = direct if node.recycles == UNLIMITED else cards_at(work, node, reached)
    played = indexes = 0
    while True:
        soon = prospects(work, node, board, near)
        fresh = near & (soon.column | soon.home) & ~played
        played |= fresh
        while fresh:
            indexes |= 1 << wide(work.index_of[lowest(fresh)])
            fresh &= fresh - 1
        more, shifting = indexes >> 1, indexes if node.recycles else 0
        for shift in range(1, min(draw, popcount(shifting) + 1)):
            more |= (stops << 1 | 1) << shift >> 1 & -(shifting & -shifting)
            shifting &= shifting - 1
        cards = cards_at(work, node, more & ~reached)
        if cards == 0:
            return _Playable(now, soon, ever, direct, near)
        reached, near = reached | more, near | cards


@inline
def _code_cards(work: PlanWorkspace, node: PlanNode, board: Openings, playable: _Playable) -> None:
    """Give each card its code."""
    now, soon, ever, direct, near = playable
    where0 = node.up & ~node.bases | covering(node) | direct | node.talon & ~near
    where1 = node.bases | node.talon & ~direct
    where2 = ~(node.home | node.up)
    column0 = now.column | ever.column & ~soon.column
    home0 = now.home | ever.home & ~soon.home
    build = work.status.build
    awaited = step = parents(node.bases & ~now.column, build)
    while step:
        step = parents(step & node.talon & ~now.column, build)
        awaited |= step
    flag = board.open & node.up | awaited & ~node.up
    for card in range(PACK_SIZE):
        work.codes[card] = (
            (where0 >> card & 1)
            | (where1 >> card & 1) << 1
            | (where2 >> card & 1) << 2
            | (column0 >> card & 1) << _COLUMN_SHIFT
            | (soon.column >> card & 1) << _COLUMN_SHIFT + 1
            | (home0 >> card & 1) << _HOME_SHIFT
            | (soon.home >> card & 1) << _HOME_SHIFT + 1
            | (flag >> card & 1) << _FLAG_SHIFT
        )


@inline
def _unordered(first: int, second: int) -> int:
    high = max(first, second)
    return (high * (high + 1) >> 1) + min(first, second)


@inline
def _where(work: PlanWorkspace, card: int) -> int:
    """Codes past the last card stay 0."""
    return wide(work.codes[card]) & _WHERE


@inline
def _pair(work: PlanWorkspace, card: int) -> int:
    return _unordered(_where(work, card), _where(work, card ^ 1))


@inline
def _stock_kind(work: PlanWorkspace, node: PlanNode) -> int:
    """0 if every stock card can be had at any time, 2 if passes are few, and otherwise 1."""
    draw = work.status.draw
    return 0 if stock_is_free(node, draw) else 2 if passes_are_few(node, draw) else 1


@inline
def _add_cards(work: PlanWorkspace, count: int, node: PlanNode) -> int:
    cards = _CARD + _stock_kind(work, node) * 13 * 256
    for card in range(PACK_SIZE):
        work.rows[count] = cards + rank_of(card) * 256 + work.codes[card]
        count += ~node.home >> card & 1
    for start in (0, 2):
        lower = _pair(work, start)
        for rank in range(12):
            upper = _pair(work, start + 4 * rank + 4)
            work.rows[count] = _PAIRS + (_RANK_GROUP[rank] * 36 + lower) * 36 + upper
            count += lower != 0
            lower = upper
    for suit in range(4):
        height = _height(node, suit)
        pattern = min(height, 4)
        for rank in range(height, height + 3):
            pattern = pattern * 8 + _where(work, card_of(rank, suit))
        work.rows[count + suit] = (_SUIT if node.recycles else _LAST_SUIT) + pattern
    return count + 4


@inline
def _height(node: PlanNode, suit: int) -> int:
    return popcount(node.home & wide(_SUITS[suit]))


@inline
def _add_bases(work: PlanWorkspace, count: int, node: PlanNode, playable: _Playable) -> int:
    unknown, far, bases = unknown_cards(node), node.talon & ~playable.direct, node.bases
    while bases:
        card = lowest(bases)
        bases &= bases - 1
        depth, code = depth_of(node, card), wide(work.codes[card])
        column, home = code >> _COLUMN_SHIFT & _WHEN, code >> _HOME_SHIFT & _WHEN
        lower = wide(_SUITS[suit_of(card)]) & (1 << card) - 1
        way = (depth * 4 + min(popcount(lower & unknown), 3)) * 3 + min(popcount(lower & far), 2)
        way = way * 3 + min(popcount(lower & node.up), 2)
        kin = (depth * 36 + _pair(work, card + 4)) * 8 + _where(work, card ^ 1)
        base = (_stock_kind(work, node) * 7 + depth) * 13 + rank_of(card)
        work.rows[count] = _BASE + (base * 4 + column) * 4 + home
        work.rows[count + 1] = _BASE_KIN + kin
        work.rows[count + 2] = _BASE_HOME + way * 4 + column
        count += 3
    return count


@inline
def _use(work: PlanWorkspace, card: int) -> int:
    """How soon a stock card could be played: now, soon, ever, or else low, middling, a king."""
    code = wide(work.codes[card])
    level = max(code >> _COLUMN_SHIFT & _WHEN, code >> _HOME_SHIFT & _WHEN)
    return 3 - level if level else 3 + (card >= 16) + (card >= 48) + (card >= PACK_SIZE)


@inline
def _add_stock(work: PlanWorkspace, count: int, node: PlanNode) -> int:
    draw, size = work.status.draw, popcount(node.slots)
    passes = _passes(node) * 2
    earlier = phase = turn = turns = 0
    following = _use(work, wide(work.listing[0]))
    for index in range(size):
        card, use = wide(work.listing[index]), following
        following = _use(work, wide(work.listing[index + 1])) if index + 1 < size else _NO_USE
        phase = 0 if phase + 1 == draw else phase + 1
        if card < PACK_SIZE:
            code = wide(work.codes[card])
            place = (passes + (index >= node.waste)) * 13 + rank_of(card)
            way = (min(phase, 2) * 3 + (code & _WHERE) - _IN_TALON) * 4 + min(earlier, 3)
            work.rows[count] = _PLACE + place * 24 + index
            way = (way * 7 + following) * 6 + use
            work.rows[count + 1] = _WAY + way * 2 + (code >> _FLAG_SHIFT)
            count += 2
        earlier += use <= 2
        turn = turn * 7 + use
        if index == 3 * turns + 2:
            work.rows[count] = _TURN + turns * 343 + turn
            count, turns, turn = count + 1, turns + 1, 0
    return count


@inline
def _add_limited_stock(work: PlanWorkspace, count: int, node: PlanNode) -> int:
    """Where each card lies in this pass and the next, and whether it covers what it needs.

    A card over both its parents and a lower card of its suit is a dead end, as for the prover.
    """
    draw, size, passes = work.status.draw, popcount(node.slots), _passes(node)
    singly, unknown = int(draw == 1), unknown_cards(node)
    beneath = earlier = 0
    next_pass, this_pass = draw, draw  # The cards from here to the end of the turn.
    following = _use(work, wide(work.listing[0]))
    for index in range(size):
        card, use = wide(work.listing[index]), following
        following = _use(work, wide(work.listing[index + 1])) if index + 1 < size else _NO_USE
        ahead, cover = int(index >= node.waste), node.waste - 1 - index
        next_pass = (next_pass or draw) - 1
        this_pass = (this_pass or draw) - ahead
        if card == PACK_SIZE:
            continue
        later, sooner = min(next_pass, size - 1 - index, 2), min(this_pass, size - 1 - index, 2)
        if ahead:
            zone = 6 + (min((index - node.waste) >> 2, 2) if singly else sooner)
        elif cover < 3:
            zone = cover
        else:
            zone = 3 + (later if passes and not singly else min(cover // 3 - 1, 2))
        reach = ((singly * 4 + passes) * 9 + zone) * 13 + rank_of(card)
        way = 12 + ahead if singly else later * 4 + ahead * (1 + sooner)
        way = (way * 3 + min(passes, 2)) * 3 + min(earlier, 2)
        lower = wide(_SUITS[suit_of(card)]) & (1 << card) - 1
        dead = ((singly * 3 + min(passes, 2)) * 2 + ahead) * 13 + rank_of(card)
        dead = dead * 3 + min(popcount(parents(1 << card, work.status.build) & beneath), 2)
        dead = (dead * 3 + min(popcount(lower & beneath), 2)) * 3
        work.rows[count] = _REACH + reach * 4 + min(use, 3)
        work.rows[count + 1] = _TURN_WAY + (way * 7 + following) * 6 + use
        work.rows[count + 2] = _DEAD_END + dead + min(popcount(lower & unknown), 2)
        count, beneath = count + 3, beneath | 1 << card
        earlier += use <= 1
    return count


@inline
def _add_limits(work: PlanWorkspace, count: int, node: PlanNode) -> int:
    """The passes and the time that are left, against what remains to be done."""
    singly, size = int(work.status.draw == 1), popcount(node.slots)
    face_down = min(popcount(unknown_cards(node)) - popcount(node.unseen), 21)
    recycles = 6 if node.recycles == UNLIMITED else min(node.recycles, 5)
    game, home = singly * 4 + _passes(node), min(popcount(node.home) // 3, 8)
    passes = (singly * 7 + recycles) * 2 + (node.unseen != 0)
    work.rows[count] = _PASSES + passes * 25 + size - node.waste
    work.rows[count + 1] = _FACE_DOWN + (game * 22 + face_down) * 8 + node.pending
    work.rows[count + 2] = _WASTE + (game * 25 + node.waste) * 9 + home
    if node.spare == NO_CLOCK:
        return count + 3
    # A win still takes about a move for each face-down card, and two or three for a stock card.
    in_hand = min(max(node.spare - face_down - (2 + singly) * size + 64, 0), 255)
    spare = min(max(node.spare, 0) >> 3 + singly, 20)
    work.rows[count + 3] = _TIME + singly * 64 + in_hand // 4
    work.rows[count + 4] = _ODD_MOVES + in_hand % 4
    work.rows[count + 5] = _STOCK_TIME + (singly * 21 + spare) * 7 + (size + 3) // 4
    return count + 6


@inline
def _passes(node: PlanNode) -> int:
    return 3 if node.recycles == UNLIMITED else min(node.recycles, 3)


@inline
def _count(cards: int, among: Prospects, limit: int) -> int:
    return min(popcount(cards & (among.column | among.home)), limit)


@inline
def _add_totals(work: PlanWorkspace, count: int, node: PlanNode, playable: _Playable) -> int:
    now, soon, ever, direct, _ = playable
    unknown, covers = unknown_cards(node), covering(node)
    left = popcount(unknown)
    share = max(left, 1)
    free = (min(left // 3, 7) * 4 + _count(covers, now, 3)) * 4 + _count(covers, soon, 3)
    # Outs: the unseen cards that could move on at once, or that a covering card could move to.
    build = work.status.build
    helping = parents(covers & ~soon.column, build) | classes(covers & next_home(node.home), build)
    outs = ((node.pending == 1) * 3 + _count(covers, soon, 2)) * 9
    outs = (outs + 8 * _count(unknown, soon, PACK_SIZE) // share) * 9
    outs += 8 * popcount(unknown & helping) // share
    grounded = surplus(node.up, node.up & ~(node.bases | KINGS), build)
    empty = 7 - popcount(node.bases | node.up & KINGS) - popcount(grounded)
    kings = (min(empty, 3) * 4 + min(popcount(covers & KINGS), 3)) * 5 + popcount(unknown & KINGS)
    kings = (kings * 5 + popcount(node.talon & KINGS)) * 3 + min(popcount(node.bases & ~covers), 2)
    stock = (popcount(node.slots) * 6 + _count(direct, soon, 5)) * 3 + min(left // 6, 2)
    black = _unordered(min(_height(node, 0), 5), min(_height(node, 1), 5))
    red = _unordered(min(_height(node, 2), 5), min(_height(node, 3), 5))
    rules = (min(work.status.draw, 8) - 1) * 4 + _passes(node)
    rules = (rules * 2 + work.status.take_back) * 9 + (popcount(node.unseen) + 2) // 3
    work.rows[count] = _PROGRESS + min(left, 45) * 8 + node.pending
    work.rows[count + 1] = _COVERING_FREE + free * 4 + _count(covers, ever, 3)
    work.rows[count + 2] = _OUTS + outs
    work.rows[count + 3] = _KINGS + kings
    work.rows[count + 4] = _STOCK_SIZE + stock
    work.rows[count + 5] = _FOUNDATIONS + max(black, red) * 21 + min(black, red)
    work.rows[count + 6] = _RULES + rules
    spaces = (work.status.fillers != 0) + (work.status.fillers == ALL)
    work.rows[count + 7] = _HOUSE_RULES + build * 3 + spaces
    return count + 8
