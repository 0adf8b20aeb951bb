"""What the static site takes from others, fetched by npm and pip from the registries they use."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from solver.export.errors import ExportError
from solver.jit import cache

_PATIENCE = 600  # Seconds.


class Download(NamedTuple):
    title: str
    command: tuple[str, ...]  # It leaves one file in the current folder.
    sha256: str


# These change together: NumPy's wheel is built for one Python and one platform of Pyodide's.
PYODIDE = Download(
    "Pyodide 314.0.8",
    ("npm", "pack", "--ignore-scripts", "pyodide@314.0.8"),
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
)
NUMPY = Download(
    "NumPy 2.6.0 for Pyodide",
    (
        *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
        *("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "numpy==2.6.0"),
    ),
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
)


def fetch(download: Download) -> bytes:
    """The file, checked against its hash. It is kept, so a second export needs no network."""
    name = f"download-{download.sha256}"
    if kept := cache.read(name):
        return kept
    data = _run_client(download)
    if (found := hashlib.sha256(data).hexdigest()) != download.sha256:
        raise ExportError(
            f"the registry's {download.title} is not the file that was tested, so it was not used: "
            f"its SHA-256 is {found}, not {download.sha256}"
        )
    cache.write(name, data)
    return data


def _run_client(download: Download) -> bytes:
    client, *arguments = download.command
    failure = f"cannot fetch {download.title}"
    if not (program := shutil.which(client)):
        raise ExportError(f"{failure}: {client} is not installed (it comes with Node.js)")
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(
                [program, *arguments],
                cwd=folder,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise ExportError(f"{failure}: no answer came in {_PATIENCE // 60} minutes") from None
        files = [path for path in Path(folder).iterdir() if path.is_file()]
        if done.returncode or len(files) != 1:
            said = "\n".join(done.stderr.strip().splitlines()[-8:])
            raise ExportError(f"{failure}. Check the network and the registry's settings.\n{said}")
        return files[0].read_bytes()
