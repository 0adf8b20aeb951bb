"""Runs the application on waitress."""

import ctypes
import gc
import logging
import platform
import socket
from collections.abc import Callable

from flask import Flask
from waitress.server import create_server

from solver.advice.hint import hint
from solver.engine.state import encode
from solver.formats.families import deal
from solver.game.errors import InvalidOptionError
from solver.game.rules import Rules
from solver.search.limits import Limits
from solver.search.prover import Prover
from solver.search.solve import solve
from solver.web.app import create_app
from solver.web.capacity import Capacity
from solver.web.settings import MAX_BODY, Settings

# Threads that no search can hold. They serve the page, and say 503 at once.
SPARE_THREADS = 8
MAX_CONNECTIONS = 250
IDLE_SECONDS = 30
_LOST_DEAL = 14
_M_MMAP_THRESHOLD = -3  # From glibc's malloc.h.
_LARGE_BLOCK = 2**19
# This deal misses this clock by one move. The proof is long enough to make its table grow.
_TIGHT = Rules(draw=1, clock=228)


def run(settings: Settings, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` is given the page's address once requests are answered."""
    capacity = Capacity()
    app = create_app(settings, capacity)
    with _listen(settings.host, settings.port) as listener:
        warm_up()
        keep_memory_low(app)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(
            app,
            sockets=[listener],
            threads=capacity.requests + SPARE_THREADS,
            connection_limit=MAX_CONNECTIONS,
            channel_timeout=IDLE_SECONDS,
            # The application explains its own limit in JSON. This one stops a flood unread.
            max_request_body_size=4 * MAX_BODY,
            max_request_header_size=MAX_BODY,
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


def warm_up() -> None:
    """Load or compile the kernels now: a request's time limit could not stop that."""
    position = deal(1)
    Prover(Rules()).prove(encode(position, Rules()))  # `solve` would do without, on so easy a deal.
    solve(position, rules=_TIGHT, limits=Limits(max_nodes=500_000))
    solve(deal(_LOST_DEAL), best=True, explain=True)
    # With few passes the hint thinks in another way, with kernels of its own.
    for rules in (Rules(), Rules(passes=1)):
        for undo in (False, True):
            hint(position.observe(), undo=undo, rules=rules, effort=100)


def keep_memory_low(app: Flask) -> None:
    """Give back the memory of ended searches. Call it once, when all is loaded."""
    # Left to itself, glibc keeps freed blocks of up to 32 MB, and keeps them for each thread.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
    # The collector counts objects and not bytes, so large tables in a cycle would pile up. With
    # all that is loaded by now set aside, a full collection takes a fraction of a millisecond.
    gc.freeze()

    @app.teardown_request
    def collect(_error: BaseException | None) -> None:
        gc.collect()
