"""A casual player, with each of the five classic tips as a switch.

It lists the moves that make progress, each tip strikes some of them out, and it picks at random
among the rest. With none left it turns the stock. `docs/reference/strategies.md` states each rule.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import above, children, classes
from solver.engine.cards import PACK_SIZE, Cards, rank_of
from solver.engine.moves import (
    FOUNDATION,
    RECYCLE,
    WASTE,
    move_card,
    move_source,
    move_target,
    turn_move,
)
from solver.engine.state import (
    DRAW_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLED,
    RECYCLES,
    TALON_SIZE,
    WASTE_SIZE,
    State,
)
from solver.game.rules import Rules
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import wide
from solver.players.rule_based.board_masks import (
    MAX_OPTIONS,
    BoardMasks,
    cards_in,
    first_move,
    follow_up,
    has,
    links_to,
    list_progress,
    main_move,
    pick,
    read_board,
    slots_in_reach,
    stock_unseen,
)
from solver.players.rule_based.referee import (
    STUCK,
    CompiledPlayer,
    CompiledReferee,
    Tally,
    play_deals,
)
from solver.players.rule_based.switches import TIPS, switch

(
    _COLUMNS_FIRST,
    _HOME_FIRST,
    _MAKE_ROOM,
    _ONLY_USEFUL,
    _DEEPEST,
    _RIGHTMOST,
    _LEVEL_HOMES,
    _LEVEL_COLUMNS,
    _LEAVE_IDLE,
    _LEAVE_LAST,
) = map(switch, TIPS)
_MAX_LEAD = 2  # Tip 4: how far a foundation may rise above the lowest.

# The memory: recycles since the last card move, whether a tip held a move back in that time, waste
# cards played since the last draw and in this pass, whether the stock is being looked through, and
# the move that the last one prepared.
_IDLE, _HELD, _PLAYED, _PLAYED_IN_PASS, _LOOKING, _FOLLOW_UP = range(1, 7)
_WHOLE_PASS = 2  # The first recycle after a move ends only a part of a pass.


class TipsPolicy(NamedTuple):
    memory: Words
    switches: int
    columns: Cards
    options: Words
    marks: Words  # A tip's mark for each option.


def new_player(switches: int, _: Rules) -> CompiledPlayer:
    options, marks = np.zeros((2, MAX_OPTIONS), np.int64)
    memory = np.zeros(_FOLLOW_UP + 1, np.int64)
    policy = TipsPolicy(memory, switches, np.zeros(PACK_SIZE, np.int8), options, marks)
    return CompiledPlayer(policy, _choose_once, play_all)


@kernel
def play_all(
    policy: TipsPolicy, referee: CompiledReferee, deals: Rows[Cards], seed: int, tally: Tally
) -> int:
    return play_deals(choose, policy, referee, deals, seed, tally)


@routine
def choose(view: State, policy: TipsPolicy) -> int:
    memory = policy.memory
    if memory[_FOLLOW_UP]:
        return _commit(memory, wide(memory[_FOLLOW_UP]))
    if _is_looking(view, policy):
        return turn_move(view)
    board = read_board(view, policy.columns)
    waste = cards_in(view, 1 << wide(view[WASTE_SIZE]) >> 1)
    count = list_progress(view, board, policy.columns, waste, policy.options)
    if count and turn_move(view) and memory[_IDLE] < _WHOLE_PASS:
        count = _hold_back(view, board, policy, count)
    if count == 0:
        return _turn(view, memory)
    if count > 1:
        count = _prefer(view, board, policy, count)
    return _commit(memory, wide(policy.options[pick(memory, count)]))


_choose_once = kernel(choose)


@inline
def _is_looking(view: State, policy: TipsPolicy) -> bool:
    """Tip 2: turn the whole stock once, and turn it over, unless that uses up the only pass."""
    if not policy.switches & (_MAKE_ROOM | _ONLY_USEFUL) or view[RECYCLED] or not view[RECYCLES]:
        return False
    policy.memory[_LOOKING] |= stock_unseen(view)
    return bool(policy.memory[_LOOKING])


@inline
def _commit(memory: Words, option: int) -> int:
    memory[_IDLE] = memory[_HELD] = 0
    if move_source(first_move(option)) == WASTE:
        memory[_PLAYED] += 1
        memory[_PLAYED_IN_PASS] += 1
    memory[_FOLLOW_UP] = follow_up(option)
    return first_move(option)


@inline
def _turn(view: State, memory: Words) -> int:
    """Turn the stock, unless a whole pass has shown nothing to play."""
    move = turn_move(view)
    memory[_PLAYED] = 0
    if move == RECYCLE:
        memory[_PLAYED_IN_PASS] = 0
        memory[_IDLE] += 1
        if memory[_IDLE] >= _WHOLE_PASS + memory[_HELD]:
            return STUCK
    return move


@inline
def _hold_back(view: State, board: BoardMasks, policy: TipsPolicy, count: int) -> int:
    """Strike the moves that tips 2b, 4 and 5 put off for as long as there is another to make."""
    kept = 0
    for index in range(count):
        option = wide(policy.options[index])
        if _is_held(view, board, policy, main_move(option)):
            policy.memory[_HELD] = 1
        else:
            policy.options[kept] = option
            kept += 1
    return kept


@inline
def _is_held(view: State, board: BoardMasks, policy: TipsPolicy, move: int) -> bool:
    card, goes_home = move_card(move), move_target(move) == FOUNDATION
    from_waste = move_source(move) == WASTE
    if from_waste and not view[RECYCLES]:  # The card may never come round again.
        return False
    if policy.switches & _LEVEL_HOMES and goes_home:
        lowest_home = min(view[HOME], view[HOME + 1], view[HOME + 2], view[HOME + 3])
        if rank_of(card) + 1 > wide(lowest_home) + _MAX_LEAD:
            return True
    if not from_waste:
        return False
    if 0 < policy.memory[_PLAYED] == view[DRAW_SIZE] - 1:
        if policy.switches & _LEAVE_LAST:
            return True
        is_idle = not goes_home and not children(1 << card, board.build) & board.covering
        if policy.switches & _LEAVE_IDLE and is_idle and _would_realign(view, policy.memory):
            return True
    if policy.switches & _ONLY_USEFUL and not goes_home and not stock_unseen(view):
        stock = cards_in(view, (1 << wide(view[TALON_SIZE])) - 1)
        return not has(links_to(board.covering, stock, board.build), card)
    return False


@inline
def _would_realign(view: State, memory: Words) -> bool:
    """Whether one more card from the waste makes the next pass show the same later cards."""
    is_whole = (wide(memory[_PLAYED_IN_PASS]) + 1) % wide(view[DRAW_SIZE]) == 0
    return is_whole and wide(view[WASTE_SIZE]) < wide(view[TALON_SIZE])


@inline
def _prefer(view: State, board: BoardMasks, policy: TipsPolicy, count: int) -> int:
    """Let each tip that ranks moves keep its favourites, in this order."""
    for tip in (_HOME_FIRST, _COLUMNS_FIRST, _DEEPEST, _RIGHTMOST, _MAKE_ROOM, _LEVEL_COLUMNS):
        if policy.switches & tip and count > 1:
            best = 0
            for index in range(count):
                mark = _mark(view, board, tip, wide(policy.options[index]))
                policy.marks[index], best = mark, max(best, mark)
            kept = 0
            for index in range(count):
                if policy.marks[index] == best or policy.marks[index] == 0:
                    policy.options[kept] = policy.options[index]
                    kept += 1
            count = kept
    return count


@inline
def _mark(view: State, board: BoardMasks, tip: int, option: int) -> int:
    """How well a tip likes a move, from 1 up, or 0 if it has nothing to say about that move."""
    move = main_move(option)
    card, source, target = move_card(move), move_source(move), move_target(move)
    if tip == _HOME_FIRST:
        return 3 if target == FOUNDATION else 1 + (source != WASTE)
    if tip == _COLUMNS_FIRST:
        return 1 + (source != WASTE)
    if tip == _DEEPEST:
        return has(board.covering, card) and wide(view[HIDDEN + source])
    if tip == _RIGHTMOST:
        return has(board.covering, card) and 1 + source
    if tip == _LEVEL_COLUMNS:
        return 0 if target == FOUNDATION else PACK_SIZE - wide(view[LENGTH + target])
    room = _room_made(view, board, card, source, target) & ~board.welcome
    return 1 + (room & cards_in(view, slots_in_reach(view)) != 0)


@inline
def _room_made(view: State, board: BoardMasks, card: int, source: int, target: int) -> int:
    """The cards that a move gives a place to."""
    if source == WASTE:
        room = 0 if target == FOUNDATION else children(1 << card, board.build)
    elif has(board.bases, card):
        room = 0 if has(board.covering, card) else board.fillers
    else:
        room = classes(1 << card, board.build) ^ 1 << card
    return room | (above(1 << card) if target == FOUNDATION else 0)
