"""Solve Klondike deals, prove them unwinnable, and measure win rates and strategies.

The names in `__init__.pyi` are the whole public API; every submodule is private. They load on
first use, so that importing the package does not import Numba.
"""

import lazy_loader

from solver.players.environment import register as _register_environment

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_register_environment()
