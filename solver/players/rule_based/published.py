"""The `greedy` and `random` players of Bjarnason, Fern and Tadepalli (2009).

Any stock card within reach counts as one move, no position is repeated, and once nothing is face
down a search finishes the game. Greedy picks at random within the first kind of move that it has.
The paper leaves open which idle moves are on offer. Our reading is in
`docs/reference/strategies.md`.
"""

from typing import NamedTuple

import numpy as np

from solver.engine.bitboard import ALL, ANY_SUIT, KINGS, children, parents
from solver.engine.cards import PACK_SIZE, Cards
from solver.engine.moves import (
    DRAW,
    FOUNDATION,
    WASTE,
    make_move,
    move_card,
    move_source,
    move_target,
    play,
)
from solver.engine.rng import mix
from solver.engine.state import (
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLES,
    STATE_SIZE,
    TALON_SIZE,
    UNLIMITED,
    WASTE_SIZE,
    State,
    card_at,
    copy_state,
    is_won,
    top_card,
)
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import STOCK_SIZE, Rules
from solver.jit import Rows, Words, inline, kernel, routine
from solver.jit.intrinsics import lowest, wide
from solver.players.rule_based.board_masks import (
    MAX_OPTIONS,
    MOVE_BITS,
    BoardMasks,
    cards_in,
    first_move,
    foundation_tops,
    has,
    movable_runs,
    pass_from,
    pick,
    read_board,
    slots_in_reach,
    stock_unseen,
    targets,
)
from solver.players.rule_based.referee import (
    MAX_GAME_MOVES,
    STUCK,
    CompiledPlayer,
    CompiledReferee,
    Tally,
    next_step,
    play_deals,
)

# The kinds of move, in greedy's order. An option is its kind above the `MOVE_BITS` of its move.
_HOME_UNCOVERS, _TO_HOME, _UNCOVERS, _FROM_STOCK, _TURN, _TAKE_BACK, _OTHER = range(7)

# The memory: the position's hash, positions met since the last move that cannot be undone, and
# whether the finish was searched for, with the next and last steps of what was found.
_HASH, _MET, _SEARCHED, _STEP, _STEPS = range(1, 6)
_LONGEST_FINISH = PACK_SIZE + STOCK_SIZE
_FINISH_NODES = 1000
_SEATS = 256  # More than the cards and piles that a card can lie on.


class PublishedPolicy(NamedTuple):
    memory: Words
    greedy: bool
    columns: Cards
    met: Words
    options: Rows[Words]  # This and the rest have a row for each move of the finish.
    states: Rows[State]
    tried: Words


def new_player(greedy: bool, _: Rules) -> CompiledPlayer:
    rows = _LONGEST_FINISH + 1
    policy = PublishedPolicy(
        memory=np.zeros(_STEPS + 1, np.int64),
        greedy=greedy,
        columns=np.zeros(PACK_SIZE, np.int8),
        met=np.zeros(MAX_GAME_MOVES + _FINISH_NODES, np.int64),
        options=np.zeros((rows, MAX_OPTIONS), np.int64),
        states=np.zeros((rows, STATE_SIZE), np.int8),
        tried=np.zeros(rows, np.int64),
    )
    return CompiledPlayer(policy, _choose_once, play_all)


@inline
def _ranked(kind: int, move: int) -> int:
    return kind << MOVE_BITS | move


@inline
def _kind(option: int) -> int:
    return option >> MOVE_BITS


@kernel
def play_all(
    policy: PublishedPolicy, referee: CompiledReferee, deals: Rows[Cards], seed: int, tally: Tally
) -> int:
    return play_deals(choose, policy, referee, deals, seed, tally)


@routine
def choose(view: State, policy: PublishedPolicy) -> int:
    memory = policy.memory
    if not memory[_SEARCHED] and _all_seen(view):
        memory[_SEARCHED] = 1
        memory[_STEPS] = _search_finish(view, policy)
        memory[_MET] = 0
    if memory[_STEP] < memory[_STEPS]:
        step = wide(memory[_STEP])
        memory[_STEP] += 1
        return first_move(wide(policy.options[step, policy.tried[step]]))
    return _pick_new(
        view, policy, _list_options(view, policy.columns, policy.options[0], policy.greedy)
    )


_choose_once = kernel(choose)


@inline
def _pick_new(view: State, policy: PublishedPolicy, count: int) -> int:
    """One of the listed moves that leads to a new position, or `STUCK`."""
    options, memory = policy.options[0], policy.memory
    while count:
        index = pick(memory, _front_best_kind(options, count) if policy.greedy else count)
        option = wide(options[index])
        if _enter(view, policy, option):
            return first_move(option)
        count -= 1
        options[index] = options[count]
    return STUCK


@routine
def _list_options(view: State, columns: Cards, options: Words, idle: bool) -> int:
    """List the moves. With `idle`, also the take-backs on which no waiting run fits."""
    board = read_board(view, columns)
    stock = cards_in(view, _slots_on_offer(view, board))
    count = 0
    cards = (board.tops | stock) & board.homeward
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        source = WASTE if has(stock, card) else wide(columns[card])
        kind = _HOME_UNCOVERS if has(board.covering, card) else _TO_HOME
        options[count] = _ranked(kind, make_move(card, source, FOUNDATION))
        count += 1
    splits = children(board.homeward & board.up & ~board.tops, board.build) & board.up
    # With four parents for each card, idle take-backs would lead to new positions without end.
    useful = ALL if idle and board.build != ANY_SUIT else parents(board.covering, board.build)
    take_backs = foundation_tops(view, board) & useful
    take_backs &= children(board.tops, board.build) | KINGS  # No other takes up an empty column.
    cards = movable_runs(board) | (splits & ~board.bases | stock | take_backs) & board.welcome
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        kind, source = _kind_and_source(board, columns, stock, card)
        spots = targets(board, columns, card)
        while spots:
            options[count] = _ranked(kind, make_move(card, source, lowest(spots)))
            count += 1
            spots &= spots - 1
    if stock_unseen(view):
        options[count] = _ranked(_TURN, DRAW)
        count += 1
    return count


