"""A move's features: its answers to the questions of `tuned`. Bit n answers question n.

A covering card lies on a face-down card. A card's twin fits on the same cards as it does.
"""

from typing import NamedTuple

from solver.engine.bitboard import (
    ALL,
    KINGS,
    above,
    below,
    children,
    classes,
    parents,
    safe_cards,
    suit_below,
)
from solver.engine.cards import FIRST_KING, UNKNOWN, Cards, rank_of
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
from solver.engine.stock import pass_indexes, turn_stops
from solver.game.moves import COLUMN_COUNT
from solver.jit import inline
from solver.jit.intrinsics import popcount, wide
from solver.players.rule_based.board_masks import (
    BoardMasks,
    cards_in,
    first_move,
    follow_up,
    has,
    links_to,
    main_move,
    neighbour,
    pass_from,
)
from solver.players.rule_based.questions import Question

_LOW, _HIGH = 4, 9  # Ranks from 0: up to the four, and from the ten.
_FEW = 7


class Context(NamedTuple):
    """What the features of all moves in a position share. Sets hold only cards that were seen."""

    features: int
    stock: int
    reach: int  # Stock cards that turning can bring to the top.
    unseen: int
    useful: int  # Stock cards that lead to a place for a covering card.
    useful_in_reach: int
    ladder: int  # Cards with every card in sight from them up to a covering card of their suit.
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
        _when(Question.ALWAYS, 1)
        | _when(Question.STOCK_UNSEEN, size - seen)
        | _when(Question.STOCK_SHORT, size <= _FEW)
        | _when(Question.LAST_PASS, view[RECYCLES] == 0)
        | _when(Question.FEW_HIDDEN, hidden <= _FEW)
        | _when(Question.NONE_HIDDEN, hidden == 0)
        | _when(Question.COLUMN_EMPTY, board.vacant)
    )
    waiting = board.covering & ~board.welcome
    return Context(
        features,
        stock,
        reach,
        ALL & ~(board.home | stock | board.up),
        links_to(waiting, stock, board.build),
        links_to(waiting, reach, board.build),
        _ladder(waiting, stock | board.up),
        (1 << seen) - 1,
        play_slots & slots,
        deepest,
    )


@inline
def is_safe(board: BoardMasks, card: int) -> int:
    """Whether nothing could need this card in a column, once its turn to go home has come."""
    return has(safe_cards(board.home | suit_below(card), True, board.build), card)


@inline
def option_features(
    view: State, board: BoardMasks, context: Context, places: Cards, option: int
) -> int:
    """The features of an option that moves a card."""
    move = main_move(option)
    card, source, target = move_card(move), move_source(move), move_target(move)
    features = context.features | _when(Question.NEEDS_PREPARING, follow_up(option))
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
def _when(question: Question, condition: int) -> int:
    return 1 << question.value if condition else 0


@inline
def _ladder(covering: int, seen: int) -> int:
    found = 0
    while covering:
        covering = below(covering) & seen
        found |= covering
    return found


@inline
def _card_features(view: State, board: BoardMasks, context: Context, card: int) -> int:
    rank, bit, unseen = rank_of(card), 1 << card, context.unseen
    twin, riders = classes(bit, board.build) ^ bit, children(bit, board.build)
    places = board.vacant if bit & KINGS else parents(bit, board.build) & board.tops
    lead = rank + 1 - wide(min(view[HOME], view[HOME + 1], view[HOME + 2], view[HOME + 3]))
    return (
        _when(Question.SAFE, is_safe(board, card))
        | _when(Question.AHEAD_BY_3, lead >= 3)
        | _when(Question.AHEAD_BY_5, lead >= 5)
        | _when(Question.LOW, rank < _LOW)
        | _when(Question.HIGH, rank >= _HIGH)
        | _when(Question.KING, card >= FIRST_KING)
        | _when(Question.KING_WITH_KINGS_UNSEEN, bit & KINGS and unseen & KINGS)
        | _when(Question.COULD_GO_HOME, bit & board.homeward)
        | _when(Question.TWO_PLACES, popcount(places) > 1)
        | _when(Question.TWIN_UNSEEN, twin & unseen)
        | _when(Question.TWIN_IN_STOCK, twin & context.stock)
        | _when(Question.TWIN_FREE, twin & board.tops)
        | _when(Question.CHILD_UNSEEN, riders & unseen)
        | _when(Question.BOTH_CHILDREN_UNSEEN, popcount(riders & unseen) >= 2)
        | _when(Question.CHILD_IN_STOCK, riders & context.stock)
        | _when(Question.CHILD_IS_COVERING, riders & board.covering)
        | _when(Question.NEXT_IN_SUIT_UNSEEN, above(bit) & unseen)
        | _when(Question.LEADS_TO_UNCOVERING, bit & context.useful)
        | _when(Question.LEADS_TO_UNCOVERING_IN_REACH, bit & context.useful_in_reach)
        | _when(Question.LEADS_COVERING_HOME, bit & context.ladder)
    )


@inline
def _source_features(hidden: int, deepest: int) -> int:
    return (
        _when(Question.UNCOVERS, hidden)
        | _when(Question.UNCOVERS_2, hidden >= 2)
        | _when(Question.UNCOVERS_3, hidden >= 3)
        | _when(Question.UNCOVERS_4, hidden >= 4)
        | _when(Question.UNCOVERS_5, hidden >= 5)
        | _when(Question.UNCOVERS_DEEPEST, hidden == deepest)
        | _when(Question.EMPTIES, hidden == 0)
    )


