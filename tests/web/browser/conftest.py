"""Real browsers on the real server.

Each test runs in Chromium on a phone. Those marked `everywhere`, at least one for each kind of
fault, run in both browsers on both screens; with `EVERY_SETUP` set, all do.
"""

import os
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import browser_path, launch
from tests.web.browser.player import Player

SCREENS = {"phone": {"width": 375, "height": 667}, "desktop": {"width": 1280, "height": 800}}
SETUPS = ["chromium-phone", "chromium-desktop", "firefox-phone", "firefox-desktop"]
PATIENCE = 60_000


def pytest_generate_tests(metafunc):
    if "setup" in metafunc.fixturenames:
        everywhere = hasattr(metafunc.function, "everywhere") or os.environ.get("EVERY_SETUP")
        metafunc.parametrize("setup", SETUPS if everywhere else SETUPS[:1])


@pytest.fixture(scope="package")
def player_for(address):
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
                base_url=address,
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
def player(player_for, address, setup):
    """A player at deal 1. The test fails on a script error, or a request to anywhere else."""
    player = player_for(setup)
    page, errors, requests = player.page, [], []
    listeners = {"pageerror": lambda e: errors.append(e), "request": lambda r: requests.append(r)}
    for event, listener in listeners.items():
        page.on(event, listener)
    page.goto("/#v=2&deal=1")
    player.sees("#caption", "Deal 1 ")
    yield player
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.unroute_all(behavior="ignoreErrors")
    page.goto("/static/icon.svg")
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    assert errors == []
    assert [sent.url for sent in requests if not sent.url.startswith(address)] == []
