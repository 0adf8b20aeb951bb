"""The errors and notices of a study."""

import logging

from solver.formats.names import printable
from solver.game.errors import KlondikeError


class StoreError(KlondikeError):
    """A result store that cannot be opened, read or written. The message names the file."""


class WorkerError(KlondikeError):
    """Workers that cannot be reached, or that were lost."""


class ProofError(RuntimeError):
    """The solver contradicted the plain rules or itself. It is our fault, not the caller's."""


def notify(text: str) -> None:
    """Tell the user why a study is waiting: on standard error, unless logging is set up."""
    logging.getLogger("solver").warning(printable(text))
