"""The search for plans against plain exhaustive search, and the value against plain NumPy."""

from bisect import bisect

import numpy as np
import pytest

from solver import Card, Position, Rules, deal, parse
from solver.engine.cards import decode_cards
from solver.engine.moves import MAX_MOVES, RECYCLE, decode_move, generate, play
from solver.engine.rng import mix
from solver.engine.shuffle import own_deals
from solver.engine.state import (
    COLUMN_SIZE,
    HIDDEN,
    HOME,
    LENGTH,
    RECYCLES,
    TALON_SIZE,
    WASTE_SIZE,
    decode,
    encode,
    is_won,
)
from solver.game.position import all_cards
from solver.jit.compiler import njit
from solver.players.expert.choices import possible_edges
from solver.players.expert.edges import COLUMN_HOME, LOOK, STOCK_HOME, follow, make_edge
from solver.players.expert.features import FEATURE_COUNT, describe
from solver.players.expert.network import (
    BIAS,
    NETWORK,
    OUTPUT,
    SURE,
    UNIT,
    choose_head,
    fitted_network,
    read_network,
    score,
    write_network,
)
from solver.players.expert.node import NO_CLOCK, PARENT, SCORE, load
from solver.players.expert.planner import Planner, Reason
from solver.players.strategies import find_strategy

RULES = [
    Rules(),
    Rules(draw=1),
    Rules(draw=2, take_back=False),
    Rules(draw=1, passes=2),
    Rules(passes=3),
    Rules(draw=5),
    Rules(clock=300),
    Rules(spaces="any"),
    Rules(spaces="any", draw=1, take_back=False),
    Rules(spaces="any", build="same-suit", draw=1),
    Rules(spaces="any", build="any-suit", passes=1, take_back=False),
    Rules(spaces="none", draw=1),
    Rules(spaces="none", build="same-suit"),
    Rules(spaces="none", build="any-suit", passes=1),
    Rules(build="same-suit"),
    Rules(build="any-suit", passes=1),
]


