"""From one layer to the next: every step that may lie on a better line than the best known.

Between two steps, riders and kings may go home and cards may be taken back. A node's *walk* lists
the *stops* that such moves lead to, and for each the steps that could not as well come before.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import ALL, KINGS, above, below, children, classes, parents
from solver.engine.cards import PACK_SIZE
from solver.jit import inline, kernel
from solver.jit.intrinsics import lowest, popcount, wide
from solver.search.shorten.bounds import cards_stranded, cost_to_win
from solver.search.shorten.layers import (
    END,
    REMOVED,
    BeamState,
    NodePool,
    read_row,
    row_for,
    write_row,
)
from solver.search.shorten.node import (
    POSTPONE,
    SAFE_TALON,
    LineNode,
    Records,
    Root,
    Tableau,
    after_move,
    safe_to_send,
    tableau_of,
    waste_size,
    with_safe_cards_home,
)

UNBOUNDED = 8000  # Far more than a shortest win can cost. Its rank still fits 16 bits.
MAX_STOPS = 4096
_RANKS_A_MOVE = 4

# An origin says where a node came from. It is a number in mixed radix, whose digits are: the
# parent's row, the stop on its walk, whether the step goes home, and the card that makes it.
A_WAY = PACK_SIZE
A_STOP = 2 * A_WAY
A_ROW = MAX_STOPS * A_STOP

STOP = np.dtype(
    [
        ("home", np.int64),
        ("ties", np.int64),
        ("cost", np.int64),
        ("to_column", np.int64),  # The cards whose step to a column needs the last move.
        ("to_home", np.int64),  # The same for steps home.
        ("origin", np.int64),  # The stop before and the move from it, with a row of 0.
    ]
)


class Beam(NamedTuple):
    root: Root
    state: BeamState
    pool: NodePool
    walk: Records


@kernel
def expand_rows(beam: Beam, layer: Records, start: int, stop: int) -> int:
    """Add the children of these rows to the pool. Returns the row to go on from, if it fills."""
    for index in range(start, stop):
        row = layer[index]
        if row["rank"] != REMOVED and not _expand(beam, read_row(row), index * A_ROW):
            return index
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
        # The estimate counts no hop, and at most half the cost of a take-back.
        max_cost = node.cost + 2 * slack
    if hopeless:
        return True
    # 2. Make a safe step alone, or else prepare all the others.
    forced = _safe_steps(root, node, tableau) & state.allowed
    _write_stop(walk[0], node, 0 if forced else ALL, forced & -forced if forced else ALL)
    stops = 1 if forced else _finish_walk(beam, node, max_cost)
    state.dropped |= stops == MAX_STOPS
    # 3. From each stop, end the line or take a step.
    for stop in range(stops):
        here, source = _node_at(walk[stop], node), origin + stop * A_STOP
        _try_ending(state, here, source)
        if not _add_steps(beam, here, walk[stop], source, stranded):
            return False
    return True


@inline
def _safe_steps(root: Root, node: LineNode, tableau: Tableau) -> int:
    """Safe cards that can go home: bases, and at draw 1 the waste's top card and the next."""
    safe = tableau.ready & safe_to_send(root, node.home)
    forced, cards = safe & tableau.bases, safe & node.talon
    while cards and root.prunings & SAFE_TALON:
        slot = wide(root.cards[lowest(cards)]["slot"])
        ahead = waste_size(root, node.talon, slot + 1) - waste_size(root, node.talon, node.cursor)
        if 0 <= ahead <= 1:
            forced |= cards & -cards
        cards &= cards - 1
    return forced


@inline
def _node_at(stop: np.void, start: LineNode) -> LineNode:
    home, ties, cost = wide(stop["home"]), wide(stop["ties"]), wide(stop["cost"])
    return LineNode(home, start.talon, ties, start.depths, start.cursor, start.recycles, cost)


@inline
def _write_stop(stop: np.void, node: LineNode, to_column: int, to_home: int) -> None:
    stop["home"], stop["ties"], stop["cost"] = node.home, node.ties, node.cost
    stop["to_column"], stop["to_home"] = to_column, to_home


@inline
def _finish_walk(beam: Beam, start: LineNode, max_cost: int) -> int:
    """List every stop up to a cost, and return how many: `MAX_STOPS` if they do not fit."""
    root, state, _, walk = beam
    index, size = 0, 1
    while index < size:
        node = _node_at(walk[index], start)
        tableau = tableau_of(root, node)
        cards = tableau.ready & tableau.up & ~tableau.bases
        if root.take_back:
            tops = node.home & ~below(node.home)
            cards |= tops & tableau.fitting & ~safe_to_send(root, node.home)
        while cards:
            card, cards = lowest(cards), cards & cards - 1
            to_home = tableau.up >> card & 1
            after = after_move(root, node, tableau, card, to_home)
            if after.cost <= max_cost:
                _write_stop(walk[size], after, *_steps_needing(root, tableau, 1 << card))
                walk[size]["origin"] = index * A_STOP + to_home * A_WAY + card
                size += _is_new(walk, size, state.price)
            if size == MAX_STOPS:
                return size
        index += 1
    return size


@inline
def _steps_needing(root: Root, tableau: Tableau, moved: int) -> tuple[int, int]:
    """The cards whose step to a column, and home, may need this card's move on a walk."""
    if not root.prunings & POSTPONE:
        return ALL, ALL
    peers = classes(moved, root.build)
    if not moved & tableau.up:
        return children(moved, root.build), peers & tableau.bases
    to_home = above(moved) | parents(moved, root.build) & tableau.bases
    return KINGS if moved & KINGS else peers & ~moved, to_home


@inline
def _is_new(walk: Records, size: int, price: int) -> int:
    """Whether no stop is as good as the one past the end. An equal one learns the new way in."""
    new = walk[size]
    for index in range(size):
        old = walk[index]
        if old["home"] != new["home"]:
            continue
        if old["ties"] == new["ties"] and old["cost"] == new["cost"]:
            old["to_column"] &= new["to_column"]
            old["to_home"] &= new["to_home"]
            return 0
        if price * (old["cost"] + popcount(old["ties"] & ~new["ties"]) - new["cost"]) <= 0:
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
def _add_steps(beam: Beam, node: LineNode, stop: np.void, origin: int, stranded: int) -> bool:
    root = beam.root
    tableau = tableau_of(root, node)
    movers = (tableau.bases | node.talon) & beam.state.allowed
    to_home = movers & tableau.ready & wide(stop["to_home"])
    to_column = movers & tableau.fitting & wide(stop["to_column"])
    to_column &= ~(tableau.ready & safe_to_send(root, node.home))
    while to_home or to_column:
        if to_home:
            card, way, to_home = lowest(to_home), 1, to_home & to_home - 1
        else:
            card, way, to_column = lowest(to_column), 0, to_column & to_column - 1
        child = after_move(root, node, tableau, card, way)
        if child.recycles >= 0 and not _offer(beam, child, origin + way * A_WAY + card, stranded):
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
    waiting = popcount(ALL & ~node.home) + waste_size(root, node.talon, node.cursor)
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
