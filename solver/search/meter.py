"""MOVED to `limits.py`."""

from solver.search.limits import LimitReached as LimitReached  # MOVED
from solver.search.limits import Meter as Meter  # MOVED
from solver.search.limits import watched_by as watched_by  # MOVED
