"""The first node, and the moves between nodes. Turning the stock is not a move."""

from solver.engine.bitboard import ALL, KINGS, next_home, safe_cards, suit_below
from solver.engine.node import pack
from solver.engine.state import TAKE_BACK, UNLIMITED, WASTE_SIZE, State
from solver.engine.stock import last_of, pass_slots
from solver.game.rules import STOCK_SIZE
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest, popcount, wide
from solver.search.common.root import (
    ANY_PASSES,
    TAKE_BACKS,
    Game,
    Node,
    Root,
    images,
    read_deal,
    save,
    set_game,
)
from solver.search.tuning import SAFE_STOCK


@routine
def set_root(root: Root, state: State, free: int, kept: int) -> None:
    """Make a state the root, with these cards free and only `kept` slots in order."""
    home, up, bases, talon, slots, recycles = pack(state)
    depths = read_deal(root, state)
    if recycles >= STOCK_SIZE:  # No card needs more than one.
        recycles = UNLIMITED
    ordered = 0 if root.draw == 1 and recycles == UNLIMITED else slots
    reach = reach_from(root, ordered, wide(state[WASTE_SIZE]), recycles)
    node = Node(home, up, bases, talon, slots, recycles, reach, depths)
    allows = ANY_PASSES * (recycles == UNLIMITED) | TAKE_BACKS * wide(state[TAKE_BACK])
    set_game(root, root.game, free, ordered & (1 << kept) - 1, allows)
    save(root.node, relaxed(root, root.game, node) if free or ordered >> kept else node)


@inline
def fresh_reach(root: Root, slots: int) -> int:
    """The slots that a pass from an empty waste shows."""
    return pass_slots(root.stops, slots, 0)


@inline
def reach_from(root: Root, slots: int, waste: int, recycles: int) -> int:
    """The slots that can be played without using up a pass, when the waste is this long."""
    reach = pass_slots(root.stops, slots, waste)
    return reach | fresh_reach(root, slots) if recycles == UNLIMITED else reach


@inline
def turnable_slots(root: Root, game: Game, node: Node) -> int:
    """The slots of the ordered stock that are worth turning to, in this pass or the next."""
    if node.recycles == UNLIMITED:
        return node.reach
    if root.draw == 1 and root.prunings & SAFE_STOCK:
        safe = next_home(node.home) & safe_cards(node.home, game.allows & TAKE_BACKS, root.build)
        ahead = images(game, safe & node.talon) & node.reach
        if ahead:  # Nothing is lost by playing the first of them on the way.
            return node.reach & (ahead ^ ahead - 1)
    return node.reach | (fresh_reach(root, node.slots & game.ordered) if node.recycles else 0)


@inline
def with_home(node: Node, home: int) -> Node:
    """Another position of a node's class."""
    up = (node.home | node.up) & ~home
    return Node(
        home, up, node.bases, node.talon, node.slots, node.recycles, node.reach, node.depths
    )


@inline
def without_slot(root: Root, game: Game, node: Node, slot: int) -> Node:
    """The node once the stock has been turned to a slot, if that is ordered, and it is emptied."""
    home, up, bases, talon, slots, recycles, reach, depths = node
    slots ^= slot
    if slot & game.ordered:
        if not slot & reach:
            recycles -= 1
        ordered = slots & game.ordered
        reach = reach_from(root, ordered, popcount(ordered & slot - 1), recycles)
    return Node(home, up, bases, talon, slots, recycles, reach, depths)


@inline
def after(root: Root, game: Game, node: Node, card: int, goes_home: bool) -> Node:
    """The node after a card goes to a column, or goes home with the lower cards of its suit."""
    bit = 1 << card
    slot = root.slot[card] if node.talon & bit else 0
    home, up, bases, talon, slots, recycles, reach, depths = without_slot(root, game, node, slot)
    talon &= ~bit
    if bases & bit:
        turned = game.under[card]
        up |= turned
        bases ^= bit | turned & ~game.grounded
        depths -= root.radix[card]
    if goes_home:
        lower = suit_below(card) & ~home
        if lower:
            slots ^= images(game, lower & talon)
            talon &= ~lower
            bit |= lower
        return Node(home | bit, up & ~bit, bases, talon, slots, recycles, reach, depths)
    return Node(home, up | bit, bases, talon, slots, recycles, reach, depths)


@inline
def relaxed(root: Root, game: Game, node: Node) -> Node:
    """A node of the real game, with a relaxation's free cards taken out of columns and stock."""
    piled = (ALL & ~(node.home | node.up | node.talon) | node.bases) & ~game.free
    tops = piled & ~images(game, piled)
    up = node.up | tops | game.free & ~node.home
    talon, ordered = node.talon & ~game.free, node.slots & game.ordered
    recycles, reach = node.recycles, node.reach & ordered | last_of(ordered)
    if game.allows & ANY_PASSES:
        recycles, reach = UNLIMITED, reach | fresh_reach(root, ordered)
    piled, depths = piled & ~(game.grounded & ~KINGS), 0
    while piled:
        depths += root.radix[lowest(piled)]
        piled &= piled - 1
    slots = ordered | images(game, talon)
    return Node(node.home, up, tops & ~game.grounded, talon, slots, recycles, reach, depths)
