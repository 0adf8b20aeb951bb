"""List the moves out of a node: walk through its class, and collect those that cannot be undone.

A position of the walk is one word:

    bits 0-51   its cards home
    bits 52-62  how many places back the position lies that it was reached from
"""

from typing import NamedTuple

from solver.engine.bitboard import (
    ALL,
    KINGS,
    above,
    below,
    children,
    classes,
    next_home,
    openings,
    parents,
    safe_cards,
    surplus,
    with_helpers,
)
from solver.engine.cards import PACK_SIZE
from solver.engine.node import cards_in
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest
from solver.search.common.node import turnable_slots, with_home
from solver.search.common.order import DISCARD, GOES_HOME, LINKED, listed, score_of
from solver.search.common.root import TAKE_BACKS, Game, Node, Root, load, unsigned
from solver.search.table.most_home import meets_target
from solver.search.table.state import STACK_SIZE, TableSearch
from solver.search.tuning import (
    IDLE_MOVES,
    LAZY_STOCK,
    LINKED_PLAYS,
    LOOSE_CARDS,
    SAFE_CARDS,
    WANTED_TAKE_BACKS,
)

_MAX_WALK = 1900  # What 11 bits can count, less the margin.
_MARGIN = 128  # More than the moves, or the steps, from one position.


class Choices(NamedTuple):
    """The moves worth making from one position of a class."""

    placed: int  # Cards to put on a parent or in an empty column.
    homed: int  # Cards to send home, after any reserve cards that must go before them.
    steps: int  # Cards to take back or to push home, which can be undone.
    linked: int  # Reserve cards that, if they are placed, the very next move must use.
    awaited: int  # Cards that another move is waiting for.
    filling: int  # Cards other than kings whose only place is an empty column.


@inline
def start_walk(search: TableSearch, node: Node, ply: int) -> None:
    """Begin this ply's stretches of the two stacks, with no move and one position to visit."""
    opened, (first, start) = search.path[unsigned(ply)], _stack_starts(search, ply)
    search.walk[first], opened.walk_next, opened.walk_end = node.home, first, first + 1
    opened.next_move = opened.moves_end = start


@inline
def _stack_starts(search: TableSearch, ply: int) -> tuple[int, int]:
    """Where a ply's walk begins, and where its moves do."""
    if ply == 0:
        return 0, 0
    before = search.path[unsigned(ply - 1)]
    return before.walk_end, before.moves_end


@routine
def list_moves(search: TableSearch, game: Game, ply: int) -> bool:
    """Visit the walk's next position, and list its moves, best first.

    False if a stack overflows, or if a relaxation meets the target there: then nothing is proved.
    Most wins need no take-back, so a position is visited only once the moves before it have lost.
    """
    root, opened = search.root, search.path[unsigned(ply)]
    node, (first, start) = load(opened.node), _stack_starts(search, ply)
    here, last, end = opened.walk_next, opened.walk_end, start
    if max(end, last) > STACK_SIZE - _MARGIN or last - first > _MAX_WALK:
        return False
    turnable = cards_in(root.by_slots, turnable_slots(root, game, node))
    position, discards = with_home(node, search.walk[here] & ALL), 0
    if here != first and meets_target(root, game, position):
        return False
    placed, homed, steps, linked, awaited, filling = choices_at(
        root, game, position, turnable & ~game.free, opened.link
    )
    if here == first:
        placed, homed = placed & ~opened.asleep, homed & ~opened.asleep
        discards = 0 if opened.link else turnable & game.free
    while placed | homed | discards:
        if placed:
            move = lowest(placed) | LINKED * (placed & -placed & linked != 0)
            placed &= placed - 1
        elif homed:
            move = lowest(homed) | GOES_HOME
            homed &= homed - 1
        else:
            move = lowest(discards) | DISCARD
            discards &= discards - 1
        score = score_of(search.order, root, game, position, move, awaited, filling)
        _insert(search, start, end, listed(move, here, score))
        end += 1
    while steps:
        last += _visit(search, first, last, position.home ^ steps & -steps, here)
        steps &= steps - 1
    opened.next_move, opened.moves_end = start, end
    opened.walk_next, opened.walk_end = here + 1, last
    return True


