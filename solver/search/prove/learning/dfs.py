"""Depth-first search that learns a nogood from each jam, and backs up as far as that holds.

A move is a card's leaving the place where it was dealt. The cards home in a node are one way to
arrange the others, and serve only to find the plain moves quickly.
"""

from solver.engine.bitboard import (
    ALTERNATE,
    and_below,
    parents,
    safe_cards,
    with_helpers,
)
from solver.engine.cards import PACK_SIZE
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import lowest
from solver.search.prove.learning.arrange import arrange
from solver.search.prove.learning.bounds import gone_from, plain_openings, with_loose_home
from solver.search.prove.learning.conflict import analyse
from solver.search.prove.learning.jam import find_jams
from solver.search.prove.learning.nogoods import (
    Nogood,
    fits,
    inherit,
    read,
    recall,
    remember,
    start_rows,
)
from solver.search.prove.movegen import turnable_slots
from solver.search.prove.node import after, with_home
from solver.search.prove.order import GOES_HOME, card_in, listed, score_of
from solver.search.prove.search_state import (
    LOST,
    OPEN,
    TAKE_BACKS,
    WON,
    Game,
    Node,
    SearchState,
    cards_in,
    game_at,
    load,
    save,
)

# A card's activity is drawn towards these by each nogood in which it stays, or is gone.
_STUCK_BONUS, _HARM_PENALTY = 400, 300
_DECAY_SHIFT = 3


@routine
def search_learning(search: SearchState, table: Words, number: int, last_node: int) -> int:
    """Search from the first node of the path. After a win, `plies` and `played` hold its moves."""
    game, ply, is_new = game_at(search, number), 0, True
    start_rows(search, ply)
    while True:
        node = load(search.path, ply)
        if is_new:
            if not node.bases | node.talon & ~game.reserve:
                search.plies = ply
                return WON
            if search.nodes >= last_node:
                return OPEN
            search.nodes += 1
        known = recall(search, table, game, node, ply)
        if search.overflowed:
            return OPEN
        if known >= 0:
            nogood = read(table, known)
        else:
            # On the way down, a node is tested only if it has no plain move.
            card, home = _plain_move(search, game, node, ply)
            first = card if is_new and card else find_jams(search, game, node)
            if first:
                if not card:
                    card = first & node.bases or first
                    card &= -card
                    home = arrange(search, table, game, node, card)
                is_new = home >= 0
                if is_new:
                    _make_move(search, game, node, ply, card, home)
                    ply += 1
                    inherit(search, table, ply, lowest(card))
                continue
            nogood = analyse(search, game, node)
            _learn(search, table, nogood)
        ply, is_new = _back_up(search, table, game, ply, nogood), False
        if ply < 0:
            return OPEN if search.overflowed else LOST


@inline
def _plain_move(search: SearchState, game: Game, node: Node, ply: int) -> tuple[int, int]:
    """The best card that is awake and needs no other moved first, or 0; and then the cards home."""
    now, ready = plain_openings(game, node)
    turnable, reserve = (
        cards_in(search, turnable_slots(search, game, node)),
        node.talon & game.reserve,
    )
    moves = (node.bases | turnable | reserve) & (now.fitting | ready) & ~search.asleep[ply]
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
            score = score_of(search, game, node, move, awaited, 0) + search.activity[card]
            best, moves = max(best, listed(card, 0, score)), moves & moves - 1
        moves = 1 << card_in(best)
    return moves, node.home | moves & ready


@inline
def _make_move(search: SearchState, game: Game, node: Node, ply: int, card: int, home: int) -> None:
    child = after(search, game, node, lowest(card), False)
    home = with_loose_home(home, gone_from(game, child), child.bases, game.free)
    save(search.path, ply + 1, with_home(child, home))
    search.played[ply] = card


@inline
def _learn(search: SearchState, table: Words, nogood: Nogood) -> None:
    """Store a nogood. From now on, try sooner the cards that it needs moved, and later the rest."""
    remember(search, table, nogood)
    for card in range(PACK_SIZE):
        aim = _STUCK_BONUS * (nogood.stay >> card & 1) - _HARM_PENALTY * (nogood.gone >> card & 1)
        search.activity[card] += aim - search.activity[card] >> _DECAY_SHIFT


@inline
def _back_up(search: SearchState, table: Words, game: Game, ply: int, nogood: Nogood) -> int:
    """The last ply that does not fit the nogood, or -1. The card moved there is then asleep."""
    ply -= 1
    while ply >= 0 and fits(game, load(search.path, ply), nogood):
        ply -= 1
    if ply >= 0 and not nogood.gone & search.played[ply]:
        # The move did harm only by turning the stock past a card.
        card, (stay, gone, far, time) = search.played[ply], nogood
        remember(search, table, Nogood(stay | card, gone | card, far, time))
    return ply
