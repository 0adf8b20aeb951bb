"""From one layer to the next: every step that may lie on a better line than the best known."""

from typing import NamedTuple

import numpy as np

from solver.engine.bits import lowest, popcount, wide
from solver.engine.cards import PACK_SIZE
from solver.engine.jit import inline, kernel
from solver.engine.record import Record
from solver.search.prove.masks import ALL
from solver.search.shorten.estimate import cards_stranded, cost_to_win
from solver.search.shorten.model import SAFE_TALON, Game, Node, Records
from solver.search.shorten.places import (
    Places,
    places_of,
    safe_to_send,
    ties_after_placing,
    ties_after_sending,
    with_safe_cards_home,
)
from solver.search.shorten.pool import END, REMOVED, Pool, read_row, row_for, write_row
from solver.search.shorten.talon import turn_to, waste_size
from solver.search.shorten.walk import LONGEST_WALK, finish_walk, node_at, start_walk

UNBOUNDED = 8000  # Far more than a shortest win can cost. Its rank still fits 16 bits.
UNTIMED = 1 << 20
_RANKS_A_MOVE = 4

# An origin is the parent's row << 32 | the stop on its walk << 7 | 64 if it goes home | the card.
ROW_SHIFT, STOP_SHIFT, GOES_HOME = 32, 7, 64


class Tally(Record):
    """What a sweep seeks, and how it stands. A line's *score* is to be as low as can be."""

    any_end: int  # 0: the score is a win's cost. 1: it is the cards not home, wherever it ends.
    left_out: int  # Without `any_end`, how many cards a line may leave out and count as a win.
    spare: int  # With `any_end`, the cost of a win that would just fit the clock, or `UNTIMED`.
    bound: int  # Only lower scores are sought.
    first_bound: int  # The bound at the start. Walks go by it, so that they can be made again.
    ending: int  # Where the line that last lowered the bound ends, as an origin.
    allowed: int  # The cards that may make this layer's step.
    cutoff: int  # Nodes of this rank or more are dropped.
    dropped: int  # Whether any node was lost, so that the sweep proves nothing.
    filled: int  # Rows in the pool.


class Sweep(NamedTuple):
    game: Game
    tally: Tally
    pool: Pool
    walk: Records


@kernel
def expand_rows(sweep: Sweep, layer: Records, start: int, stop: int) -> int:
    """Add the children of these rows to the pool. Returns the row to go on from, if it fills."""
    for index in range(start, stop):
        row = layer[index]
        if row["rank"] != REMOVED and not _expand(sweep, read_row(row), index << ROW_SHIFT):
            return index
    return stop


@inline
def _expand(sweep: Sweep, node: Node, origin: int) -> bool:
    game, tally, _, walk = sweep
    # 1. Give up on a node that cannot beat the bound.
    places = places_of(game, node)
    stranded = cards_stranded(game, node, places)
    if tally.any_end:
        hopeless = max(stranded, node.cost - tally.spare) >= tally.bound
        most_cost = tally.spare + tally.first_bound - 1
    else:
        slack = tally.first_bound - 1 - node.cost - cost_to_win(game, node)
        hopeless = stranded > tally.left_out or slack < 0
        # The estimate counts no hop, and at most half the cost of a take-back.
        most_cost = node.cost + 2 * slack
    if hopeless:
        return True
    # 2. Make a safe step alone, or else prepare all the others.
    start_walk(walk, node)
    stops, forced = 1, _safe_step(game, node, places) & tally.allowed
    if forced:
        walk[0]["to_column"], walk[0]["to_home"] = 0, forced & -forced
    else:
        stops = finish_walk(game, walk, node, most_cost, _price(tally))
        tally.dropped |= stops == LONGEST_WALK
    # 3. From each stop, end the line or take a step.
    for stop in range(stops):
        here, source = node_at(walk, stop, node), origin | stop << STOP_SHIFT
        _try_ending(tally, here, source)
        if not _add_steps(sweep, here, walk[stop], source, stranded):
            return False
    return True


