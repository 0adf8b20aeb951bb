"""The referee for compiled players.

A player is a routine `choose(view, policy) -> move`. The view is a state in which every unseen card
is `UNKNOWN`, and the policy holds the player's own arrays: neither leads to the deal. The referee
plays on the view, and copies a card into it from the deal only when that card turns up.

A player may name any stock card within reach, and the referee turns the stock to it. It answers
`STUCK` when all that it would still do repeats a position.
"""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from solver.engine.cards import UNKNOWN, Cards
from solver.engine.moves import DRAW, RECYCLE, WASTE, Moves, move_card, move_source, play, turn_move
from solver.engine.rng import advance, mix
from solver.engine.state import (
    COLUMN_SIZE,
    HIDDEN,
    LENGTH,
    RECYCLED,
    STATE_SIZE,
    TALON,
    TALON_SIZE,
    WASTE_SIZE,
    State,
    blank_state,
    cards_home,
    copy_state,
    deal_into,
    is_won,
    waste_top,
)
from solver.game.moves import COLUMN_COUNT
from solver.game.rules import Rules
from solver.jit import Words, inline, routine
from solver.jit.intrinsics import nanoseconds, wide
from solver.players.interface import Games, Terms

STUCK = 0
RNG = 0  # Every policy has `memory`, which starts a game as zeros but for this word.
MAX_GAME_MOVES = 10_000  # Far beyond any game of a built-in player.
_MAX_LINE = 2 * MAX_GAME_MOVES  # Each draw may need a recycle.


class Tally(NamedTuple):
    """The fields of `Games` as a kernel fills them in, and where each game's line ends."""

    home: Words
    moves: Words
    nanoseconds: Words
    ends: Words


@inline
def game_rng(seed: int, deal: Cards) -> int:
    """Where a game's rng starts. It depends on the face-up cards alone, so betrays no other."""
    faces = 0
    for column in range(COLUMN_COUNT):
        faces = faces * (UNKNOWN + 1) + wide(deal[column * (column + 3) // 2])
    return mix(mix(advance(seed)) ^ faces)


class CompiledReferee(NamedTuple):
    """The referee's arrays, and the terms of play. `lines` holds the latest games' moves."""

    blank: State
    deal: State
    seen: State
    lines: Moves
    stock_known: bool
    max_moves: int


def new_referee(rules: Rules, stock_known: bool) -> CompiledReferee:
    allowed = MAX_GAME_MOVES if rules.max_moves is None else min(rules.max_moves, MAX_GAME_MOVES)
    deal, seen = np.zeros((2, STATE_SIZE), np.int8)
    lines = np.empty(4 * _MAX_LINE, np.int16)
    return CompiledReferee(blank_state(rules), deal, seen, lines, stock_known, allowed)


class CompiledPlayer(NamedTuple):
    """A policy, and kernels of its `choose` and of `play_deals`. Each thread needs its own."""

    policy: Any
    choose: Callable[[State, Any], int]
    play_all: Callable[..., int]

    def play(self, deals: Cards, terms: Terms) -> Games:
        deals = np.require(deals, np.int8, ["C", "W"])
        referee, done = new_referee(terms.rules, terms.stock_known), 0
        table = np.zeros((len(Tally._fields), len(deals)), np.int64)
        lines: list[Moves] = []
        while done < len(deals):
            rest = Tally(*table[:, done:])
            count = self.play_all(self.policy, referee, deals[done:], terms.seed, rest)
            if terms.lines:
                lines += np.split(referee.lines.copy(), rest.ends[:count])[:-1]
            done += count
        home, moves, nanoseconds, _ = table
        return Games(home, moves, nanoseconds, lines if terms.lines else None)

    def next_moves(self, view: State, moves_left: int | None, rng: random.Random) -> list[int]:
        if not self.policy.memory[RNG]:  # In a refereed game, start where `play_deals` does.
            self.policy.memory[RNG] = getattr(rng, "start", 0) or rng.getrandbits(63)
        return [] if is_won(view) else exact_moves(view, self.choose(view, self.policy))

    def forget(self) -> None:
        self.policy.memory[RNG + 1 :] = 0


def exact_moves(view: State, *chosen: int) -> list[int]:
    """The chosen moves, of which `STUCK` is none, with the turns of the stock that they need."""
    view, moves = view.copy(), [STUCK]
    for move in filter(None, chosen):
        while moves[-1] != move:
            moves.append(next_step(view, move))
            play(view, moves[-1])
    return moves[1:]


@inline
def play_deals(
    choose: Any, policy: Any, referee: CompiledReferee, deals: Cards, seed: int, tally: Tally
) -> int:
    """Play deals for as long as `referee.lines` has room, and return how many."""
    row = end = 0
    while row < len(deals) and end + _MAX_LINE <= len(referee.lines):
        start, view = nanoseconds(), referee.seen
        deal_into(referee.deal, referee.blank, deals[row])
        made, end = play_out(choose, policy, referee, game_rng(seed, deals[row]), end)
        tally.home[row], tally.moves[row], tally.ends[row] = cards_home(view), made, end
        tally.nanoseconds[row] = nanoseconds() - start
        row += 1
    return row


@inline
def play_out(
    choose: Any, policy: Any, referee: CompiledReferee, rng: int, end: int
) -> tuple[int, int]:
    """Play `referee.deal`, and add its moves to `referee.lines` from `end`.

    Returns the moves made and the new end. The game ends in `referee.seen`.
    """
    view, state = referee.seen, referee.deal
    _mask(view, state, referee.stock_known)
    for word in range(len(policy.memory)):
        policy.memory[word] = 0
    policy.memory[RNG] = rng
    made = 0
    while made < referee.max_moves and not is_won(view):
        chosen = choose(view, policy)
        if chosen == STUCK:
            break
        move = STUCK
        while move != chosen and made < referee.max_moves:
            move = next_step(view, chosen)
            _play_and_reveal(view, state, move)
            referee.lines[end] = move
            end += 1
            made += move != RECYCLE
    return made, end


@inline
def next_step(view: State, chosen: int) -> int:
    """The chosen move, or a turn of the stock if its card is not yet on top of the waste."""
    if chosen >= DRAW or move_source(chosen) != WASTE:
        return chosen
    return chosen if waste_top(view) == move_card(chosen) else turn_move(view)


@routine
def _mask(view: State, state: State, stock_known: bool) -> None:
    copy_state(view, state)
    for column in range(COLUMN_COUNT):
        for depth in range(wide(state[HIDDEN + column])):
            view[column * COLUMN_SIZE + depth] = UNKNOWN
    seen = wide(state[TALON_SIZE if stock_known or state[RECYCLED] else WASTE_SIZE])
    for slot in range(TALON + seen, TALON_SIZE):
        view[slot] = UNKNOWN


@inline
def _play_and_reveal(view: State, state: State, move: int) -> None:
    waste = wide(view[WASTE_SIZE])
    play(view, move)
    if move == DRAW:
        if view[TALON + waste] == UNKNOWN:
            taken = wide(state[TALON_SIZE]) - wide(view[TALON_SIZE])  # All lay before these.
            for slot in range(TALON + waste, TALON + wide(view[WASTE_SIZE])):
                view[slot] = state[slot + taken]
    elif move < DRAW and move_source(move) < WASTE:
        source = move_source(move)
        top = source * COLUMN_SIZE + wide(view[LENGTH + source]) - 1
        if view[LENGTH + source] and view[top] == UNKNOWN:
            view[top] = state[top]
