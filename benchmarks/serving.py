"""The server or the static site on a free loopback port, and a browser for them."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import Browser, Playwright

_PROGRAMS = {"chromium": ["chromium"], "firefox": ["firefox-esr", "firefox"]}
# Playwright turns off updates and telemetry. These are the other things that Firefox would fetch.
_FIREFOX_PREFERENCES: dict[str, str | float | bool] = {
    "network.captive-portal-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "services.settings.server": "data:,",
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "ui.prefersReducedMotion": 1,
}


@contextmanager
def serving(*options: str) -> Iterator[tuple[str, "subprocess.Popen[str]"]]:
    """Yield the server's address and its process, once it answers."""
    command = [sys.executable, "-m", "solver", "serve", "--port", "0", *options]
    root = Path(__file__).parent.parent
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            address = re.search(r"http://\S+", server.stdout.readline())
            if not address:
                raise RuntimeError("the server did not start")
            yield address[0], server
        finally:
            server.terminate()


class Host(SimpleHTTPRequestHandler):
    """The plainest of static hosts: it has the site under a path, and sends no special header."""

    PATH = "/games/klondike/"

    def translate_path(self, path: str) -> str:
        inside = path.removeprefix(self.PATH) if path.startswith(self.PATH) else "missing"
        return super().translate_path(f"/{inside}")

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hosting(folder: Path | str, host: type[Host] = Host) -> Iterator[str]:
    """Yield the address of an exported site. It ends with a slash."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(host, directory=str(folder))) as server:
        server.handle_error = lambda *_: None  # A browser may hang up at any time.
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{host.PATH}"
        finally:
            server.shutdown()


def browser_path(name: str) -> str | None:
    """The program of `chromium` or `firefox`: from the variable of that name, or on the path."""
    found = (shutil.which(program) for program in _PROGRAMS[name])
    return os.environ.get(name.upper()) or next(filter(None, found), None)


def launch(playwright: Playwright, name: str) -> Browser:
    """Start the system's own browser. A stock Firefox is driven by WebDriver BiDi."""
    path = browser_path(name)
    if name == "chromium":
        return playwright.chromium.launch(executable_path=path)
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_PREFERENCES
    )
