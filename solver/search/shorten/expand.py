"""From one layer to the next: every step that may lie on a better line than the best known.

Between two steps, loose cards may go home, cards may be taken back, and a grounded card may *join*
another column to empty its own. A node's *walk* lists the *stops* that such moves lead to, and for
each the steps that could not as well come before.
"""

from typing import Annotated, NamedTuple

import numpy as np

from solver.engine.bitboard import ALL, ALTERNATE, KINGS, above, below, children, classes, parents
from solver.engine.cards import PACK_SIZE
from solver.engine.node import cards_in
from solver.engine.stock import last_of
from solver.jit import inline, kernel
from solver.jit.intrinsics import lowest, popcount, wide
from solver.search.shorten.bounds import cards_stranded, cost_to_win
from solver.search.shorten.layers import (
    END,
    REMOVED,
    BeamState,
    Layer,
    NodePool,
    read_row,
    row_for,
    write_row,
)
from solver.search.shorten.node import (
    DOMINANCE,
    OPEN_TIES,
    POSTPONE,
    SAFE_TALON,
    LineNode,
    Records,
    Root,
    Tableau,
    runs_of,
    tableau_of,
    talon_in_reach,
    waste_size,
)
from solver.search.shorten.ways import (
    ALL_WAYS,
    HOP,
    PARENT_WAYS,
    SPACE_WAYS,
    WAYS,
    after_move,
    moves_apart,
    places_of,
    safe_to_send,
    ways_to_move,
    with_safe_cards_home,
)

UNBOUNDED = 8000  # Far more than a shortest win can cost. Its rank still fits 16 bits.
MAX_STOPS = 4096
_RANKS_A_MOVE = 4
_HASTY_WALK = 2  # The most that a walk may cost in a hasty beam.

# An origin says where a node came from. It is a number in mixed radix, whose digits are: the
# parent's row, the stop on its walk, the way of the step, and the card that makes it.
A_WAY = PACK_SIZE
A_STOP = WAYS * A_WAY
A_ROW = MAX_STOPS * A_STOP

STOP = np.dtype(
    [
        ("home", np.int64),
        ("ties", np.int64),
        ("high_ties", np.int64),
        ("grounded", np.int64),
        ("cost", np.int64),
        ("to_column", np.int64),  # The cards whose step to a column needs the last move.
        ("to_home", np.int64),  # The same for steps home.
        ("ways", np.int64),  # Those of the next move: after a join, it must use the space.
        ("origin", np.int64),  # The stop before and the move from it, with a row of 0.
    ]
)


class Beam(NamedTuple):
    root: Root
    state: BeamState
    pool: NodePool
    walk: Annotated[Records, STOP]


def expand_rows(beam: Beam, layer: Layer, start: int, stop: int) -> int:
    """Add the children of these rows to the pool. Returns the row to go on from.

    That is before `stop` if the pool fills, or if long walks use up the `patience`.
    """
    is_usual = beam.root.fillers == KINGS and beam.root.prunings & OPEN_TIES
    return (_expand_usual_rows if is_usual else _expand_any_rows)(beam, layer, start, stop)


@kernel
def _expand_any_rows(beam: Beam, layer: Layer, start: int, stop: int) -> int:
    return _expand_rows(beam, layer, start, stop)


@kernel
def _expand_usual_rows(beam: Beam, layer: Layer, start: int, stop: int) -> int:
    """The same with the usual game's rules as constants, so that the others cost it nothing."""
    usual = wide(ALTERNATE), wide(KINGS), beam.root.prunings | OPEN_TIES
    root = Root(*(beam.root[:-3] + usual))
    return _expand_rows(Beam(root, beam.state, beam.pool, beam.walk), layer, start, stop)


@inline
def _expand_rows(beam: Beam, layer: Layer, start: int, stop: int) -> int:
    for index in range(start, stop):
        row = layer[index]
        if row["rank"] != REMOVED:
            node = read_row(beam.root, row, cards_in(beam.root.by_slots, wide(row["slots"])))
            if not _expand(beam, node, index * A_ROW):
                return index
            if beam.state.patience < 0:
                return index + 1
    return stop


