"""Where a picture may be saved. This imports no Matplotlib, so it can be asked before a run."""

import os
from pathlib import Path

from solver.game.errors import InvalidOptionError


def picture_format(file: str | os.PathLike[str]) -> str:
    """`png`, `svg` or `pdf`, by the name of a file that can be written."""
    path = Path(file)
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InvalidOptionError(f"a plot is saved as .png, .svg or .pdf, not as {path}")
    if not path.parent.is_dir():
        raise InvalidOptionError(f"cannot make {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InvalidOptionError(f"cannot write to {path}: it is read-only")
    return kind
