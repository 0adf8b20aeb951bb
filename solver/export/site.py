"""The whole page as static files, with our own Python run in the browser by Pyodide."""

import hashlib
import io
import json
import tarfile
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from solver.export.downloads import NUMPY, PYODIDE, fetch
from solver.export.errors import ExportError
from solver.export.wasm import link_for_pyodide
from solver.jit.build import all_kernels
from solver.jit.digest import PACKAGE
from solver.jit.load import BROWSER_LIBRARY

Files = dict[str, bytes]

_OWN = PACKAGE / "export" / "site_files"
_SERVICE_WORKER = "offline.js"
_LEFT_OUT = ("cli/", "export/", "study/", "web/static/", "jit/portable/")
_LIBRARIES = ("charset-normalizer", "lazy_loader", "platformdirs")  # In pure Python.
# Not every host knows that `.mjs` is JavaScript.
_PYODIDE_FILES = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
    "python_stdlib.zip": "python_stdlib.zip",
}
_HEAD = """\
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'self'; connect-src 'self' blob:; base-uri 'none'">
  <link rel="manifest" href="manifest.json">
  <link rel="apple-touch-icon" href="icon.png">
"""
_NOTICE = f"""\
This site is klondike-solver, under the MIT licence. Its folder python/ also holds:

- {PYODIDE.title}, unchanged, under the Mozilla Public License 2.0. It includes Python, under the
  Python Software Foundation License. Its source is at https://github.com/pyodide/pyodide.
- {NUMPY.title}, without its tests. Its licences are in search.zip.
- {", ".join(_LIBRARIES)}. Their licences are in solver.zip.
"""


def export_site(folder: Path) -> None:
    """Write the site into a folder. Only the files of an earlier export are replaced."""
    if not (folder / "python" / "solver.zip").is_file():
        for name in (*_page(), "python", _SERVICE_WORKER):
            if (folder / name).exists():
                raise ExportError(f"{folder / name} would be overwritten: choose an empty folder")
    for name, data in _site().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _site() -> Files:
    python = _python()
    files = _page() | {f"python/{name}": data for name, data in python.items()}
    version = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    sizes = {name: len(data) for name, data in python.items()}
    files["python/export.js"] = _constants("export const", VERSION=version, SIZES=sizes)
    kept = ["./" if name == "index.html" else name for name in files]
    top = _constants("const", VERSION=version, FILES=kept)
    return files | {_SERVICE_WORKER: top + (_OWN / _SERVICE_WORKER).read_bytes()}


def _constants(declaration: str, **values: object) -> bytes:
    lines = (f"{declaration} {name} = {json.dumps(value)};\n" for name, value in values.items())
    return "".join(lines).encode()


def _page() -> Files:
    files = {f"static/{name}": data for name, data in _read(PACKAGE / "web" / "static").items()}
    page = files.pop("static/index.html").replace(b"  <title>", _HEAD.encode() + b"  <title>", 1)
    return files | {
        "index.html": page,
        "static/js/transport.js": (_OWN / "transport.js").read_bytes(),
        "manifest.json": (_OWN / "manifest.json").read_bytes(),
        "icon.png": (_OWN / "icon.png").read_bytes(),
        "licences.txt": _NOTICE.encode(),
    }


def _python() -> Files:
    """The table needs only Pyodide and `solver.zip`. All that only a search needs comes after."""
    with tarfile.open(fileobj=io.BytesIO(fetch(PYODIDE))) as package:
        files = {
            ours: member.read()
            for theirs, ours in _PYODIDE_FILES.items()
            if (member := package.extractfile(f"package/{theirs}"))
        }
    code = {
        f"solver/{name}": data
        for name, data in _read(PACKAGE).items()
        if not name.startswith(_LEFT_OUT)
    }
    weights = {name: code.pop(name) for name in [*code] if name.endswith(".npz")}
    numpy = _numpy()
    kernels = link_for_pyodide(all_kernels())
    files["solver.zip"] = _zip(code | _installed(_LIBRARIES))
    files["search.zip"] = _zip(numpy | weights | {BROWSER_LIBRARY: kernels})
    return files | {"worker.js": (_OWN / "worker.js").read_bytes()}


def _numpy() -> Files:
    with zipfile.ZipFile(io.BytesIO(fetch(NUMPY))) as wheel:
        return {
            name: wheel.read(name)
            for name in wheel.namelist()
            if "/tests/" not in name and not name.endswith(("/", ".pyi", ".h", ".a"))
        }


def _installed(libraries: Iterable[str]) -> Files:
    """The source and the licences of libraries, as they are installed here."""
    return {
        path.as_posix(): path.read_binary()
        for library in libraries
        for path in metadata.files(library) or ()
        if path.suffix == ".py" or "LICENSE" in path.name
    }


def _read(folder: Path) -> Files:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def _zip(files: Files) -> bytes:
    """With no dates in it, so that the same files always make the same version of the site."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
