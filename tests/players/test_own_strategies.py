"""Loading a user's strategy, and noticing when its code changes."""

import shutil
import sys
from pathlib import Path

import pytest

import solver
from solver.game.errors import InvalidOptionError
from solver.players.fingerprint import package_fingerprint
from solver.players.strategies import find_strategy

CODE = """
import functools
import numpy as np

LIMIT = 3
TABLE = np.arange(4)

@functools.cache
def helper(n):
    return n + 1

class Taste:
    def likes(self, move):
        return "home"

def unrelated():
    return 10

def mine(seen, rng, taste=Taste(), bias=0.5):
    return [m for m in seen.legal_moves() if m.kind == taste.likes(m)][helper(LIMIT) + TABLE[0]]
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def fingerprint(tmp_path, code):
    (tmp_path / "own.py").write_text(code)
    return find_strategy("own.py:mine").fingerprint


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("m.kind ==", "m.kind !="),
        ("LIMIT = 3", "LIMIT = 4"),
        ("n + 1", "n + 2"),
        ('"home"', '"column"'),
        ("arange(4)", "arange(5)"),
        ("bias=0.5", "bias=0.6"),
    ],
)
def test_a_change_in_anything_that_it_uses_changes_the_fingerprint(tmp_path, old, new):
    assert fingerprint(tmp_path, CODE) != fingerprint(tmp_path, CODE.replace(old, new))


def test_comments_and_unrelated_code_do_not(tmp_path):
    edited = "# Mine.\n\n" + CODE.replace("return 10", "return 11")
    assert fingerprint(tmp_path, CODE) == fingerprint(tmp_path, edited)


def test_a_change_in_any_layer_that_a_player_can_import_changes_our_fingerprint(tmp_path):
    root = tmp_path / "solver"
    shutil.copytree(Path(solver.__file__).parent, root, ignore=shutil.ignore_patterns("*.pyc"))
    prints = [package_fingerprint.__wrapped__(root)]
    assert prints == [package_fingerprint()]
    layers = ("game", "engine", "formats", "search", "players")
    for pattern in (*(f"{layer}/**/*.py" for layer in layers), "**/*.json", "**/*.npz", "cli/*.py"):
        with max(root.glob(pattern)).open("ab") as file:
            file.write(b" ")
        prints.append(package_fingerprint.__wrapped__(root))
    assert len(set(prints)) == len(prints) - 1
    assert prints[-1] == prints[-2]


@pytest.mark.parametrize("spec", ["plain", "tuned", "expert", lambda seen, rng: None])
def test_every_strategy_has_our_fingerprint_in_its_own(spec, monkeypatch):
    before = find_strategy(spec).fingerprint
    for module in ("fingerprint", "strategies"):
        monkeypatch.setattr(f"solver.players.{module}.package_fingerprint", lambda: "changed")
    assert find_strategy(spec).fingerprint != before


def test_a_closure_counts():
    def make(kind):
        return lambda seen, rng: kind

    prints = [find_strategy(make(kind)).fingerprint for kind in ("draw", "draw", "recycle")]
    assert prints[0] == prints[1] != prints[2]


def test_a_module_in_the_current_folder_is_found(tmp_path):
    (tmp_path / "own_module.py").write_text(CODE)
    assert find_strategy("own_module:mine").name == "own_module:mine"
    del sys.modules["own_module"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("own.py", "own.py:NAME"),
        ("own.py:", "both parts"),
        ("own.py:yours", "no function called 'yours'"),
        ("own.py:LIMIT", "not a function"),
        ("own.py:helper", "two arguments"),
        ("absent:mine", "No module named 'absent'"),
        ("broken.py:mine", "SyntaxError"),
    ],
)
def test_a_strategy_that_cannot_be_loaded_says_why(tmp_path, spec, message):
    (tmp_path / "own.py").write_text(CODE)
    (tmp_path / "broken.py").write_text("def mine(:")
    with pytest.raises(InvalidOptionError, match=message):
        find_strategy(spec)
