"""The routes over HTTP, and how a refusal is worded."""

from functools import partial
from pathlib import PurePath

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import ClientDisconnected, HTTPException, RequestEntityTooLarge

from solver.game.errors import KlondikeError
from solver.search.limits import watched_by
from solver.web.capacity import BusyError, Capacity
from solver.web.guard import protect
from solver.web.reading import Json
from solver.web.routes import TABLE_ROUTES, Answer, read_json, search_routes
from solver.web.settings import MAX_BODY, Settings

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
    protect(app, settings)
    _refuse_in_json(app)

    @app.get("/")
    @app.get("/static/<path:name>")
    def static_file(name: str = "index.html") -> Response:
        return send_from_directory("static", name, mimetype=_MEDIA_TYPES.get(PurePath(name).suffix))

    for route, answer in (TABLE_ROUTES | search_routes(settings.limits, capacity)).items():
        app.add_url_rule(route, route, partial(_answer, answer), methods=["POST"])
    return app


def _answer(answer: Answer) -> Json:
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
        return read_json(request.get_data())
    except RequestEntityTooLarge:
        abort(413, f"the request is larger than the limit of {MAX_BODY >> 10} KB")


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
