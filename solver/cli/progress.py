"""A status line on standard error, for work that turns out to take more than a second."""

import sys
from time import monotonic
from typing import TYPE_CHECKING, NoReturn, Self

from solver.cli.output import note
from solver.formats.names import printable

if TYPE_CHECKING:
    from tqdm import tqdm

DELAY = 1.0
_TERMINAL_PERIOD, _LOG_PERIOD = 0.1, 10.0


class Ticker:
    """Call `show` as often as you like. A terminal gets one changing line; a log, a few lines."""

    def __init__(self) -> None:
        self._due: float | None = None
        self._line: tqdm[NoReturn] | None = None

    def show(self, status: str) -> None:
        now = monotonic()
        if self._due is None:  # Counted from the first call, which comes after any compiling.
            self._due = now + DELAY
        if now < self._due or not status:
            return
        if sys.stderr and sys.stderr.isatty():
            self._due = now + _TERMINAL_PERIOD
            self._redraw(printable(status))
        else:
            self._due = now + _LOG_PERIOD
            note(status)

    def clear(self) -> None:
        """Take the line away, before printing anything else."""
        if self._line is not None:
            self._line.close()
            self._line = None

    def _redraw(self, status: str) -> None:
        if self._line is None:
            from tqdm import tqdm

            self._line = tqdm(desc=status, bar_format="{desc}", leave=False, dynamic_ncols=True)
        self._line.set_description_str(status)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
