"""The ways in which a card can move, and the node that each leads to.

A *way* is a number from 0 to 15:

    0 to 3      onto the parent at this place in its rank; with `OPEN_TIES`, 0 is any bare parent
    `SPACE`     into an empty column
    `HOP` + n   home, once its rider, if it has one, has hopped to the peer at place n
    `SPLIT` + n home, once its rider, which has place n, has moved into an empty column

A set of ways is a mask of 16 bits.
"""

from solver.engine.bitboard import ACES, ALL, children, classes, next_home, parents, safe_cards
from solver.jit import inline
from solver.jit.intrinsics import lowest, popcount, wide
from solver.search.shorten.node import (
    CROSSED,
    OPEN_TIES,
    PAIR,
    SAFE_CARDS,
    STRAIGHT,
    LineNode,
    Root,
    Runs,
    Tableau,
    runs_of,
    turn_to,
)

RANK = 4  # Codes from one rank to the next.
SPACE, HOP, SPLIT, WAYS = 4, 8, 12, 16
ALL_WAYS = 2**WAYS - 1
PARENT_WAYS = ACES | ACES << HOP
SPACE_WAYS = 1 << SPACE | ACES << SPLIT


@inline
def at_place(card: int, place: int) -> int:
    """The card at this place in a card's rank."""
    return card & -RANK | place


@inline
def places_of(cards: int) -> int:
    """The places of some cards of one rank, as four bits."""
    return cards >> at_place(lowest(cards | ~ALL), 0) & ACES


@inline
def riders_on(root: Root, runs: Runs, tableau: Tableau, card: int) -> int:
    """The rider on a card, if it has one. With an open tie, those that may be on it."""
    riders = tableau.riders & children(tableau.up & 1 << card, root.build)
    if not root.prunings & OPEN_TIES:
        riders &= runs.ties if card & 1 else ~runs.ties
        return riders & (runs.high_ties if card & 2 else ~runs.high_ties)
    if riders == 0:
        return 0
    tie, straight = runs.ties >> (card & ~1) - RANK & PAIR, 1 << card - RANK
    return riders & (straight if tie == STRAIGHT else ~straight if tie == CROSSED else ALL)


@inline
def ways_to_move(root: Root, runs: Runs, tableau: Tableau, card: int, to_home: bool) -> int:
    """The ways of a card that is `ready` to go home, or `fitting` for a column."""
    if root.prunings & OPEN_TIES and root.fillers != ALL:  # There is only one.
        return 1 << (HOP if to_home else SPACE if root.fillers >> card & 1 else 0)
    riders = riders_on(root, runs, tableau, card) if to_home else 0
    if to_home and riders == 0:
        return 1 << HOP
    hosts = classes(1 << card, root.build) if to_home else parents(1 << card, root.build)
    hosts &= tableau.open & tableau.up
    places = 1 if hosts and root.prunings & OPEN_TIES else 0
    while hosts and not root.prunings & OPEN_TIES:
        host, hosts = lowest(hosts), hosts & hosts - 1
        places |= (riders_on(root, runs, tableau, host) == 0) << host % RANK
    if to_home:
        return places << HOP | places_of(riders & tableau.room) << SPLIT
    return places | (tableau.room >> card & 1) << SPACE


@inline
def after_move(root: Root, node: LineNode, tableau: Tableau, card: int, way: int) -> LineNode:
    """The node once a card has moved. A talon card must be within reach."""
    home, talon, slots, runs, depths, cursor, recycles, cost = node
    bit = 1 << card
    if talon & bit:
        cursor = wide(root.cards[card]["slot"])
        talon, slots = talon ^ bit, slots ^ 1 << cursor
        draws, recycles = turn_to(root, node, cursor + 1)
        cost += draws
    elif tableau.bases & bit:
        depths -= wide(root.cards[card]["stride"])
    if way >= HOP:
        runs, moves = _after_sending(root, runs, tableau, card, way)
        home |= bit
    else:
        runs, moves = _after_placing(root, runs, tableau, card, way), 2 if home & bit else 1
        home &= ~bit
    runs = runs_of(root, runs.ties, runs.high_ties, runs.grounded)
    return LineNode(home, talon, slots, runs, depths, cursor, recycles, cost + moves)


