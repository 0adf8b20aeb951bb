"""MOVED to `batches.py`."""

from solver.search.batches import ClockProver as ClockProver  # MOVED
