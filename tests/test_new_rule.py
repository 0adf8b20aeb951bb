"""A rule option that only `game/rules.py` knows reaches everything, and is refused by name."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import solver

FIELD = """    jokers: int = _option(
        0, kind=Count(0, 2), label="Jokers", help="Wild cards.", words="{} jokers".format
    )

    def __post_init__("""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jokers")
    shutil.copytree(Path(solver.__file__).parent, folder / "solver")
    rules = folder / "solver/game/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("\n    def __post_init__(", FIELD), "utf-8")
    env = os.environ | {"PYTHONPATH": str(folder), "NUMBA_DISABLE_JIT": "1"}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    "command",
    [
        "solve 42",
        "hint 42 --no-peek",
        "rate --deals 1-2 --workers 1 --store study.db",
        "compare --strategy greedy --deals 1-2 --workers 1",
        "generate --count 1 --workers 1",
    ],
)
def test_every_command_has_the_flag_and_refuses_the_rule(python, command):
    done = python("-m", "solver", *command.split(), "--jokers", "2")
    assert done.returncode == 2
    assert "cannot play these rules: 2 jokers" in done.stderr


def test_it_is_stored_and_implies_nothing(python):
    code = """
import json
from solver.game.rules import Rules, canonical, rule_fields, win_carries
wild = Rules(jokers=2)
carries = win_carries(Rules(), wild), win_carries(wild, Rules())
print(json.dumps([rule_fields(canonical(wild)), *carries]))
"""
    stored = {"draw": 3, "passes": None, "take_back": True, "jokers": 2}
    assert json.loads(python("-c", code).stdout) == [stored, False, False]
