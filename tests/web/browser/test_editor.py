"""Copying a game: a fresh deal card by card, and one under way pile by pile."""

from playwright.sync_api import expect

from solver.formats.families import deal
from solver.game.drawing import board_text
from solver.game.rules import Rules
from tests.web.browser.app import App, copy_the_table, follow_the_guide
from tests.web.browser.player import (
    DEAL,
    FACE_UP,
    FOUR_KINGS,
    STOCK,
    also_on_the_site,
    card,
    chip,
    in_both_browsers,
)

# Deal 1 then has 12 cards in the stock and 11 in the waste, of which three show.
UNDER_WAY = "AH-F TD-3 draw draw draw draw 9H-7"


def app_under_way():
    return App(deal(1), Rules(), UNDER_WAY)


def counts(player):
    return [player[f'[data-pile="{pile}"] .count'].all_inner_texts() for pile in ("stock", "waste")]


@in_both_browsers
@also_on_the_site
def test_a_game_with_buried_waste_cards_is_copied_and_won(player):
    app = app_under_way()
    assert (len(app.table.stock), len(app.table.waste)) == (12, 11)
    player.press("#open-guide", "#guide-copy")
    copy_the_table(player, app)
    assert counts(player) == [["12"], ["11"]]
    follow_the_guide(player, app)
    assert app.table.is_won
    player.sees("#guide-text", "You won")
    player.press("#guide-next")
    player.sees("#setup-title", "Help me win my game")


@in_both_browsers
def test_a_wrong_count_is_corrected_without_leaving_the_guide(player):
    app = app_under_way()
    player.press("#open-guide", "#guide-copy")
    copy_the_table(player, app, stock=20)
    follow_the_guide(player, app, steps=1)
    caption = player["#caption"].inner_text()
    player.press("#guide-table", STOCK)
    player.count(len(app.table.stock))
    player.press("#edit-done")
    assert counts(player) == [[str(len(app.table.stock))], [str(len(app.table.waste))]]
    expect(player["#guide"]).to_be_visible()
    expect(player["#caption"]).to_have_text(caption)


def test_edit_this_position_corrects_a_foundation_and_keeps_the_guide(player):
    player.open(board_text(DEAL.observe()), "draw 9S 5C TS draw 2C 3C 4C")
    player.press("#open-guide", "#guide-this", "#open-new", "#edit-this", '[data-place="S:-1"]')
    player.pick("AS")
    player.press("#edit-done")
    player.sees("#notice", "53 cards")
    player.count(17)
    player.press("#edit-done")
    player.sees_card("AS", "S")
    player.sees_move(2)
    expect(player["#guide"]).to_be_visible()


@in_both_browsers
def test_cards_go_to_the_pile_that_is_asked_about(player):
    player.press("#open-guide", "#guide-copy")
    player.pick("QS", "KH", "JD", "JH")
    assert player.places() == {"KH": "1:0", "QS": "1:1", "JH": "1:2"}
    player.pick("7C")
    player.sees("#notice", "7♣ does not join K♥ Q♠ J♥")
    player.pick("JH")
    assert player.places() == {"KH": "1:0", "QS": "1:1"}


def test_no_count_is_assumed(player):
    player.press("#open-guide", "#guide-copy", "#edit-next", chip("KH"), "#edit-next")
    player.sees("#notice", "how many face-down cards column 2 has")
    player.count(1)
    player.press(chip("KH"), "#edit-next")
    player.sees("#notice", "needs a face-up card")
    player.press(STOCK, "#edit-next")
    player.sees("#notice", "how many cards the stock holds")


def test_cards_moved_from_the_stock_to_the_waste_all_go_there(player):
    player.press("#open-new", "#edit-this", '[data-place="waste:-1"]')
    for name in ("9S", "5C", "TS"):
        player.pick(name)
        player.sees("#doubt", "is already in the stock")
        player.press("#agree")
    player.press("#edit-done")
    assert counts(player) == [["21"], ["3"]]
    assert [player.places()[name] for name in ("9S", "5C", "TS")] == [f"waste:{n}" for n in "012"]


def test_an_eighth_card_replaces_nothing(player):
    player.press("#open-guide", "#guide-new")
    player.pick(*FACE_UP)
    seven = player.places()
    player.type("2d")
    player.sees("#question", "Is this your table?")
    expect(player["#picker"]).to_be_hidden()
    assert player.places() == seven


def test_a_card_leaves_its_foundation_for_a_column(player):
    player.open(FOUR_KINGS)
    player.press("#open-new", "#edit-this", card("KS"), chip("QH"), "#agree", "#edit-done")
    player.sees_card("QH", 1)
    player.sees_card("JH", "H")
    assert counts(player) == [[], ["1"]]


def test_a_card_entered_twice_is_swapped(player):
    player.tap_in(["9H", "TD"])
    player.pick("9H")
    player.sees("#doubt", "9♥ is already in column 1")
    player.press("#agree")
    player.sees_card("9H", 3)
    player.sees("#question", "Column 1")
