"""Reviews: the losing move is exact, and the judgement uses only what could be seen."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from solver import IllegalMoveError, InvalidDealError, Limits, Rules, deal, replay, review, solve
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.game.moves import length
from solver.players.strategies import find_strategy
from solver.search.prover import WON, Prover

DRAW_3 = Rules()


def game(number, strategy="greedy", rules=DRAW_3):
    deals = own_deals(np.array([number]))
    games = find_strategy(strategy).play(deals, rules, stock_known=True, lines=True)
    return decode_line(games.lines[0])


def verdict(position, rules=DRAW_3):
    return solve(position, rules=rules, shorten=False).verdict


@pytest.mark.parametrize(("number", "rules"), [(2, DRAW_3), (8, DRAW_3), (3, Rules(passes=3))])
@pytest.mark.parametrize("stock_known", [False, True])
def test_it_finds_the_move_that_lost_and_one_that_did_not(number, rules, stock_known):
    line = game(number, rules=rules)
    found = review(deal(number), line, rules=rules, stock_known=stock_known, effort=0)
    assert found.status == "lost"
    assert found.position == replay(deal(number), line[: found.last_winnable], rules=rules)
    assert found.losing_move == line[found.last_winnable]
    assert verdict(found.position.play(found.losing_move, rules=rules), rules) == "unwinnable"
    assert verdict(found.position.play(found.better_move, rules=rules), rules) == "winnable"
    number = length(line[: found.last_winnable]) + 1  # As a table counts: a recycle is no move.
    assert found.text.startswith(f"Move {number}, {found.losing_move}, lost")


def test_turning_the_stock_is_advised_with_the_card_that_it_is_for():
    found = review(deal(7), "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7")
    assert str(found.better_move) == "draw"
    assert re.search(r"kept the win: Turn the stock.*, then \w+[♣♦♥♠] from the waste", found.text)


def test_it_says_why_the_losing_move_lost():
    found = review(deal(8), game(8), effort=0)
    assert found.reasons[0].startswith(f"These {len(found.core)} cards lose the game")
    assert found.text.endswith("\n".join(found.reasons))
    after = found.position.play(found.losing_move)
    piles = [list(pile) for pile in (*after.hidden, after.stock, after.waste)]
    others = [card for pile in piles for card in pile if card not in found.core]
    assert len(others) > 5
    *hidden, stock, waste = ([c if c in found.core else others.pop() for c in p] for p in piles)
    assert verdict(replace(after, hidden=hidden, stock=stock, waste=waste)) == "unwinnable"


@pytest.mark.parametrize("build", ["alternate", "same-suit", "any-suit"])
@pytest.mark.parametrize("spaces", ["king", "any", "none"])
def test_under_house_rules(spaces, build):
    rules = Rules(spaces=spaces, build=build)
    deals = own_deals(np.arange(1000))
    winnable = Prover(rules, Limits(max_nodes=300)).prove_deals(deals).verdicts == WON
    lines = ((n, game(n, "random", rules)) for n in np.flatnonzero(winnable).tolist())
    reviews = (review(deal(n), line, rules=rules, effort=0) for n, line in lines)
    found = next(found for found in reviews if found.status == "lost")
    assert verdict(found.position.play(found.losing_move, rules=rules), rules) == "unwinnable"
    assert verdict(found.position.play(found.better_move, rules=rules), rules) == "winnable"
    assert found.judgement
    assert found.core


def test_a_move_that_could_be_seen_to_lose_is_a_mistake():
    found = review(deal(8), game(8), stock_known=True, effort=0)
    assert found.judgement == "mistake"
    assert found.played_chance.high < found.better_chance.low


def test_the_experts_own_losses_are_mostly_bad_luck():
    numbers = (7, 10, 12, 13, 17)
    reviews = [review(deal(n), game(n, "expert"), stock_known=True, effort=0) for n in numbers]
    judgements = [found.judgement for found in reviews]
    assert judgements.count("bad luck") > judgements.count("mistake")


def test_games_with_no_losing_move():
    assert review(deal(1), solve(deal(1), shorten=False).moves).status == "won"
    assert review(deal(1), "AH-F draw").status == "still winnable"
    hopeless = review(deal(1), "draw", rules=Rules(draw=24))
    assert (hopeless.status, hopeless.losing_move) == ("never winnable", None)


def test_a_limit_gives_unknown():
    found = review(deal(2), game(2), limits=Limits(max_nodes=1))
    assert (found.status, found.limit) == ("unknown", "nodes")


def test_a_move_that_only_wastes_time_loses_on_a_clock():
    win = solve(deal(1), shorten=False).moves
    start = replay(deal(1), win[:-3])
    waste = next(move for move in start.legal_moves() if move.kind == "column")
    found = review(start, [waste], rules=Rules(clock=3, pace=1))
    assert (found.status, found.last_winnable, found.judgement) == ("lost", 0, None)
    assert "too slow" in found.text
    assert found.core == ()


def test_bad_input_is_named():
    with pytest.raises(IllegalMoveError, match=r"move 2 \(KS-F\)"):
        review(deal(1), "draw KS-F")
    with pytest.raises(InvalidDealError, match="needs a Position"):
        review(deal(1).observe(), "draw")


def test_the_command(klondike):
    moves = " ".join(map(str, game(8)))
    text = klondike("review", 8, "-", "--effort", 0, stdin=moves).stdout
    fields = json.loads(klondike("review", 8, moves, "--effort", 0, "--json").stdout)
    made = length(game(8)[: fields["last_winnable"]])
    assert f"The last winnable position, after move {made}:" in text
    assert fields["text"] in text
    assert klondike("solve", "-", stdin=fields["position"]).stdout.count("Winnable") == 1
    assert klondike("review", 8, "KS-F").exit_code == 2
