"""The guide, and correcting a card."""

from playwright.sync_api import expect

from solver.advice.guide import wording
from solver.formats.families import deal
from solver.formats.reading import parse
from solver.game.drawing import board_text
from solver.game.rules import Rules
from tests.web.browser.app import App, follow_the_guide
from tests.web.browser.player import (
    DEAL,
    STOCK,
    also_on_the_site,
    card,
    chip,
    everywhere,
    in_both_browsers,
)

UNSEEN = board_text(DEAL.observe())
# With one pass and no take-backs, turning the stock twice buries the nine for good.
ENDING = parse("1:\n2:\n3: QS TS | KS\n4:\n5:\n6:\n7:\nstock: 9S JS\nfoundations: KC KD KH 8S")
ENDING_RULES = Rules(draw=1, passes=1, take_back=False)


def test_the_guide_wins_a_whole_game_after_a_losing_move(player):
    real = App(deal(78), Rules(), "2D-2")
    player.press("#open-guide", "#guide-new")
    player.pick(*(run[0] for run in real.game.start.shown))
    player.sees("#question", "Is this your table?")
    player.press("#edit-done", card("2D"))
    assert follow_the_guide(player, real) > 0
    assert real.table.is_won
    player.sees("#guide-text", "You won")


def open_the_ending(player):
    player.open(board_text(ENDING.observe()), "draw 9S draw JS", draw=1, passes=1, take_back="no")
    return App(ENDING, ENDING_RULES, "draw draw")


@everywhere
@also_on_the_site
def test_the_guide_wins_with_an_undo_and_over_a_reload(player):
    real = open_the_ending(player)
    player.press("#open-guide", "#guide-this")
    player.sees("#guide-text", "Undo 1 move")
    player.reload()
    player.press_twice("#guide-done")
    real.game.undo(1)
    player.sees_move(1)
    follow_the_guide(player, real)
    assert real.table.is_won
    player.sees(".banner", "Won!")


def test_without_undo_the_guide_says_that_the_game_is_lost(player):
    real = open_the_ending(player)
    player.press("#open-guide", "#no-undo", "#guide-this")
    assert follow_the_guide(player, real) == 0
    player.sees("#guide-text", "Certainly lost")


def test_the_guide_can_be_asked_again_after_a_failure(player):
    open_the_ending(player)
    player.page.route("**/page/plan", lambda request: request.abort(), times=1)
    player.press("#open-guide", "#guide-this", "#guide-retry")
    player.sees("#guide-text", "Undo 1 move")


@everywhere
def test_a_card_named_wrongly_long_ago_is_swapped_and_nothing_is_lost(player):
    player.open(UNSEEN, "AH-F 9H draw 9S 5C TS TD-3")
    player.pick("9H")
    player.sees("#doubt", "9♥ is already in column 5")
    player.sees("#doubt", "sending a card home")
    player.press("#agree")
    player.pick("KH")
    player.sees_move(3)
    for name, pile in [("KH", 5), ("9H", 2), ("TS", "waste"), ("TD", 3)]:
        player.sees_card(name, pile)


def test_a_forgotten_card_is_asked_for_when_it_next_turns_up(player):
    player.open(UNSEEN, "draw 9H 5C TS draw 2C 3C 4C TD-3")
    player.pick("9H")
    player.press("#agree", "#forget")
    player.sees_card("9H", 2)
    player.press("#undo", "#undo")
    player.sees("#question", "2 below the top")


@in_both_browsers
def test_a_correction_asks_before_it_costs_moves_and_can_be_corrected_back(player):
    player.open(UNSEEN, "TD-3 QH draw 9S 5C TS")
    player.press("#play [data-action=correct]", card("TD"), chip("TH"))
    player.sees_move(2)
    player.sees_card("TH", 3)
    slip = "#play [data-action=correct]", chip("TH"), chip("2C")
    player.press(*slip)
    player.sees("#doubt", "last 2 moves cannot have been made")
    player.press("#disagree")
    player.sees_move(2)
    player.press(*slip, "#agree")
    player.sees_move(0)
    player.reload()
    player.press("#play [data-action=correct]", chip("2C"), chip("TH"))
    player.sees_move(2)
    player.sees_card("TH", 3)


def test_step_back_takes_back_a_correction(player):
    player.open(UNSEEN, "TD-3 QH draw 9S 5C TS")
    player.press("#open-guide", "#guide-this", "#guide [data-action=correct]")
    player.press(chip("TD"), chip("2C"), "#agree", STOCK, "#guide-back", "#guide-back")
    player.sees_move(2)
    player.sees_card("TD", 3)


@in_both_browsers
def test_step_back_takes_back_a_whole_step_even_an_undo(player):
    player.open(78, "2D-2 draw draw draw")
    player.press("#open-guide", "#guide-this")
    player.sees("#guide-text", "Undo")
    words = player["#guide-text"].inner_text()
    player.press("#guide-done", "#guide-done")
    player.reload()
    player.press("#guide-back", "#guide-back")
    assert player["#guide-text"].inner_text() == words
    player.press("#guide-leave")
    player.sees_move(4)


@in_both_browsers
def test_enter_pressed_twice_confirms_one_step(player):
    player.press("#open-guide", "#guide-this")
    player.aim("#guide-done")
    player["#guide-done"].focus()
    player.key("Enter")
    expect(player["#caption"]).not_to_contain_text("move 0")
    after_one = player["#caption"].inner_text()
    player.idle()
    player.let_pass(200)
    player.key("Enter")
    player.sees("#notice", "This is a new step")
    expect(player["#caption"]).to_have_text(after_one)


@in_both_browsers
def test_a_game_entered_under_way_is_lost_only_from_there(player):
    lost = ENDING.play("draw", rules=ENDING_RULES).play("draw")
    player.open(board_text(lost))
    player.press("#open-guide", "#guide-this")
    player.sees("#guide-text h2", "Lost from where it was entered")
    player.sees("#guide-text", "restart")
    player.sees_whole("#guide-next")


@in_both_browsers
def test_the_guide_asks_about_the_app_and_remembers(player):
    player.press("#open-guide")
    player.sees("#auto-home-question", wording.AUTO_HOME_QUESTION)
    player.sees("#auto-home-advice", "switch that off")
    player.press("#no-auto-home", "#no-undo")
    expect(player["#auto-home-advice"]).to_be_hidden()
    player.press("#guide-this", "#guide-leave")
    player.reload()
    player.press("#open-guide")
    expect(player["#no-undo"]).to_be_checked()
    expect(player["#no-auto-home"]).to_be_checked()
