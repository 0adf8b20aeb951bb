"""The yes-or-no features by which `tuned` scores a move. Bit n of the answers is feature n.

A lid is the card that lies on a face-down card. Twins have the same rank and colour.
"""

from enum import IntEnum
from typing import NamedTuple

from solver.engine.bits import popcount, wide
from solver.engine.cards import FIRST_KING, UNKNOWN, Cards, rank_of, suit_of
from solver.engine.jit import inline
from solver.engine.moves import FOUNDATION, WASTE, move_card, move_source, move_target
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLES,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    card_at,
    top_card,
)
from solver.game.moves import COLUMN_COUNT
from solver.play.rule_based.board_masks import (
    KINGS,
    PACK,
    BoardMasks,
    cards_in,
    children,
    follow_up,
    has,
    links_to,
    main_move,
    neighbour,
    parents,
    pass_slots,
    predecessors,
    successors,
)

Feature = IntEnum(
    "Feature",
    [
        # The position
        "ALWAYS",
        "STOCK_UNSEEN",
        "STOCK_SHORT",
        "LAST_PASS",
        "FEW_HIDDEN",
        "NONE_HIDDEN",
        "COLUMN_EMPTY",
        # The card
        "NEEDS_PREPARING",
        "SAFE",
        "AHEAD_BY_3",
        "AHEAD_BY_5",
        "LOW",
        "HIGH",
        "KING",
        "KING_WITH_KINGS_UNSEEN",
        "COULD_GO_HOME",
        "TWO_PLACES",
        "TWIN_UNSEEN",
        "TWIN_IN_STOCK",
        "TWIN_FREE",
        "CHILD_UNSEEN",
        "BOTH_CHILDREN_UNSEEN",
        "CHILD_IN_STOCK",
        "CHILD_IS_LID",
        "NEXT_IN_SUIT_UNSEEN",
        "LEADS_TO_LID",
        "LEADS_TO_LID_IN_REACH",
        "LEADS_LID_HOME",
        # The column that it leaves
        "UNCOVERS",
        "UNCOVERS_2",
        "UNCOVERS_3",
        "UNCOVERS_4",
        "UNCOVERS_5",
        "UNCOVERS_DEEPEST",
        "EMPTIES",
        # The column that it goes to
        "ONTO_HIDDEN",
        "ONTO_3_HIDDEN",
        "ONTO_LONE_CARD",
        "ONTO_NEARLY_HOME",
        "ONTO_KING_RUN",
        # What can be played afterwards
        "FREES_LID",
        "BLOCKS_LID",
        "FREES_RUN",
        "FREES_CARD_HOME",
        "FREES_STOCK_CARD",
        "FREES_STOCK_CARD_HOME",
        "FREES_USEFUL_CARD",
        "BLOCKS_STOCK_CARD",
        "BLOCKS_STOCK_CARD_HOME",
        "BLOCKS_USEFUL_CARD",
        "LEAVES_NO_STOCK_PLAY",
        "LEAVES_3_STOCK_PLAYS",
        # Its place in the stock
        "ON_WASTE",
        "TURNS_2",
        "TURNS_4",
        "TURNS_8",
        "NEXT_PASS",
        "THIS_PASS_ONLY",
        "LAST_IN_STOCK",
        "SKIPS_A_PLAY",
        "LAST_PLAY",
        "LAST_BUT_ONE_PLAY",
    ],
    start=0,
)
_LOW, _HIGH = 4, 9  # Ranks from 0: up to the four, and from the ten.
_FEW = 7


class Context(NamedTuple):
    """What the features of all moves in a position share. Sets hold only cards that were seen."""

    features: int
    stock: int
    reach: int  # Stock cards that turning can bring to the top.
    unseen: int
    useful: int  # Stock cards that lead to a place for a lid.
    useful_in_reach: int
    ladder: int  # Cards with every card in sight from them up to a lid of their suit.
    seen_slots: int
    play_slots: int  # The slots of the stock cards that can be played.
    deepest: int


@inline
def read_context(view: State, board: BoardMasks, places: Cards, slots: int) -> Context:
    """Size up a position with these slots in reach, and note each stock card's slot in `places`."""
    size, playable = wide(view[TALON_SIZE]), board.welcome | board.homeward
    stock = reach = play_slots = seen = 0
    while seen < size and view[TALON + seen] != UNKNOWN:
        card = wide(view[TALON + seen])
        places[card] = seen
        stock |= 1 << card
        reach |= has(slots, seen) << card
        play_slots |= has(playable, card) << seen
        seen += 1
    hidden = deepest = 0
    for column in range(COLUMN_COUNT):
        hidden += wide(view[HIDDEN + column])
        deepest = max(deepest, wide(view[HIDDEN + column]))
    features = (
        _when(Feature.ALWAYS, 1)
        | _when(Feature.STOCK_UNSEEN, size - seen)
        | _when(Feature.STOCK_SHORT, size <= _FEW)
        | _when(Feature.LAST_PASS, view[RECYCLES] == 0)
        | _when(Feature.FEW_HIDDEN, hidden <= _FEW)
        | _when(Feature.NONE_HIDDEN, hidden == 0)
        | _when(Feature.COLUMN_EMPTY, board.vacant)
    )
    waiting = board.lids & ~board.welcome
    return Context(
        features,
        stock,
        reach,
        _cards_out(view) & ~stock & ~board.shown,
        links_to(waiting, stock),
        links_to(waiting, reach),
        _ladder(waiting, stock | board.shown),
        (1 << seen) - 1,
        play_slots & slots,
        deepest,
    )


