"""The second process of a first run."""

import pytest

from solver import Rules
from solver.search import first_run


@pytest.fixture
def children(monkeypatch):
    started, start = [], first_run._start_child
    monkeypatch.setattr(first_run, "_has_second_core", lambda: True)
    monkeypatch.setattr(
        first_run, "_start_child", lambda rules: started.append(start(rules)) or started[-1]
    )
    return started


def test_it_runs_to_its_end_whatever_lies_in_the_working_folder(monkeypatch, tmp_path, children):
    (tmp_path / "solver.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(first_run, "on_compile", lambda listener: listener())
    first_run.compile_both(Rules(spaces="any", clock=300))
    assert [child.returncode for child in children] == [0]


def test_none_starts_once_the_prover_is_loaded(monkeypatch, children):
    listeners = []
    monkeypatch.setattr(first_run, "on_compile", listeners.append)
    first_run.compile_both(Rules())
    listeners[0]()
    assert children == []


def test_a_process_that_cannot_start_is_no_error(monkeypatch, tmp_path, children):
    monkeypatch.setattr("sys.executable", str(tmp_path / "absent"))
    monkeypatch.setattr(first_run, "on_compile", lambda listener: listener())
    first_run.compile_both(Rules())
    assert children == []
