"""What a study asks of each deal, and the row that answers it."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, replace
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import OPTIONS, Rules
from solver.search.limits import Limits
from solver.search.tuning import Search

# A row's outcome. The first three are the prover's verdicts; a played game is won or lost.
WON, LOST, OPEN, MISSING = 1, 0, -1, -2
VERDICTS = np.array(["unwinnable", "winnable", "unknown"], object)  # Indexed by outcome.
PROOFS = (None, "certified", "confirmed", "unconfirmed")

JobKind = Literal["solve", "best", "play", "order"]
KINDS = get_args(JobKind)

# The columns of a row and their bytes, which keep each one aligned and fill whole words.
# A store keeps them by their place, so a new one goes last.
FIELDS = {
    "outcome": 4,
    "implied": 2,  # Whether the verdict was taken from another rule set's.
    "verified": 2,  # Whether the win was replayed.
    "effort": 8,  # The nodes of a search, or the moves of a game.
    "nanoseconds": 8,
    "home": 4,  # The cards that a game, or the best line found, brings home.
    "budget": 4,  # The store's number for the limits of the search.
    "home_bound": 4,  # No line brings more cards home.
    "later_budget": 4,  # That for the limits of the search behind the next columns; 0 before one.
    "length": 2,  # The moves of the shortest win found; 0 if none was.
    "length_bound": 2,  # No win is shorter.
    "cause": 4,  # Why a game was lost, as a place in `CAUSES`, from 1.
    "losing_move": 4,  # The number of the move that lost it; 0 if none did.
    "proof": 4,  # How a loss was checked, as a place in `PROOFS`.
}
ROW = np.dtype([(name, f"<i{size}") for name, size in FIELDS.items()])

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
        search: The prover that was asked for, if one was.
    """

    kind: JobKind
    rules: Rules
    player: str = ""
    code: str = ""
    seed: int = 0
    stock_known: bool = False
    restarts: bool = True
    search: Search | None = None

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
        search = self.search and f"{self.search} search"
        return ", ".join(filter(None, (self.player, restarts, str(self.rules), search)))

    def is_next_to(self, other: "Job") -> bool:
        """Whether the two differ in one option, or in it and those that need it."""
        ours, theirs = self.traits(), other.traits()
        needs = {name: option.needs for name, option in OPTIONS.items()}
        return len({needs.get(name) or name for name in ours if ours[name] != theirs[name]}) == 1


def identity(job: Job) -> dict[str, Any]:
    """The fields that say which job a row belongs to."""
    record = {"strategy": job.player} if job.kind in ("play", "order") else {}
    record |= asdict(job.rules)
    extras: dict[str, dict[str, Any]] = {
        "play": {"stock_known": job.stock_known, "seed": job.seed},
        "order": {"restarts": job.restarts},
    }
    return record | extras.get(job.kind, {}) | {"label": job.label()}


def short_labels(jobs: Sequence[Job]) -> list[str]:
    """Each job's player, and the words that set it apart from the other jobs."""
    traits = [job.traits() for job in jobs]
    names = [n for n in traits[0] if n == "player" or len({each[n] for each in traits}) > 1]
    return [", ".join(filter(None, map(each.get, names))) or each["draw"] for each in traits]


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a run asked for besides its jobs. A store keeps it, so that a report shows the same."""

    vegas: bool = False
    limits: Limits | None = None
    effort: int | None = None
    by: tuple[str, ...] = ()
    losses: bool = False
    shortest: bool = False
    verify: bool = False

    @classmethod
    def read(cls, text: str) -> "Extras":
        fields = json.loads(text)
        limits, by = fields.pop("limits", None), fields.pop("by", ())
        return cls(limits=limits and Limits(**limits), by=tuple(by), **fields)

    def joined(self, later: "Extras") -> "Extras":
        """All that either run asked for, with the larger limits."""
        asked = {name: value for name, value in vars(later).items() if value}
        asked["by"] = tuple(dict.fromkeys(self.by + later.by))
        if self.limits and later.limits and covers(self.limits, later.limits):
            del asked["limits"]
        return replace(self, **asked)


def covers(larger: Limits, smaller: Limits) -> bool:
    """Whether a deal that the first limits leave unknown would stay unknown within the second."""
    pairs = zip(astuple(larger), astuple(smaller), strict=True)
    return all(ours is None or (theirs is not None and ours >= theirs) for ours, theirs in pairs)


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
