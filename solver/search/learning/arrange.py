"""Whether the columns can hold a card's move at all, however the other cards are arranged."""

from solver.engine.bitboard import (
    ALL,
    ALTERNATE,
    KINGS,
    and_above,
    children,
    parents,
    suit_below,
    surplus,
)
from solver.engine.stock import last_of
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import highest, lowest
from solver.search.common.root import Game, Node
from solver.search.learning.bounds import columns_in_use, columns_of, gone_from, staying
from solver.search.learning.nogoods import Nogood, remember
from solver.search.learning.state import LearningSearch


@inline
def arrange(search: LearningSearch, game: Game, node: Node, card: int) -> int:
    """The cards home in a position in which this card has just moved, and has turned none up yet.

    It starts with all home that could be, and takes back a parent for each rider that lacks one,
    trying both twins. If there is no such position it stores the reason, and returns -1.
    """
    stay, gone = staying(node) ^ card, gone_from(game, node) | card
    carriers = gone & ~(card & node.talon)
    why_stay = why_gone = card
    search.taken_back[0], count = 0, 1
    while count:
        count -= 1
        back = search.taken_back[count]
        held = and_above(stay | back)
        up, riders = carriers & held | node.bases & ~card | game.free, gone & held & ~KINGS
        wanted = parents(surplus(up, riders, ALTERNATE), ALTERNATE)
        if wanted:
            pair = 3 << highest(wanted) - 1
            blamed, missing = riders & children(pair, ALTERNATE), pair & ~up
            if missing == pair:  # One rider is enough.
                blamed = last_of(blamed & back or blamed & card or blamed)
            why_stay |= missing & node.talon | columns_of(search.root, missing & stay) & node.bases
            missing &= carriers
            while missing:
                search.taken_back[count], count = back | missing & -missing, count + 1
                missing &= missing - 1
        elif columns_in_use(game, stay | card, gone, held) > COLUMN_COUNT:
            blamed = gone & held & KINGS
            why_stay |= (stay | card) & ~(node.talon | game.covering)
        else:
            return ALL & ~held
        why_gone |= blamed & ~(back & game.stock | game.grounded)
        blamed &= ~and_above(back)
        while blamed:
            lower = suit_below(lowest(blamed)) & stay
            why_stay |= 0 if lower & why_stay else lower & -lower
            blamed &= blamed - 1
    remember(search, Nogood(why_stay, why_gone, 0, 0))
    return -1