@njit
def can_progress(start, most):
    """1 if any exact moves turn up a card or win, 0 if none do, -1 after `most` positions."""
    waiting, met, moves = [start], {0}, np.zeros(MAX_MOVES, np.int16)
    while waiting and len(met) < most:
        here = waiting.pop()
        for index in range(generate(here, moves)):
            there = here.copy()
            play(there, np.int64(moves[index]))
            if is_won(there) or there[HIDDEN:HOME].sum() < start[HIDDEN:HOME].sum():
                return 1
            key = mix(np.int64(there[WASTE_SIZE]) + 32 * there[TALON_SIZE] + 1024 * there[RECYCLES])
            for place in range(LENGTH):
                if place % COLUMN_SIZE < there[LENGTH + place // COLUMN_SIZE]:
                    key = mix(key ^ (64 * place + there[place]))
            for suit in range(4):
                key = mix(key + there[HOME + suit])
            if key not in met:
                met.add(key)
                waiting.append(there)
    return -1 if waiting else 0


def first_stuck(cards, line, rules, planner):
    """The first state of a game in which the expert finds no plan: the likeliest to hide one."""
    states = [encode(Position.from_cards(decode_cards(cards)), rules)]
    for move in line.tolist():
        states.append(states[-1].copy())
        play(states[-1], move)
    first = bisect(states, False, key=lambda state: planner.decide(state, 0).reason == Reason.STUCK)
    return states[first] if first < len(states) else None


def check_stuck_games(rules, deals):
    """How many stuck positions the plain search confirms. It must refute none."""
    planner, confirmed = Planner(rules, 0), 0
    games = find_strategy("plain").play(deals, rules, stock_known=True, lines=True)
    for cards, line in zip(deals, games.lines, strict=True):
        if (state := first_stuck(cards, line, rules, planner)) is not None:
            found = can_progress(state, 5000)
            assert found != 1, decode(state)
            confirmed += found == 0
    return confirmed


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_stuck_means_that_no_line_turns_up_a_card(rules):
    assert check_stuck_games(rules, own_deals(np.arange(40))) >= 5


def test_the_plain_search_finds_a_card_to_turn_up():
    assert can_progress(encode(deal(1), Rules()), 5000) == 1


def test_a_plan_takes_a_card_back_when_it_must():
    board = """
        1: 7S
        2: ?? | 5S
        3: ?? ?? | KD
        4: ?? ?? ?? | KH
        5: ?? ?? ?? ?? | KC
        6: ?? ?? ?? ?? ?? | KS
        7: ?? ?? ?? ?? ?? ?? | 9S
        foundations: 6H 6D 4C 3S
        stock: TC TS JC JS 9C
    """
    for take_back, expected in ((True, ["6D-1", "5S-1"]), (False, [])):
        rules = Rules(take_back=take_back)
        moves = Planner(rules, 0).decide(encode(parse(board), rules), 0).moves
        assert [str(decode_move(move)).replace("6H", "6D") for move in moves] == expected


def first_scores(position, rules, for_score=False):
    """The nodes and scores of the plans of one edge, and the planner that found them."""
    planner = Planner(rules, 0, for_score=for_score)
    view = encode(position.observe(stock_known=True), rules)
    planner.search(planner.route(view).node())
    rows = planner.work.tree[1 : planner.work.status.count]
    return planner, [(load(r), r[SCORE]) for r in rows if r[PARENT] == 0 and load(r).pending]


@pytest.mark.parametrize("for_score", [False, True])
@pytest.mark.parametrize(
    "rules", [Rules(), Rules(draw=1), Rules(passes=2), Rules(draw=1, clock=300)], ids=str
)
def test_the_compiled_value_is_the_network_that_its_docstring_gives(rules, for_score):
    checked = 0
    for number in range(1, 11):
        planner, plans = first_scores(deal(number), rules, for_score)
        for node, found in plans:
            rows = planner.work.rows[: describe(planner.work, node)]
            assert 0 <= rows.min() <= rows.max() < FEATURE_COUNT
            head = choose_head(planner.work, node)
            first = planner.work.network.patterns[rows].sum(axis=0) * float(UNIT)
            layers = planner.work.network.heads[head]
            second = np.maximum(first, 0) @ layers[:BIAS] + layers[BIAS]
            chance = 1 / (1 + np.exp(-first[head] - np.maximum(second, 0) @ layers[OUTPUT]))
            sure = node.home.bit_count() / 52 if for_score else 0
            expected = pytest.approx(sure + (1 - sure) * chance, abs=3e-4)
            assert score(planner.work, node, 0.0) / SURE == expected
            if rules in (Rules(), Rules(draw=1)):  # Other plans are charged for what they use up.
                assert found / SURE == expected
            checked += 1
    assert checked > 5


def test_the_weights_read_back_as_they_were_written(tmp_path):
    write_network(tmp_path / "network.npz", fitted_network())
    assert all(map(np.array_equal, read_network(tmp_path / "network.npz"), fitted_network()))


def test_the_weights_stay_under_two_megabytes():
    assert NETWORK.stat().st_size < 2_000_000


@pytest.mark.parametrize("draw", [1, 2, 3])
def test_an_edge_costs_the_clock_its_turns_and_its_move_to_a_column(draw):
    rules, checked = Rules(draw=draw, clock=300), set()
    planner = Planner(rules, 0)
    for number in range(1, 21):
        position = deal(number)
        for _ in range(number % 7):
            position = position.play("draw", rules=rules)
        view = encode(position.observe(stock_known=number % 4 > 0), rules)
        node = planner.route(view).node()
        assert node.spare < NO_CLOCK
        for kind, card in possible_edges(planner.route(view), node):
            route = planner.route(view)
            if card == LOOK:
                route.look()
            else:
                route.move_card(card, home=kind in (COLUMN_HOME, STOCK_HOME))
            after = follow(planner.work, node, make_edge(node.home, kind, card))
            taps = sum(move != RECYCLE for move in route.moves)
            assert node.spare - after.spare == taps - (after.home != node.home)
            checked.add((card == LOOK, RECYCLE in route.moves))
    assert checked == {(False, False), (False, True), (True, False)}


def test_the_value_ignores_a_symmetry_of_the_suits():
    swap = dict(zip("CDHS", "HCSD", strict=True))
    for number in range(1, 11):
        position = deal(number)
        mirror = Position.from_cards([Card(c.rank, swap[c.suit]) for c in all_cards(position)])
        ours, theirs = ([s for _, s in first_scores(p, Rules())[1]] for p in (position, mirror))
        if len(ours) > 1:  # A lone plan may be forced, and then the lowest suit goes first.
            assert sorted(ours) == pytest.approx(sorted(theirs), abs=SURE / 50_000)
