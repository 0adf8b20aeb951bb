"""The moves that are made without a choice, and the test for a win."""

from solver.engine.bitboard import KINGS, next_home, open_classes, safe_cards
from solver.engine.node import cards_in
from solver.engine.state import UNLIMITED
from solver.engine.stock import last_of
from solver.jit import inline
from solver.jit.intrinsics import lowest
from solver.search.common.node import after, fresh_reach
from solver.search.common.root import TAKE_BACKS, Game, Node, Root
from solver.search.tuning import EARLY_WIN, NORMAL_FORM, SAFE_CARDS, SAFE_STOCK


@inline
def forced_cards(root: Root, game: Game, node: Node) -> int:
    """The cards of which any one can go home now without losing a win."""
    wanted, riders = next_home(node.home), node.up & ~(node.bases | KINGS | game.free)
    bare = node.up & open_classes(node.up, riders, root.build)
    safe = wanted & safe_cards(node.home, game.allows & TAKE_BACKS, root.build)
    forced = 0
    if root.prunings & NORMAL_FORM and game.allows & TAKE_BACKS:
        forced = wanted & bare & ~node.bases
    if root.prunings & SAFE_CARDS:
        forced |= safe & bare
    if root.prunings & SAFE_STOCK and safe & node.talon:
        harmless = game.reserve | cards_in(root.by_slots, _harmless_slots(root, game, node))
        forced |= safe & node.talon & harmless
    return forced


@inline
def _harmless_slots(root: Root, game: Game, node: Node) -> int:
    """The slots whose card can leave the ordered stock and put no other card out of reach."""
    if node.recycles == UNLIMITED:
        ordered = node.slots & game.ordered
        return last_of(ordered) if node.reach == fresh_reach(root, ordered) else 0
    if root.draw == 1:  # The waste's top card and the next.
        rest = node.reach & node.reach - 1
        return node.reach ^ rest | rest & -rest
    return 0


@inline
def settled(root: Root, game: Game, node: Node) -> Node:
    """The node after all its forced moves."""
    while True:
        forced = forced_cards(root, game, node)
        if not forced:
            return node
        node = after(root, game, node, lowest(forced), True)


@inline
def is_won(root: Root, game: Game, node: Node) -> bool:
    if (node.up | node.home) & root.goal:
        return True
    if root.prunings & EARLY_WIN:
        return not (node.bases | node.talon & ~game.reserve)
    return not (node.up | node.talon)
