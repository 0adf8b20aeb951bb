"""The record of a real game: naming cards, taking moves back, and correcting a name."""

from dataclasses import replace

import pytest

from solver import Card, IllegalMoveError, InvalidDealError, Rules, deal, replay, solve
from solver.advice.real_game import GameRecord
from solver.game.position import all_cards

DEAL = deal(1)
WIN = solve(DEAL, shorten=False).moves


def played(moves, misnamed=None):
    """The record of some moves of `DEAL`, with each card named as it turns up."""
    record, position = GameRecord(DEAL.observe(), Rules()), DEAL
    for move in moves:
        record.play(move)
        position = position.play(move)
        while question := record.question:
            if question.column:
                card = position.shown[question.column - 1][0]
            else:
                card = position.waste[question.height]
            record.name((misnamed or {}).get(card, card))
    return record


def test_each_card_named_takes_its_place_in_the_start():
    record = played(WIN)
    assert record.start == DEAL
    assert record.now.is_won


def test_cards_stay_known_when_moves_are_taken_back():
    record = played(WIN[:30])
    known = record.start
    record.undo(25)
    assert (record.start, record.moves) == (known, list(WIN[:5]))
    assert record.now.shown == replay(DEAL, WIN[:5]).shown
    with pytest.raises(IllegalMoveError, match="cannot undo 6 of 5"):
        record.undo(6)


def test_a_card_cannot_be_named_twice():
    record = GameRecord(DEAL.observe(), Rules(), "AH-F")
    with pytest.raises(InvalidDealError, match="in column 5, as it lies on its foundation"):
        record.name(Card.parse("AH"))
    with pytest.raises(InvalidDealError, match="in column 5 is face up after move 1"):
        _ = record.now


def test_a_correction_loses_nothing_else():
    right = played(WIN[:30])
    covered = next(card for card in right.table.waste if card not in {m.card for m in right.moves})
    wrong = played(WIN[:30], {covered: right.unseen[0]})
    assert wrong.start != right.start
    assert wrong.correct(right.unseen[0], covered) == 0
    assert (wrong.start, wrong.moves) == (right.start, right.moves)


def test_two_names_swap_and_a_name_can_be_withdrawn():
    record = played(["draw"])
    low, middle, top = DEAL.stock[:3]
    record.correct(low, top)
    assert record.table.waste == [top, middle, low]
    record.correct(middle, None)
    assert (record.question.height, record.now.waste) == (1, (top, None, low))


def test_moves_that_a_correction_makes_illegal_are_dropped_and_the_cards_kept():
    record = played(["draw", "AH-F", "draw"])
    known = sum(map(bool, all_cards(record.start)))
    assert record.correct(Card.parse("AH"), next(c for c in record.unseen if c.rank > 1)) == 2
    assert (len(record.moves), sum(map(bool, all_cards(record.start)))) == (1, known)


def test_a_wrong_correction_can_be_corrected_back_with_every_move():
    record = played(WIN[:30])
    before = record.start, list(record.moves)
    first = next(move.card for move in record.moves if move.kind == "home")
    wrong = next(card for card in record.unseen if card.rank > 1)
    dropped = record.correct(first, wrong)
    assert dropped == len(record.held) > 20
    record = GameRecord(record.start, record.rules, record.moves, map(str, record.held))
    assert record.correct(wrong, first) == 0
    assert (record.start, record.moves, record.held) == (*before, [])


def entered(made):
    """`DEAL` as an app shows it after some moves: the waste shows no more than three cards."""
    seen = replay(DEAL, WIN[:made]).observe()
    return replace(seen, waste=[None] * (len(seen.waste) - 3) + list(seen.waste[-3:]))


def miscounts(seen):
    """Ways to enter a table wrongly, in which the unseen cards still make up the pack."""
    waste, stock, home = list(seen.waste), list(seen.stock), seen.foundations
    yield replace(seen, waste=waste[2:], stock=stock + [None] * 2)
    yield replace(seen, waste=[None, *waste], stock=stock[1:])
    yield replace(seen, waste=[None, *waste], hidden=[*seen.hidden[:6], seen.hidden[6][1:]])
    suit = home.index(max(home))
    yield replace(
        seen, waste=[None, *waste], foundations=[h - (i == suit) for i, h in enumerate(home)]
    )


def can_be_miscounted(seen):
    talon = len(seen.waste + seen.stock)
    return 5 < len(seen.waste) < talon - 4 < 20 and seen.cards_home and seen.hidden[6]


def drawn_once(start, position):
    record = GameRecord(start, Rules(), "draw")
    for card in position.stock[:3]:
        record.name(card)
    return record


def test_a_miscounted_pile_or_foundation_is_corrected_back_to_the_start():
    made = next(n for n in range(99) if can_be_miscounted(entered(n)))
    position = replay(DEAL, WIN[:made])
    right = drawn_once(entered(made), position)
    for start in miscounts(entered(made)):
        record = drawn_once(start, position)
        wrong = record.now
        assert record.correct_table(right.now)
        assert (record.start, record.moves) == (right.start, right.moves)
        assert record.correct_table(wrong)
        assert record.now == wrong


def test_no_correction_leaves_the_start_with_an_unknown_card_in_sight():
    record = played(["draw"])
    now = record.now
    assert not record.correct_table(replace(now, waste=(None, *now.waste), stock=now.stock[1:]))
    record.play("draw")
    with pytest.raises(InvalidDealError, match="on top of the waste at first"):
        record.correct(now.waste[-1], None)


def test_a_face_up_card_that_was_left_out_of_a_run_is_put_back():
    seen = replay(deal(6), "JD-2 draw").observe()
    short = [run[:1] for run in seen.shown]
    record = GameRecord(replace(seen, shown=short, hidden=[*seen.hidden[:6], (None,) * 6]), Rules())
    record.play("AD-F")
    assert record.correct_table(GameRecord(seen, Rules(), "AD-F").now)
    assert record.start == seen


def test_a_table_may_rename_a_card_too():
    record = played(WIN[:30])
    now, other = record.now, record.unseen[0]
    assert record.correct_table(replace(now, waste=(*now.waste[:-1], other)))
    assert (record.table.waste[-1], record.moves) == (other, list(WIN[:30]))


def test_a_table_that_the_moves_cannot_have_led_to_becomes_the_start():
    record = played(WIN[:30])
    assert not record.correct_table(DEAL.observe())
    assert (record.start, record.moves) == (DEAL.observe(), [])


def test_a_correction_that_cannot_be_made_changes_nothing():
    record = played(["AH-F"])
    before = record.start, list(record.moves)
    for old, new in (record.unseen[:2], (Card.parse("AH"), None)):
        with pytest.raises(InvalidDealError):
            record.correct(old, new)
    assert (record.start, record.moves) == before


def test_a_clock_counts_only_the_moves_that_stand():
    record = GameRecord(DEAL, Rules(clock=4), "draw draw")
    with pytest.raises(IllegalMoveError, match=r"move 3 \(draw\): the clock allows only 2"):
        record.play("draw")
    record.undo(1)
    assert record.moves_left == record.rules_now.max_moves == 1
