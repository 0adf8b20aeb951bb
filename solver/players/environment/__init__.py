"""The game as a Gymnasium environment. This module registers it, and imports nothing heavy."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_ID, _CLASS = "Klondike-v0", "solver.players.environment.env:KlondikeEnv"


def register() -> None:
    """Tell Gymnasium of the environment: now if it has been imported, and otherwise when it is.

    `make("solver:Klondike-v0")` only imports `solver`, which does nothing the second time. And to
    import Gymnasium here would slow the start of every command.
    """
    if gymnasium := sys.modules.get("gymnasium"):
        _register_with(gymnasium)
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register_with(gymnasium: ModuleType) -> None:
    if _ID not in getattr(gymnasium, "registry", [_ID]):
        gymnasium.register(_ID, entry_point=_CLASS)


class _AfterGymnasium:
    """An import hook that leaves the finding to the others, and runs after Gymnasium has loaded."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _AfterGymnasium))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                _register_with(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
