"""The chance of winning that some samples of the unseen cards give."""

from solver.advice.intervals import rate_interval
from solver.advice.results import Chance
from solver.engine.samples import Samples


def chance_from(samples: Samples, won: int, lost: int, unsettled: int = 0) -> Chance:
    """Unsettled samples only widen its interval."""
    tried = won + lost + unsettled
    if samples.are_all and tried == samples.count:
        low, high = won / tried, (won + unsettled) / tried
    else:
        low, high = rate_interval(won, lost, unsettled)
    estimate = won / (won + lost) if won + lost else (low + high) / 2
    return Chance(estimate=estimate, low=low, high=high, samples=tried, unsettled=unsettled)
