"""The routes in a browser's Web Worker, where the static site runs this package under Pyodide."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from solver.game.errors import KlondikeError
from solver.search.limits import watched_by
from solver.web.capacity import Capacity
from solver.web.routes import TABLE_ROUTES, read_json, search_routes
from solver.web.settings import DEFAULT_SETTINGS


class _Stopped(Exception):
    """Unwinds a search that the page no longer waits for."""


class _OneAtATime(Capacity):
    """A worker answers one request after another, so a hard deal keeps no other from its place."""

    def solving(self) -> AbstractContextManager[Callable[[], None]]:  # type: ignore[override]
        return nullcontext(lambda: None)


class Worker:
    """Answers as the server does with its default settings. Searching needs NumPy."""

    def __init__(self, searches: bool) -> None:
        limits = DEFAULT_SETTINGS.limits
        self._routes = TABLE_ROUTES | (search_routes(limits, _OneAtATime()) if searches else {})

    def answer(self, route: str, body: str, is_stopped: Callable[[], bool]) -> str:
        """The response as JSON text. A refusal is an object with one field, `error`."""

        def check() -> None:
            if is_stopped():
                raise _Stopped

        try:
            with watched_by(check):
                check()
                return json.dumps(self._routes[f"/{route}"](read_json(body)))
        except KlondikeError as error:
            return json.dumps({"error": str(error)})
        except MemoryError:
            return json.dumps({"error": "this browser has too little memory for that search"})
        except ModuleNotFoundError as error:
            if error.name != "numpy":
                raise
            return json.dumps({"needsSolver": True})  # Some programs' deals are dealt by a kernel.
        except _Stopped:
            return json.dumps({"error": "the search was stopped"})
