"""Reviews: the losing move is exact, and the judgement uses only what could be seen."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from solver import (
    IllegalMoveError,
    InvalidDealError,
    Limits,
    Rules,
    deal,
    parse,
    replay,
    review,
    solve,
)
from solver.advice import budget
from solver.advice.losses import find_losses
from solver.advice.results import CAUSES
from solver.engine.moves import decode_line
from solver.engine.shuffle import own_deals
from solver.engine.state import dealt_states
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
    assert found.text.startswith(f"Move {number} lost the game: ")
    assert found.better_moves[0] == found.better_move
    assert {move.card for move in (found.losing_move, *found.better_moves)} <= {*found.marked, None}


def test_turning_the_stock_is_advised_with_the_card_that_it_is_for():
    found = review(deal(7), "AH-F JC-7 2H-F 9D-5 draw draw draw draw 3D-6 draw TH-7 8S-4 9C-7")
    assert str(found.better_move) == "draw"
    assert re.search(r"kept the win: Turn the stock.*, then \w+[♣♦♥♠] from the waste", found.text)
    assert found.better_moves[-1].card in found.position.stock + found.position.waste


def test_it_says_why_the_losing_move_lost():
    found = review(deal(8), game(8), effort=0)
    assert found.reasons[0].startswith(f"These {len(found.core)} cards lose the game")
    assert found.text.split("\n")[-1] == found.cause != ""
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


def test_a_game_that_only_the_clock_loses_is_not_called_never_winnable():
    found = review(deal(42), "draw", rules=Rules(clock=120))
    assert found.status == "too slow"
    assert "Only the clock prevents a win" in found.text


def test_a_game_that_was_never_winnable_has_its_cause():
    assert "Q♣ in column 7 can never move" in review(deal(85), "draw").text


def test_a_game_entered_under_way_is_not_said_to_be_a_lost_deal():
    found = review(replay(deal(8), game(8)), [])
    assert found.status == "never winnable"
    assert "already lost at the position at which it was entered" in found.text


def test_the_rules_that_a_text_states_hold_unless_others_are_given():
    position = parse(f"{deal(42)}\ndraw: 1\npasses: 1")
    assert review(position, "draw").status == "never winnable"
    assert review(position, "draw", rules=Rules()).status == "still winnable"


def test_a_hard_clock_is_left_unsettled_when_the_time_is_up(monkeypatch):
    monkeypatch.setattr(budget, "PATIENCE", 0.2)
    found = review(deal(5), "AD-F", rules=Rules(build="any-suit", clock=180))
    assert (found.status, found.limit) == ("unknown", "timeout")
    assert found.text.startswith("Not settled")


def test_a_limit_in_the_middle_leaves_a_true_bound():
    line = game(2)
    whole = review(deal(2), line, effort=0)
    cuts = (review(deal(2), line, effort=0, limits=Limits(max_nodes=n)) for n in range(20, 999, 20))
    bounds = next(filter(None, (re.findall(r"still be won .* after (\d+)", c.text) for c in cuts)))
    assert length(line[: whole.last_winnable]) < int(bounds[0])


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


def test_the_command_hides_face_down_cards_and_keeps_the_chain_for_explain(klondike):
    short, full = (klondike("review", 85, "draw", *flags).stdout for flags in ([], ["--explain"]))
    assert not re.search(r"\( ?\w+[♣♦♥♠]\)", short.partition("never winnable")[0])
    assert ("however the other 48" in short, "however the other 48" in full) == (False, True)


@pytest.mark.parametrize("number", [2, 8, 14])
def test_a_strategys_game_is_told_as_a_study_counts_it(klondike, number):
    deals = own_deals(np.array([number]))
    lines = find_strategy("greedy").play(deals, DRAW_3, stock_known=False, lines=True).lines
    losses = find_losses(dealt_states(deals, DRAW_3), lines, DRAW_3, Limits())
    flags = "review", number, "--strategy", "greedy", "--effort", 0
    fields = json.loads(klondike(*flags, "--json").stdout)
    assert fields["moves"] == list(map(str, decode_line(lines[0])))
    assert (fields["kind"] or fields["status"]) == CAUSES[losses.causes[0]]
    assert fields["last_winnable"] == (losses.points[0] if fields["kind"] else None)
    assert fields["text"] in klondike(*flags).stdout


def test_the_command_needs_moves_or_a_strategy_and_not_both(klondike):
    for more in ([], ["draw", "--strategy", "greedy"]):
        assert "Give either" in klondike("review", 8, *more).stderr