@inline
def _after_placing(root: Root, runs: Runs, tableau: Tableau, card: int, way: int) -> Runs:
    """The runs once a card that is not a rider has gone to a column."""
    ties, high_ties, grounded = runs
    if way == SPACE:
        return Runs(ties, high_ties, grounded | 1 << card)
    if not root.prunings & OPEN_TIES:
        return tied(runs, 1 << card, way)
    pair = card & ~1
    hosts = tableau.up >> pair + RANK & PAIR
    if hosts != PAIR and not tableau.riders >> pair & PAIR:
        ties |= (STRAIGHT if hosts == 1 << card - pair else CROSSED) << pair
    return Runs(ties, high_ties, grounded & ~(1 << card))


@inline
def _after_sending(
    root: Root, runs: Runs, tableau: Tableau, card: int, way: int
) -> tuple[Runs, int]:
    """The runs once a card has gone home, and whether a rider had to move off it first."""
    split = 1 << at_place(card - RANK, way - SPLIT) if way >= SPLIT else 0
    riders = tableau.riders & ~(1 << card | split)
    after = _only(root, runs, riders, runs.grounded & ~(1 << card) | split)
    staying = riders & children(tableau.up & 1 << card, root.build)
    if staying == 0:
        return after, popcount(split)
    if not root.prunings & OPEN_TIES:
        rider = riders_on(root, runs, tableau, card)
        return tied(after, rider & riders, way - HOP), popcount(rider)
    pair = (card & ~1) - RANK
    tie = (CROSSED if staying == 1 << card - RANK else STRAIGHT) << pair
    hops = 1 if split or after.ties & PAIR << pair & ~tie else 0
    return Runs(after.ties & ~(PAIR << pair) | tie, 0, after.grounded), hops


@inline
def tied(runs: Runs, rider: int, place: int) -> Runs:
    """The runs with a rider, given as a bitboard, on the parent at this place. No tie is open."""
    ties = runs.ties | rider if place & 1 else runs.ties & ~rider
    high_ties = runs.high_ties | rider if place & 2 else runs.high_ties & ~rider
    return Runs(ties, high_ties, runs.grounded & ~rider)


@inline
def _only(root: Root, runs: Runs, riders: int, grounded: int) -> Runs:
    """The runs with only these riders, and these grounded cards."""
    kept = classes(riders, root.build) if root.prunings & OPEN_TIES else riders
    return runs_of(root, runs.ties & kept, runs.high_ties & kept, grounded)


@inline
def moves_apart(root: Root, one: Runs, other: Runs) -> int:
    """The most extra moves that `one` needs to copy a line of `other`, with the same cards."""
    if root.prunings & OPEN_TIES:
        return popcount(one.ties & ~other.ties) + popcount(one.grounded ^ other.grounded)
    return popcount(
        one.ties ^ other.ties | one.high_ties ^ other.high_ties | one.grounded ^ other.grounded
    )


@inline
def safe_to_send(root: Root, home: int) -> int:
    """The cards that some shortest line sends home as soon as it can."""
    return safe_cards(home, root.take_back, root.build) if root.prunings & SAFE_CARDS else 0


@inline
def with_safe_cards_home(root: Root, node: LineNode) -> LineNode:
    """Send safe loose cards home. Whatever rides on a safe card is safe too."""
    home, talon, slots, runs, depths, cursor, recycles, cost = node
    columns = root.columns[depths]
    loose = ALL & ~(talon | wide(columns["bases"]) | wide(columns["buried"]))
    going = ALL
    while going:
        going = loose & next_home(home) & safe_to_send(root, home)
        home |= going
    runs = _only(root, runs, loose & ~(home | runs.grounded), runs.grounded & ~home)
    return LineNode(home, talon, slots, runs, depths, cursor, recycles, cost)