@inline
def _price(tally: Tally) -> int:
    """What a move counts for when nodes are compared: nothing, if length does not matter."""
    return 0 if tally.spare == UNTIMED else 1


@inline
def _safe_step(game: Game, node: Node, places: Places) -> int:
    """Safe cards that can go home: bases, and at draw 1 the waste's top card and the next."""
    safe = places.ready & safe_to_send(game, node.home)
    forced, cards = safe & places.bases, safe & node.talon
    while cards and game.draw == 1 and game.prunings & SAFE_TALON:
        slot = wide(game.cards[lowest(cards)]["slot"])
        ahead = waste_size(game, node.talon, slot + 1) - waste_size(game, node.talon, node.cursor)
        if 0 <= ahead <= 1:
            forced |= cards & -cards
        cards &= cards - 1
    return forced


@inline
def _try_ending(tally: Tally, node: Node, origin: int) -> None:
    if tally.any_end:
        score = max(PACK_SIZE - popcount(node.home), node.cost - tally.spare)
    elif tally.left_out:
        score = UNBOUNDED if PACK_SIZE - popcount(node.home) > tally.left_out else node.cost
    else:
        score = UNBOUNDED if node.depths or node.talon else node.cost
    if score < tally.bound:
        tally.bound, tally.ending = score, origin


@inline
def _add_steps(sweep: Sweep, node: Node, stop: np.void, origin: int, stranded: int) -> bool:
    game = sweep.game
    places = places_of(game, node)
    movers = (places.bases | node.talon) & sweep.tally.allowed
    to_home = movers & places.ready & wide(stop["to_home"])
    to_column = movers & places.fitting & wide(stop["to_column"])
    to_column &= ~(places.ready & safe_to_send(game, node.home))
    while to_home or to_column:
        if to_home:
            step, to_home = lowest(to_home) | GOES_HOME, to_home & to_home - 1
        else:
            step, to_column = lowest(to_column), to_column & to_column - 1
        child = after_step(game, node, places, step)
        if child.recycles >= 0 and not _offer(sweep, child, origin | step, stranded):
            return False
    return True


@inline
def after_step(game: Game, node: Node, places: Places, step: int) -> Node:
    """The node that a step leads to. Its recycles are -1 if the card is out of reach."""
    card = step & ~GOES_HOME
    home, talon, depths, cursor = node.home, node.talon, node.depths, node.cursor
    draws, recycles = 0, node.recycles
    if talon >> card & 1:
        talon, cursor = talon ^ 1 << card, wide(game.cards[card]["slot"])
        draws, recycles = turn_to(game, node, cursor + 1)
    else:
        depths -= wide(game.cards[card]["stride"])
    if step & GOES_HOME:
        home |= 1 << card
        ties, moves = ties_after_sending(places, node.ties, card)
    else:
        ties, moves = ties_after_placing(places, node.ties, card), 1
    return Node(home, talon, ties, depths, cursor, recycles, node.cost + draws + moves)


@inline
def _offer(sweep: Sweep, child: Node, origin: int, stranded: int) -> bool:
    """Put a child in the pool if it may be of use. False if there is no room."""
    game, tally, pool, _ = sweep
    node = with_safe_cards_home(game, child)
    if tally.any_end:
        least = max(stranded, node.cost - tally.spare)
    else:
        least = node.cost + cost_to_win(game, node)
    if least >= tally.bound:
        return True
    rank = _rank(game, node, least)
    if rank >= tally.cutoff:
        tally.dropped = 1
        return True
    if tally.filled == len(pool.rows):
        return False
    index = row_for(game, pool, tally.filled, node, _price(tally))
    if index != END:
        row = pool.rows[index]
        write_row(row, node)
        row["origin"], row["rank"] = origin, rank
        tally.filled += index == tally.filled
    return True


@inline
def _rank(game: Game, node: Node, least: int) -> int:
    """How little a node promises. This is a guess, on which no proof depends."""
    waiting = popcount(ALL & ~node.home) + waste_size(game, node.talon, node.cursor)
    return _RANKS_A_MOVE * least + waiting
