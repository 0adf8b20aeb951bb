"""Bounds on what can still happen from a node, and the tables of the root that they read."""

from functools import cache
from itertools import pairwise

import numpy as np

from solver.engine.bitboard import (
    ALL,
    SUITS,
    classes,
    full_classes,
    next_home,
    openings,
    parents,
    suit_below,
)
from solver.engine.cards import CODES, PACK_SIZE
from solver.engine.closure import start_closure, uncover, widen
from solver.engine.node import BY_SLOTS, cards_in, index_slots, pack
from solver.engine.state import UNLIMITED, State, build_of, fillers_of
from solver.game.moves import COLUMN_COUNT
from solver.game.position import Position
from solver.game.rules import STOCK_SIZE, Rules
from solver.jit import inline, kernel
from solver.jit.intrinsics import deposit, extract, lowest, popcount, wide
from solver.search.shorten.node import (
    CARD,
    COLUMNS,
    CROSSED,
    DEAD_END,
    ESTIMATE,
    NEVER,
    OPEN_TIES,
    SCOPES,
    SIZES,
    STRAIGHT,
    LineNode,
    Records,
    Root,
    Runs,
    Tableau,
    runs_of,
    turn_table,
    turn_to,
)
from solver.search.shorten.ways import RANK, tied


def set_up(position: Position, state: State, rules: Rules, prunings: int) -> tuple[Root, LineNode]:
    """The tables for a position, and its node. `state` is the position as the engine has it."""
    prunings = int(prunings & sum(pruning for pruning, scope in SCOPES.items() if rules in scope))
    cards = np.zeros(PACK_SIZE, CARD)
    order = [CODES[card] for card in (*position.waste, *position.stock)]
    cards["slot"][order] = range(len(order))
    home, _, _, talon, slots, recycles = pack(state)
    build, fillers = build_of(state), fillers_of(state)
    columns = _lay_columns(position, cards, fillers)
    subsets = 1 << max((talon & suit).bit_count() for suit in SUITS) if prunings & ESTIMATE else 0
    sorting = np.zeros(_sorting_row(subsets, 0, 0), np.int16)
    tables = columns, cards, np.zeros(BY_SLOTS, np.int64), turn_table(rules.draw), sorting
    options = rules.draw, int(rules.take_back), _class_firsts(build), build, fillers, prunings
    root = Root(*tables, talon, *options)
    _fill_tables(root, state)
    runs, depths, cursor = _runs_in(position, root), len(columns) - 1, len(position.waste)
    return root, LineNode(home, talon, slots, runs, depths, cursor, recycles, 0)


@cache
def _class_firsts(build: int) -> int:
    return sum({1 << lowest(classes(1 << card, build)) for card in range(PACK_SIZE)})


def _runs_in(position: Position, root: Root) -> Runs:
    runs = Runs(0, 0, 0)
    for down, run in zip(position.hidden, position.shown, strict=True):
        if run:
            runs = runs._replace(
                grounded=runs.grounded | root.fillers & 1 << CODES[(down or run)[0]]
            )
        for parent, rider in pairwise(CODES[card] for card in run):
            if root.prunings & OPEN_TIES:
                tie = STRAIGHT if parent == rider + RANK else CROSSED
                runs = runs._replace(ties=runs.ties | tie << (rider & ~1))
            else:
                runs = tied(runs, 1 << rider, parent % RANK)
    return runs_of(root, *runs)


def _lay_columns(position: Position, cards: Records, fillers: int) -> Records:
    """The bases and buried cards at every set of depths. Fills in `cards`."""
    bases, buried = np.zeros((2, 1), np.int64)
    for down, run in zip(position.hidden, position.shown, strict=True):
        tops, beneath, under = [0], [0], 0
        for code in (CODES[card] for card in (*down, *run[:1])):
            if under or not fillers >> code & 1:
                cards[code] = under, len(bases), 0
                tops.append(1 << code)
                beneath.append(beneath[-1] | under)
            under = 1 << code
        bases, buried = np.add.outer(tops, bases).ravel(), np.add.outer(beneath, buried).ravel()
    columns = np.empty(len(bases), COLUMNS)
    columns["bases"], columns["buried"] = bases, buried
    return columns


@kernel
def _fill_tables(root: Root, state: State) -> None:
    index_slots(root.by_slots, state)
    if root.prunings & ESTIMATE:
        _solve_columns(root)
        for recycling in range(2):
            for suit in range(4):
                _solve_talon(root, suit, recycling)


@inline
def _solve_columns(root: Root) -> None:
    """Fill in `shifts` and `needs`, by solving a relaxation of the columns exactly.

    A base leaves for nothing once no lower card of its suit is fixed. Otherwise it pays one move,
    and needs only that a parent is not buried, or that it may enter a column that has been dug out.
    """
    root.columns[0]["shifts"], root.columns[0]["needs"] = 0, 0
    for depths in range(1, len(root.columns)):
        here = root.columns[depths]
        bases, buried = wide(here["bases"]), wide(here["buried"])
        room = root.fillers if popcount(bases) < COLUMN_COUNT else 0
        shifts, needs, untried = NEVER, ALL, bases
        while untried:
            base, untried = lowest(untried), untried & untried - 1
            after = root.columns[depths - wide(root.cards[base]["stride"])]
            cost, need = wide(after["shifts"]), wide(after["needs"])
            if (bases | buried) & suit_below(base):
                hosts = parents(1 << base, root.build)
                cost += 1 if room >> base & 1 or hosts & ~buried else NEVER
                need |= 0 if room >> base & 1 or hosts & ~buried & ~root.talon else hosts
            if cost < NEVER:
                shifts, needs = min(shifts, cost), needs & need
        here["shifts"], here["needs"] = shifts, needs


