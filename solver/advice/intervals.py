"""Intervals for a share of wins."""

import math
from statistics import NormalDist

Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)


def wilson(wins: int, deals: int) -> Interval:
    """Wilson's 95% score interval for a share."""
    if deals == 0:
        return 0.0, 1.0
    centre = (wins + Z**2 / 2) / (deals + Z**2)
    margin = Z * math.sqrt(wins * (deals - wins) / deals + Z**2 / 4) / (deals + Z**2)
    return (centre - margin if wins else 0.0), (centre + margin if wins < deals else 1.0)


def rate_interval(won: int, lost: int, unknown: int) -> Interval:
    """From the low end if every unknown is lost to the high end if every one is won."""
    deals = won + lost + unknown
    return wilson(won, deals)[0], wilson(won + unknown, deals)[1]