@inline
def _target_features(view: State, board: BoardMasks, column: int) -> int:
    hidden, top = wide(view[HIDDEN + column]), 1 << top_card(view, column)
    return (
        _when(Question.ONTO_HIDDEN, hidden)
        | _when(Question.ONTO_3_HIDDEN, hidden >= 3)
        | _when(Question.ONTO_LONE_CARD, top & board.bases)
        | _when(Question.ONTO_NEARLY_HOME, top & (board.homeward | above(board.homeward)))
        | _when(Question.ONTO_KING_RUN, card_at(view, column, hidden) >= FIRST_KING)
    )


@inline
def _slot_features(view: State, context: Context, slot: int) -> int:
    size, waste = wide(view[TALON_SIZE]), wide(view[WASTE_SIZE])
    ahead, fresh = pass_from(view, waste), pass_from(view, 0)
    before = (1 << slot) - 1
    passed = ahead & before if has(ahead, slot) else ahead | fresh & before
    turns = popcount(passed)
    later = popcount(context.play_slots >> slot + 1)
    return (
        _when(Question.ON_WASTE, slot == waste - 1)
        | _when(Question.TURNS_2, turns >= 2)
        | _when(Question.TURNS_4, turns >= 4)
        | _when(Question.TURNS_8, turns >= 8)
        | _when(Question.NEXT_PASS, has(~ahead, slot))
        | _when(Question.THIS_PASS_ONLY, has(~fresh, slot))
        | _when(Question.LAST_IN_STOCK, slot == size - 1)
        | _when(Question.SKIPS_A_PLAY, passed & context.play_slots)
        | _when(Question.LAST_PLAY, later == 0)
        | _when(Question.LAST_BUT_ONE_PLAY, later == 1)
    )


@inline
def _reach_after(view: State, context: Context, slot: int) -> int:
    """The seen cards that are in reach once the card in this slot has gone."""
    size, waste, draw = wide(view[TALON_SIZE]), wide(view[WASTE_SIZE]), wide(view[DRAW_SIZE])
    recycles = wide(view[RECYCLES])
    if recycles > 0 and not has(pass_from(view, waste), slot):
        recycles -= 1
    if draw == 1 and recycles:
        return context.stock & ~(1 << wide(view[TALON + slot]))
    stops, left = turn_stops(draw), size - 1
    slots = pass_indexes(stops, left, slot) | (pass_indexes(stops, left, 0) if recycles else 0)
    slots = slots & (1 << slot) - 1 | slots >> slot << slot + 1
    return cards_in(view, slots & context.seen_slots)


@inline
def _board_after(view: State, board: BoardMasks, option: int) -> BoardMasks:
    """The board after an option, but for the card that it may turn up."""
    move = main_move(option)
    card, source, target = move_card(move), move_source(move), move_target(move)
    bit, tops, vacant, homeward = 1 << card, board.tops, board.vacant, board.homeward
    if bit & board.bases & ~board.covering:
        vacant |= 1 << source
    filled = move_target(first_move(option))
    if filled != FOUNDATION:
        vacant &= ~(1 << filled)
        tops &= ~(1 << top_card(view, filled)) if view[LENGTH + filled] else ALL
    if target == FOUNDATION:
        homeward, tops = homeward ^ (bit | above(bit)), tops & ~bit
        if bit & board.up & ~board.bases:
            tops |= 1 << neighbour(view, source, card, -1)
    else:
        tops |= bit if source == WASTE else 0
        if follow_up(option):
            homeward &= ~above(1 << move_card(option))
    welcome = children(tops, board.build) | (board.fillers if vacant else 0)
    return BoardMasks(
        board.up | bit, tops, board.bases & ~bit, board.covering & ~bit, vacant,
        board.home, homeward, welcome, board.build, board.fillers,
    )  # fmt: skip


@inline
def _sequel_features(board: BoardMasks, context: Context, after: BoardMasks, reach: int) -> int:
    free = (board.welcome | board.homeward & board.tops) & after.bases
    free_after = (after.welcome | after.homeward & after.tops) & after.bases
    plays = (board.welcome | board.homeward) & context.reach & ~after.up
    plays_after = (after.welcome | after.homeward) & reach & ~after.up
    gained, lost = plays_after & ~plays, plays & ~plays_after
    homes = after.homeward & after.tops & ~(board.homeward & board.tops)
    useful = context.useful | context.ladder & after.homeward
    return (
        _when(Question.FREES_COVERING, free_after & ~free & after.covering)
        | _when(Question.BLOCKS_COVERING, free & ~free_after & after.covering)
        | _when(Question.FREES_RUN, free_after & ~free & ~after.covering & ~KINGS)
        | _when(Question.FREES_CARD_HOME, homes)
        | _when(Question.FREES_STOCK_CARD, gained)
        | _when(Question.FREES_STOCK_CARD_HOME, gained & after.homeward)
        | _when(Question.FREES_USEFUL_CARD, gained & useful)
        | _when(Question.BLOCKS_STOCK_CARD, lost)
        | _when(Question.BLOCKS_STOCK_CARD_HOME, lost & board.homeward)
        | _when(Question.BLOCKS_USEFUL_CARD, lost & useful)
        | _when(Question.LEAVES_NO_STOCK_PLAY, plays_after == 0)
        | _when(Question.LEAVES_3_STOCK_PLAYS, popcount(plays_after) >= 3)
    )
