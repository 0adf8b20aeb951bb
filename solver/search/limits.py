"""Bounds on the search of one deal."""

from dataclasses import dataclass

from solver.game.errors import InvalidOptionError
from solver.game.values import seconds, whole_number

LEAST_MEMORY = 2**20
_LARGEST = 2**62


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Bounds on the search of each deal, not on the game. Reaching one gives `unknown`.

    Attributes:
        timeout: Seconds, or `None`. Results that it cuts short differ from machine to machine.
        max_nodes: Positions searched, or `None`.
        memory: Bytes for the search's tables, at least 1 MB.
    """

    timeout: float | None = None
    max_nodes: int | None = None
    memory: int = 2 * 2**30

    def __post_init__(self) -> None:
        checked: dict[str, object] = {"memory": whole_number("memory", self.memory, 1, _LARGEST)}
        if self.memory < LEAST_MEMORY:
            raise InvalidOptionError(f"memory must be at least 1MB, not {self.memory} bytes")
        if self.timeout is not None:
            checked["timeout"] = seconds("timeout", self.timeout)
        if self.max_nodes is not None:
            checked["max_nodes"] = whole_number("max_nodes", self.max_nodes, 1, _LARGEST)
        for name, value in checked.items():
            object.__setattr__(self, name, value)


DEFAULT_LIMITS = Limits()