@inline
def is_safe(view: State, card: int) -> bool:
    """Whether nothing could need this card in a column (Blake and Gent, theorem 1)."""
    rank, suit = rank_of(card), suit_of(card)
    opposite = min(wide(view[HOME + (suit ^ 2)]), wide(view[HOME + (suit ^ 3)]))
    return rank <= opposite + 1 and rank <= wide(view[HOME + (suit ^ 1)]) + 2


@inline
def option_features(
    view: State, board: BoardMasks, context: Context, places: Cards, option: int
) -> int:
    """The features of an option that moves a card."""
    move = main_move(option)
    card, source, target = move_card(move), move_source(move), move_target(move)
    features = context.features | _when(Feature.NEEDS_PREPARING, follow_up(option))
    features |= _card_features(view, board, context, card)
    reach = context.reach
    if source == WASTE:
        features |= _slot_features(view, context, wide(places[card]))
        reach = _reach_after(view, context, wide(places[card]))
    elif has(board.bases, card):
        features |= _source_features(wide(view[HIDDEN + source]), context.deepest)
    if target != FOUNDATION and view[LENGTH + target]:
        features |= _target_features(view, board, target)
    return features | _sequel_features(board, context, _board_after(view, board, option), reach)


@inline
def _when(feature: Feature, condition: int) -> int:
    return 1 << feature.value if condition else 0


@inline
def _cards_out(view: State) -> int:
    """The cards that are not home."""
    cards = 0
    for suit in range(4):
        two_ranks = 1 << suit | 16 << (suit ^ 2)
        cards |= two_ranks * 0x01010101010101 & -(1 << 4 * wide(view[HOME + suit]))
    return cards & PACK


@inline
def _ladder(lids: int, seen: int) -> int:
    found = 0
    while lids:
        lids = predecessors(lids) & seen
        found |= lids
    return found


@inline
def _card_features(view: State, board: BoardMasks, context: Context, card: int) -> int:
    rank, bit, twin, unseen = rank_of(card), 1 << card, 1 << (card ^ 1), context.unseen
    lead = rank + 1 - wide(min(view[HOME], view[HOME + 1], view[HOME + 2], view[HOME + 3]))
    return (
        _when(Feature.SAFE, is_safe(view, card))
        | _when(Feature.AHEAD_BY_3, lead >= 3)
        | _when(Feature.AHEAD_BY_5, lead >= 5)
        | _when(Feature.LOW, rank < _LOW)
        | _when(Feature.HIGH, rank >= _HIGH)
        | _when(Feature.KING, card >= FIRST_KING)
        | _when(Feature.KING_WITH_KINGS_UNSEEN, bit & KINGS and unseen & KINGS)
        | _when(Feature.COULD_GO_HOME, bit & board.homeward)
        | _when(
            Feature.TWO_PLACES,
            popcount(board.vacant if bit & KINGS else parents(bit) & board.tops) > 1,
        )
        | _when(Feature.TWIN_UNSEEN, twin & unseen)
        | _when(Feature.TWIN_IN_STOCK, twin & context.stock)
        | _when(Feature.TWIN_FREE, twin & board.tops)
        | _when(Feature.CHILD_UNSEEN, children(bit) & unseen)
        | _when(Feature.BOTH_CHILDREN_UNSEEN, popcount(children(bit) & unseen) == 2)
        | _when(Feature.CHILD_IN_STOCK, children(bit) & context.stock)
        | _when(Feature.CHILD_IS_LID, children(bit) & board.lids)
        | _when(Feature.NEXT_IN_SUIT_UNSEEN, successors(bit) & unseen)
        | _when(Feature.LEADS_TO_LID, bit & context.useful)
        | _when(Feature.LEADS_TO_LID_IN_REACH, bit & context.useful_in_reach)
        | _when(Feature.LEADS_LID_HOME, bit & context.ladder)
    )


@inline
def _source_features(hidden: int, deepest: int) -> int:
    return (
        _when(Feature.UNCOVERS, hidden)
        | _when(Feature.UNCOVERS_2, hidden >= 2)
        | _when(Feature.UNCOVERS_3, hidden >= 3)
        | _when(Feature.UNCOVERS_4, hidden >= 4)
        | _when(Feature.UNCOVERS_5, hidden >= 5)
        | _when(Feature.UNCOVERS_DEEPEST, hidden == deepest)
        | _when(Feature.EMPTIES, hidden == 0)
    )


