"""The rules travel with the game."""

import json

from playwright.sync_api import expect

from solver.game.drawing import board_text
from solver.game.position import all_cards
from solver.game.rules import OPTIONS, Rules, rule_fields
from tests.web.browser.player import DEAL, FOUR_KINGS, STOCK, everywhere, in_both_browsers

UNUSUAL = {
    "draw": ("1", 1),
    "passes": ("2", 2),
    "take_back": ("no", False),
    "clock": ("15:00", 900),
    "pace": ("3", 3),
    "spaces": ("any", "any"),
    "build": ("same-suit", "same-suit"),
}


def solved(klondike, text):
    return json.loads(klondike("solve", "-", "--json", stdin=text).stdout)


def test_the_shared_text_gives_the_command_each_rule(player, klondike):
    assert UNUSUAL.keys() == OPTIONS.keys()
    player.open(FOUR_KINGS)
    fields = {}
    for name, (text, value) in UNUSUAL.items():
        player.set_rules(**{name: text})
        fields[name] = value
        printed = solved(klondike, player.shared("text"))
        assert rule_fields(Rules(**fields)).items() <= printed.items()
    for shared in [player.shared("link"), player.shared("text")]:
        player.open(3)
        player.paste(shared)
        player.sees("#caption", str(Rules(**fields)))


@everywhere
def test_a_game_lost_by_its_passes_is_lost_for_the_command(player, klondike):
    player.open(42, "AH-F draw draw draw", passes=1)
    player.sees("#light", "Cannot be won")
    assert solved(klondike, player.shared("text"))["verdict"] == "unwinnable"


def finish_on_pass(player, number):
    player["#edit-pass"].press("ControlOrMeta+a")
    player.type(number)
    player.press("#edit-done")


def test_editing_keeps_the_clock_and_the_passes(player):
    player.open(1, "draw draw draw", clock="5:00", passes=3)
    player.sees("#clock", "147 moves left")
    player.press("#open-new", "#edit-this", STOCK)
    finish_on_pass(player, "6")
    player.sees("#notice", "pass 6, but the rules allow only 3")
    finish_on_pass(player, "3")
    player.sees("#clock", "147 moves left")


@in_both_browsers
def test_a_used_clock_is_not_the_next_deals(player):
    player.open(1, "draw draw", clock=4)
    shared = player.shared("text")
    player.press("#open-new")
    player.fill_rules(passes="2")
    player.press("#edit-this", "#edit-done")
    player.sees("#clock", "0 moves left")
    player.press("#open-new", "#random")
    player.sees("#clock", "2 moves left")
    player.paste(shared)
    player.sees("#clock", "0 moves left")
    player.press("#open-new", "#random")
    expect(player["#clock"]).to_be_hidden()


def test_rules_set_in_the_form_hold_for_a_pasted_link(player):
    player.open(5, passes=2)
    link = player.shared("link")
    player.press("#open-new")
    player["#deal-text"].fill(link)
    player.fill_rules(draw="1")
    player.press("#deal")
    player.sees("#caption", "Deal 5 · draw 1, 2 passes")


def test_a_deal_number_brings_its_apps_rules_unless_the_form_is_set(player):
    player.paste("pysol:24")
    player.sees("#notice", "its app's rules: draw 1")
    player.sees_move(1)
    player.press("#open-new")
    player["#deal-text"].fill("kpat:756")
    player.fill_rules(draw="3")
    player.press("#deal")
    player.reload()
    player.sees("#caption", "draw 3, unlimited passes, no take-backs")
    player.sees("#light", "Cannot be won")


def test_pasted_text_says_how_it_was_read(player):
    player.paste(f"{board_text(DEAL)}\ndraw: 1")
    player.sees("#notice", "its own rules: draw 1")
    player.paste(" ".join(map(str, all_cards(DEAL))))
    player.sees("#notice", "column")
    by_columns = player.places()
    player.press("#open-new")
    player["#line-order"].select_option("dealt")
    player.press("#deal")
    assert player.places() != by_columns
    player.paste("042")
    player.sees("#caption", "Deal 42 ")


def test_the_end_of_the_clock_and_of_the_passes_shows(player):
    player.open(1, "draw", clock=4)
    player.press(STOCK)
    player.sees("#light", "The clock has run out")
    expect(player["#hint"]).to_be_disabled()
    player.open(1, "draw " * 8, passes=2)
    player.sees(STOCK, "↻")
    player.open(1, "draw " * 8, passes=1)
    player.sees(STOCK, "✕")
    player.press(STOCK)
    player.sees("#notice", "no passes are left")


def test_a_review_counts_moves_as_the_table_does(player):
    player.open(78, "draw " * 8 + "recycle 2D-2")
    player.sees_move(9)
    player.press("#review")
    player.sees("#answer", "Move 9")


def test_vegas_sets_the_passes_and_keeps_the_score(player):
    player.set_rules(vegas="yes")
    player.sees("#caption", "draw 3, 3 passes · Vegas score -52")
    player.set_rules(draw="1")
    player.type("5f")
    player.sees("#caption", "draw 1, 1 pass · Vegas score -47")


@in_both_browsers
def test_the_form_shows_the_passes_of_vegas_and_keeps_those_typed(player):
    player.press("#open-rules")
    player.fill_rules(vegas="yes")
    expect(player["#rules [name=passes]"]).to_have_attribute("placeholder", "3")
    player.fill_rules(passes="3")
    player.press("#restart")
    player.set_rules(draw="1")
    player.sees("#caption", "draw 1, 3 passes · Vegas")
    text = player.shared("text")
    player.open(3)
    player.paste(text)
    player.sees("#caption", "draw 1, 3 passes · Vegas")
