"""Hashes that tell whether stored work came from the code that is running now."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_INTERFACES = ("cli", "web")  # They only ask for results and show them.


@cache
def package_digest(root: Path = PACKAGE) -> str:
    """A hash of all our code and data that a result can depend on. Line ends do not count."""
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*"), key=lambda path: path.parts):
        if path.relative_to(root).parts[0] in _INTERFACES:
            continue
        if path.suffix in (".py", ".json"):
            digest.update(path.read_text("utf-8").encode())
        elif path.suffix == ".npz":
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
