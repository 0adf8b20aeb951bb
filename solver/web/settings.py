"""What the person who starts the server may choose. Imports nothing heavy."""

from dataclasses import dataclass

from solver.search.limits import Limits

MAX_BODY = 64 * 2**10
MAX_MOVES = 2_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to serve.

    Attributes:
        host: The address to listen on.
        port: The port, or 0 for any free one.
        limits: The most that one request's search may take.
        allowed_hosts: Names by which the server may be reached, besides `localhost`.
        allowed_origins: Other sites whose pages may call the API.
    """

    host: str = "127.0.0.1"
    port: int = 8052
    limits: Limits = Limits(timeout=10, memory=256 * 2**20)  # noqa: RUF009 (it is immutable)
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()


DEFAULT_SETTINGS = Settings()
