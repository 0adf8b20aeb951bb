"""Print what a study tells the logger `solver`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from solver.cli.output import note


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def notices_printed() -> Iterator[None]:
    logger, handler = logging.getLogger("solver"), _Notices()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
