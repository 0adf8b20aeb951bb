"""Solve Klondike deals, prove them unwinnable, and measure win rates and strategies.

The names in `__init__.pyi` are the whole public API; every submodule is private. They load on
first use, so that importing the package takes no time.
"""

import importlib
import sys

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "gymnasium" in sys.modules:  # So that `gymnasium.make("solver:Klondike-v0")` finds the game.
    importlib.import_module("solver.gym")
