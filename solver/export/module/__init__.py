"""The solver as a JavaScript package: WebAssembly, and a thin wrapper that only moves words."""

import json
from importlib.resources import files
from pathlib import Path

import solver
from solver.export.errors import ExportError
from solver.export.module.interface import solve
from solver.export.wasm import link

_NAME = "klondike-solver"
_SOURCES = ("klondike.js", "klondike.d.ts")


def export_module(folder: Path) -> None:
    """Write the package into a folder, which may hold an earlier export but no other package."""
    manifest = folder / "package.json"
    if manifest.exists() and f'"name": "{_NAME}"'.encode() not in manifest.read_bytes():
        raise ExportError(f"{manifest} belongs to another package: export into a folder of its own")
    contents = {
        "klondike.wasm": link({"solve": solve}),
        **{name: files(__name__).joinpath(name).read_bytes() for name in _SOURCES},
    }
    package = {
        "name": _NAME,
        "version": solver.__version__,
        "description": "Win a game of Klondike solitaire, or prove that it cannot be won.",
        "license": "MIT",
        "type": "module",
        "types": "./klondike.d.ts",
        "exports": {
            ".": {"types": "./klondike.d.ts", "default": "./klondike.js"},
            "./klondike.wasm": "./klondike.wasm",
        },
        "files": [*contents],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    manifest.write_text(json.dumps(package, indent=2) + "\n", "utf-8")
