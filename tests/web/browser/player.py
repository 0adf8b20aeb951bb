"""A player at the page: what they do, and what they expect to see."""

import re
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect

from solver.formats.families import deal

DEAL = deal(1)
FACE_UP = [str(run[0]) for run in DEAL.shown]
FOUR_KINGS = "1: KS\n2: KC | KH\n3:\n4:\n5:\n6:\n7:\nwaste: KD\nfoundations: QC QD QH QS"
STOCK = '[data-place^="stock:"]:enabled'
A_GLANCE = 500  # Milliseconds after which input is not the second half of a double press.


def everywhere(test):
    """Run a test in both browsers on both screens."""
    test.setups = 4
    return test


def in_both_browsers(test):
    test.setups = 2
    return test


def also_on_the_site(test):
    """One of the main tests, which the static site must pass too."""
    test.on_the_site = True
    return test


def card(name):
    return f'#table [data-card="{name}"]'


def chip(name):
    return f'#picker [value="{name}"]'


class Player:
    def __init__(self, page, *, touch):
        self.page = page
        self.touch = touch

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def idle(self):
        self.page.evaluate("idle()")

    def let_pass(self, milliseconds):
        self.page.evaluate("time => advance(time)", milliseconds)

    def aim(self, selector):
        """Look, then find a point of a control that a finger can reach without scrolling."""
        expect(self[selector].and_(self[":enabled:visible"])).to_have_count(1)
        point = self[selector].evaluate(
            """async (node, glance) => {
                await idle();
                advance(glance);
                if (node.closest("#table, .text")) node.scrollIntoView({ block: "nearest" });
                const { x, y, width, height } = node.getBoundingClientRect();
                const point = [x + width / 2, y + Math.min(height / 2, 8)];
                return node.contains(document.elementFromPoint(...point)) && point;
            }""",
            A_GLANCE,
        )
        assert point, f"{selector} is covered, or off the screen"
        return point

    def tap_at(self, point):
        (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*point)

    def press(self, *selectors):
        for selector in selectors:
            self.tap_at(self.aim(selector))
            self.idle()

    def press_twice(self, selector):
        """The second tap comes at once, but after the page has changed."""
        point = self.aim(selector)
        for _ in range(2):
            self.tap_at(point)
            self.idle()

    def pick(self, *cards):
        self.press(*map(chip, cards))

    def count(self, number):
        self.press(f'#counts [value="{number}"]')

    def type(self, keys):
        self.let_pass(A_GLANCE)
        self.page.keyboard.type(keys)
        self.idle()

    def key(self, key):
        self.page.keyboard.press(key)
        self.idle()

    def follow_link(self, fragment):
        self.page.evaluate(
            """fragment => new Promise((done) => {
                addEventListener("hashchange", () => idle().then(done), { once: true });
                location.hash = fragment;
            })""",
            fragment,
        )

    def open(self, deal, moves="", **rules):
        self.follow_link(urlencode({"v": 2, "deal": deal, "moves": moves, **rules}))
        expect(self["#notice.error:visible"]).to_have_count(0)

    def reload(self):
        self.page.reload()
        self.idle()

    def restart_with(self, storage):
        """Open the page in a browser that has kept this, and nothing else."""
        self.page.goto("static/icon.svg")
        self.page.evaluate(
            "kept => { sessionStorage.clear(); localStorage.clear(); "
            "Object.assign(localStorage, kept); }",
            storage,
        )
        self.page.goto("./")
        self.idle()

    def paste(self, text):
        self.press("#open-new")
        self["#deal-text"].fill(text)
        self.press("#deal")

    def fill_rules(self, **texts):
        self["#more-rules"].evaluate("node => { node.open = true; }")
        for name, text in texts.items():
            field = self[f"#rules [name={name}]"]
            is_choice = field.evaluate("node => node.tagName") == "SELECT"
            field.select_option(label=text) if is_choice else field.fill(text)

    def set_rules(self, **texts):
        self.press("#open-rules")
        self.fill_rules(**texts)
        self.press("#restart")

    def tap_in(self, cards):
        self.press("#open-new", "#tap")
        self.type("".join(map(str, cards)))

    def earlier_games(self):
        self.press("#open-new")
        self["#earlier-games"].evaluate("node => { node.open = true; }")
        return self["#earlier .earlier"]

    def shared(self, what):
        self.press("#open-share")
        value = self[f"#share-{what}"].input_value()
        self.press("#share [data-action=close]")
        return value

    def places(self):
        """The place of each card that shows its face."""
        return self["#table [data-card]"].evaluate_all(
            "cards => Object.fromEntries(cards.map(({ dataset }) => [dataset.card, dataset.place]))"
        )

    def sees(self, selector, text):
        expect(self[selector]).to_contain_text(text)
        expect(self[selector]).to_be_in_viewport()

    def sees_whole(self, selector):
        expect(self[selector]).to_be_in_viewport(ratio=0.99)

    def sees_card(self, name, pile):
        expect(self[card(name)]).to_have_attribute("data-place", re.compile(f"^{pile}:"))

    def sees_move(self, number):
        self.sees("#caption", re.compile(f"move {number}$"))

    @contextmanager
    def slow_server(self, route="page/view"):
        """Requests get no answer until the block ends."""
        held = []
        is_slow = True
        self.page.route(
            f"**/{route}", lambda call: held.append(call) if is_slow else call.continue_()
        )
        yield
        is_slow = False
        for call in held:
            call.continue_()
        self.idle()
        self.page.unroute(f"**/{route}")

    @contextmanager
    def dead_server(self):
        self.page.route("**/page/*", lambda request: request.abort())
        yield
        self.page.unroute("**/page/*")

    @contextmanager
    def screen(self, width, height):
        usual = self.page.viewport_size
        self.page.set_viewport_size({"width": width, "height": height})
        try:
            yield
        finally:
            self.page.set_viewport_size(usual)