@inline
def _slots_on_offer(view: State, board: BoardMasks) -> int:
    """Every slot in reach, or with limited passes only the first to come whose card has a place."""
    reach = slots_in_reach(view)
    if view[RECYCLES] == UNLIMITED:
        return reach
    ahead = pass_from(view, wide(view[WASTE_SIZE]))
    for slots in (reach & ahead, reach & ~ahead):
        while slots:
            first = slots & -slots
            if cards_in(view, first) & (board.welcome | board.homeward):
                return first
            slots ^= first
    return 0


@inline
def _kind_and_source(board: BoardMasks, columns: Cards, stock: int, card: int) -> tuple[int, int]:
    if has(board.up, card):
        return _UNCOVERS if has(board.covering, card) else _OTHER, wide(columns[card])
    return (_FROM_STOCK, WASTE) if has(stock, card) else (_TAKE_BACK, FOUNDATION)


@inline
def _front_best_kind(options: Words, count: int) -> int:
    """Bring the options of the first kind to the front, and return how many they are."""
    best, ties = _OTHER, 0
    for index in range(count):
        kind = _kind(wide(options[index]))
        if kind < best:
            best, ties = kind, 0
        if kind == best:
            options[index], options[ties] = options[ties], options[index]
            ties += 1
    return ties


@inline
def _enter(view: State, policy: PublishedPolicy, option: int) -> bool:
    """Note the position after a move, unless it has been met before."""
    memory, move = policy.memory, first_move(option)
    if move == DRAW or move_source(move) == WASTE or _kind(option) in (_HOME_UNCOVERS, _UNCOVERS):
        memory[_MET] = 0
        return True
    card, source, target = move_card(move), move_source(move), move_target(move)
    after = wide(memory[_HASH]) ^ _placed(card, _seat_of(view, source, card))
    after ^= _placed(card, _seat_on(view, target))
    count = wide(memory[_MET])
    if _holds(policy.met, count, after):
        return False
    policy.met[count] = memory[_HASH]
    memory[_HASH], memory[_MET] = after, count + 1
    return True


@inline
def _placed(card: int, seat: int) -> int:
    """A card's share of a position's hash, where it lies on this seat."""
    return mix(card * _SEATS + seat)


@inline
def _seat_of(view: State, pile: int, card: int) -> int:
    """What a card lies on: a face-up card, or else `PACK_SIZE` plus its pile."""
    if pile != FOUNDATION:
        for depth in range(wide(view[HIDDEN + pile]) + 1, wide(view[LENGTH + pile])):
            if card_at(view, pile, depth) == card:
                return card_at(view, pile, depth - 1)
    return PACK_SIZE + pile


@inline
def _seat_on(view: State, pile: int) -> int:
    """What a card put on a pile would lie on."""
    return top_card(view, pile) if pile != FOUNDATION and view[LENGTH + pile] else PACK_SIZE + pile


@inline
def _holds(keys: Words, count: int, key: int) -> bool:
    found = False
    for index in range(count):
        found |= keys[index] == key
    return found


@inline
def _all_seen(view: State) -> bool:
    for column in range(COLUMN_COUNT - 1, -1, -1):
        if view[HIDDEN + column]:
            return False
    return not stock_unseen(view)


@routine
def _search_finish(view: State, policy: PublishedPolicy) -> int:
    """Search the moves home and from the stock, depth first. Returns the win's length, or 0."""
    copy_state(policy.states[0], view)
    depth = nodes = 0
    fresh = True
    while depth >= 0 and nodes < _FINISH_NODES:
        state, options = policy.states[depth], policy.options[depth]
        if is_won(state):
            return depth
        if fresh:
            policy.tried[depth] = -1
            options[_list_options(state, policy.columns, options, policy.greedy)] = _ranked(
                _OTHER, STUCK
            )
        policy.tried[depth] += 1
        option = wide(options[policy.tried[depth]])
        fresh = False
        if first_move(option) == STUCK:
            depth -= 1
        elif _kind(option) <= _FROM_STOCK:
            key = _follow(policy.states[depth + 1], state, first_move(option))
            if not _holds(policy.met, nodes, key):
                policy.met[nodes] = key
                nodes, depth, fresh = nodes + 1, depth + 1, True
    return 0


@inline
def _follow(after: State, before: State, chosen: int) -> int:
    """Make a move of the finish on a copy, and return a hash of where it leads."""
    copy_state(after, before)
    move = STUCK
    while move != chosen:
        move = next_step(after, chosen)
        play(after, move)
    key = mix(cards_in(after, (1 << wide(after[TALON_SIZE])) - 1))
    for place in (HOME, HOME + 1, HOME + 2, HOME + 3, WASTE_SIZE, RECYCLES):
        key = mix(key ^ wide(after[place]))
    return key
