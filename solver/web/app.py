"""The routes, and how a refusal is worded."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import ClientDisconnected, HTTPException, RequestEntityTooLarge

from solver.game.errors import KlondikeError
from solver.search.limits import watched_by
from solver.web.answers import Answers
from solver.web.capacity import BusyError, Capacity
from solver.web.guard import protect
from solver.web.page import form_of, view_of
from solver.web.reading import InvalidRequestError, Json
from solver.web.settings import MAX_BODY, Settings

_MAX_DIGITS = 30
# Not the system's own table, which on Windows may call a script plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(settings: Settings, capacity: Capacity) -> Flask:
    """The WSGI application. `/api/` is public; every other route belongs to the page."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY
    answers = Answers(settings.limits, capacity)
    protect(app, settings)
    _refuse_in_json(app)

    @app.get("/")
    def page() -> Response:
        return _static_file("index.html")

    @app.get("/static/<path:name>")
    def static_file(name: str) -> Response:
        return _static_file(name)

    routes = {
        "/api/solve": answers.solve,
        "/api/hint": answers.hint,
        "/api/review": answers.review,
        "/page/plan": answers.plan,
        "/page/rules": form_of,
        "/page/view": view_of,
    }
    for route, answer in routes.items():
        app.add_url_rule(route, route, partial(_answer, answer), methods=["POST"])
    return app


def _static_file(name: str) -> Response:
    return send_from_directory("static", name, mimetype=_MEDIA_TYPES.get(PurePath(name).suffix))


def _answer(answer: Callable[[object], Json]) -> Json:
    with watched_by(_check_client):
        return answer(_body())


def _check_client() -> None:
    """Stop the search of a client that has hung up, so that its place is free."""
    if request.environ.get("waitress.client_disconnected", bool)():
        raise ClientDisconnected


def _body() -> object:
    if not request.is_json:
        abort(415, "send JSON, with the header Content-Type: application/json")
    try:
        return json.loads(request.get_data(), parse_int=_integer, parse_float=_real)
    except RequestEntityTooLarge:
        abort(413, f"the request is larger than the limit of {MAX_BODY >> 10} KB")
    except RecursionError:
        raise InvalidRequestError("the request's JSON is nested too deeply") from None
    except ValueError as error:
        raise InvalidRequestError(f"the request is not JSON: {error}") from None


def _integer(digits: str) -> int | float:
    """An integer too long for any deal number is read as JavaScript would, as a float."""
    return int(digits) if len(digits) <= _MAX_DIGITS else float(digits)


def _real(digits: str) -> int | float:
    """Some game engines write every number with a point: `3.0` is a whole number."""
    number = float(digits)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _refuse_in_json(app: Flask) -> None:
    @app.errorhandler(KlondikeError)
    def bad_input(error: KlondikeError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 400

    @app.errorhandler(BusyError)
    def busy(error: BusyError) -> tuple[Response, int, dict[str, str]]:
        return jsonify(error=str(error)), 503, {"Retry-After": "1"}

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Response, int, list[tuple[str, str]]]:
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return jsonify(error=error.description), error.code or 500, headers
