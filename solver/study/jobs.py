"""What a study asks of each deal, and the row that answers it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import OPTIONS, Rules
from solver.search.limits import Limits

# A row's outcome. The first three are the prover's verdicts; a played game is won or lost.
WON, LOST, OPEN, MISSING = 1, 0, -1, -2

JobKind = Literal["solve", "best", "play", "order"]
KINDS = get_args(JobKind)

# `effort` is the nodes of a search or the moves of a game. `budget` numbers a `Budget` in a store.
# `home` is the cards that a game or the best line found brings home; none can pass `home_bound`.
FIELDS = ("outcome", "implied", "verified", "effort", "nanoseconds", "home", "budget", "home_bound")
ROW = np.dtype([(name, "<i8") for name in FIELDS])

# One row for each job (the first axis) and deal (the second).
Rows = NDArray[np.void]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]


@dataclass(frozen=True, kw_only=True)
class Job:
    """One question, put to every deal.

    Attributes:
        kind: `solve` (is it winnable?), `best` (and how many cards can go home?), `play` (does a
            strategy win it?) or `order` (how much search does a move order need?).
        player: The name of the strategy or of the move order.
        code: What the player stood for: a strategy's fingerprint, or an order's weights.
    """

    kind: JobKind
    rules: Rules
    player: str = ""
    code: str = ""
    seed: int = 0
    stock_known: bool = False
    restarts: bool = True

    def traits(self) -> dict[str, str]:
        """What may set a job apart from others, in words."""
        values = asdict(self.rules)
        return {"player": self.player, "restarts": "" if self.restarts else "no restarts"} | {
            name: option.words(values[name]) if not option.needs or values[option.needs] else ""
            for name, option in OPTIONS.items()
        }

    def label(self) -> str:
        """The player and the rules, in words."""
        restarts = "" if self.restarts else "no restarts"
        return ", ".join(filter(None, (self.player, restarts, str(self.rules))))

    def is_next_to(self, other: "Job") -> bool:
        """Whether the two differ in one option, or in it and those that need it."""
        ours, theirs = self.traits(), other.traits()
        needs = {name: option.needs for name, option in OPTIONS.items()}
        return len({needs.get(name) or name for name in ours if ours[name] != theirs[name]}) == 1


def short_labels(jobs: Sequence[Job]) -> list[str]:
    """Each job's player, and the words that set it apart from the other jobs."""
    traits = [job.traits() for job in jobs]
    names = [n for n in traits[0] if n == "player" or len({each[n] for each in traits}) > 1]
    return [", ".join(filter(None, map(each.get, names))) or each["draw"] for each in traits]


class Extras(NamedTuple):
    """What a run asked for besides its jobs. A store keeps it, so that a report shows the same."""

    vegas: bool = False

    def joined(self, other: "Extras") -> "Extras":
        return Extras(self.vegas or other.vegas)


class Budget(NamedTuple):
    """The limits that a row was searched within, and the solver's version."""

    limits: Limits
    version: str

    def covers(self, other: "Budget") -> bool:
        """Whether a deal that this budget left unknown would stay unknown with the other."""
        pairs = [
            (getattr(self.limits, name), getattr(other.limits, name))
            for name in ("max_nodes", "timeout", "memory")
        ]
        return self.version == other.version and all(
            ours is None or (theirs is not None and ours >= theirs) for ours, theirs in pairs
        )


def missing_rows(jobs: int, deals: int) -> Rows:
    rows = np.zeros((jobs, deals), ROW)
    rows["outcome"] = MISSING
    return rows


def unsettled(rows: Rows) -> Mask:
    """The rows in which a limit left the verdict or the most cards home open."""
    is_open: Mask = (rows["outcome"] == OPEN) | (rows["home"] < rows["home_bound"])
    return is_open


def cpu_share(nanoseconds: Numbers, start: int) -> Numbers:
    """Wall-clock times, scaled to fit the CPU time of this thread since `start`.

    A kernel's clock runs on while a busy machine does something else. A gap of less than one
    step of the thread's clock shows no such thing.
    """
    used, total = time.thread_time_ns() - start, int(nanoseconds.sum())
    if total - used <= _thread_clock_step():
        return nanoseconds
    return (nanoseconds * (max(used, _thread_clock_step() / 2) / total)).astype(np.int64)


@cache
def _thread_clock_step() -> int:
    """Measured, since Windows states 100 ns for a clock that moves every 15.6 ms."""
    start = time.thread_time_ns()
    while (now := time.thread_time_ns()) == start:
        pass
    return now - start
