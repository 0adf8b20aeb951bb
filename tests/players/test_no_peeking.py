"""Deals that differ only in cards not yet seen get the same moves, from every player."""

import pickle
import random
import zlib
from dataclasses import asdict
from itertools import islice

import gymnasium
import numpy as np
import pytest

from solver import Position, strategy
from solver.engine.cards import decode_cards
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.game.rules import OPTIONS
from solver.players.environment.arrays import to_move
from solver.players.strategies import STRATEGIES, find_strategy
from tests.players.rule_sets import RULES

# The lowest cards of the last columns turn up late, and so do the stock's last cards.
LATE_IN_COLUMNS, LATE_IN_STOCK = [6, 10, 15, 16, 21, 22, 23], list(range(43, 52))


def check_no_peeking(play, stock_known):
    """`play(deals, rules)` gives the lines of two games, which must agree while they look alike."""
    rng, compared = random.Random(1), 0
    late = LATE_IN_COLUMNS + ([] if stock_known else LATE_IN_STOCK)
    for deal, rules in zip(own_deals(np.arange(len(RULES)) + 1), RULES, strict=True):
        pair = np.array([deal, deal])
        pair[1, late] = deal[rng.sample(late, len(late))]
        here, there = (Position.from_cards(decode_cards(cards)) for cards in pair)
        for move, twin in zip(*([*line, None] for line in play(pair, rules)), strict=False):
            if here.observe(stock_known=stock_known) != there.observe(stock_known=stock_known):
                break
            assert move == twin, rules
            if move is not None:
                here, there = here.play(move, rules=rules), there.play(move, rules=rules)
                compared += 1
    assert compared > 4 * len(RULES)


def lines_of(spec, stock_known, effort=None):
    player = find_strategy(spec, effort=effort)
    return lambda deals, rules: map(
        decode_line, player.play(deals, rules, stock_known=stock_known, lines=True).lines
    )


@pytest.mark.parametrize("stock_known", [False, True])
@pytest.mark.parametrize("name", [*STRATEGIES, "plain+1b+2b+3b+4b+5b"])
def test_no_player_peeks(name, stock_known):
    check_no_peeking(lines_of(name, stock_known, effort=500), stock_known)


def test_the_experts_samples_do_not_peek():
    check_no_peeking(lines_of("expert", stock_known=False, effort=4000), stock_known=False)


def test_a_player_as_a_function_does_not_peek():
    check_no_peeking(lines_of(strategy("tips"), stock_known=False), stock_known=False)


@pytest.mark.parametrize("stock_known", [False, True])
def test_the_environment_shows_no_unseen_card(stock_known):
    def line_of(cards, rules):
        """The moves of a policy that depends on every byte that it is shown."""
        position, over = Position.from_cards(decode_cards(cards)), False
        options = {"stock_known": stock_known, "render_mode": "ansi", **asdict(rules)}
        env = gymnasium.make("solver.gym:Klondike-v0", **options)
        observation, info = env.reset(options={"deal": position})
        while not over:
            legal, shown = np.flatnonzero(info["action_mask"]), (observation, info, env.render())
            action = legal[zlib.crc32(pickle.dumps(shown)) % len(legal)]
            yield (move := to_move(action, position))
            position = position.play(move, rules=rules)
            observation, _, over, _, info = env.step(action)

    def play(deals, rules):
        return [islice(line_of(cards, rules), 25) for cards in deals]

    check_no_peeking(play, stock_known)


def test_the_rules_tried_vary_every_option():
    for name, option in OPTIONS.items():
        values = {getattr(rules, name) for rules in RULES}
        assert len(values) > 1, name
        assert values >= set(option.kind.choices), name


def test_a_player_that_peeks_is_caught():
    with pytest.raises(AssertionError, match="draw"):
        check_no_peeking(lines_of("tuned", stock_known=True), stock_known=False)
