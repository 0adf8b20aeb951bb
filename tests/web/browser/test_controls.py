"""Each control does what it says."""

from playwright.sync_api import expect

from tests.web.browser.player import STOCK, card, in_both_browsers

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


@in_both_browsers
def test_a_column_with_no_move_does_not_lend_its_key_to_another(player):
    player.open(42)
    player.type("3f")
    player.sees("#notice", "No card of column 3 can go to a foundation")
    player.sees_move(0)
    player.type("f")
    player.sees_card("AH", "H")


def test_a_columns_key_and_then_f_send_that_columns_card_home(player):
    player.open(TWO_FOURS)
    player.type("5f")
    player.sees_card("4D", "D")
    player.sees_card("4H", 2)
    player.type("53")
    player.sees("#notice", "No card of column 5 can go to column 3")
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
    player.sees("#notice", "10♦ does not fit on K♠ in column 1")
    player.press(card("KS"))
    player.sees("#notice", "K♠ has no move")
    drag(player, "TD", "JC", aside=0.35)
    player.sees_card("TD", 3)


@in_both_browsers
def test_a_tap_that_slides_is_a_tap(player):
    for made, selector in enumerate([card("AH"), STOCK], 1):
        x, y = player.aim(selector)
        player.page.mouse.move(x, y)
        player.page.mouse.down()
        player.page.mouse.move(x + 6, y + 9, steps=2)
        player.page.mouse.up()
        player.idle()
        player.sees_move(made)


def test_so_is_a_finger_that_slides(player):
    screen = player.page.context.new_cdp_session(player.page)
    for made, (selector, slide) in enumerate([(card("AH"), 10), (STOCK, 3), (STOCK, 18)], 1):
        x, y = player.aim(selector)
        for kind, ys in [("touchStart", [y]), ("touchMove", [y + slide]), ("touchEnd", [])]:
            points = [{"x": x, "y": at} for at in ys]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        player.sees_move(made)
    player.press(STOCK)
    player.sees_move(4)


@in_both_browsers
def test_what_is_typed_is_read_or_refused_in_plain_words(player):
    player.paste("Deal 42")
    player.sees("#caption", "Deal 42 ")
    player.set_rules(clock="5 min")
    player.sees("#clock", "150 moves left")
    player.paste("x" * 300_000)
    player.sees("#notice", "too long to be a deal")
    player["#deal-text"].fill("TH TH")
    player.press("#deal")
    player.sees("#notice", "10♥ appears twice")


def test_a_search_can_be_stopped(player):
    with player.slow_server("api/hint"):
        player.press("#hint")
        player.sees("#dismiss", "Stop")
        with player.page.expect_event("requestfailed", lambda sent: "hint" in sent.url):
            player.press("#dismiss")
    expect(player["#answer"]).to_be_empty()
    with player.slow_server("page/plan"):
        player.press("#open-guide", "#guide-this", "[data-action=guide-stop]")
    player.press("#guide-retry")
    expect(player["#guide-done"]).to_be_enabled()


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
