"""A test client, a real server on loopback, and a real browser."""

import os
import shutil
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import serving
from solver.web.app import create_app
from solver.web.capacity import Capacity
from solver.web.settings import Settings

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture
def capacity():
    return Capacity()


@pytest.fixture
def client(capacity):
    return create_app(Settings(), capacity).test_client()


@pytest.fixture(scope="session")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not path:
        pytest.skip("no browser: install Chromium, or give its path in CHROMIUM")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def screen():
    return "desktop"


@pytest.fixture(scope="module")
def tab_for(browser, address):
    """One tab for each screen, since opening one costs more than most tests."""

    @cache
    def open_tab(screen):
        options = {"base_url": address, "reduced_motion": "reduce", **SCREENS[screen]}
        return browser.new_context(**options).new_page()

    return open_tab


@pytest.fixture
def page(tab_for, address, screen):
    """A page on deal 1. The test fails on a script error, or a request to anywhere else."""
    page = tab_for(screen)
    errors, requests = [], []
    listeners = {"pageerror": lambda e: errors.append(e), "request": lambda r: requests.append(r)}
    for event, listener in listeners.items():
        page.on(event, listener)
    page.goto("/#v=1&deal=1")
    expect(page.locator("#caption")).to_contain_text("Deal 1 ")
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    page.goto("/static/icon.svg")
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    page.emulate_media(reduced_motion="reduce")
    assert errors == []
    assert [sent.url for sent in requests if not sent.url.startswith(address)] == []
