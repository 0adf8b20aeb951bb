"""Moves in words, lists of moves, and pictures of the board."""

import re

import pytest

from solver import KlondikeError, Move, Rules, deal, parse
from solver.formats.move_lists import read_moves
from solver.formats.other_solvers import write_sigoden
from solver.formats.words import narrate
from solver.game.cards import PACK
from solver.game.drawing import picture

DEAL = deal(42)


def sentences(line, draw=3):
    return [step.words for step in narrate(DEAL, read_moves(line), rules=Rules(draw=draw))]


def test_card_moves_name_both_ends():
    assert sentences("AH-F 2H-F 2H-7 7D-2 8S-4 draw KD-1") == [
        "Move A♥ from column 1 to its foundation",
        "Move 2♥ from column 5 to its foundation",
        "Move 2♥ back from its foundation onto 3♠ in column 7",
        "Move 7♦ from column 6 onto 8♠ in column 2",
        "Move 8♠ and the card on it from column 2 onto 9♦ in column 4",
        "Turn the stock, then K♦ from the waste to empty column 1",
    ]


def test_house_rules_in_words():
    rules = Rules(spaces="any", build="same-suit")
    steps = narrate(DEAL, read_moves("AH-F 7D-1 2H-F"), rules=rules)
    assert steps[1].words == "Move 7♦ from column 6 to empty column 1"
    (step,) = narrate(DEAL, read_moves("9D-3"), rules=Rules(build="any-suit"))
    assert step.words == "Move 9♦ from column 4 onto 10♥ in column 3"


@pytest.mark.parametrize("before", ["", f"{DEAL}\n\nSolved in 9 moves. Took 2 ms.\n"])
def test_klondike_solvers_moves_name_piles(before):
    theirs = read_moves(f"{before}1H 5H F5 H7 62 F6 24-2 F2 DR1 W1 DR7 NEW", DEAL, Rules())
    assert theirs == read_moves("AH-F 2H-F 2H-7 7D-2 8S-4 draw KD-1" + " draw" * 7 + " recycle")


def test_klondike_solvers_moves_end_at_the_first_illegal_one():
    assert read_moves("1H 23 DR1", DEAL) == read_moves("AH-F 8S-3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("W1 DR1", "move 1: 'W1' finds no card"),
        ("DR1 1S", "move 2: '1S' finds no card"),
        ("DR1 DR1 X9", "'X9' is not in the notation of the other moves"),
        ("2H", "needs a column"),
    ],
)
def test_a_bad_list_of_klondike_solvers_names_its_cause(text, message):
    with pytest.raises(KlondikeError, match=message):
        read_moves(text, DEAL)


def test_turns_of_the_stock_are_counted():
    assert sentences("draw draw recycle draw", draw=12) == [
        "Turn the stock twice, turn the waste over, turn the stock"
    ]
    assert sentences("draw draw draw") == ["Turn the stock 3 times"]


@pytest.mark.parametrize(
    "text",
    [
        "draw 10H-4 as-f",
        "# my game\r\ndraw, T♥-4;\r\nAS-F",
        '["draw", "TH-4", "AS-F"]',
        '{"moves": ["draw", "TH-4", "AS-F"], "nodes": 3}',
        "Winnable.\n  1. Turn the stock.\n\nMoves: draw TH-4 AS-F",
    ],
)
def test_ways_to_list_moves(text):
    assert read_moves(text) == [Move.parse(word) for word in ("draw", "TH-4", "AS-F")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no moves"),
        ("draw\n7H-8", "line 2: move 2: '7H-8' needs a column"),
        ('{"moves": 3}', 'needs the key "moves"'),
        ('{"moves": ["draw"]}\n{"moves": ["draw"]}', "more follows"),
    ],
)
def test_a_bad_list_of_moves_names_its_cause(text, message):
    with pytest.raises(KlondikeError, match=message):
        read_moves(text)


def named_cards(text):
    return set(re.findall(r"(?:10|[2-9AJQK])[♣♦♥♠]", text))


def test_pictures_show_every_known_card_and_no_other():
    face_up = {run[0].symbol for run in DEAL.shown}
    everything = {card.symbol for card in PACK}
    assert named_cards(picture(DEAL)) == named_cards(DEAL._repr_html_()) == everything
    assert named_cards(DEAL.observe()._repr_html_()) == face_up
    assert named_cards(picture(DEAL, face_down=False)) == face_up | {DEAL.stock[0].symbol}


def test_sigodens_saved_output_is_a_deal_and_its_moves():
    board = write_sigoden(DEAL, 3)
    moves = "T1:F3   T5:F3   F3:T7   T6:T2\nT2:T4@2 D       W:T1    7D      R"
    text = f"{board}\n\n✓ Solved in 15 Moves, 1 Redeal — Minimal: false\n\n{moves}\n"
    assert parse(text) == DEAL
    expected = "AH-F 2H-F 2H-7 7D-2 8S-4 draw KD-1 " + "draw " * 7 + "recycle"
    assert read_moves(text, DEAL) == read_moves(expected)
