"""Input never lands on a screen that has changed, and quick input is not lost."""

from playwright.sync_api import expect

from solver.game.drawing import board_text
from tests.web.browser.player import (
    DEAL,
    FACE_UP,
    STOCK,
    card,
    everywhere,
    in_both_browsers,
)

UNSEEN = board_text(DEAL.observe())
KING_MAY_MOVE = "draw draw draw draw AD-F 7H-6 5S-7"


@everywhere
def test_a_double_tap_on_a_card_makes_one_move(player):
    player.open(2, KING_MAY_MOVE)
    player.press_twice(card("KH"))
    player.sees_move(8)


@in_both_browsers
def test_a_tap_a_third_of_a_second_later_is_another_tap(player):
    player.open(2, KING_MAY_MOVE)
    point = player.aim(card("KH"))
    for _ in range(2):
        player.tap_at(point)
        player.idle()
        player.let_pass(330)
    player.sees_move(9)


def test_a_double_tap_makes_one_move_when_the_server_is_slow(player):
    player.open(2, KING_MAY_MOVE)
    point = player.aim(card("KH"))
    with player.slow_server():
        player.tap_at(point)
        player.let_pass(1000)
        player.tap_at(point)
    player.tap_at(point)
    player.idle()
    player.sees_move(8)


def test_the_stock_and_undo_may_be_tapped_quickly(player):
    point = player.aim(STOCK)
    with player.slow_server():
        for _ in range(3):
            player.tap_at(point)
    player.sees_move(3)
    player.press_twice("#undo")
    player.sees_move(1)


def test_a_second_press_names_no_card(player):
    player.open(UNSEEN)
    player.press("#hint")
    player.press_twice("#offer")
    player.sees("#question", "Which card")
    expect(player["#picker .taken"]).to_have_count(7)
    player.press_twice("#ask-undo")
    player.sees_move(0)


def test_a_double_tap_starts_one_game(player):
    player.press(STOCK, "#open-new")
    with player.slow_server():
        point = player.aim("#random")
        player.tap_at(point)
        player.tap_at(point)
    for _ in range(2):
        player.open(7)
    player.tap_in(FACE_UP)
    player.press_twice("#edit-done")
    expect(player.earlier_games()).to_contain_text(["Deal 7 ", "Deal ", "Deal 1 "])
    expect(player["#earlier .earlier"]).to_have_count(3)


@everywhere
def test_quick_keys_each_act_on_the_position_before_them(player):
    player.open(UNSEEN)
    with player.slow_server():
        player.page.keyboard.type("5fkhd9s5ctsuy")
    player.sees_move(2)
    player.sees_card("KH", 5)
    player.sees_card("TS", "waste")


def test_the_key_for_next_waits_for_the_hint(player):
    with player.slow_server("api/hint"):
        player.page.keyboard.type("hn")
    player.sees_move(1)


def test_keys_typed_at_once_reach_the_dialog_that_is_opening(player):
    with player.slow_server("page/rules"):
        player.page.keyboard.type("g42\n")
    player.sees("#caption", "Deal 42 ")


def test_auto_play_stops_for_a_dialog(player):
    player.press("#solve", "#auto-play", "#open-share")
    link = player["#share-link"].input_value()
    for _ in range(3):
        player.let_pass(1000)
        player.idle()
    player.key("Escape")
    assert player.shared("link") == link
    player.sees("#auto-play", "Auto-play")
