"""Strategies written in Python: what they see, when their game ends, and their faults."""

import threading

import numpy as np
import pytest

from solver.engine.cards import decode_cards
from solver.engine.moves import RECYCLE as RECYCLE_CODE
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.game.moves import DRAW, RECYCLE, length
from solver.game.position import Position, all_cards
from solver.game.replay import replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.players import referee
from solver.players.errors import StrategyError
from solver.players.strategies import find_strategy

DEALS = own_deals(np.arange(1, 21))


def position(deal):
    return Position.from_cards(decode_cards(deal))


def play(function, deals=DEALS[:1], rules=DEFAULT_RULES, **options):
    return find_strategy(function).play(deals, rules, lines=True, **options)


def turn(seen, rng):
    return "draw" if seen.stock else "recycle" if RECYCLE in seen.legal_moves() else None


def follower(line):
    moves = iter(line)
    return lambda seen, rng: next(moves, None)


@pytest.mark.parametrize("stock_known", [False, True])
def test_a_strategy_sees_what_a_player_sees_and_no_more(stock_known):
    moves = decode_line(play("tuned").lines[0])
    seen, choose = [], follower(moves)
    play(lambda now, rng: seen.append(now) or choose(now, rng), stock_known=stock_known)
    here = position(DEALS[0])
    assert RECYCLE in moves
    for now, move in zip(seen, moves, strict=True):
        assert all_cards(now) == all_cards(here.observe(stock_known=stock_known))
        assert not any(card for down in now.hidden for card in down)
        here = here.play(move)
    assert all_cards(seen[0]).count(None) == (21 if stock_known else 45)


def test_its_chance_betrays_no_unseen_card():
    other = DEALS[0].copy()
    other[[1, 51]] = other[[51, 1]]
    drawn = []
    play(lambda now, rng: drawn.append(rng.random()), np.array([DEALS[0], other, DEALS[1]]))
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1, passes=3), Rules(draw=1, clock=260)])
def test_both_referees_agree_on_the_same_moves(rules):
    compiled = play("tuned", DEALS, rules)
    assert compiled.won.any()
    for row, deal in enumerate(DEALS):
        games = play(follower(decode_line(compiled.lines[row])), deal[None], rules)
        assert (games.won[0], games.home[0]) == (compiled.won[row], compiled.home[row])
        assert games.lines[0].tolist() == compiled.lines[row].tolist()


def test_the_lines_of_many_games_are_those_of_each_alone():
    deals = own_deals(np.arange(1500))  # More moves than one call of the kernel holds.
    games = play("tips", deals)
    assert [int((line != RECYCLE_CODE).sum()) for line in games.lines] == games.moves.tolist()
    for row in range(0, len(deals), 99):
        alone = find_strategy("tips").play_deal(position(deals[row]))
        assert decode_line(games.lines[row]) == alone


def test_a_win_that_needs_one_move_more_than_the_clock_is_lost():
    line = decode_line(play("tuned").lines[0])
    for spare, won in ((0, True), (-1, False)):
        rules = Rules(clock=length(line) + spare, pace=1)
        assert play(follower(line), rules=rules).won[0] == won


def test_turning_for_ever_ends_after_the_last_new_position():
    assert decode_line(play(turn).lines[0]) == [*[DRAW] * 8, RECYCLE, *[DRAW] * 7]


def test_idle_passes_do_not_end_the_game_of_a_player_who_then_goes_on():
    line = [*[*[DRAW] * 8, RECYCLE] * 2, *decode_line(play("tuned").lines[0])]
    assert play(follower(line)).won[0]


def test_a_player_that_uses_chance_may_repeat_positions_until_it_moves_on():
    def dawdle(seen, rng):
        homes = [move for move in seen.legal_moves() if move.kind == "home"]
        lucky = rng.random() < 0.01
        return homes[0] if homes and lucky else turn(seen, rng)

    games = play(dawdle)
    assert games.home[0] > 0
    assert games.moves[0] > 40
    assert replay(position(DEALS[0]), decode_line(games.lines[0])).cards_home == games.home[0]


def test_legal_moves_follow_the_rules_of_the_game():
    offered = []
    play(
        lambda seen, rng: offered.extend(seen.legal_moves()) or turn(seen, rng),
        rules=Rules(passes=1),
    )
    assert DRAW in offered
    assert RECYCLE not in offered


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda seen, rng: 1 / 0, "raised ZeroDivisionError.*test_referee.py, line"),
        (lambda seen, rng: "recycle", "illegal move 'recycle' .the stock is not empty"),
        (lambda seen, rng: "jump", "illegal move 'jump'"),
        (lambda seen, rng: 7, "returned 7, which is not a move"),
    ],
)
def test_a_fault_is_reported_with_its_deal(function, message):
    first = position(DEALS[0]).shown
    with pytest.raises(StrategyError, match=message) as caught:
        play(lambda seen, rng: None if seen.shown == first else function(seen, rng), DEALS)
    assert caught.value.row == 1
    assert " ".join(map(str, decode_cards(DEALS[1]))) in str(caught.value)


def test_a_strategy_that_does_not_answer_is_named_with_its_deal_and_move(monkeypatch):
    monkeypatch.setattr(referee, "SLOW_SECONDS", 0.4)
    second, reports, reported = position(DEALS[1]).shown, [], threading.Event()

    def hang(seen, rng):
        if seen.shown == second and len(seen.waste) == 6:
            reported.wait(60)
        return "draw" if seen.stock else None

    games = play(hang, DEALS[:3], on_slow=lambda slow: (reports.append(slow), reported.set()))
    (slow,) = reports
    assert slow.row == 1
    cards = " ".join(map(str, decode_cards(DEALS[1])))
    assert f"'hang' has not answered for 0.4 s at move 3 of the deal {cards}" in str(slow)
    assert games.moves.tolist() == [8, 8, 8]


def test_a_strategy_is_told_the_moves_left_on_the_clock():
    left = []
    play(lambda seen, rng: left.append(seen.moves_left) or turn(seen, rng), rules=Rules(clock=20))
    assert left == [10, 9, 8, 7, 6, 5, 4, 3, 2, 2, 1]
