import pytest

from solver.advice import budget


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """So that no result depends on how busy the machine is."""
    monkeypatch.setattr(budget, "PATIENCE", 600.0)
