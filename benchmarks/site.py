"""The static site beside the server: the size of a first visit, and the time of the guide's steps.

    python -m benchmarks.site DIR [--browser firefox] [--games N]

DIR is what `klondike export site` wrote. A simulated player first follows the guide through some
games. The page's own code then sends the same calls to a new server and to the site, in turn.
"""

import gzip
import statistics
from pathlib import Path

import click
from playwright.sync_api import Browser, sync_playwright

from benchmarks.serving import Host, hosting, launch, serving
from solver import Rules, deal
from tests.web.browser.app import App, follow_the_guide
from tests.web.browser.player import Player

FIRST = 7_000_001
PATIENCE = 180_000
CLOCK = Path(__file__).parents[1] / "tests" / "web" / "browser" / "clock.js"
TIME = """async ([route, request]) => {
    const { call, search } = await import("./static/js/api.js");
    const started = performance.now();
    await (route === "page/plan" ? search : call)(route, request);
    return performance.now() - started;
}"""


def calls_of_the_guide(browser: Browser, address: str, number: int) -> list[tuple[str, object]]:
    page, calls = browser.new_context(reduced_motion="reduce").new_page(), []
    page.set_default_timeout(PATIENCE)
    page.add_init_script(path=CLOCK)
    page.goto(address)
    player, app = Player(page, touch=False), App(deal(number), Rules())
    player.idle()
    player.press("#open-guide", "#guide-new")
    player.pick(*(run[0] for run in app.game.start.shown))
    page.on("request", lambda request: calls.append(request))
    player.press("#edit-done")
    follow_the_guide(player, app)
    found = [(call.url[call.url.find("page/") :], call.post_data_json) for call in calls]
    page.close()
    return [(route, request) for route, request in found if request]


@click.command(help=__doc__)
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--browser", "name", default="chromium", type=click.Choice(["chromium", "firefox"]))
@click.option("--games", default=2, show_default=True)
def main(folder: Path, name: str, games: int) -> None:
    sent = []

    class CountingHost(Host):
        def copyfile(self, source, outputfile):
            sent.append(Path(source.name))
            super().copyfile(source, outputfile)

    with sync_playwright() as playwright:
        with serving() as (address, _):
            browser = launch(playwright, "chromium")
            numbers = range(FIRST, FIRST + games)
            calls = [call for n in numbers for call in calls_of_the_guide(browser, address, n)]
            browser.close()
        browser = launch(playwright, name)
        with serving() as (address, _), hosting(folder, CountingHost) as site:
            pages = browser.new_page(), browser.new_page()
            for page, home in zip(pages, (address, site), strict=True):
                page.goto(home)
                page.evaluate(TIME, ["page/plan", {"deal": "1", "undo": True}])
            pages[1].evaluate("navigator.serviceWorker.ready.then(() => {})")
            times = [[page.evaluate(TIME, list(call)) for page in pages] for call in calls]

    size = sum(len(gzip.compress(path.read_bytes())) for path in sent) / 1e6
    print(f"A first visit fetched {len(sent)} files: {size:.1f} MB with gzip.")
    print("\n| Call | Count | Server, ms | Site, ms | Ratio | Median ratio |\n" + "|---" * 6 + "|")
    for route in ("page/plan", "page/view", "page/"):
        pairs = [pair for pair, call in zip(times, calls, strict=True) if route in call[0]]
        server, static = map(statistics.mean, zip(*pairs, strict=True))
        median = statistics.median(b / max(a, 1) for a, b in pairs)
        figures = f"{server:.0f} | {static:.0f} | {static / server:.2f} | {median:.2f}"
        print(f"| {route.removeprefix('page/') or 'all'} | {len(pairs)} | {figures} |")


if __name__ == "__main__":
    main()
