"""Whose code a file holds."""

import sysconfig
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]


@cache
def is_users_file(file: str | None) -> bool:
    """Whether code from this file is neither Python's, an installed library's nor ours."""
    if file is None or file.startswith("<frozen") or file in ("built-in", "frozen"):
        return False
    path = Path(file).resolve()
    homes = (_ROOT, Path(sysconfig.get_path("stdlib")).resolve())
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(map(path.is_relative_to, homes))
