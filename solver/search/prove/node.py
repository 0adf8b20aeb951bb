"""Moves between nodes, and those made without a choice. Turning the stock is not a move."""

from solver.engine.bitboard import (
    ALL,
    KINGS,
    fitting_on,
    heights,
    next_home,
    open_classes,
    safe_cards,
    suit_below,
)
from solver.engine.state import (
    RECYCLES,
    TAKE_BACK,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
    home_cards,
)
from solver.engine.stock import last_of, pass_slots
from solver.game.rules import STOCK_SIZE
from solver.jit import inline
from solver.jit.intrinsics import lowest, popcount, wide
from solver.search.prove.search_state import (
    ANY_PASSES,
    NO_LIMIT,
    REAL,
    REAL_TAG,
    TAKE_BACKS,
    Game,
    Node,
    SearchState,
    cards_in,
    game_at,
    images,
    read_deal,
    save,
    set_game,
)
from solver.search.tuning import EARLY_WIN, NORMAL_FORM, SAFE_CARDS, SAFE_STOCK

_HEIGHTS_SHIFT, _DEPTHS_SHIFT = 24, 40
ONE_RECYCLE = 1 << 56


@inline
def key_of(node: Node) -> int:
    """All of a node but its reach, exactly, in 61 bits.

    bits 0-23 slots, 24-39 foundations, 40-55 depths, 56-60 recycles
    """
    cards = node.slots | heights(node.home) << _HEIGHTS_SHIFT | node.depths << _DEPTHS_SHIFT
    return cards | node.recycles * ONE_RECYCLE


@inline
def fresh_reach(search: SearchState, slots: int) -> int:
    """The slots that a pass from an empty waste shows."""
    return pass_slots(search.stops, slots, 0)


@inline
def reach_from(search: SearchState, slots: int, waste: int, recycles: int) -> int:
    """The slots that can be played without using up a pass, when the waste is this long."""
    reach = pass_slots(search.stops, slots, waste)
    return reach | fresh_reach(search, slots) if recycles == NO_LIMIT else reach


@inline
def with_home(node: Node, home: int) -> Node:
    """Another position of a node's class."""
    up = (node.home | node.up) & ~home
    return Node(
        home, up, node.bases, node.talon, node.slots, node.reach, node.recycles, node.depths
    )


@inline
def without_slot(search: SearchState, game: Game, node: Node, slot: int) -> Node:
    """The node once the stock has been turned to a slot, if that is ordered, and it is emptied."""
    home, up, bases, talon, slots, reach, recycles, depths = node
    slots ^= slot
    if slot & game.ordered:
        if not slot & reach:
            recycles -= 1
        ordered = slots & game.ordered
        reach = reach_from(search, ordered, popcount(ordered & slot - 1), recycles)
    return Node(home, up, bases, talon, slots, reach, recycles, depths)


@inline
def after(search: SearchState, game: Game, node: Node, card: int, goes_home: bool) -> Node:
    """The node after a card goes to a column, or goes home with the lower cards of its suit."""
    bit = 1 << card
    slot = search.slot[card] if node.talon & bit else 0
    home, up, bases, talon, slots, reach, recycles, depths = without_slot(search, game, node, slot)
    talon &= ~bit
    if bases & bit:
        turned = search.under[64 * game.number + card]
        up |= turned
        bases ^= bit | turned & ~game.grounded
        depths -= search.radix[card]
    if goes_home:
        lower = suit_below(card) & ~home
        if lower:
            slots ^= images(search, game, lower & talon)
            talon &= ~lower
            bit |= lower
        return Node(home | bit, up & ~bit, bases, talon, slots, reach, recycles, depths)
    return Node(home, up | bit, bases, talon, slots, reach, recycles, depths)


@inline
def forced_cards(search: SearchState, game: Game, node: Node) -> int:
    """The cards of which any one can go home now without losing a win."""
    wanted, riders = next_home(node.home), node.up & ~(node.bases | KINGS | game.free)
    bare = node.up & open_classes(node.up, riders, search.build)
    safe = wanted & safe_cards(node.home, game.allows & TAKE_BACKS, search.build)
    forced = 0
    if search.prunings & NORMAL_FORM and game.allows & TAKE_BACKS:
        forced = wanted & bare & ~node.bases
    if search.prunings & SAFE_CARDS:
        forced |= safe & bare
    if search.prunings & SAFE_STOCK and safe & node.talon:
        harmless = game.reserve | cards_in(search, _harmless_slots(search, game, node))
        forced |= safe & node.talon & harmless
    return forced


