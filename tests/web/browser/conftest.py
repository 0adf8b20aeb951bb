"""Real browsers on the real server.

Each test runs in Chromium on a phone. At least one for each kind of fault is marked to run
`in_both_browsers`, or `everywhere`: in both on both screens. With `EVERY_SETUP` set, all run so.

If `KLONDIKE_SITE` names a folder that `klondike export site` wrote, the tests that are marked
`also_on_the_site` run on that instead, in both browsers.
"""

import os
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import browser_path, hosting, launch
from tests.web.browser.player import Player

SCREENS = {"phone": {"width": 390, "height": 720}, "desktop": {"width": 1280, "height": 800}}
SETUPS = ["chromium-phone", "firefox-phone", "chromium-desktop", "firefox-desktop"]
SITE = os.environ.get("KLONDIKE_SITE")
PATIENCE = 180_000 if SITE else 60_000


def pytest_generate_tests(metafunc):
    if "setup" in metafunc.fixturenames:
        count = None if os.environ.get("EVERY_SETUP") else getattr(metafunc.function, "setups", 1)
        metafunc.parametrize("setup", SETUPS[: 2 if SITE else count])


def pytest_collection_modifyitems(config, items):
    if SITE:
        ours = [item for item in items if Path(__file__).parent in item.path.parents]
        left_out = [item for item in ours if not hasattr(item.function, "on_the_site")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="package")
def home(request):
    """The page's address."""
    with hosting(SITE) if SITE else nullcontext(request.getfixturevalue("address")) as at:
        yield at


@pytest.fixture(scope="package")
def player_for(home):
    """One tab for each setup, since opening one costs more than most tests."""
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:

        @cache
        def browser(name):
            if not browser_path(name):
                give_up = pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip
                give_up(f"no {name}: install it, or give its path in {name.upper()}")
            return launch(playwright, name)

        @cache
        def open_tab(setup):
            name, screen = setup.split("-")
            touch = setup == "chromium-phone"  # Firefox has no touch screen to offer.
            context = browser(name).new_context(
                base_url=home,
                viewport=SCREENS[screen],
                is_mobile=touch,
                has_touch=touch,
                reduced_motion="reduce",
            )
            context.set_default_timeout(PATIENCE)
            context.add_init_script(path=Path(__file__).with_name("clock.js"))
            return Player(context.new_page(), touch=touch)

        yield open_tab


@pytest.fixture
def player(player_for, home, setup):
    """A player at deal 1. The test fails on a script error, or a request to anywhere else."""
    player = player_for(setup)
    page, errors, requests = player.page, [], []
    listeners = {"pageerror": lambda e: errors.append(e), "request": lambda r: requests.append(r)}
    for event, listener in listeners.items():
        page.on(event, listener)
    page.bring_to_front()  # In a window without the focus, Firefox lets no key press a button.
    page.goto("./#v=2&deal=1")
    player.sees("#caption", "Deal 1 ")
    yield player
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.unroute_all(behavior="ignoreErrors")
    page.goto("static/icon.svg")
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    assert errors == []
    assert [sent.url for sent in requests if not sent.url.startswith((home, "blob:"))] == []
