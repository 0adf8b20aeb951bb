"""Running totals, intervals and tests. An unknown deal counts as what is least convenient.

SciPy is imported where it is used, and `scipy.stats` not at all: that would add half a second.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.advice.intervals import Interval, Z, rate_interval
from solver.game.errors import InvalidOptionError
from solver.study.jobs import LOST, MISSING, OPEN, PROOFS, WON, Mask, Rows, missing_rows, unsettled

Counts = NDArray[np.int64]

# The upper ends of the bins of search effort: ten bins to a factor of ten, up to 10¹² nodes.
EFFORT_EDGES = np.unique(np.rint(10 ** (np.arange(121) / 10)).astype(np.int64))
MIN_SAMPLE = 20  # The fewest deals whose quantiles of effort are worth showing.


def z_score(comparisons: int = 1) -> float:
    """Standard errors in a 95% interval; with several, all hold together (Bonferroni)."""
    return NormalDist().inv_cdf(1 - 0.025 / comparisons)


def ratio(total: float, count: float) -> float | None:
    return total / count if count else None


def share(won: int, lost: int, unknown: int = 0) -> dict[str, float | None]:
    """The share won, with an interval that holds however the unknowns fall."""
    low, high = rate_interval(won, lost, unknown)
    return {"rate": ratio(won, won + lost + unknown), "low": low, "high": high}


def deals_for_precision(points: object) -> int:
    """The fewest deals whose Wilson interval is within ± this many points, at any win rate."""
    if isinstance(points, bool) or not isinstance(points, Real) or not 0 < float(points) < 50:
        raise InvalidOptionError(
            f"precision must be above 0 and below 50 percentage points, not {points!r}"
        )
    return math.ceil(Fraction(Z) ** 2 * ((50 / Fraction(float(points))) ** 2 - 1))


class DiscordantPairs(NamedTuple):
    """Of so many deals, those won by the first side alone and by the second alone."""

    first: int
    second: int
    deals: int

    def swapped(self) -> "DiscordantPairs":
        return DiscordantPairs(self.second, self.first, self.deals)


def difference_floor(discord: DiscordantPairs, z: float = Z) -> float:
    """The low end of Tango's (1998) score interval for the first share less the second."""
    from scipy.optimize import brentq

    first, second, deals = discord
    if second == deals:
        return -1.0

    def excess(difference: float) -> float:
        linear = (2 * deals - first + second) * difference - first - second
        root = math.sqrt(max(linear**2 + 8 * deals * second * difference * (1 - difference), 0))
        second_share = (root - linear) / (4 * deals)  # The likeliest, given this difference.
        variance = deals * (2 * second_share + difference * (1 - difference))
        return first - second - deals * difference - z * math.sqrt(max(variance, 0))

    # Just short of the estimate, which is a false root where its variance is zero.
    return float(brentq(excess, -1, (first - second - 0.01) / deals))


def mcnemar(discord: DiscordantPairs) -> float:
    """The exact two-sided p-value of McNemar's test."""
    from scipy.special import betainc

    fewer, more = sorted((discord.first, discord.second))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def paired_interval(worst: DiscordantPairs, best: DiscordantPairs, z: float = Z) -> Interval:
    """The interval over the two ways to settle the unknowns: against the first side, and for it."""
    return difference_floor(worst, z), -difference_floor(best.swapped(), z)


def paired_p_value(worst: DiscordantPairs, best: DiscordantPairs) -> float:
    """The largest p-value that any settling of the unknowns could give."""
    if worst.first > worst.second:
        return mcnemar(worst)
    return mcnemar(best) if best.first < best.second else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for testing all of these at once."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
        corrected[index] = floor
    return corrected


def mean_interval(count: float, total: float, squares: float) -> Interval | None:
    """Student's 95% interval for a mean, from sums; `None` for fewer than two values."""
    from scipy.special import stdtrit

    if count < 2:
        return None
    variance = max(squares - total**2 / count, 0) / (count - 1)
    margin = float(stdtrit(count - 1, 0.975)) * math.sqrt(variance / count)
    return total / count - margin, total / count + margin