@inline
def _target_features(view: State, board: BoardMasks, column: int) -> int:
    hidden, top = wide(view[HIDDEN + column]), 1 << top_card(view, column)
    return (
        _when(Feature.ONTO_HIDDEN, hidden)
        | _when(Feature.ONTO_3_HIDDEN, hidden >= 3)
        | _when(Feature.ONTO_LONE_CARD, top & board.bases)
        | _when(Feature.ONTO_NEARLY_HOME, top & (board.homeward | successors(board.homeward)))
        | _when(Feature.ONTO_KING_RUN, card_at(view, column, hidden) >= FIRST_KING)
    )


@inline
def _slot_features(view: State, context: Context, slot: int) -> int:
    size, waste, draw = wide(view[TALON_SIZE]), wide(view[WASTE_SIZE]), wide(view[DRAW_SIZE])
    ahead = pass_slots(size, waste, draw)
    fresh = pass_slots(size, 0, draw)
    before = (1 << slot) - 1
    passed = ahead & before if has(ahead, slot) else ahead | fresh & before
    turns = popcount(passed)
    later = popcount(context.play_slots >> slot + 1)
    return (
        _when(Feature.ON_WASTE, slot == waste - 1)
        | _when(Feature.TURNS_2, turns >= 2)
        | _when(Feature.TURNS_4, turns >= 4)
        | _when(Feature.TURNS_8, turns >= 8)
        | _when(Feature.NEXT_PASS, has(~ahead, slot))
        | _when(Feature.THIS_PASS_ONLY, has(~fresh, slot))
        | _when(Feature.LAST_IN_STOCK, slot == size - 1)
        | _when(Feature.SKIPS_A_PLAY, passed & context.play_slots)
        | _when(Feature.LAST_PLAY, later == 0)
        | _when(Feature.LAST_BUT_ONE_PLAY, later == 1)
    )


@inline
def _reach_after(view: State, context: Context, slot: int) -> int:
    """The seen cards that are in reach once the card in this slot has gone."""
    size, waste, draw = wide(view[TALON_SIZE]), wide(view[WASTE_SIZE]), wide(view[DRAW_SIZE])
    recycles = wide(view[RECYCLES])
    if recycles > 0 and not has(pass_slots(size, waste, draw), slot):
        recycles -= 1
    if draw == 1 and recycles:
        return context.stock & ~(1 << wide(view[TALON + slot]))
    slots = pass_slots(size - 1, slot, draw) | (pass_slots(size - 1, 0, draw) if recycles else 0)
    slots = slots & (1 << slot) - 1 | slots >> slot << slot + 1
    return cards_in(view, slots & context.seen_slots)


@inline
def _board_after(view: State, board: BoardMasks, option: int) -> BoardMasks:
    """The board after an option, but for the card that it may turn up."""
    move = main_move(option)
    card, source, target = move_card(move), move_source(move), move_target(move)
    bit, tops, vacant, homeward = 1 << card, board.tops, board.vacant, board.homeward
    if bit & board.bases & ~board.lids:
        vacant |= 1 << source
    if target == FOUNDATION:
        homeward ^= bit | successors(bit)
        tops &= ~(bit | (1 << (card ^ 1) if follow_up(option) else 0))
        if bit & board.shown & ~board.bases:
            tops |= 1 << neighbour(view, source, card, -1)
    else:
        vacant &= ~(1 << target)
        tops &= ~(1 << top_card(view, target)) if view[LENGTH + target] else PACK
        tops |= bit if source == WASTE else 0
        if follow_up(option):
            homeward &= ~successors(1 << move_card(option))
    welcome = children(tops) | (KINGS if vacant else 0)
    shown = board.shown | bit
    return BoardMasks(shown, tops, board.bases & ~bit, board.lids & ~bit, vacant, homeward, welcome)


@inline
def _sequel_features(board: BoardMasks, context: Context, after: BoardMasks, reach: int) -> int:
    free = (board.welcome | board.homeward & board.tops) & after.bases
    free_after = (after.welcome | after.homeward & after.tops) & after.bases
    plays = (board.welcome | board.homeward) & context.reach & ~after.shown
    plays_after = (after.welcome | after.homeward) & reach & ~after.shown
    gained, lost = plays_after & ~plays, plays & ~plays_after
    homes = after.homeward & after.tops & ~(board.homeward & board.tops)
    useful = context.useful | context.ladder & after.homeward
    return (
        _when(Feature.FREES_LID, free_after & ~free & after.lids)
        | _when(Feature.BLOCKS_LID, free & ~free_after & after.lids)
        | _when(Feature.FREES_RUN, free_after & ~free & ~after.lids & ~KINGS)
        | _when(Feature.FREES_CARD_HOME, homes)
        | _when(Feature.FREES_STOCK_CARD, gained)
        | _when(Feature.FREES_STOCK_CARD_HOME, gained & after.homeward)
        | _when(Feature.FREES_USEFUL_CARD, gained & useful)
        | _when(Feature.BLOCKS_STOCK_CARD, lost)
        | _when(Feature.BLOCKS_STOCK_CARD_HOME, lost & board.homeward)
        | _when(Feature.BLOCKS_USEFUL_CARD, lost & useful)
        | _when(Feature.LEAVES_NO_STOCK_PLAY, plays_after == 0)
        | _when(Feature.LEAVES_3_STOCK_PLAYS, popcount(plays_after) >= 3)
    )
