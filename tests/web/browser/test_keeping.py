"""Nothing that a player entered is lost, also from earlier releases."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from solver.game.drawing import board_text
from tests.web.browser.player import (
    DEAL,
    FACE_UP,
    STOCK,
    also_on_the_site,
    card,
    everywhere,
    in_both_browsers,
)

# What each release's page kept and linked to, and what it showed.
RELEASED, SECOND_RELEASE = (
    json.loads(Path(__file__).with_name(f"saved-by-{version}.json").read_text(encoding="utf-8"))
    for version in ("0.1", "0.2")
)
UNSEEN = board_text(DEAL.observe())


@everywhere
@also_on_the_site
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


def test_no_unfinished_game_is_dropped_and_none_is_listed_twice(player):
    then = json.loads(SECOND_RELEASE["solution"]["storage"]["klondike-solver.v2"])["game"]
    forty = [{"game": then | {"deal": str(number)}} for number in range(100, 140)]
    player.restart_with({"klondike-solver.v2.earlier": json.dumps(forty)})
    player.open(UNSEEN, "AH-F KH")
    player.open(UNSEEN, "AH-F KH draw 9S 5C TS")
    player.open(UNSEEN, "TD-3 QH")
    player.open(1)
    listed = player.earlier_games()
    expect(listed).to_have_count(40 + 2 + 1)  # The page opened on a random deal.
    expect(listed.nth(0)).to_contain_text("1 move · 0 home · 44 unseen")
    expect(listed.nth(1)).to_contain_text("2 moves · 1 home · 41 unseen")
    player.press_twice('#earlier .remove[value="0"]')
    expect(listed).to_have_count(43)
    player.press('#earlier .remove[value="0"]')
    expect(listed.first).to_contain_text("2 moves")


FILL_THE_STORAGE = """() => {
    for (let size = 1 << 22, key = 0; size; ) {
        try { localStorage.setItem(`filler ${key++}`, "x".repeat(size)); } catch { size >>= 1; }
    }
}"""


@in_both_browsers
def test_a_full_storage_is_reported_and_drops_no_game(player):
    player.press(STOCK)
    player.page.evaluate(FILL_THE_STORAGE)
    player.open(2, "draw")
    player.sees("#unstored", "no room to save")
    player.earlier_games()
    player.press("#earlier :text('Deal 1 ')")
    player.sees("#caption", "Deal 1 ")
    player.page.evaluate("localStorage.removeItem('filler 0')")
    player.press(STOCK)
    expect(player["#unstored"]).to_be_hidden()
    player.reload()
    expect(player.earlier_games()).to_contain_text(["Deal 2 "])


def test_a_second_tab_does_not_overwrite_the_first_ones_game(player):
    with player.page.context.new_page() as other:
        other.goto("./#v=2&deal=9&moves=draw")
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
        player.sees("#notice", "Waiting for the solver")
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
    player.restart_with(then["storage"])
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


@pytest.mark.parametrize("name", SECOND_RELEASE)
def test_what_the_second_release_stored_opens_whole(player, name):
    then = SECOND_RELEASE[name]
    player.restart_with(then["storage"])
    player.reload()
    assert player.places() == then["cards"]
    parts = {
        "next": "next-move",
        "caption": "caption",
        "step": "guide-text",
        "question": "question",
    }
    for field in parts.keys() & then.keys():
        player.sees(f"#{parts[field]}", then[field])
    if name == "guide":
        player.press("#guide-done")
        player.sees_move(1)
    if name == "draft":
        player.sees("#question", "The waste")
        player.press("#open-guide")
        expect(player["#no-undo"]).to_be_checked()
        player.key("Escape")
    player.open(3)
    player.earlier_games()
    player.press("#earlier :text('Deal 7 ')")
    player.sees_move(1)
    if "link" in then:
        player.follow_link(then["link"])
        player.sees_move(len(then["link"].split("moves=")[1].split("+")))
        assert name == "guide" or player.places() == then["cards"]


@in_both_browsers
def test_a_link_keeps_its_rules_though_its_app_has_others(player):
    player.follow_link("v=2&deal=kpat%3A756&draw=3")
    player.sees("#caption", "draw 3, unlimited passes · move 0")
