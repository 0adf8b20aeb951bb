"""Loading a user's strategy, and when its stored games are resumed."""

import sys

import numpy as np
import pytest

from solver import InvalidOptionError, compare
from solver.players.loading import split_names, versioned
from solver.players.strategies import find_strategies, find_strategy

CODE = """
from pathlib import Path

LIMIT = 3

def helper(n):
    return n + 1

def make(lead, moves=("draw",)):
    return lambda seen, rng: moves[0] if len(seen.waste) < lead else None

def mine(seen, rng):
    return "draw" if len(seen.waste) < int(Path("turned.txt").read_text()) else None
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def make(weights):
    def play(seen, rng):
        return "draw" if len(seen.waste) < weights[0] else None

    return play


def moves_made(strategies, **options):
    study = compare("1-1", strategies=strategies, ceiling=False, workers=1, **options)
    return {row["strategy"]: row["moves"] for row in study.deals}


def test_a_strategy_with_no_version_is_played_again(tmp_path):
    (tmp_path / "own.py").write_text(CODE)
    for turns in (1, 2):
        (tmp_path / "turned.txt").write_text(str(3 * turns))
        strategies = [make(np.array([3 * turns])), "own.py:mine"]
        assert moves_made(strategies, store="games.db") == {"play": turns, "own.py:mine": turns}


def test_a_version_is_resumed_and_a_new_one_is_not(tmp_path):
    (tmp_path / "own.py").write_text(CODE)
    for turns, version, counted in ((1, 1, 1), (2, 1, 1), (3, "1b", 3)):
        (tmp_path / "turned.txt").write_text(str(3 * turns))
        strategies = [versioned(make([3 * turns]), version), f"own.py:mine@{version}"]
        assert list(moves_made(strategies, store="games.db").values()) == [counted] * 2


@pytest.mark.parametrize("wrap", [lambda play: play, lambda play: versioned(play, 1)])
def test_two_that_were_passed_are_never_merged(wrap):
    one, two = (wrap(make(np.array([cards]))) for cards in (3, 6))
    assert moves_made({"one": one, "two": two}) == {"one": 1, "two": 2}
    with pytest.raises(InvalidOptionError, match="2 strategies are called 'play'"):
        find_strategies([one, two])
    with pytest.raises(InvalidOptionError, match="2 strategies are called '1'"):
        find_strategies({1: one, "1": two})
    assert list(find_strategies([one, "tips", one, "tips"])) == ["play", "tips"]


@pytest.mark.parametrize("spec", ["plain", "tuned", "expert", versioned(make([3]), 1)])
def test_no_game_of_other_code_of_ours_is_resumed(spec, monkeypatch):
    before = find_strategy(spec).fingerprint
    assert find_strategy(spec).fingerprint == before
    monkeypatch.setattr("solver.players.strategies.package_digest", lambda: "changed")
    assert find_strategy(spec).fingerprint != before


@pytest.mark.parametrize(("function", "version"), [("tuned", 1), (make([3]), None), (print, "")])
def test_a_version_needs_a_function_and_a_name(function, version):
    with pytest.raises(InvalidOptionError, match="version"):
        versioned(function, version)


def test_literal_arguments_make_strategies_that_differ(tmp_path):
    (tmp_path / "own.py").write_text(CODE)
    specs = ["own.py:make(lead=3)", "own.py:make(6, moves=['draw', 'a:b),@c'])@2", "tips"]
    assert split_names(" , ".join(specs)) == specs
    assert moves_made(specs[:2]) == {specs[0]: 1, specs[1]: 2}
    assert [find_strategy(spec).resumable for spec in specs] == [False, True, True]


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
        ("own.py:make(lead=LIMIT)", "must be plain values"),
        ("own.py:make(lead=1+2)", "must be plain values"),
        ("own.py:make(lead=1, lead=2)", "each given once"),
        ("own.py:make(**{'lead': 1})", "must be plain values"),
        ("own.py:make(1)(2)", "must be plain values"),
        ("own.py:make(lead=1", "as in mine.py:play"),
        ("own.py:make(led=1)", "raised TypeError: .*'led'"),
        ("own.py:helper(1)", "must return a strategy, not 2"),
        ("absent:mine", "No module named 'absent'"),
        ("broken.py:mine", "SyntaxError"),
    ],
)
def test_a_strategy_that_cannot_be_loaded_says_why(tmp_path, spec, message):
    (tmp_path / "own.py").write_text(CODE)
    (tmp_path / "broken.py").write_text("def mine(:")
    with pytest.raises(InvalidOptionError, match=message):
        find_strategy(spec)
