"""Keeps other sites away from the server, and the page away from other sites.

Any page that the player has open can send requests to loopback. Its `Origin` gives it away; or,
if it has pointed its own name at this machine, its `Host` does.
"""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from solver.game.errors import InvalidOptionError
from solver.web.settings import Settings

_USUAL_PORTS = {"http": ":80", "https": ":443"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_SHARING_HEADERS = {
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Expose-Headers": "Retry-After",
}


def protect(app: Flask, settings: Settings) -> None:
    """Refuse foreign `Host` and `Origin` headers, and mark every response."""
    names = {"localhost", settings.host.lower(), *map(_checked_name, settings.allowed_hosts)}
    origins = set(map(_checked_origin, settings.allowed_origins))
    on_network = not _is_loopback(settings.host)

    @app.before_request
    def refuse_strangers() -> None:
        host = request.headers.get("Host", "").lower()
        name = _name_in(host)
        # No site can point a bare address elsewhere, so one that reaches us is ours.
        if not (name in names or _is_loopback(name) or (on_network and _is_address(name))):
            abort(403, f"the host {host[:80]!r} is not this server's; see --allow-host")
        origin = request.origin
        if origin is not None and origin not in {f"http://{host}", f"https://{host}", *origins}:
            abort(403, f"pages from {origin[:80]!r} may not call this server; see --allow-origin")

    @app.after_request
    def mark(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.vary.add("Origin")
        if request.origin in origins:
            response.access_control_allow_origin = request.origin
            response.headers.update(_SHARING_HEADERS)
        return response


def _name_in(host: str) -> str:
    """The name in `name:port`, or nothing if the text is more than that."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)


def _in_ascii(host: str) -> str:
    name, colon, port = host.partition(":")
    return name.encode("idna").decode() + colon + port


def _checked_name(text: str) -> str:
    if name := _name_in(text.lower()):
        with suppress(UnicodeError):
            return _in_ascii(name)
    raise InvalidOptionError(f"{text!r} is not a host name such as cards.local")


def _checked_origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    scheme, _, host = origin.partition("://")
    if scheme and _name_in(host):
        # As a browser sends it: without the scheme's own port, and in ASCII.
        name = host.removesuffix(_USUAL_PORTS.get(scheme, ""))
        with suppress(UnicodeError):
            return f"{scheme}://{_in_ascii(name)}"
    raise InvalidOptionError(f"{text!r} is not an origin such as http://localhost:3000")