class RowTotals:
    """Totals for each job, and for each pair of jobs over the deals that both have a row for."""

    def __init__(self, jobs: int) -> None:
        self._sums = {name: [0] * jobs for name in _terms(missing_rows(0, 0))}
        self._pairs = np.zeros((4, jobs, jobs), np.int64)
        self._spread = np.zeros((2, jobs, len(EFFORT_EDGES)), np.int64)
        self._is_cut = np.zeros((2, jobs), np.bool_)

    @property
    def spread(self) -> dict[int, Counts]:
        """By verdict, how many of each job's deals fall in each bin of effort.

        The deals that no other job's verdict settles are no fair sample. So counting stops at the
        first verdict that was implied and never searched for, and if that comes early, none count.
        """
        is_fair = ~self._is_cut | (self._spread.sum(axis=2) >= MIN_SAMPLE)
        return dict(enumerate(self._spread * is_fair[..., None]))

    def add(self, rows: Rows) -> None:
        for name, terms in _terms(rows).items():
            for job, value in enumerate(terms.sum(axis=1).tolist()):
                self._sums[name][job] += value
        won, lost, unknown = (rows["outcome"] == outcome for outcome in (WON, LOST, OPEN))
        present = rows["outcome"] != MISSING
        possible = _both(won | unknown, lost | unknown)
        self._pairs += [_both(won, lost), possible, _both(present, present), _both(won, present)]
        is_unsearched = (rows["implied"] != 0) & (rows["effort"] == 0)
        for verdict, job in np.argwhere(~self._is_cut):
            own = rows["outcome"][job] == verdict
            if (cuts := np.flatnonzero(own & is_unsearched[job])).size:
                own[cuts[0] :], self._is_cut[verdict, job] = False, True
            bins = np.searchsorted(EFFORT_EDGES[:-1], rows["effort"][job, own])
            self._spread[verdict, job] += np.bincount(bins, minlength=len(EFFORT_EDGES))

    def sums(self, job: int) -> dict[str, int]:
        return {name: values[job] for name, values in self._sums.items()}

    def lead(self, first: int, second: int) -> int:
        """How many more wins the first job has than the second."""
        return int(self._pairs[3, first, second] - self._pairs[3, second, first])

    def discords(self, first: int, second: int) -> tuple[DiscordantPairs, DiscordantPairs]:
        """With every unknown settled against the first job, and with every one settled for it."""
        sure, possible, deals = self._pairs[:3, first, second].tolist()
        sure_back, possible_back, _ = self._pairs[:3, second, first].tolist()
        worst = DiscordantPairs(sure, possible_back, deals)
        return worst, DiscordantPairs(possible, sure_back, deals)


def _terms(rows: Rows) -> dict[str, Counts]:
    won = rows["outcome"] == WON
    return {
        "won": won,
        "lost": rows["outcome"] == LOST,
        "unknown": rows["outcome"] == OPEN,
        "implied": rows["implied"],
        "verified": rows["verified"],
        **{name: rows["proof"] == place for place, name in enumerate(PROOFS) if name},
        "effort": rows["effort"],
        "effort_won": rows["effort"] * won,
        "nanoseconds": rows["nanoseconds"],
        "home": rows["home"],
        "home_squares": rows["home"] ** 2,
        "bound": rows["home_bound"],
        "bound_squares": rows["home_bound"] ** 2,
        "unsettled": unsettled(rows),
    }


def _both(first: Mask, second: Mask) -> Counts:
    """For each pair of jobs, the deals marked for the one in `first` and the other in `second`."""
    left, right = np.packbits(first, axis=1), np.packbits(second, axis=1)
    counts: Counts = np.bitwise_count(left[:, None] & right[None]).sum(axis=2, dtype=np.int64)
    return counts