@inline
def _harmless_slots(search: SearchState, game: Game, node: Node) -> int:
    """The slots whose card can leave the ordered stock and put no other card out of reach."""
    if node.recycles == NO_LIMIT:
        ordered = node.slots & game.ordered
        return last_of(ordered) if node.reach == fresh_reach(search, ordered) else 0
    if search.draw == 1:  # The waste's top card and the next.
        rest = node.reach & node.reach - 1
        return node.reach ^ rest | rest & -rest
    return 0


@inline
def settled(search: SearchState, game: Game, node: Node) -> Node:
    """The node after all its forced moves."""
    while True:
        forced = forced_cards(search, game, node)
        if not forced:
            return node
        node = after(search, game, node, lowest(forced), True)


@inline
def still_asleep(
    asleep: int, staying: int, riders: int, placed: int, build: int, fillers: int
) -> int:
    """The sleeping cards that have had a place all along, whatever the order of the moves since.

    `staying` are the face-up cards that have not gone home meanwhile, `riders` those that rode at
    the start, and `placed` the cards that may have taken a place.
    """
    had_parent = fitting_on(open_classes(staying, (riders | placed) & ~KINGS, build), build)
    return asleep & (had_parent | (KINGS if fillers == KINGS and not placed & KINGS else 0))


@inline
def asleep_after(
    search: SearchState, game: Game, asleep: int, before: Node, node: Node, moved: int
) -> int:
    """The cards still asleep after some moves, in which `moved` came to or left the columns."""
    staying = before.up & ~(node.home | moved & ~before.bases)
    riders, placed = before.up & ~(before.bases | game.free), moved & ~game.free
    turned = (before.slots ^ node.slots) & game.ordered  # That wakes the whole ordered stock.
    asleep &= node.bases | node.talon & (game.reserve if turned else ALL)
    return still_asleep(asleep, staying, riders, placed, search.build, search.fillers)


@inline
def is_won(search: SearchState, game: Game, node: Node) -> bool:
    if (node.up | node.home) & search.goal:
        return True
    if search.prunings & EARLY_WIN:
        return not (node.bases | node.talon & ~game.reserve)
    return not (node.up | node.talon)


@inline
def relaxed(search: SearchState, game: Game, node: Node) -> Node:
    """A node of the real game, with a relaxation's free cards taken out of columns and stock."""
    piled = (ALL & ~(node.home | node.up | node.talon) | node.bases) & ~game.free
    tops = piled & ~images(search, game, piled)
    up = node.up | tops | game.free & ~node.home
    talon, ordered = node.talon & ~game.free, node.slots & game.ordered
    reach, recycles = node.reach & ordered | last_of(ordered), node.recycles
    if game.allows & ANY_PASSES:
        reach, recycles = reach | fresh_reach(search, ordered), NO_LIMIT
    piled, depths = piled & ~(game.grounded & ~KINGS), 0
    while piled:
        depths += search.radix[lowest(piled)]
        piled &= piled - 1
    slots = ordered | images(search, game, talon)
    return Node(node.home, up, tops & ~game.grounded, talon, slots, reach, recycles, depths)


@inline
def set_root(search: SearchState, state: State, free: int, kept: int) -> None:
    """Make a state the root, and its rules the real game, relaxed as far as is asked."""
    up, bases, depths = read_deal(search, state)
    slots, recycles = (1 << wide(state[TALON_SIZE])) - 1, wide(state[RECYCLES])
    if recycles == UNLIMITED or recycles >= STOCK_SIZE:  # No card needs more than one.
        recycles = NO_LIMIT
    ordered = 0 if search.draw == 1 and recycles == NO_LIMIT else slots
    reach = reach_from(search, ordered, wide(state[WASTE_SIZE]), recycles)
    root = Node(
        home_cards(state), up, bases, cards_in(search, slots), slots, reach, recycles, depths
    )
    allows = ANY_PASSES * (recycles == NO_LIMIT) | TAKE_BACKS * wide(state[TAKE_BACK])
    set_game(search, REAL, free, ordered & (1 << kept) - 1, allows, REAL_TAG)
    if free or ordered >> kept:
        root = relaxed(search, game_at(search, REAL), root)
    save(search.root, 0, root)