@inline
def choices_at(root: Root, game: Game, node: Node, turnable: int, link: int) -> Choices:
    # 1. What can move, and where to.
    home, up, bases, build = node.home, node.up, node.bases, root.build
    riders, open_, on_parent, _, fitting, bare = openings(up, bases, game.free, build, root.fillers)
    reserve, lazy = node.talon & game.reserve, 0
    if root.prunings & LAZY_STOCK and bases | node.talon & ~reserve:
        lazy = reserve & ~root.goal
    movers = placers = bases | turnable | reserve & ~lazy
    if root.prunings & IDLE_MOVES and not root.fillers:
        placers &= ~bases | game.covering
    ready = _next_past(home, lazy, game.free & ~parents(riders, build))

    # 2. Cards at home or in the reserve come out only as a parent: of a card that is to move, of
    # one that covers a card that could go home, or of one that stands in a column for want of it.
    spare = lazy | home if game.allows & TAKE_BACKS else lazy
    relief = classes(up & ready & ~open_, build)
    if root.fillers == ALL:
        relief |= parents(surplus(up, riders, build), build)
    needed = parents(placers & ~on_parent, build) | relief
    wanted = with_helpers(needed, home, spare, on_parent, build)
    placed, homed = (placers | lazy & wanted) & fitting, (up & bare | movers & ~up) & ready
    awaited, filling, linked = wanted | parents(bases & ~on_parent, build), ~(on_parent | KINGS), 0
    if placed & lazy and root.prunings & LINKED_PLAYS:
        linked = lazy & ~with_helpers(wanted & home | relief, home, spare, on_parent, build)
    if link:
        return Choices(placed & children(link, build), 0, 0, linked, awaited, filling)
    if not game.allows & TAKE_BACKS:
        return Choices(placed, homed, 0, linked, awaited, filling)

    # 3. A move that leaves a loose card alone is made from the position where that card is home.
    pushed = homed & up & ~bases & next_home(home)
    homed ^= pushed
    loose = pushed & open_
    if loose and root.prunings & LOOSE_CARDS:
        placed &= children(loose, build)
        homed &= classes(loose, build) & up

    # 4. Take-backs.
    back = home & ~below(home) & fitting
    if root.prunings & WANTED_TAKE_BACKS:
        back &= wanted
    if root.prunings & SAFE_CARDS:
        back &= ~safe_cards(home, TAKE_BACKS, build)
    return Choices(placed, homed, back | pushed, linked, awaited, filling)


@inline
def _next_past(home: int, reserve: int, idle: int) -> int:
    """Each suit's next card, once any reserve cards, and idle cards after those, have gone home."""
    ready = next_home(home)
    passed = ready & reserve
    while passed:
        ready ^= passed | above(passed) & ALL
        passed = above(passed) & (reserve | idle)
    return ready


@inline
def _insert(search: TableSearch, first: int, end: int, word: int) -> None:
    while end > first and search.moves[end - 1] < word:
        search.moves[end] = search.moves[end - 1]
        end -= 1
    search.moves[end] = word


@inline
def _visit(search: TableSearch, first: int, last: int, home: int, source: int) -> bool:
    """Put a position at the end of the walk, unless it is there already."""
    for at in range(first, last):
        if search.walk[at] & ALL == home:
            return False
    search.walk[last] = home | last - source << PACK_SIZE
    return True


@inline
def moved_on_the_way(search: TableSearch, home: int, goal: int) -> int:
    """The cards that go home or come back on the walk's way from `home` to its position `goal`."""
    moved = 0
    while search.walk[goal] & ALL != home:
        moved |= search.walk[goal] & ALL ^ home
        goal -= search.walk[goal] >> PACK_SIZE
    return moved


@inline
def step_towards(search: TableSearch, home: int, goal: int) -> int:
    """The cards home one step further along the walk's way to its position `goal`."""
    while True:
        source = goal - (search.walk[goal] >> PACK_SIZE)
        if search.walk[source] & ALL == home:
            return int(search.walk[goal] & ALL)
        goal = source
