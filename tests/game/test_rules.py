"""The plain rules, on positions small enough to check by eye."""

import pytest

from solver import (
    Card,
    IllegalMoveError,
    InvalidDealError,
    InvalidMoveError,
    InvalidOptionError,
    Move,
    Position,
    Rules,
    replay,
)
from solver.game.cards import PACK


def cards(text):
    return tuple(map(Card.parse, text.split()))


def late(**changes):
    """Everything up to the tens is home. Column 1 is empty."""
    piles = {
        "hidden": [(), cards("JC"), cards("QS"), (), (), (), ()],
        "shown": [(), cards("KS QH"), cards("KC"), cards("QC"), cards("JH"), (), ()],
        "stock": cards("KD JS QD KH"),
        "waste": cards("JD"),
        "foundations": (10, 10, 10, 10),
    }
    return Position(**piles | changes)


def test_a_deal_lies_in_seven_columns_with_the_last_card_of_each_face_up():
    position = Position.from_cards(PACK)
    assert position.hidden[:3] == ((), cards("2C"), cards("4C 5C"))
    assert position.shown[:3] == (cards("AC"), cards("3C"), cards("6C"))
    assert position.stock == PACK[28:]


def test_the_legal_moves_are_these_and_no_others():
    assert {str(move) for move in late().legal_moves()} == {
        *("KS-1", "KS-6", "KS-7", "KC-1", "KC-6", "KC-7", "QH-3"),
        *("JH-F", "JH-4", "JD-F", "JD-4", "TC-5", "TS-5", "draw"),
    }


def test_a_run_moves_whole_and_the_card_under_it_turns_up():
    position = late().play("KS-1")
    assert position.shown[:2] == (cards("KS QH"), cards("JC"))
    assert position.hidden[1] == ()


def test_the_stock_turns_by_the_draw_and_comes_back_unshuffled():
    assert late().play("draw").waste == cards("JD KD JS QD")
    assert replay(late(), "draw draw").waste == cards("JD KD JS QD KH")
    recycled = replay(late(), "draw draw recycle")
    assert (recycled.stock, recycled.waste, recycled.recycles) == (cards("JD KD JS QD KH"), (), 1)


@pytest.mark.parametrize(
    ("line", "rules", "reason"),
    [
        ("QC-1", Rules(), "only a king may enter empty column 1"),
        ("QC-3", Rules(), "QC does not fit on KC"),
        ("JC-F", Rules(), "JC is face down in column 2"),
        ("KD-1", Rules(), "KD is still in the stock"),
        ("draw JD-F", Rules(), r"move 2 \(JD-F\): JD is not the waste's top card"),
        ("KS-F", Rules(), "KS lies under QH"),
        ("QC-F", Rules(), "QC cannot go home before JC"),
        ("9H-5", Rules(), "9H is not its foundation's top card"),
        ("TC-5", Rules(take_back=False), "take-backs are off"),
        ("TC-F", Rules(), "TC is already on its foundation"),
        ("QH-2", Rules(), "QH is already in column 2"),
        ("recycle", Rules(), "the stock is not empty"),
        ("draw draw draw", Rules(), "the stock is empty"),
        ("draw draw recycle", Rules(passes=1), "no passes are left"),
        ("draw draw recycle draw draw recycle", Rules(passes=2), "move 6 .* no passes are left"),
        ("draw draw recycle draw draw", Rules(clock=0.3, pace=0.1), "move 5 .* only 3 moves"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(line, rules, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        replay(late(), line, rules=rules)


@pytest.mark.parametrize(
    "move",
    [
        Move("home"),
        Move("draw", Card(11, "D")),
        Move("home", Card(11, "D"), 4),
        Move("column", Card(11, "D")),
        Move("column", Card(13, "C"), 0),
        Move("column", Card(13, "C"), 8),
    ],
    ids=lambda move: str(tuple(move)),
)
def test_a_move_with_the_wrong_parts_is_refused(move):
    with pytest.raises(IllegalMoveError, match="is not a move"):
        late().play(move)


def test_an_empty_waste_is_not_turned_over():
    bare = Position(hidden=[()] * 7, shown=[cards("KC"), *[()] * 6], foundations=(12, 13, 13, 13))
    with pytest.raises(IllegalMoveError, match="the waste is empty"):
        bare.play("recycle")


def test_a_game_is_won_by_its_last_card():
    line = "JD-F JH-F QH-F KS-1 JC-F QC-F KC-F draw QD-F JS-F KD-F QS-F KS-F draw"
    assert not replay(late(), line).is_won
    assert replay(late(), line + " KH-F").is_won


@pytest.mark.parametrize("text", ["", "7H", "7H-8", "7X-1", "turn"])
def test_text_that_is_no_move_is_refused(text):
    with pytest.raises(InvalidMoveError):
        Move.parse(text)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"waste": cards("JS")}, "JS appears twice; missing JD"),
        ({"waste": ()}, "found 51 cards"),
        ({"shown": [(), cards("KS QC"), cards("KC"), cards("QH"), cards("JH"), (), ()]}, "run"),
        ({"shown": [cards("KC"), cards("KS QH"), (), cards("QC"), cards("JH"), (), ()]}, "face-up"),
        ({"waste": ["JD"]}, "'JD' is not a card"),
        ({"foundations": (10, 10, 20)}, "four heights"),
        ({"hidden": [cards("JC"), (), cards("QS"), (), (), (), ()]}, "dealt only 0"),
        ({"waste": [None]}, "needs every card"),
    ],
)
def test_piles_that_no_game_could_leave_are_refused(changes, fault):
    with pytest.raises(InvalidDealError, match=fault):
        late(**changes)


@pytest.mark.parametrize(
    "options", [{"draw": 0}, {"draw": 25}, {"draw": True}, {"passes": 0}, {"clock": float("nan")}]
)
def test_a_rule_out_of_range_is_named(options):
    with pytest.raises(InvalidOptionError, match=next(iter(options))):
        Rules(**options)


def test_a_player_sees_the_stock_only_after_a_pass():
    assert late().observe().stock == (None,) * 4
    assert late().observe().hidden[1] == (None,)
    assert replay(late(), "draw draw recycle").observe().stock == cards("JD KD JS QD KH")
