"""Where compiled kernels are kept between runs.

A file is named by a hash of all that it was made from. It starts with its own checksum, since
damaged machine code would crash.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_APP = "klondike-solver"
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def read(name: str, folder: Path | None = None) -> bytes | None:
    """What `write` stored, or `None` if it is missing or damaged."""
    if folder := folder or _cache_root():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            if stored[:_CHECKSUM_SIZE] == hashlib.sha256(data := stored[_CHECKSUM_SIZE:]).digest():
                return data
    return None


def write(name: str, data: bytes) -> None:
    """Store data, if that is possible. A reader that sees half of it finds the checksum wrong."""
    if folder := _cache_root():
        with suppress(OSError):
            (folder / name).write_bytes(with_checksum(data))


def with_checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data


@cache
def _cache_root() -> Path | None:
    """The first folder that is ours alone and can be written, if there is one."""
    for folder in _candidates():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Cached kernels are code, so a folder that somebody else made is not trusted.
            if not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid():
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


def _candidates() -> Iterator[Path]:
    if os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(os.environ["NUMBA_CACHE_DIR"], _APP)
    with suppress(RuntimeError):
        if (usual := platformdirs.user_cache_path(_APP, appauthor=False)).is_absolute():
            yield usual
    with suppress(OSError):
        user = os.getuid() if hasattr(os, "getuid") else "cache"
        yield Path(tempfile.gettempdir(), f"{_APP}-{user}")