@inline
def _expand(beam: Beam, node: LineNode, origin: int) -> bool:
    root, state, _, walk = beam
    # 1. Give up on a node that cannot beat the bound.
    tableau = tableau_of(root, node)
    stranded = cards_stranded(root, node, tableau)
    if state.any_end:
        hopeless = max(stranded, node.cost - state.spare) >= state.bound
        max_cost = state.spare + state.first_bound - 1
    else:
        slack = state.first_bound - 1 - node.cost - cost_to_win(root, node)
        hopeless = stranded > state.left_out or slack < 0
        # Of a walk's cost the estimate counts at most half: the parents that it takes back.
        max_cost = node.cost + (slack if root.fillers == ALL else 2 * slack)
    if hopeless:
        return True
    # 2. Make a safe step alone, or else prepare all the others.
    forced = _safe_steps(root, node, tableau) & state.allowed
    to_column, to_home = (0, forced & -forced) if forced else (ALL, ALL)
    _write_stop(walk[0], node, to_column, to_home, ALL_WAYS)
    stops = 1 if forced else _finish_walk(beam, node, max_cost)
    state.dropped |= stops == MAX_STOPS
    state.patience -= stops * stops
    # 3. From each stop, end the line or take a step.
    reach = talon_in_reach(root, node)
    for stop in range(stops):
        here, source = _node_at(root, walk[stop], node), origin + stop * A_STOP
        _try_ending(state, here, source)
        if not _add_steps(beam, here, walk[stop], source, stranded, reach):
            return False
    return True


@inline
def _safe_steps(root: Root, node: LineNode, tableau: Tableau) -> int:
    """Safe cards that can go home: bases, and at draw 1 the waste's top card and the next."""
    safe = tableau.ready & safe_to_send(root, node.home)
    forced = safe & tableau.bases
    if root.prunings & SAFE_TALON:
        waste = node.slots & (1 << node.cursor) - 1
        stock = node.slots ^ waste
        forced |= safe & cards_in(root.by_slots, last_of(waste) | stock & -stock)
    return forced


@inline
def _node_at(root: Root, stop: np.void, start: LineNode) -> LineNode:
    _, talon, slots, _, depths, cursor, recycles, _ = start
    runs = runs_of(root, wide(stop["ties"]), wide(stop["high_ties"]), wide(stop["grounded"]))
    return LineNode(
        wide(stop["home"]), talon, slots, runs, depths, cursor, recycles, wide(stop["cost"])
    )


@inline
def _write_stop(stop: np.void, node: LineNode, to_column: int, to_home: int, ways: int) -> None:
    stop["home"], stop["cost"] = node.home, node.cost
    stop["ties"], stop["high_ties"], stop["grounded"] = node.runs
    stop["to_column"], stop["to_home"], stop["ways"] = to_column, to_home, ways


@inline
def _finish_walk(beam: Beam, start: LineNode, max_cost: int) -> int:
    """List every stop up to a cost, and return how many: `MAX_STOPS` if they do not fit."""
    root, state, _, walk = beam
    index, size = 0, 1
    while index < size:
        node = _node_at(root, walk[index], start)
        tableau = tableau_of(root, node)
        to_home = tableau.ready & tableau.up & ~tableau.bases
        to_column = 0 if tableau.room else node.runs.grounded & tableau.up
        if root.take_back:
            to_column |= node.home & ~below(node.home) & ~safe_to_send(root, node.home)
        to_column &= tableau.fitting
        while to_home or to_column:
            card = lowest(to_home | to_column)
            is_home = to_home >> card & 1 != 0
            if is_home:
                to_home &= to_home - 1
            else:
                to_column &= to_column - 1
            ways = _ways_to_try(beam, node, tableau, card, is_home, wide(walk[index]["ways"]))
            while ways:
                way, ways = lowest(ways), ways & ways - 1
                after = after_move(root, node, tableau, card, way)
                if state.hasty and state.price * (after.cost - start.cost) > _HASTY_WALK:
                    state.dropped |= after.cost <= max_cost
                elif after.cost <= max_cost:
                    _write_stop(walk[size], after, *_needing(root, node, tableau, 1 << card, way))
                    walk[size]["origin"] = index * A_STOP + way * A_WAY + card
                    size += _is_new(beam, size, after)
                if size == MAX_STOPS:
                    return size
        index += 1
    return size


