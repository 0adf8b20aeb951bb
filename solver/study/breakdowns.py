"""The tables that break one job's results down: by features, by causes of loss, and in bins."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.advice.results import CAUSES
from solver.formats.families import OWN as OWN_FAMILY
from solver.game.cards import PACK
from solver.study.features import FEATURES, OWN, Column, Value
from solver.study.findings import Record
from solver.study.jobs import LOST, MISSING, OPEN, VERDICTS, WON, Numbers, Rows, identity
from solver.study.stats import EFFORT_EDGES, Counts, mean_interval, ratio, share
from solver.study.store import StoredJob

EXAMPLES = 5
_QUARTILES = {"first_quartile": 0.25, "median_move": 0.5, "third_quartile": 0.75}
# Two bins to a factor of ten. Each of these is also one of `EFFORT_EDGES`.
_NODE_EDGES = np.unique(np.rint(10 ** (np.arange(25) / 2)).astype(np.int64))
_BIN_WIDTHS = {"length": 5, "cards_home": 4, "losing_move": 10}


class Breakdown:
    """Counts of one job's rows, gathered a block at a time."""

    def __init__(self, stored: StoredJob) -> None:
        self._stored, self._identity = stored, identity(stored.job)
        self._games = 0
        # The deals with each outcome, by feature and value.
        self._outcomes: dict[str, defaultdict[Value | None, Counts]] = {
            key: defaultdict(lambda: np.zeros(WON - MISSING + 1, np.int64))
            for key in stored.extras.by
        }
        # The deals with each value, by measure and group.
        self._values: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        self._examples: dict[str, list[int]] = {cause: [] for cause in CAUSES}

    def add(self, numbers: Numbers, rows: Rows, features: Mapping[str, Column]) -> None:
        outcome, extras = rows["outcome"], self._stored.extras
        self._games += int(np.count_nonzero(outcome != MISSING))
        for key, (values, codes) in features.items():
            kinds = WON - MISSING + 1
            counts = np.bincount(kinds * codes + outcome - MISSING, minlength=kinds * len(values))
            for value, each in zip(values, counts.reshape(-1, kinds), strict=True):
                self._outcomes[key][value] += each
        if self._stored.job.kind in ("play", "best"):
            self._count("cards_home", "", rows["home"][outcome != MISSING])
        if extras.shortest:
            sought = rows[(outcome == WON) & (rows["later_budget"] != 0)]
            self._count("length", "", sought["length"][sought["length"] > 0])
            self._count("length_bound", "", sought["length_bound"])
            self._count("is_open", "", sought["length"] != np.maximum(sought["length_bound"], 1))
        if extras.losses:
            causes = causes_of(rows)
            for cause, examples in self._examples.items():
                chosen = np.flatnonzero(causes == cause)
                self._count("losing_move", cause, rows["losing_move"][chosen])
                examples += numbers[chosen[: EXAMPLES - len(examples)]].tolist()

    def _count(self, measure: str, group: str, values: NDArray[Any]) -> None:
        self._values[measure, group] += Counter(dict(enumerate(np.bincount(values).tolist())))

    def by(self) -> Iterator[Record]:
        for key, by_value in self._outcomes.items():
            feature = {
                "feature": key.removesuffix(OWN),
                "visible": FEATURES[key].visible if key in FEATURES else None,
            }
            values = (value for value in by_value if value is not None)
            for value in sorted(values, key=lambda value: (isinstance(value, str), value)):
                won, lost, unknown = by_value[value][np.array([WON, LOST, OPEN]) - MISSING].tolist()
                if deals := won + lost + unknown:
                    counts = {"value": value, "deals": deals, "won": won, "unknown": unknown}
                    yield self._identity | feature | counts | share(won, lost, unknown)

    def losses(self) -> Iterator[Record]:
        for cause in CAUSES if self._stored.extras.losses else ():
            moves = self._values["losing_move", cause]
            yield {
                **self._identity,
                "cause": cause,
                "games": moves.total(),
                **share(moves.total(), self._games - moves.total()),
                **{name: _quantile(moves, part) or None for name, part in _QUARTILES.items()},
                "examples": [self._name(number) for number in self._examples[cause]],
            }

    def _name(self, number: int) -> int | str:
        source = self._stored.source
        if source.labels:
            return source.labels[number]
        return number if source.listed or source.name == OWN_FAMILY else source.label(number)

    def lengths(self) -> Record:
        """The mean of the shortest wins found. Its interval runs down to that of their bounds."""
        if not self._stored.extras.shortest:
            return {}
        found, bounds = (_sums(self._values[name, ""]) for name in ("length", "length_bound"))
        low, high = mean_interval(*bounds), found[0] == bounds[0] and mean_interval(*found)
        return {
            "length": ratio(found[1], found[0]),
            "length_low": low[0] if low else None,
            "length_high": high[1] if high else None,
            "length_deals": bounds[0],
            "length_unsettled": self._values["is_open", ""][True],
        }

    def histograms(self, effort: Mapping[int, Counts]) -> Iterator[Record]:
        """`effort` has, by verdict, the deals in each bin of `EFFORT_EDGES`."""
        for (measure, group), counts in self._values.items():
            if (width := _BIN_WIDTHS.get(measure)) is None:
                continue
            bins: Counter[tuple[int, int]] = Counter()
            for value, deals in counts.items():
                if measure == "cards_home":  # A win has a bin of its own.
                    start = value - value % width
                    bins[start, min(start + width - 1, len(PACK))] += deals
                elif value:
                    start = value - (value - 1) % width
                    bins[start, start + width - 1] += deals
            yield from self._histogram(measure, group, bins)
        for verdict, fine in effort.items():
            bins = Counter()
            for edge, deals in zip(np.searchsorted(_NODE_EDGES, EFFORT_EDGES), fine, strict=True):
                start = int(_NODE_EDGES[edge - 1]) + 1 if edge else 0
                bins[start, int(_NODE_EDGES[edge])] += int(deals)
            yield from self._histogram("nodes", VERDICTS[verdict], bins)

    def _histogram(
        self, measure: str, group: str, bins: Counter[tuple[int, int]]
    ) -> Iterator[Record]:
        total = bins.total()
        for (start, end), deals in sorted((+bins).items()):
            part, low, high = share(deals, total - deals).values()
            yield self._identity | {
                "measure": measure,
                "group": group,
                "start": start,
                "end": end,
                "deals": deals,
                "of": total,
                "share": part,
                "low": low,
                "high": high,
            }


def causes_of(rows: Rows) -> NDArray[np.object_]:
    """Each game's cause of loss, or `None`. A loss that was not examined is `unknown`."""
    causes = np.array(["unknown", *CAUSES], object)[rows["cause"]]
    return np.where(rows["outcome"] == LOST, causes, np.array(None))


def _quantile(counts: Counter[int], part: float) -> int | None:
    """The least value that this part of the deals does not exceed."""
    values = sorted(counts)
    below = np.cumsum([counts[value] for value in values])
    return values[np.searchsorted(below, part * below[-1])] if values else None


def _sums(counts: Counter[int]) -> tuple[int, int, int]:
    """How many values there are, their sum and the sum of their squares."""
    size, total, squares = (sum(n * v**power for v, n in counts.items()) for power in range(3))
    return size, total, squares
