"""The guide, and correcting a card."""

import re

from playwright.sync_api import expect

from solver.advice.real_game import GameRecord
from solver.formats.families import deal
from solver.formats.reading import parse
from solver.game.drawing import board_text
from solver.game.moves import Move
from solver.game.rules import Rules
from tests.web.browser.player import DEAL, STOCK, card, chip, everywhere

UNSEEN = board_text(DEAL.observe())
# With one pass and no take-backs, turning the stock twice buries the nine for good.
ENDING = parse("1:\n2:\n3: QS TS | KS\n4:\n5:\n6:\n7:\nstock: 9S JS\nfoundations: KC KD KH 8S")
ENDING_RULES = Rules(draw=1, passes=1, take_back=False)
SCREEN = """async () => {
    await idle();
    while (document.querySelector("#guide:not([hidden]) .waiting")) await idle();
    const marked = document.querySelector("#table .marked")?.dataset.place;
    const text = document.querySelector("#guide-text .advice")?.textContent ?? "";
    return [document.getElementById("panel").dataset.mode, text, marked];
}"""


def follow_the_guide(player, real):
    """Do in a `real` game what the page says in words, until it ends. Counts the undos."""
    undos = 0
    while True:
        mode, text, marked = player.page.evaluate(SCREEN)
        if mode == "ask":
            pile, index = marked.split(":")
            table = real.table
            turned = table.waste[int(index)] if pile == "waste" else table.shown[int(pile) - 1][0]
            player.type(str(turned))
            continue
        if undo := re.search(r"Undo (\d+) moves?, until the table looks like this", text):
            real.undo(int(undo[1]))
            undos += 1
            piles = [at.split(":")[0] for at in player.places().values()]
            home = {suit: min(height, 2) for suit, height in real.table.home.items()}
            assert {suit: piles.count(suit) for suit in home} == home
            assert [piles.count(column) for column in "1234567"] == list(map(len, real.table.shown))
        elif moves := moves_in(text):
            for move in moves:
                real.play(move)
        else:
            return undos
        player.type("n")


def moves_in(text):
    if moved := re.search(r"Move (\w+\S) .*?(its foundation|(?:in|empty) column (\d))\.", text):
        return [Move.parse(f"{moved[1]}-{moved[3] or 'F'}")]
    moves = []
    for what, times in re.findall(r"urn the (stock|waste over)(?: (twice|\d+))?", text):
        count = int(times.replace("twice", "2") or 1)
        moves += ["draw" if what == "stock" else "recycle"] * count
    return moves


def test_the_guide_wins_a_whole_game_after_a_losing_move(player):
    real = GameRecord(deal(78), Rules(), "2D-2")
    player.press("#open-guide", "#guide-new")
    player.pick(*(run[0] for run in real.start.shown))
    player.sees("#question", "Is this your table?")
    player.press("#edit-done", card("2D"))
    assert follow_the_guide(player, real) > 0
    assert real.table.is_won
    player.sees("#guide-text", "You won")


def open_the_ending(player):
    player.open(board_text(ENDING.observe()), "draw 9S draw JS", draw=1, passes=1, take_back="no")
    return GameRecord(ENDING, ENDING_RULES, "draw draw")


@everywhere
def test_the_guide_wins_with_an_undo_and_over_a_reload(player):
    real = open_the_ending(player)
    player.press("#open-guide", "#guide-this")
    player.sees("#guide-text", "Undo 1 move")
    player.reload()
    player.press_twice("#guide-done")
    real.undo(1)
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
    player.sees("#clash", "9♥ is already in column 5")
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
    player.sees("#question", "2 below the waste's top")


def test_any_card_can_be_corrected(player):
    player.open(UNSEEN, "TD-3 QH draw 9S 5C TS")
    player.press("#play [data-action=correct]", card("TD"))
    player.pick("TH")
    player.sees_move(2)
    player.sees_card("TH", 3)
    player.press("#play [data-action=correct]", chip("TH"), chip("2C"))
    player.sees("#notice", "last 2 moves cannot be made")
    player.press(STOCK)
    player.sees_card("TS", "waste")
    expect(player.earlier_games().first).to_contain_text("2 moves")


def test_the_editor_offers_the_swap_too(player):
    player.tap_in(["9H", "TD"])
    player.pick("9H")
    player.sees("#clash", "9♥ is already in column 1")
    player.press("#swap")
    player.sees_card("9H", 3)
    player.sees("#question", "Column 1")
