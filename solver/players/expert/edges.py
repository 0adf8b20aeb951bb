"""The moves that cannot be undone, and where they lead.

bits 0-5   the card, or `LOOK`
bits 6-7   the kind of move
bits 8-59  the cards that are home when it is made: reversible moves come first
"""

from solver.engine.bitboard import (
    Openings,
    below,
    children,
    classes,
    next_home,
    parents,
    safe_cards,
    surplus,
    with_helpers,
)
from solver.engine.state import UNLIMITED
from solver.engine.stock import draws_to
from solver.jit import inline
from solver.jit.intrinsics import lowest, popcount, wide
from solver.players.expert.node import (
    LOOKING,
    MAX_EDGES,
    NO_CLOCK,
    PlanNode,
    PlanWorkspace,
    cards_at,
    covering,
    depth_of,
    index_of_slot,
    indexes_in_reach,
    openings_of,
    safe_at,
    stock_is_free,
    unseen_ahead,
)

# The kinds, by where the card comes from and whether it goes home or to a column.
COLUMN_HOME, COLUMN_MOVE, STOCK_MOVE, STOCK_HOME = range(4)
LOOK = 63  # In place of a card: turn the stock until a card is seen for the first time.
_KIND_SHIFT, _HOME_SHIFT = 6, 8


@inline
def make_edge(home: int, kind: int, card: int) -> int:
    return home << _HOME_SHIFT | kind << _KIND_SHIFT | card


@inline
def edge_card(edge: int) -> int:
    return edge & (1 << _KIND_SHIFT) - 1


@inline
def edge_kind(edge: int) -> int:
    return (edge & (1 << _HOME_SHIFT) - 1) >> _KIND_SHIFT


@inline
def edge_home(edge: int) -> int:
    return edge >> _HOME_SHIFT


@inline
def can_look(node: PlanNode) -> bool:
    return node.unseen != 0 and (node.recycles != 0 or unseen_ahead(node) != 0)


@inline
def list_edges(work: PlanWorkspace, node: PlanNode) -> int:
    """Write a normal node's edges into `work.edges`, and return how many."""
    draw = work.status.draw
    ready = next_home(node.home) & openings_of(work, node.up, node.bases, 0).open
    forced = covering(node) & ready & safe_at(work, node.home)
    if forced:
        return _add(work, 0, node.home, COLUMN_HOME, forced & -forced)
    lazy = stock_is_free(node, draw)
    reach = node.talon
    if not lazy:
        this_pass, next_pass = indexes_in_reach(node, draw)
        reach = cards_at(work, node, this_pass | next_pass)
    work.walk[0] = node.home
    count, done, size = 0, 0, 1
    while done < size:
        home = wide(work.walk[done])
        count, steps = _add_edges_at(work, count, node, home, reach, lazy)
        size = _extend_walk(work, size, home, steps)
        done += 1
    if can_look(node) and count < MAX_EDGES:
        work.edges[count] = make_edge(node.home, STOCK_HOME, LOOK)
        count += 1
    if max(count, size) == MAX_EDGES:
        work.status.cut_short = 1
    return count


@inline
def _add_edges_at(
    work: PlanWorkspace, count: int, node: PlanNode, home: int, reach: int, lazy: bool
) -> tuple[int, int]:
    """Add the edges made with these cards home. Also returns the cards worth a reversible move."""
    up = (node.home | node.up) & ~home
    now, homeward = openings_of(work, up, node.bases, 0), next_home(home)
    build = work.status.build
    returning = home if work.status.take_back else 0
    # A run on the bare table is worth a parent only if its column can then be filled again.
    movers = node.bases if work.status.fillers else covering(node)
    asking = movers | surplus(up, now.riders, build) | (0 if lazy else reach)
    wanted = parents(asking & ~now.on_parent, build) | classes(up & homeward & ~now.open, build)
    wanted = with_helpers(wanted, home, returning | (reach if lazy else 0), now.on_parent, build)
    column_home, column_move = up & now.bare & homeward, movers & now.fitting
    stock_move, stock_home = reach & now.fitting, reach & homeward
    if lazy:
        stock_move &= wanted
        stock_home &= _under_in_suit(up, reach)
    loose = column_home & ~node.bases if work.status.take_back else 0
    column_home &= ~loose
    # Any move that does not use a card that could be home is listed with it there, unless it takes
    # an empty column to lay that card bare.
    idle = loose & now.open
    if idle:
        column_home &= classes(idle, build)
        column_move &= children(idle, build)
        stock_move, stock_home = stock_move & children(idle, build), 0
    count = _add(work, count, home, COLUMN_MOVE, column_move)
    count = _add(work, count, home, COLUMN_HOME, column_home)
    count = _add(work, count, home, STOCK_MOVE, stock_move)
    count = _add(work, count, home, STOCK_HOME, stock_home)
    return count, returning & wanted & can_come_back(work, home, now) | loose


