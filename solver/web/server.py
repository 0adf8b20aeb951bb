"""Runs the application on waitress."""

import logging
import socket
from collections.abc import Callable

from waitress.server import create_server

from solver.game.errors import InvalidOptionError
from solver.web.app import create_app
from solver.web.lanes import Lanes
from solver.web.memory import keep_memory_low
from solver.web.settings import LARGEST_BODY, Settings
from solver.web.warming import warm_up

# Threads that no search can hold. They serve the page, and say 503 at once.
SPARE_THREADS = 8
MOST_CONNECTIONS = 250
IDLE_SECONDS = 30


def run(settings: Settings, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` is given the page's address once requests are answered."""
    lanes = Lanes()
    app = create_app(settings, lanes)
    with _listen(settings.host, settings.port) as listener:
        warm_up()
        keep_memory_low(app)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            app,
            sockets=[listener],
            threads=lanes.capacity + SPARE_THREADS,
            connection_limit=MOST_CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            # The application explains its own limit in JSON. This one stops a flood unread.
            max_request_body_size=4 * LARGEST_BODY,
            max_request_header_size=LARGEST_BODY,
            # Keeps reading from a client that waits, and so notices when it hangs up.
            channel_request_lookahead=1,
            ident="klondike",
        )
        on_ready(_address_of(listener))
        server.run()
    # Waitress returns only after it has caught a Ctrl-C.
    raise KeyboardInterrupt


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise InvalidOptionError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another --port or --host"
        ) from None


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"
