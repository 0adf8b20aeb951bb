"""Running totals over rows, so that a study of any size is summed up in little memory."""

import numpy as np
from numpy.typing import NDArray

from solver.study.jobs import LOST, MISSING, OPEN, WON, Mask, Rows, missing_rows
from solver.study.summary.stats import Discord

Counts = NDArray[np.int64]

# The upper ends of the bins of search effort: ten bins to a factor of ten, up to 10¹² nodes.
EFFORT_EDGES = np.unique(np.rint(10 ** (np.arange(121) / 10)).astype(np.int64))
MIN_SAMPLE = 20  # The fewest deals whose quantiles of effort are worth showing.


class Tally:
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

    def discords(self, first: int, second: int) -> tuple[Discord, Discord]:
        """With every unknown settled against the first job, and with every one settled for it."""
        sure, possible, deals = self._pairs[:3, first, second].tolist()
        sure_back, possible_back, _ = self._pairs[:3, second, first].tolist()
        return Discord(sure, possible_back, deals), Discord(possible, sure_back, deals)


def _terms(rows: Rows) -> dict[str, Counts]:
    won = rows["outcome"] == WON
    return {
        "won": won,
        "lost": rows["outcome"] == LOST,
        "unknown": rows["outcome"] == OPEN,
        "implied": rows["implied"],
        "verified": rows["verified"],
        "effort": rows["effort"],
        "effort_won": rows["effort"] * won,
        "nanoseconds": rows["nanoseconds"],
        "home": rows["home"],
        "home_squares": rows["home"] ** 2,
    }


def _both(first: Mask, second: Mask) -> Counts:
    """For each pair of jobs, the deals marked for the one in `first` and the other in `second`."""
    left, right = np.packbits(first, axis=1), np.packbits(second, axis=1)
    counts: Counts = np.bitwise_count(left[:, None] & right[None]).sum(axis=2, dtype=np.int64)
    return counts
