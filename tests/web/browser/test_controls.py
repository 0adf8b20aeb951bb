"""Each control does what it says."""

from playwright.sync_api import expect

from tests.web.browser.player import FACE_UP, card, everywhere

# Both fours can go home. The run that one of them ends can move, too.
TWO_FOURS = """1: 7S
2: | 4H
3: | 6S
4:
5: | 5S 4D
6:
7: ?? ?? ?? ?? ?? ?? | 6H
stock: 20
foundations: 3D 3H KC AS"""


@everywhere
def test_cards_for_the_waste_go_to_the_waste(player):
    player.tap_in([*FACE_UP[:3], "8H", *FACE_UP[4:]])
    player.press('[data-place="waste:-1"]')
    player.pick("7H", "KD", "2S")
    waste = {name: at for name, at in player.places().items() if at.startswith("waste")}
    assert waste == {"7H": "waste:0", "KD": "waste:1", "2S": "waste:2"}


def test_a_columns_key_and_then_f_send_that_columns_card_home(player):
    player.open(TWO_FOURS)
    player.type("5f")
    player.sees_card("4D", "D")
    player.sees_card("4H", 2)
    player.type("53")
    player.sees("#notice", "5♠ cannot go to column 3")
    player.type("55")
    player.sees_card("5S", 7)


def test_the_keyboard_reaches_cards_and_moves_and_keeps_its_place(player):
    player.key("ArrowRight")
    player.key("Enter")
    player.sees_card("TS", "waste")
    player.press("#hint")
    player.sees("#offer", "Play it")
    player["#offer"].focus()
    player.key("Enter")
    expect(player["#hint"]).to_be_focused()
    player.press("#solve")
    player["#step"].focus()
    expect(player["#line [aria-current] button"]).to_have_attribute("tabindex", "0")
    player["#line [aria-current] button"].focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        player.key(key)
    expect(player["#line .done"]).to_have_count(2)


def drag(player, name, target, *, aside):
    """Hold a card by its right edge, and drop it `aside` card widths right of the target."""
    player.aim(card(name))
    start, end = (player[card(each)].bounding_box() for each in (name, target))
    mouse = player.page.mouse
    mouse.move(start["x"] + start["width"] * 0.95, start["y"] + 10)
    mouse.down()
    mouse.move(end["x"] + end["width"] * (0.95 + aside), end["y"] + 20, steps=2)
    mouse.up()
    player.idle()


def test_a_drop_counts_by_the_card_and_a_refusal_says_why(player):
    drag(player, "TD", "KS", aside=0)
    player.sees("#notice", "TD does not fit on KS in column 1")
    player.press(card("KS"))
    player.sees("#notice", "K♠ has no move")
    drag(player, "TD", "JC", aside=0.35)
    player.sees_card("TD", 3)


def test_the_shared_text_can_be_copied_and_pasted(player):
    text = player.shared("text")
    player.press("#open-share", "#copy-text")
    player.sees("#notice", "Copied")
    player.key("Escape")
    player.press("#open-new")
    player.key("ControlOrMeta+v")
    expect(player["#deal-text"]).to_have_value(text)
    player["#deal-text"].fill("KS TD JC 7H AH KC TC 2D 3D")
    player.press("#deal")
    player.sees("#notice", "found 9 cards")
    expect(player["#notice"]).not_to_contain_text("klondike")
