"""Why an export could not be made."""

from solver.game.errors import KlondikeError


class ExportError(KlondikeError):
    """A tool that the export needs is missing or failed, or a download is not what was pinned."""