@inline
def _ways_to_try(
    beam: Beam, node: LineNode, tableau: Tableau, card: int, to_home: bool, allowed: int
) -> int:
    root, state, _, _ = beam
    ways = ways_to_move(root, node.runs, tableau, card, to_home) & allowed
    if ways & ways - 1 == 0:
        return ways
    if state.price == 0 and root.prunings & DOMINANCE:  # They differ only in moves to come.
        return ways & -ways
    choices = ways & PARENT_WAYS
    if state.hasty and choices & choices - 1:
        state.dropped = 1
        # A card goes home before the next of its suit, so it never has to hop off that one.
        return ways ^ choices | (choices & places_of(above(1 << card)) or choices & -choices)
    return ways


@inline
def _needing(
    root: Root, node: LineNode, tableau: Tableau, moved: int, way: int
) -> tuple[int, int, int]:
    """What may need a move on a walk: the cards of steps to a column and home, and their ways."""
    if way < HOP and moved & tableau.up:
        return ALL, ALL, SPACE_WAYS
    if not root.prunings & POSTPONE:
        return ALL, ALL, ALL_WAYS
    peers = classes(moved, root.build)
    if way < HOP:
        return children(moved, root.build), peers & tableau.bases, ALL_WAYS
    if moved & node.runs.grounded:
        return (
            root.fillers,
            above(moved) | tableau.bases & parents(root.fillers, root.build),
            ALL_WAYS,
        )
    return peers & ~moved, above(moved) | tableau.bases & parents(moved, root.build), ALL_WAYS


@inline
def _is_new(beam: Beam, size: int, node: LineNode) -> int:
    """Whether no stop is as good as this node's, past the end. An equal one learns its way in."""
    new = beam.walk[size]
    for index in range(size):
        stop = beam.walk[index]
        if stop["home"] != node.home or stop["ways"] != new["ways"]:
            continue
        old = _node_at(beam.root, stop, node)
        if old.runs == node.runs and old.cost == node.cost:
            stop["to_column"] &= new["to_column"]
            stop["to_home"] &= new["to_home"]
            return 0
        behind = old.cost + moves_apart(beam.root, old.runs, node.runs) - node.cost
        if beam.state.price * behind <= 0:
            return 0
    return 1


@inline
def _try_ending(state: BeamState, node: LineNode, origin: int) -> None:
    out = PACK_SIZE - popcount(node.home)
    if state.any_end:
        score = max(out, node.cost - state.spare)
    elif state.left_out:
        score = UNBOUNDED if out > state.left_out else node.cost
    else:  # With no step left, every card goes home at no cost.
        score = UNBOUNDED if node.depths or node.talon else node.cost
    if score < state.bound:
        state.bound, state.ending = score, origin


@inline
def _add_steps(
    beam: Beam, node: LineNode, stop: np.void, origin: int, stranded: int, reach: int
) -> bool:
    root = beam.root
    tableau = tableau_of(root, node)
    movers = (tableau.bases | reach) & beam.state.allowed
    to_home = movers & tableau.ready & wide(stop["to_home"])
    to_column = movers & tableau.fitting & wide(stop["to_column"])
    to_column &= ~(tableau.ready & safe_to_send(root, node.home))
    while to_home or to_column:
        is_home = to_home != 0
        if is_home:
            card, to_home = lowest(to_home), to_home & to_home - 1
        else:
            card, to_column = lowest(to_column), to_column & to_column - 1
        ways = _ways_to_try(beam, node, tableau, card, is_home, wide(stop["ways"]))
        while ways:
            way, ways = lowest(ways), ways & ways - 1
            child, source = after_move(root, node, tableau, card, way), origin + way * A_WAY + card
            if not _offer(beam, child, source, stranded):
                return False
    return True


@inline
def _offer(beam: Beam, child: LineNode, origin: int, stranded: int) -> bool:
    """Put a child in the pool if it may be of use. False if there is no room."""
    root, state, pool, _ = beam
    node = with_safe_cards_home(root, child)
    if state.any_end:
        least = max(stranded, node.cost - state.spare)
    else:
        least = node.cost + cost_to_win(root, node)
    if least >= state.bound:
        return True
    # How little the node promises. This is a guess, on which no proof depends.
    waiting = popcount(ALL & ~node.home) + waste_size(node, node.cursor)
    rank = _RANKS_A_MOVE * least + waiting
    if rank >= state.cutoff:
        state.dropped = 1
        return True
    if state.filled == len(pool.rows):
        return False
    index = row_for(root, pool, state.filled, node, state.price)
    if index != END:
        row = pool.rows[index]
        write_row(row, node)
        row["origin"], row["rank"] = origin, rank
        state.filled += index == state.filled
    return True
