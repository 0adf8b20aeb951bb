"""Depth-first search that learns a nogood from each deadlock, and backs up as far as that holds.

A move is a card's leaving the place where it was dealt. The cards home in a node are one way to
arrange the others, and serve only to find the plain moves quickly.
"""

from solver.engine.bitboard import ALTERNATE, and_below, parents, safe_cards, with_helpers
from solver.engine.cards import PACK_SIZE
from solver.engine.node import cards_in
from solver.jit import inline, routine
from solver.jit.intrinsics import lowest, shift_right
from solver.search.common.node import after, turnable_slots, with_home
from solver.search.common.order import GOES_HOME, card_in, listed, score_of
from solver.search.common.root import TAKE_BACKS, Game, Node, load, save, unsigned
from solver.search.learning.arrange import arrange
from solver.search.learning.bounds import gone_from, plain_openings, with_loose_home
from solver.search.learning.conflict import analyse
from solver.search.learning.deadlocks import find_deadlocks
from solver.search.learning.nogoods import Nogood, fits, inherit, read, recall, remember
from solver.search.learning.state import LearningSearch, Ply
from solver.search.stops import LOST, OPEN, WON

# A card's activity is drawn towards these by each nogood in which it stays, or is gone.
_STUCK_BONUS, _HARM_PENALTY = 400, 300
_DECAY_SHIFT = 3
_LIFT = 1024  # Keeps a difference positive, since vector instructions shift only such words.


@routine
def search_learning(search: LearningSearch, game: Game, first: Node, last_node: int) -> int:
    """Search from a node. After a win, `plies` and the path hold its moves."""
    ply, is_new, start = 0, True, search.path[0]
    save(start.node, first)
    start.recalled = start.tally_count = 0
    while True:
        here = search.path[unsigned(ply)]
        node = load(here.node)
        if is_new:
            if not node.bases | node.talon & ~game.reserve:
                search.plies = ply
                return WON
            if search.nodes >= last_node:
                return OPEN
            search.nodes += 1
        known = recall(search, game, node, here)
        if search.stop:
            return OPEN
        if known >= 0:
            nogood = read(search.nogoods[known])
        else:
            # On the way down, a node is tested only if it has no plain move.
            card, home = _plain_move(search, game, node)
            movable = card if is_new and card else find_deadlocks(search, game, node)
            if movable:
                here.is_plain = card != 0
                if not card:
                    card = movable & node.bases or movable
                    card &= -card
                    home = arrange(search, game, node, card)
                is_new = home >= 0
                if is_new:
                    ply += 1
                    _make_move(search, game, here, search.path[unsigned(ply)], card, home)
                continue
            nogood = analyse(search, game, node)
            if search.stop:
                return OPEN
            _learn(search, nogood)
        ply, is_new = _back_up(search, game, ply, nogood), False
        if ply < 0:
            return OPEN if search.stop else LOST


@inline
def _plain_move(search: LearningSearch, game: Game, node: Node) -> tuple[int, int]:
    """The best card that has no ban and needs no other moved first, or 0; and the cards home."""
    now, ready = plain_openings(game, node)
    root, reserve = search.root, node.talon & game.reserve
    turnable = cards_in(root.by_slots, turnable_slots(root, game, node))
    moves = (node.bases | turnable | reserve) & (now.fitting | ready) & ~search.banned
    safe = moves & ready & ~turnable & safe_cards(node.home, TAKE_BACKS, ALTERNATE)
    moves = safe & -safe or moves
    if moves & moves - 1:
        needed = parents((node.bases | turnable) & ~now.on_parent, ALTERNATE)
        awaited = with_helpers(needed, node.home, node.home | reserve, now.on_parent, ALTERNATE)
        awaited |= parents(node.bases & ~now.on_parent, ALTERNATE)
        moves = moves & (~reserve | awaited | ready & and_below(node.bases)) or moves
        best = -(1 << 62)
        while moves:
            card = lowest(moves)
            move = card | GOES_HOME * (ready >> card & 1)
            score = score_of(search.order, root, game, node, move, awaited, 0)
            score += search.activity[card]
            best, moves = max(best, listed(card, 0, score)), moves & moves - 1
        moves = 1 << card_in(best)
    return moves, node.home | moves & ready


@inline
def _make_move(
    search: LearningSearch, game: Game, here: Ply, there: Ply, card: int, home: int
) -> None:
    child = after(search.root, game, load(here.node), lowest(card), False)
    home = with_loose_home(home, gone_from(game, child), child.bases, game.free)
    save(there.node, with_home(child, home))
    here.played = card
    inherit(search, here, there, lowest(card))


@inline
def _learn(search: LearningSearch, nogood: Nogood) -> None:
    """Store a nogood. From now on, try sooner the cards that it needs moved, and later the rest."""
    remember(search, nogood)
    for card in range(PACK_SIZE):
        aim = _STUCK_BONUS if nogood.stay & 1 << card else 0
        aim -= _HARM_PENALTY if nogood.gone & 1 << card else 0
        step = shift_right(aim - search.activity[card] + _LIFT, _DECAY_SHIFT)
        search.activity[card] += step - (_LIFT >> _DECAY_SHIFT)


@inline
def _back_up(search: LearningSearch, game: Game, ply: int, nogood: Nogood) -> int:
    """The last ply that does not fit the nogood, or -1. The card moved there is then banned."""
    ply -= 1
    while ply >= 0 and fits(game, load(search.path[ply].node), nogood):
        ply -= 1
    if ply >= 0 and not nogood.gone & search.path[ply].played:
        # The move did harm only by turning the stock past a card.
        card, (stay, gone, far, time) = search.path[ply].played, nogood
        remember(search, Nogood(stay | card, gone | card, far, time))
    return ply
