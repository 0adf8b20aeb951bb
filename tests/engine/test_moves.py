"""The engine against the plain rules."""

import random

import numpy as np
import pytest

from solver.engine import moves
from solver.engine.cards import decode_cards
from solver.engine.shuffle import own_deals
from solver.engine.state import State, blank_state, deal_into, decode, decode_observation, encode
from solver.game.position import Position
from solver.game.rules import Rules
from solver.jit import Rows, Words, kernel

RULES = [
    Rules(),
    Rules(draw=1, passes=1),
    Rules(draw=2, passes=3, take_back=False),
    Rules(draw=24, passes=2),
    Rules(spaces="any"),
    Rules(spaces="none", build="any-suit"),
    Rules(draw=1, spaces="any", build="same-suit"),
]


def dealt(number):
    return Position.from_cards(decode_cards(own_deals(np.array([number]))[0]))


def wander(position, rules, seed, steps):
    """The positions along a random game that prefers card moves."""
    chance = random.Random(seed)
    for _ in range(steps):
        yield position
        legal = position.legal_moves(rules=rules)
        if not legal:
            return
        weights = [4 if move.kind == "home" else 1 for move in legal]
        position = position.play(chance.choices(legal, weights)[0], rules=rules)


def plain_perft(position, rules, depth):
    legal = position.legal_moves(rules=rules)
    if depth == 1:
        return len(legal)
    return sum(plain_perft(position.play(move, rules=rules), rules, depth - 1) for move in legal)


@kernel
def count_legal(state: State, listed: moves.Moves) -> tuple[int, int]:
    """How many of all the codes are legal, and how many of those that `generate` lists."""
    every = sum_listed = 0
    for move in range(moves.RECYCLE + 1):
        every += moves.move_card(move) < 52 and moves.is_legal(state, move)
    for index in range(moves.generate(state, listed)):
        sum_listed += moves.is_legal(state, np.int64(listed[index]))
    return every, sum_listed


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_a_move_is_legal_if_the_plain_rules_allow_it(rules):
    listed = np.zeros(moves.MAX_MOVES, np.int16)
    for position in list(wander(dealt(0), rules, 0, 200))[::4]:
        allowed = len(position.legal_moves(rules=rules))
        assert count_legal(encode(position, rules), listed) == (allowed, allowed)


@kernel
def engine_perft(state: State, lists: Rows[moves.Moves], stack: Rows[Words]) -> int:
    """Count move sequences as long as `lists`. A row of `stack` is moves left, and the undo."""
    total, ply = 0, 0
    stack[0, 0] = moves.generate(state, lists[0])
    while True:
        if ply == len(lists) - 1:
            total += stack[ply, 0]
        elif stack[ply, 0] > 0:
            stack[ply, 0] -= 1
            stack[ply, 1] = moves.play(state, np.int64(lists[ply, stack[ply, 0]]))
            ply += 1
            stack[ply, 0] = moves.generate(state, lists[ply])
            continue
        if ply == 0:
            return total
        ply -= 1
        moves.undo(state, np.int64(lists[ply, stack[ply, 0]]), stack[ply, 1])


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_perft_agrees_with_the_plain_rules(rules):
    depth = 4 if rules.spaces == "king" else 3
    for number in range(3):
        for position in list(wander(dealt(number), rules, number, 121))[::40]:
            state = encode(position, rules)
            lists = np.zeros((depth, moves.MAX_MOVES), np.int16)
            count = engine_perft(state, lists, np.zeros((depth, 2), np.int64))
            assert count == plain_perft(position, rules, depth)
            assert decode(state) == position


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_every_move_has_the_effect_of_its_plain_twin(rules):
    found = np.zeros(moves.MAX_MOVES, np.int16)
    for position in wander(dealt(7), rules, 1, 150):
        state = encode(position, rules)
        legal = found[: moves.generate(state, found)].tolist()
        assert set(map(moves.decode_move, legal)) == set(position.legal_moves(rules=rules))
        for move in legal:
            assert moves.encode_move(state, moves.decode_move(move)) == move
            record = moves.play(state, move)
            assert decode(state) == position.play(moves.decode_move(move), rules=rules)
            moves.undo(state, move, record)


def test_dealing_matches_the_plain_deal():
    state = blank_state(Rules())
    deal_into(state, blank_state(Rules()), own_deals(np.array([5]))[0])
    assert decode(state) == dealt(5)


def test_an_observation_keeps_its_unknown_cards():
    seen = dealt(5).play("draw").observe()
    assert decode_observation(encode(seen, Rules())) == seen
