"""Nothing that a player entered is lost, also from the first release."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from solver.game.drawing import board_text
from tests.web.browser.player import DEAL, FACE_UP, STOCK, card, everywhere

# What release 0.1's page kept and linked to, and what its table showed.
RELEASED = json.loads(Path(__file__).with_name("saved-by-0.1.json").read_text(encoding="utf-8"))
UNSEEN = board_text(DEAL.observe())


@everywhere
def test_entered_cards_outlast_whatever_replaces_them(player):
    player.tap_in(FACE_UP)
    entered = player.places()
    for replace in (
        lambda: player.press("#open-new", "#random"),
        lambda: player.press("#open-new", "#tap"),
        lambda: player.open(5),
        lambda: player.press("#edit-cancel"),
    ):
        replace()
        assert player.places() != entered
        player.earlier_games()
        player.press("#earlier :text('7 cards entered')")
        assert player.places() == entered


def test_a_game_outlasts_many_new_deals(player):
    player.press(STOCK)
    for number in range(2, 10):
        player.open(number)
    player.earlier_games()
    player.press("#earlier :text('Deal 1 ')")
    player.sees_move(1)


def test_a_second_tab_does_not_overwrite_the_first_ones_game(player):
    with player.page.context.new_page() as other:
        other.goto("/#v=2&deal=9&moves=draw")
        expect(other.locator("#caption")).to_contain_text("Deal 9 ")
    player.press(STOCK)
    expect(player.earlier_games().first).to_contain_text("Deal 9 ")


def test_a_failed_reload_keeps_the_game_and_the_draft(player):
    player.press(STOCK)
    with player.dead_server():
        player.reload()
        player.sees("#notice", "does not answer")
        player.reload()
    player.press("#resume")
    player.sees("#caption", "Deal 1 ")
    player.sees_move(1)
    player.tap_in(["7H"])
    with player.dead_server():
        player.reload()
    player.sees_card("7H", 1)
    player.press("#edit-cancel", "#resume")
    player.sees_move(1)


def test_a_server_that_hangs_is_noticed_and_later_taps_do_not_play(player):
    point = player.aim(STOCK)
    with player.slow_server():
        for wait in (0, 3000, 0):
            player.tap_at(point)
            player.let_pass(wait)
        player.sees("#notice", "Waiting for the server")
    player.sees_move(1)
    expect(player["#notice"]).to_be_hidden()
    with player.slow_server("api/hint"):
        player.press("#hint")
        player.let_pass(16_000)
        player.sees("#notice", "taking long")
    player.sees("#offer", "Play it")


def test_named_cards_outlast_undo_and_new_rules(player):
    player.open(UNSEEN, "AH-F KH draw 9S 5C TS")
    player.press("#undo", "#undo", "#redo")
    player.sees_card("KH", 5)
    player.set_rules(draw="1")
    player.sees_move(0)
    player.press(card("AH"), STOCK)
    player.sees_card("KH", 5)
    player.sees_card("9S", "waste")


def test_a_solution_outlasts_a_hint_a_detour_and_a_reload(player):
    player.press("#solve", "#step", "#hint")
    player.sees("#offer", "Play it")
    player.press("#step")
    player.type("dddddd")
    player.type("uuuuuu")
    player.reload()
    expect(player["#line .done"]).to_have_count(2)


def test_the_explanation_stays_after_going_back(player):
    player.open(78, "2D-2 draw")
    player.sees("#light", "Cannot be won")
    player.press("#review", "#offer")
    player.sees_move(0)
    player.sees("#answer", "lost the game")
    player.sees("#light", "Still winnable")
    player.press("#redo", "#redo")
    player.sees_move(2)


@pytest.mark.parametrize("name", RELEASED)
def test_what_the_first_release_stored_opens_whole(player, name):
    then = RELEASED[name]
    player.page.goto("/static/icon.svg")
    player.page.evaluate(
        "kept => { sessionStorage.clear(); localStorage.clear(); "
        "Object.assign(localStorage, kept); }",
        then["storage"],
    )
    player.page.goto("/")
    player.idle()
    player.reload()
    assert player.places() == then["cards"]
    if "next" in then:
        player.sees("#next-move", then["next"])
        player.sees("#light", "hidden")
        player.sees("#caption", "draw 1, 3 passes, no take-backs, 600 s clock at an assumed 1.5 s")
    else:
        player.sees("#question", then["question"])
    caption = player["#caption"].inner_text()
    player.earlier_games()
    expect(player["#rules [name=draw]"]).to_have_value("3" if name == "real game" else "1")
    player.press("#earlier :text('The previous game')")
    player.sees("#caption", "Deal 541042 " if name == "draft" else "Deal 7 ")
    if "link" in then:
        player.follow_link(then["link"])
        assert (player.places(), player["#caption"].inner_text()) == (then["cards"], caption)
