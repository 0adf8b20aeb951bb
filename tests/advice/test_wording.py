"""The guide's sentences, which the terminal and the page share."""

from solver import Move, Rules, deal, hint, replay
from solver.advice.guide import wording
from solver.advice.real_game import GameRecord, Plan


def moves(text):
    return tuple(map(Move.parse, text.split()))


def test_a_plan_is_an_undo_then_runs_of_turns_and_moves_of_cards():
    record = GameRecord(deal(6), Rules(), "JD-2 draw")
    assert wording.steps(record, Plan(0, moves("draw AD-F"))) == [
        ("Undo 2 moves, until the table looks like this.", ()),
        ("Turn the stock, until A♦ is on top.", moves("draw")),
        ("Move A♦ from the waste to its foundation.", moves("draw AD-F")),
    ]


def test_the_cards_of_a_turn_are_asked_for_from_the_lowest_up():
    record, asked = GameRecord(deal(6).observe(), Rules(), "draw"), []
    for card in deal(6).stock[:3]:
        asked.append(wording.question(record))
        record.name(card)
    places = "2 below the top", "1 below the top", "on top"
    assert asked == [f"Which card is {place} of the waste?" for place in places]


def test_a_loss_is_headed_by_how_far_back_it_is_proved():
    lost = deal(85)
    assert wording.ending(hint(lost, undo=True)) == "Certainly lost"
    assert wording.ending(hint(replay(lost, "draw"), undo=True)) == "Lost from where it was entered"


def test_an_error_names_cards_as_a_player_sees_them():
    assert wording.in_symbols("TH does not fit on AS") == "10♥ does not fit on A♠"