@inline
def can_come_back(work: PlanWorkspace, home: int, now: Openings) -> int:
    """The foundations' top cards that have a place in a column, and might be of use there."""
    return home & ~below(home) & now.fitting & ~safe_cards(home, True, work.status.build)


@inline
def _under_in_suit(up: int, stock: int) -> int:
    """The stock cards that are all that keeps some face-up card from its turn to go home."""
    needed = step = below(up) & stock
    while step:
        step = below(step) & stock
        needed |= step
    return needed


@inline
def _add(work: PlanWorkspace, count: int, home: int, kind: int, cards: int) -> int:
    while cards and count < MAX_EDGES:
        work.edges[count] = make_edge(home, kind, lowest(cards))
        cards &= cards - 1
        count += 1
    return count


@inline
def _extend_walk(work: PlanWorkspace, size: int, home: int, steps: int) -> int:
    while steps and size < MAX_EDGES:
        work.walk[size] = home ^ steps & -steps
        steps &= steps - 1
        first = 0
        while work.walk[first] != work.walk[size]:
            first += 1
        size += first == size
    return size


@inline
def follow(work: PlanWorkspace, node: PlanNode, edge: int) -> PlanNode:
    """The node after an edge, not yet in normal form."""
    _, _, bases, talon, slots, recycles, deep1, deep2, deep4, unseen, waste, spare, pending = node
    card, kind, home = edge_card(edge), edge_kind(edge), edge_home(edge)
    up = (node.home | node.up) & ~home
    if card == LOOK:
        waste, recycles = _look(node, work.status.draw)
        pending = LOOKING
    else:
        bit = 1 << card
        if kind <= COLUMN_MOVE:
            pending = depth_of(node, card)
            bases, deep1, deep2, deep4 = bases & ~bit, deep1 & ~bit, deep2 & ~bit, deep4 & ~bit
        else:
            slot = wide(work.slot_of[card])
            talon, slots, waste = talon ^ bit, slots ^ 1 << slot, index_of_slot(node, slot)
            if recycles > 0:
                recycles -= ~indexes_in_reach(node, work.status.draw)[0] >> waste & 1
        if kind in (COLUMN_MOVE, STOCK_MOVE):
            up |= bit
        else:
            home, up = home | bit, up & ~bit
    if spare != NO_CLOCK:
        spare -= popcount(node.home & ~home) + (kind in (COLUMN_MOVE, STOCK_MOVE))
        if kind >= STOCK_MOVE:
            spare -= _turns_to(node, work.status.draw, waste + (card != LOOK))
    return PlanNode(
        home, up, bases, talon, slots, recycles, deep1, deep2, deep4, unseen, waste, spare, pending
    )


@inline
def _turns_to(node: PlanNode, draw: int, waste: int) -> int:
    """The turns of the stock that make the waste this long, in this pass or else in the next."""
    size = popcount(node.slots)
    turns = draws_to(draw, size, node.waste, waste)
    if turns >= 0:
        return turns
    return draws_to(draw, size, node.waste, size) + draws_to(draw, size, 0, waste)


@inline
def _look(node: PlanNode, draw: int) -> tuple[int, int]:
    """The waste's size and the recycles left once the next unseen card has been turned."""
    ahead = unseen_ahead(node)
    start = node.waste if ahead else 0
    turns = (index_of_slot(node, lowest(ahead or node.unseen)) - start) // draw + 1
    spends = ahead == 0 and node.recycles != UNLIMITED
    return min(start + turns * draw, popcount(node.slots)), node.recycles - spends
