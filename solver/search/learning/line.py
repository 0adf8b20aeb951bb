"""From the order in which the cards leave to a real line.

The search lets riders be arranged in any way that the columns can hold. Two twins may have room
for one of them, and a real player must then choose which goes home. So an order may be impossible,
or possible only with the right choices.

A position here is one word:

    bits 0-51   its cards home
    bits 52-57  its ply
"""

from solver.engine.bitboard import ALL, ALTERNATE, below, classes, next_home, parents, with_helpers
from solver.engine.cards import PACK_SIZE
from solver.engine.moves import Moves
from solver.engine.route import carry_all
from solver.engine.state import State
from solver.jit import inline, routine
from solver.search.common.node import with_home
from solver.search.common.root import TAKE_BACKS, Game, load, unsigned
from solver.search.learning.bounds import gone_from, plain_openings, with_loose_home
from solver.search.learning.state import MAX_DETOURS, LearningSearch


@inline
def find_line(search: LearningSearch) -> bool:
    """Search depth first for real moves that follow the path. Their positions go into `steps`."""
    game, last = search.root.game, search.plies
    search.steps[0], steps, count = load(search.root.node).home, 0, 0
    while search.steps[steps] >> PACK_SIZE < last:
        following = _next_position(search, game, search.steps[steps], count)
        if following >= 0 and count < MAX_DETOURS:
            steps += 1
            search.steps[steps] = search.visited[count] = following
            count += 1
        elif steps:
            steps -= 1
        else:
            return False
    search.step_count = steps
    return True


@inline
def _next_position(search: LearningSearch, game: Game, position: int, count: int) -> int:
    """One not yet visited, or -1: after the ply's own move, or else a move home or back."""
    ply, home = position >> PACK_SIZE, position & ALL
    here, there = search.path[unsigned(ply)], search.path[unsigned(ply + 1)]
    if here.is_plain and home == load(here.node).home:  # The search has made this move already.
        following = load(there.node).home | ply + 1 << PACK_SIZE
        if _is_new(search, count, following):
            return following
    node, card = with_home(load(here.node), home), here.played
    now, ready = plain_openings(game, node)
    if card & (ready | now.fitting):
        child = load(there.node)
        moved = with_loose_home(home | card & ready, gone_from(game, child), child.bases, 0)
        if _is_new(search, count, moved | ply + 1 << PACK_SIZE):
            return moved | ply + 1 << PACK_SIZE
    steps = ready & node.up & ~node.bases
    if game.allows & TAKE_BACKS:
        needed = parents(card & ~now.fitting, ALTERNATE)
        needed |= classes(node.up & next_home(home) & ~now.open, ALTERNATE)
        wanted = with_helpers(needed, home, home, now.on_parent, ALTERNATE)
        steps |= wanted & ~below(home) & now.fitting
    while steps:
        if _is_new(search, count, position ^ steps & -steps):
            return position ^ steps & -steps
        steps &= steps - 1
    return -1


@inline
def _is_new(search: LearningSearch, count: int, position: int) -> bool:
    times = 0
    for index in range(count):
        times += search.visited[index] == position
    return not times


@routine
def write_line(search: LearningSearch, state: State, line: Moves) -> int:
    """Play the line found on the root's state. Returns its length, or -1 if that fails."""
    game, count = search.root.game, 0
    for step in range(search.step_count):
        before, home = search.steps[step], search.steps[step + 1] & ALL
        ply = before >> PACK_SIZE
        card = search.path[ply].played if search.steps[step + 1] >> PACK_SIZE > ply else 0
        _, ready = plain_openings(game, with_home(load(search.path[ply].node), before & ALL))
        count = carry_all(state, line, count, before & ALL & ~home | card, card & ready != 0)
        count = carry_all(state, line, count, home & ~(before | card & ready), True)
    return carry_all(state, line, count, ALL & ~search.steps[search.step_count], True)
