"""The strongest rule-based player. It plays the move whose features have most points.

It searches nothing and uses no chance. A points file gives it other points than its own.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.cards import PACK_SIZE, Cards
from solver.engine.moves import DRAW, FOUNDATION, WASTE, make_move, move_source, move_target
from solver.engine.state import State
from solver.game.rules import Rules
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, wide
from solver.players.rule_based.board_masks import (
    MAX_OPTIONS,
    cards_in,
    first_move,
    follow_up,
    list_progress,
    list_take_backs,
    main_move,
    read_board,
    slots_in_reach,
    slots_to_come,
    stock_unseen,
)
from solver.players.rule_based.move_features import is_safe, option_features, read_context
from solver.players.rule_based.points import Points
from solver.players.rule_based.questions import KINDS
from solver.players.rule_based.referee import (
    STUCK,
    CompiledPlayer,
    CompiledReferee,
    Tally,
    play_deals,
)

_TURN = KINDS.index("turn")
_FOLLOW_UP = 1  # The word of memory that holds the move which the last one prepared.


class TunedPolicy(NamedTuple):
    memory: Words
    points: Rows[Words]  # By kind and question.
    places: Cards
    options: Words
    features: Words  # This and the scores have an entry for each option.
    scores: Words


def new_policy(points: Words) -> TunedPolicy:
    options, features, scores = np.zeros((3, MAX_OPTIONS), np.int64)
    memory, places = np.zeros(_FOLLOW_UP + 1, np.int64), np.zeros(PACK_SIZE, np.int8)
    return TunedPolicy(memory, points, places, options, features, scores)


def new_player(points: Points, rules: Rules) -> CompiledPlayer:
    return CompiledPlayer(new_policy(points.table(rules)), _choose_once, play_all)


@kernel
def play_all(
    policy: TunedPolicy, referee: CompiledReferee, deals: Rows[Cards], seed: int, tally: Tally
) -> int:
    return play_deals(choose, policy, referee, deals, seed, tally)


@routine
def choose(view: State, policy: TunedPolicy) -> int:
    count = score_options(view, policy)
    return commit(policy, best_option(policy, count)) if count else STUCK


_choose_once = kernel(choose)


@inline
def best_option(policy: TunedPolicy, count: int) -> int:
    """The index of the highest score, and the first of those that tie."""
    best = 0
    for index in range(1, count):
        if policy.scores[index] > policy.scores[best]:
            best = index
    return best


@inline
def commit(policy: TunedPolicy, index: int) -> int:
    """Settle on an option, and return its first move."""
    policy.memory[_FOLLOW_UP] = follow_up(wide(policy.options[index]))
    return first_move(wide(policy.options[index]))


@inline
def kind_of(option: int) -> int:
    """The index in `KINDS`."""
    if option == DRAW:
        return _TURN
    move = main_move(option)
    return 2 * (move_source(move) == WASTE) + (move_target(move) != FOUNDATION)


@routine
def score_options(view: State, policy: TunedPolicy) -> int:
    """List the options and return how many. Given a choice, note their features and scores."""
    options, places = policy.options, policy.places
    if policy.memory[_FOLLOW_UP]:
        options[0] = policy.memory[_FOLLOW_UP]
        return 1
    board = read_board(view, places)
    homes = board.tops & board.homeward
    while homes:
        card = lowest(homes)
        homes &= homes - 1
        if is_safe(board, card):
            options[0] = make_move(card, wide(places[card]), FOUNDATION)
            return 1
    stock = cards_in(view, slots_in_reach(view))
    count = list_progress(view, board, places, stock, options)
    count += list_take_backs(view, board, places, stock, options[count:])
    if stock_unseen(view):
        options[count] = DRAW
        count += 1
    if count > 1:
        context = read_context(view, board, places, slots_to_come(view))
        for index in range(count):
            option, features = wide(options[index]), context.features
            if option != DRAW:
                features = option_features(view, board, context, places, option)
            policy.features[index] = features
            policy.scores[index] = _total(policy.points[kind_of(option)], features)
    return count


@inline
def _total(points: Words, features: int) -> int:
    total = 0
    while features:
        total += wide(points[lowest(features)])
        features &= features - 1
    return total
