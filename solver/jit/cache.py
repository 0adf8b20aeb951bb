"""Where compiled kernels are kept between runs.

Numba's own cache misses a change in a function that a kernel calls from another file. Here the
folder is named by a hash of the processor, of the kernel's module and of every module of ours that
it imports. Each file starts with its own checksum, since damaged machine code would crash.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs
from llvmlite import binding

_APP = "klondike-solver"
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^ *from (solver[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_SIZE = hashlib.sha256().digest_size


def folder_for(module: str) -> Path | None:
    """The folder for a module's kernels. `None` if it is not ours or nothing can be written."""
    root = _cache_root() if module.startswith("solver.") else None
    key = f"{_target()} {source_digest(module)}"
    return root and root / hashlib.sha256(key.encode()).hexdigest()[:20]


def read(path: Path) -> bytes | None:
    """What `write` stored, or `None` if it is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:_CHECKSUM_SIZE] == hashlib.sha256(data := stored[_CHECKSUM_SIZE:]).digest():
            return data
    return None


def write(path: Path, data: bytes) -> None:
    """Store data, if that is possible. A reader that sees half of it finds the checksum wrong."""
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(hashlib.sha256(data).digest() + data)


@cache
def _target() -> str:
    """All but our source that the machine code depends on."""
    config = numba.config
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), host_features()
    chosen = config.CPU_NAME, config.CPU_FEATURES, config.BOUNDSCHECK, config.OPT
    return repr((sys.version, numba.__version__, processor, chosen))


@cache
def host_features() -> tuple[str, ...]:
    """The instruction sets of this processor, as far as LLVM can tell."""
    with suppress(RuntimeError):
        return tuple(sorted(name for name, has in binding.get_host_cpu_features().items() if has))
    return ()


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


@cache
def source_digest(*modules: str) -> str:
    """A hash of these modules of ours, and of all the others that they import."""
    found, waiting = set(), list(modules)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += _imports(name)
    return hashlib.sha256(b"\0".join(map(_source, sorted(found)))).hexdigest()


@cache
def _imports(module: str) -> list[str]:
    """The modules of ours that a module imports, and names that may be such modules."""
    found = []
    for package, names in _IMPORT.findall(_source(module)):
        found.append(package.decode())
        found += [f"{package.decode()}.{name}" for name in re.findall(r"\w+", names.decode())]
    return [name for name in found if _source(name)]


@cache
def _source(module: str) -> bytes:
    """A module's or a package's source, the same with any line ends. Empty if there is none."""
    path = _ROOT / module.replace(".", "/")
    for file in (path.with_name(f"{path.name}.py"), path / "__init__.py"):
        with suppress(OSError):
            return file.read_bytes().replace(b"\r\n", b"\n")
    return b""
