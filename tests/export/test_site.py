"""The static site in real browsers. `KLONDIKE_SITE` may name one that is already exported."""

import gzip
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.serving import Host, browser_path, hosting, launch
from solver.export.site import export_site
from solver.formats.families import deal
from solver.game.drawing import board_text
from solver.game.rules import Rules
from solver.web.worker import Worker
from tests.web.browser.app import App, follow_the_guide
from tests.web.browser.player import Player

PATIENCE = 180_000
CLOCK = Path(__file__).parents[1] / "web" / "browser" / "clock.js"
UNSEEN = board_text(deal(5).observe())
# Between them they run every kind of search, where addresses and NumPy's own integers have 32 bits.
REQUESTS = [
    ("page/view", {"deal": "solvitaire:7"}),
    ("api/solve", {"deal": "42"}),
    ("api/solve", {"deal": "solvitaire:7", "rules": {"draw": 1, "passes": 3}}),
    ("api/solve", {"deal": "9", "rules": {"spaces": "any", "build": "same-suit"}}),
    ("api/solve", {"deal": "1", "rules": {"passes": 1}, "best": True, "explain": True}),
    ("api/solve", {"deal": "14", "explain": True}),
    ("api/solve", {"deal": "no such deal"}),
    # Advice would stop after a few seconds by default, and so differ on a slow machine.
    ("api/hint", {"deal": UNSEEN, "timeout": 60}),
    ("api/hint", {"deal": UNSEEN, "undo": True, "timeout": 60}),
    ("api/review", {"deal": "78", "moves": ["2D-2"], "timeout": 60}),
]
HARD = {"deal": "5", "rules": {"draw": 1, "clock": 216}}  # Over a million nodes.
# Keeps every report of progress.
WATCH = """
window.api = import("./static/js/api.js");
window.reports = [];
api.then(({ onLoading }) => onLoading((report) => reports.push(report)));
"""
ASK = """async ([route, request]) => {
    const { call, search } = await api;
    const ask = route === "page/view" ? call : search;
    return ask(route, request).catch(({ message }) => ({ error: message }));
}"""
STOP = """async (request) => {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 150);
    return (await api).search("api/solve", request, stop.signal).catch(({ name }) => name);
}"""
MANIFEST = "async () => (await fetch(document.querySelector('[rel=manifest]').href)).json()"
# Keeps what the workers answer, even when the page no longer listens.
OVERHEAR = """
window.overheard = [];
window.Worker = class extends Worker {
    constructor(...settings) {
        super(...settings);
        this.addEventListener("message", ({ data }) => overheard.push(data.answer));
    }
};
"""


def require(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("REQUIRE_BROWSERS") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if exported := os.environ.get("KLONDIKE_SITE"):
        return Path(exported)
    require(importlib.util.find_spec("ziglang") and shutil.which("npm"), "the extra [web] and npm")
    export_site(folder := tmp_path_factory.mktemp("site"))
    return folder


@contextmanager
def tab(name):
    require(browser_path(name), name)
    with sync_playwright() as playwright:
        context = launch(playwright, name).new_context(reduced_motion="reduce")
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


def visit(page, address):
    page.goto(f"{address}#v=2&deal=1")
    page.evaluate(f"() => {{ {WATCH} }}")


def without_times(answer):
    return {name: value for name, value in answer.items() if name != "seconds"}


def test_the_table_needs_no_numpy():
    code = (
        "import sys; sys.modules['numpy'] = None; from solver.web.worker import Worker;"
        "print(Worker(False).answer('page/view', '{\"deal\": \"42\"}', bool))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "error" not in json.loads(done.stdout)


def test_the_table_comes_first_and_then_the_servers_own_answers(site):
    is_let_through = Event()

    class SlowHost(Host):
        def do_GET(self):
            if self.path.endswith("search.zip") and not is_let_through.wait(PATIENCE / 1000):
                return
            super().do_GET()

    with hosting(site, SlowHost) as address, tab("chromium") as page:
        requests = []
        page.context.on("request", lambda request: requests.append(request.url))
        visit(page, address)
        page.locator('[data-place^="stock:"]:enabled').click()
        page.locator('#table [data-place^="waste:"]').first.wait_for()
        assert page.evaluate("reports.at(-1).text") == "Loading the solver…"
        is_let_through.set()

        native = Worker(searches=True)
        for route, request in REQUESTS:
            expected = json.loads(native.answer(route, json.dumps(request), bool))
            assert ("error" in expected) == (request["deal"] == "no such deal"), expected
            assert without_times(page.evaluate(ASK, [route, request])) == without_times(expected)

        fractions = page.evaluate(
            "reports.filter((report) => report?.text.includes('solver')).map((r) => r.fraction)"
        )
        assert fractions == sorted(fractions)
        assert 0.85 < fractions[-1] <= 1
        assert [url for url in requests if not url.startswith((address, "blob:"))] == []


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_long_search_is_stopped_and_the_next_is_answered(site, browser):
    with hosting(site) as address, tab(browser) as page:
        page.add_init_script(OVERHEAR)
        visit(page, address)
        easy = ["api/solve", {"deal": "42", "verdict_only": True}]
        assert page.evaluate(ASK, easy)["verdict"] == "winnable"
        assert page.evaluate(STOP, HARD) == "AbortError"
        assert page.evaluate(ASK, easy)["verdict"] == "winnable"
        assert '{"error": "the search was stopped"}' in page.evaluate("overheard")


def test_a_failed_download_is_reported_and_tried_again(site):
    is_mended = Event()

    class BrokenHost(Host):
        def do_GET(self):
            is_lost = self.path.endswith(".wasm") and not is_mended.is_set()
            return self.send_error(503) if is_lost else super().do_GET()

    with hosting(site, BrokenHost) as address, tab("chromium") as page:
        visit(page, address)
        request = ["page/view", {"deal": "42"}]
        assert "pyodide.asm.wasm gave status 503" in page.evaluate(ASK, request)["error"]
        is_mended.set()
        assert "error" not in page.evaluate(ASK, request)


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_after_a_visit_of_under_15_mb_the_guide_wins_with_the_network_off(site, browser):
    sent = []

    class ForgettableHost(Host):
        def copyfile(self, source, outputfile):
            sent.append(Path(source.name))
            super().copyfile(source, outputfile)

        def end_headers(self):  # So that only the service worker can have kept anything.
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

    with tab(browser) as page:
        page.add_init_script(path=CLOCK)
        with hosting(site, ForgettableHost) as address:
            visit(page, address)
            page.evaluate("navigator.serviceWorker.ready.then(() => {})")
            manifest = page.evaluate(MANIFEST)
        assert sum(len(gzip.compress(path.read_bytes(), 5)) for path in sent) < 15e6
        assert (manifest["display"], manifest["start_url"]) == ("standalone", "./")

        page.goto(f"{address}index.html?from=home-screen")
        page.locator('[data-place^="stock:"]:enabled').wait_for()
        player, app = Player(page, touch=False), App(deal(1), Rules())
        player.idle()
        player.press("#open-guide", "#guide-new")
        player.pick(*(run[0] for run in app.game.start.shown))
        player.press("#edit-done")
        follow_the_guide(player, app)
        assert app.table.is_won
        player.sees("#guide-text", "You won")
