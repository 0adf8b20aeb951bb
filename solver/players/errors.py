"""The error of a strategy that fails in a game."""

from solver.game.errors import KlondikeError


class StrategyError(KlondikeError):
    """A strategy raised an exception or chose an illegal move. The message names the deal.

    Attributes:
        row: The deal's index among those that were played together.
    """

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row
