"""Runs `klondike serve` on a free loopback port, and a browser for it, for benchmarks and tests."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
