"""Playing, solving, hints and reviews."""

import re

from playwright.sync_api import expect

from solver import deal, solve
from solver.game.cards import Card
from solver.game.drawing import board_text
from solver.game.position import all_cards
from tests.web.browser.app import moves_in
from tests.web.browser.player import (
    DEAL,
    FACE_UP,
    FOUR_KINGS,
    STOCK,
    also_on_the_site,
    card,
    in_both_browsers,
)


@also_on_the_site
def test_tap_in_a_deal_solve_it_and_step_to_the_win(player):
    player.tap_in(FACE_UP)
    expect(player["#picker .taken"]).to_have_count(len(FACE_UP))
    player.type("".join(str(each) for each in all_cards(DEAL) if str(each) not in FACE_UP))
    player.press("#edit-done")
    assert player.shared("text").startswith(board_text(DEAL))
    player.press("#solve")
    player.sees("#answer h2", "Winnable")
    expect(player["#table .marked"]).to_have_count(1)
    length = int(re.search(r"takes (\d+) moves", player["#answer"].inner_text())[1])
    expect(player["#line li:not(.free)"]).to_have_count(length)
    player["#line button"].last.click()
    player.press("#step")
    player.sees(".banner", "Won!")
    player.sees_move(length)


@also_on_the_site
def test_follow_a_real_game_with_hints(player):
    player.tap_in(FACE_UP)
    player.press("#edit-done", "#hint")
    player.sees("#light", "cards are unknown")
    expect(player["#answer .chance"]).to_have_text([re.compile(r"% \(\S+% to \S+%\)")] * 2)
    player.press(card("AH"))
    player.sees("#question", "Which card turned up in column 5?")
    player.pick("KH")
    player.press(STOCK)
    for name, place in [("9S", "2 below"), ("5C", "1 below"), ("TS", "on top")]:
        player.sees("#question", place)
        player.pick(name)
    player.sees_card("TS", "waste")


def test_unknown_cards_can_be_entered_later_and_the_moves_stay(player):
    player.open(board_text(DEAL).replace("QH", "??").replace("2S", "??"), "draw")
    player.press("#solve", "#offer")
    player.pick("QH")
    player.press("#edit-done")
    player.sees("#light", "Still winnable")
    player.sees_card("TS", "waste")


def test_the_light_can_be_hidden(player):
    player["#show-light"].uncheck()
    player.reload()
    player.sees("#light", "The light is hidden")


def test_auto_play_wins(player):
    player.open(FOUR_KINGS)
    player.press("#solve", "#auto-play")
    for made in range(1, 4):
        player.sees_move(made)
        player.idle()
        player.let_pass(1000)
    player.sees(".banner", "Won!")
    player.sees_whole("#next-game")


def outlined(player):
    return player["#table :is(.core, .named)"].evaluate_all(
        "cards => cards.map(node => node.dataset.card)"
    )


@in_both_browsers
@also_on_the_site
def test_a_lost_deal_shows_its_main_cause_until_that_is_closed(player):
    result = solve(deal(22), explain=True)
    player.open(22)
    player.press("#solve")
    player.sees("#answer h2", "Unwinnable")
    assert sorted(outlined(player)) == sorted(map(str, result.cause_cards))
    assert player["#table .core.peeked"].count() > 0
    expect(player["#table .card:not(.core, .dimmed)"]).to_have_count(0)
    expect(player["#answer > p"]).to_have_text([result.cause])
    expect(player["#answer details p"]).to_have_text(list(result.reasons))
    player.press("#dismiss")
    expect(player["#table :is(.core, .dimmed, .peeked)"]).to_have_count(0)


@in_both_browsers
@also_on_the_site
def test_a_review_marks_its_cards_and_plays_the_whole_better_move(player):
    player.open(78, "2D-2")
    player.press("#review")
    player.aim("#offer")
    losing, better, *others = player["#answer p"].all_text_contents()
    assert losing.startswith("Move 1 lost the game")
    text = " ".join([losing, better, *others])
    in_sight = player.places().keys()
    assert in_sight == {str(run[0]) for run in deal(78).shown}
    assert {*outlined(player)} == {name for name in in_sight if Card.parse(name).symbol in text}
    expect(player["#answer p:visible"]).to_have_text([losing, better, *others[:-1]])
    assert [line.startswith("After that move") for line in others] == [False, True]
    player.press("#offer", "#offer")
    assert "Turn the stock, then 2♥" in better
    player.sees_card("2H", 2)
    player.sees_move(better.count("onto") + len(moves_in(better)))
    player.sees("#light", "Still winnable")
    expect(player["#answer p"]).to_have_text([losing, better, *others])


def test_an_unsettled_review_can_search_longer(player):
    player.open(78, "2D-2")
    unsettled = {"status": "unknown", "text": "The search reached its limit."}
    player.page.route("**/api/review", lambda call: call.fulfill(json=unsettled), times=1)
    player.press("#review")
    player.sees("#answer h2", "Not settled")
    with player.page.expect_request("**/api/review") as second:
        player.press("#offer")
    assert second.value.post_data_json["timeout"] == 60
    player.sees("#answer h2", "Here it was lost")


def test_a_review_blames_the_clock_only_for_what_it_prevents(player):
    player.open(42, clock=120)
    player.press("#review")
    player.sees("#answer h2", "Only the clock")


def test_markup_stays_text_and_the_game_stays(player):
    bold, image = "<b>AS</b>", "<img src=x id=pasted>"
    player.paste(board_text(DEAL).replace("KS", bold))
    player.sees("#notice", bold)
    player.key("Escape")
    player.follow_link(f"v=1&deal=2&draw={image}")
    player.sees("#notice", image[:20])
    expect(player["#notice *, #pasted"]).to_have_count(0)
    player.sees("#caption", "Deal 1 ")