@inline
def _solve_talon(root: Root, suit: int, recycling: int) -> None:
    """Solve a relaxation of one suit's talon, for every subset of its cards and every cursor.

    Cards are turned singly and for nothing. The waste's top card leaves for nothing if it is the
    lowest, and otherwise for one move. A recycle costs 1/`draw` of a move for each card. `sorting`
    is in those parts of a move.
    """
    cards = root.talon & SUITS[suit]
    for subset in range(1, 1 << popcount(cards)):
        left, cost = deposit(subset, cards), NEVER * root.draw
        # The second round knows what the subset costs after a recycle.
        for _ in range(1 + recycling):
            cost += popcount(subset)
            for cursor in range(STOCK_SIZE, -1, -1):
                top = left & _card_before(root, _top_cursor(root, left, cursor))
                if top:
                    paid = 0 if top == left & -left else root.draw
                    rest = _sorting_row(extract(left ^ top, cards), suit, recycling)
                    cost = min(cost, paid + wide(root.sorting[rest + cursor]))
                root.sorting[_sorting_row(subset, suit, recycling) + cursor] = cost


@inline
def _sorting_row(subset: int, suit: int, recycling: int) -> int:
    return ((subset * 4 + suit) * 2 + recycling) * SIZES


@inline
def _card_before(root: Root, cursor: int) -> int:
    """The root's talon card just before a cursor, as a bitboard."""
    return cards_in(root.by_slots, 1 << cursor >> 1)


@inline
def _top_cursor(root: Root, cards: int, cursor: int) -> int:
    """The cursor moved back to the last of these cards that it has passed, or to 0."""
    while cursor and not cards & _card_before(root, cursor):
        cursor -= 1
    return cursor


@inline
def cost_to_win(root: Root, node: LineNode) -> int:
    """A lower bound: the sum of four bounds on different moves."""
    if not root.prunings & ESTIMATE:
        return 0
    # 1. Bases that must go to a column.
    columns = root.columns[node.depths]
    cost = wide(columns["shifts"])
    # 2. The classes of which a card must still come to a column, from the talon or from home.
    away = node.talon | node.home
    needs = wide(columns["needs"]) & ~classes(root.talon & ~away, root.build)
    absent = full_classes(away, root.build)
    while parents(needs, root.build) & absent & ~needs:
        needs |= parents(needs, root.build) & absent
    cost += popcount(needs & root.class_firsts)
    # 3. Draws to the end of this pass.
    cost += turn_to(root, node, STOCK_SIZE)[0]
    # 4. Moving the other talon cards to columns, or drawing them in later passes.
    parts, recycling = 0, 1 if node.recycles else 0
    for suit in range(4):
        subset = extract(node.talon & ~needs, root.talon & SUITS[suit])
        parts += wide(root.sorting[_sorting_row(subset, suit, recycling) + node.cursor])
    return cost + (parts + root.draw - 1) // root.draw


@inline
def cards_stranded(root: Root, node: LineNode, tableau: Tableau) -> int:
    """How many cards can never go home, even if no move used anything up."""
    if not root.prunings & DEAD_END:
        return 0
    now = openings(tableau.up, tableau.bases, 0, root.build, root.fillers)
    start, closure = start_closure(node.home, tableau.up, now, 0, root.build, root.fillers)
    returning = node.home if root.take_back else 0
    usable = node.talon if node.recycles == UNLIMITED else 0
    front, cursor, recycles = tableau.bases, node.cursor, node.recycles
    while front or usable != node.talon:
        known = closure.home + closure.table
        closure, fitting, _ = widen(start, closure, usable, returning)
        leaving = front & (fitting | closure.home)
        if leaving == 0 and closure.home + closure.table == known:
            waiting, movable = node.talon & ~usable, fitting | next_home(closure.home)
            card, cursor, recycles = _next_freed(root, waiting, movable, cursor, recycles)
            if card == 0:
                return PACK_SIZE - popcount(closure.home)
            usable |= card
        front ^= leaving
        while leaving:
            under, leaving = wide(root.cards[lowest(leaving)]["under"]), leaving & leaving - 1
            closure, front = uncover(start, closure, under, under == 0), front | under
    return 0


@inline
def _next_freed(
    root: Root, waiting: int, movable: int, cursor: int, recycles: int
) -> tuple[int, int, int]:
    """Turn single cards until the waste's top one can move: it or 0, the cursor and recycles."""
    if not waiting & movable:
        return 0, cursor, recycles
    cursor = _top_cursor(root, waiting, cursor)
    while True:
        card = waiting & movable & _card_before(root, cursor)
        if card or (cursor == STOCK_SIZE and recycles == 0):
            return card, cursor, recycles
        cursor, recycles = (cursor + 1, recycles) if cursor < STOCK_SIZE else (0, recycles - 1)
