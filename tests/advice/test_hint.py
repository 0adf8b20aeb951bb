"""Hints: what they say, what they claim to know, and that following them ends a game."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from solver import InvalidDealError, InvalidOptionError, Limits, Move, Rules, deal, hint, parse
from solver.advice.intervals import wilson
from solver.engine.shuffle import own_deals
from solver.game.drawing import board_text
from solver.players.strategies import find_strategy
from tests.advice.boards import KINGS

# Under J♠ lie 10♠ and Q♣.
ONE_OF_TWO = """
    1: KC
    2: KD
    3: ?? ?? | JS
    4: KH QS
    5: KS QD
    6: JD
    7: QH
    foundations: JC TD JH 9S
"""


def quick(layout, rules):
    return hint(layout, rules=rules, effort=300, limits=Limits(timeout=1e-6))


def stock_decides(*lines):
    return parse(KINGS + "\n".join(["foundations: 6C 6D 6H 4S", *lines]))


@pytest.mark.parametrize(
    ("number", "rules"),
    [
        (2, Rules()),
        (3, Rules(draw=1)),
        (4, Rules(passes=2)),
        (7, Rules(clock=200, take_back=False)),
    ],
    ids=str,
)
def test_following_hints_ends_the_game_and_repeats_no_position(number, rules):
    position, met = deal(number), set()
    while (advice := quick(parse(board_text(position.observe())), rules)).move:
        key = replace(position, recycles=min(position.recycles, rules.passes or 1))
        assert key not in met
        met.add(key)
        position = position.play(advice.move, rules=rules)
    assert (advice.status == "won") == position.is_won != advice.certainly_lost


@pytest.mark.parametrize("number", [7, 10])
def test_with_every_card_known_the_hints_win_a_winnable_deal(number):
    position = deal(number)
    while (advice := hint(position, effort=0)).move:
        assert advice.winnable.low == 1
        for move in advice.options[0].moves:
            position = position.play(move)
    assert position.is_won


def test_it_says_to_turn_the_stock_and_why():
    advice = quick(stock_decides("stock: 8H TC"), Rules(draw=1))
    assert advice.move == Move.parse("draw")
    assert advice.text.startswith("Turn the stock. The plan: Turn the stock, then 8♥")
    assert [str(move) for move in advice.options[0].moves][-1] in ("7S-6", "7S-7")


def test_an_unseen_stock_is_looked_through_first_only_when_that_is_free():
    seen = deal(2).observe()
    assert "costs nothing" in quick(seen, Rules()).text
    assert "costs nothing" not in quick(seen, Rules(passes=3)).text


@pytest.mark.parametrize(
    ("talon", "rules", "status"),
    [
        (["waste: 8H TC"], Rules(draw=1, passes=2), "move"),
        (["waste: 8H TC"], Rules(draw=1, passes=1), "no passes left"),
        (["waste: 8H TC", "passes used: 1"], Rules(draw=1, passes=2), "no passes left"),
        (["waste: 8H TC"], Rules(draw=3), "no useful move"),
        (["stock: 8H TC"], Rules(draw=3, passes=1), "no useful move"),
    ],
)
def test_it_tells_no_passes_left_from_no_useful_move(talon, rules, status):
    advice = quick(stock_decides(*talon), rules)
    assert advice.status == status
    assert advice.certainly_lost == (advice.move is None) == (status != "move")


def test_a_forgotten_waste_card_is_no_proof_of_a_loss():
    advice = quick(stock_decides("waste: ?? 7C"), Rules(draw=1, passes=1))
    assert (str(advice.move), advice.certainly_lost) == ("7C-F", False)
    with pytest.raises(InvalidDealError, match="top card is face up"):
        hint(stock_decides("waste: 7C ??"))


def test_a_loss_in_every_sample_is_not_called_certain():
    advice = hint(deal(1).observe(), rules=Rules(draw=6, passes=1), effort=0)
    assert advice.winnable.estimate == 0 < advice.winnable.high
    assert not advice.certainly_lost


def test_a_strategys_observation_brings_its_own_rules():
    rules, chances = Rules(passes=1), []

    def asking(seen, rng):
        chances.append(hint(seen, effort=0).winnable)

    find_strategy(asking).play(own_deals(np.array([1])), rules, stock_known=False)
    assert chances == [hint(deal(1).observe(), rules=rules, effort=0).winnable]
    assert chances[0].estimate < 0.1


def test_unsettled_samples_are_counted_and_left_out_of_the_estimate():
    seen, rules = deal(1).observe(), Rules(draw=1, passes=1)
    rough = hint(seen, rules=rules, effort=0, limits=Limits(max_nodes=300)).winnable
    wins = rough.estimate * (rough.samples - rough.unsettled)
    assert rough.unsettled > 20
    assert wins == pytest.approx(round(wins))
    assert f"{rough.unsettled} of 100 samples unsettled and left out" in str(rough)
    assert 0.18 < rough.estimate < 0.3  # Settling 400 samples gives 24%.


def test_few_unseen_cards_give_exact_chances():
    advice = hint(parse(ONE_OF_TWO))
    assert (advice.winnable.low, advice.winnable.high, advice.winnable.samples) == (1, 1, 2)
    assert str(advice.expert_wins) == "100% (exact)"


def test_more_effort_narrows_both_chances():
    seen = deal(2).observe(stock_known=True)
    rough, fine = hint(seen, effort=0), hint(seen, effort=15_000)
    for name in ("winnable", "expert_wins"):
        wide, narrow = getattr(rough, name), getattr(fine, name)
        assert narrow.low < narrow.estimate < narrow.high
        assert narrow.high - narrow.low < wide.high - wide.low
    assert fine.expert_wins.high < fine.winnable.low


def test_the_experts_chance_is_the_share_of_samples_that_it_won():
    seen = deal(2).observe(stock_known=True)
    quick, careful = hint(seen, effort=0), hint(seen, effort=2500)  # Both take 100 samples.
    wins = round(careful.expert_wins.estimate * 100)
    assert careful.expert_wins == quick.expert_wins
    assert (careful.expert_wins.low, careful.expert_wins.high) == wilson(wins, 100)


def test_the_rules_that_a_text_states_hold_unless_others_are_given():
    position = parse(f"{board_text(deal(42))}\ndraw: 1\npasses: 1")
    assert hint(position, effort=0).certainly_lost
    assert not hint(position, rules=Rules(), effort=0).certainly_lost


def test_a_timeout_costs_samples_and_not_the_move():
    seen = deal(2).observe(stock_known=True)
    whole, cut = hint(seen), hint(seen, limits=Limits(timeout=1e-6))
    assert (whole.limit, cut.limit) == (None, "timeout")
    assert cut.winnable.samples < whole.winnable.samples
    assert cut.options == whole.options
    costs = [option.cost for option in whole.options]
    assert costs == sorted(costs) != [0] * len(costs)


def test_threads_get_the_same_hints():
    boards = [deal(number).observe(stock_known=True) for number in range(4)]

    def timeless(board):
        return replace(hint(board, effort=1000), seconds=0)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(timeless, boards)) == list(map(timeless, boards))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"layout": "42"}, InvalidDealError, "needs an Observation or a Position, not str"),
        ({"effort": -1}, InvalidOptionError, "effort must be"),
        ({"seed": 0.5}, InvalidOptionError, "seed must be"),
        ({"rules": 3}, InvalidOptionError, "rules must be a Rules"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        hint(**{"layout": deal(1)} | arguments)


def test_the_command_gives_words_and_two_labelled_chances(klondike):
    text = klondike("hint", "-", "--effort", 0, stdin=board_text(deal(1).observe())).stdout
    assert "Move A♥ from column 5 to its foundation." in text
    assert "Other moves" in text
    assert "Winnable by a player who knows every card: " in text
    assert "Won by the expert without its look-ahead: " in text
    assert text.count("95% interval") == 2


@pytest.mark.parametrize("build", ["alternate", "same-suit", "any-suit"])
@pytest.mark.parametrize("spaces", ["king", "any", "none"])
def test_the_command_gives_a_move_under_the_house_rules(klondike, spaces, build):
    flags = ["--spaces", spaces, "--build", build, "--effort", 0, "--max-nodes", 200]
    assert "Move: " in klondike("hint", 2, "--no-peek", *flags).stdout


def test_in_vegas_the_command_gives_costs_in_dollars(klondike):
    text = klondike("hint", 2, "--stock-known", "--vegas", "--effort", 0).stdout
    assert "with the dollars that each may cost" in text


def test_the_command_can_be_told_not_to_peek(klondike):
    known, hidden = (
        json.loads(klondike("hint", 1, "--json", "--effort", 0, *flags).stdout)
        for flags in ([], ["--no-peek"])
    )
    assert known["winnable"] == {"estimate": 1, "low": 1, "high": 1, "samples": 1, "unsettled": 0}
    assert hidden["winnable"]["low"] < hidden["winnable"]["high"] < 1
    assert hidden["move"] == hidden["options"][0]["moves"][0] == "AH-F"
