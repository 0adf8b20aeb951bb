"""What matters is on the screen, however small that is."""

import pytest

from solver.game.drawing import board_text
from tests.web.browser.player import DEAL, FOUR_KINGS, card, chip, everywhere, in_both_browsers

SIZES = [(390, 720), (360, 640), (375, 553), (320, 568), (667, 375), (1280, 800)]
COVERED = """cards => Math.min(...cards.map(node =>
    node.parentNode.nextSibling ? node.parentNode.getBoundingClientRect().height : Infinity))"""


def on_each_screen(player):
    for size in SIZES:
        with player.screen(*size):
            yield
            assert player.page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_buttons_and_the_clock_are_in_sight_under_long_answers(player):
    player.open(1, clock=1000, take_back="no", passes=9)
    player.press("#solve", "#step", "#hint")
    player.sees("#offer", "Play it")
    for _ in on_each_screen(player):
        for part in ("#offer", "#step", "#review", "#clock", "#caption", "#open-help"):
            player.sees_whole(part)


def test_a_refusal_is_in_sight(player):
    player.press("#open-new", "#edit-this", card("KS"), chip("QS"), "#agree", "#edit-done")
    player.sees("#notice", "Q♠ cannot lie on K♠")
    for _ in on_each_screen(player):
        player.sees_whole("#notice")
        player.sees_whole("#edit-done")
    player.set_rules(passes="0")
    for _ in on_each_screen(player):
        player.sees_whole("#notice")
        player.sees_whole("#restart")


def test_the_editors_covered_cards_keep_a_fingers_room(player):
    player.open(board_text(DEAL), "draw draw draw draw draw")
    player.press("#open-new", "#edit-this", "#edit-cards")
    for _ in on_each_screen(player):
        assert player[".column .step .card"].evaluate_all(COVERED) >= 20
        player.aim('[data-place="7:0"]')
        player.aim('[data-place="stock:8"]')


CUT = """buttons => buttons.filter((node) => {
    const { left, right } = node.getBoundingClientRect();
    return node.scrollWidth > node.clientWidth || left < 0 || right > innerWidth;
}).map((node) => node.textContent)"""


@in_both_browsers
def test_at_320_px_no_button_is_cut_and_the_editor_explains_itself(player):
    ways = [["#hint"], ["#open-rules"], ["#setup [data-action=close]", "#open-guide"]]
    ways += [["#guide-this"], ["#open-guide", "#guide-new"], ["#edit-piles", "#edit-next"]]
    with player.screen(320, 568):
        for presses in ways:
            player.press(*presses)
            assert player[":is(header, .buttons) button:visible"].evaluate_all(CUT) == []
        for part in ("#question", "#question-note", "#counts", "#picker", "#edit-next"):
            player.sees_whole(part)


@everywhere
def test_the_piles_stay_in_place_on_a_win(player):
    player.open(FOUR_KINGS, "KS-F KH-F KD-F")
    lefts = "piles => piles.map(node => node.getBoundingClientRect().left)"
    before = player[".pile"].evaluate_all(lefts)
    player.type("f")
    player.sees(".banner", "Won!")
    assert player[".pile"].evaluate_all(lefts) == pytest.approx(before)
