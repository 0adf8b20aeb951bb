"""The game as a Gymnasium environment. `solver.gym` registers it."""

import importlib
import sys


def register() -> None:
    if "gymnasium" in sys.modules:
        importlib.import_module("solver.gym")
