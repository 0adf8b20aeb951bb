"""The stores in `data/` were written by the releases. Never edit them to make a test pass."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from solver import Limits, Rules, StoreError, compare, rate
from solver.study import database
from solver.study.run import read_studies

DATA = Path(__file__).parent / "data"


@pytest.fixture
def old(tmp_path):
    return lambda version: Path(shutil.copy(DATA / f"version-{version}.sqlite", tmp_path / "a.db"))


def all_rows(store):
    return [row for study in read_studies(store) for row in study.deals]


def add_to(store):
    rate("7001-7003", rules=Rules(draw=13), store=store)


def test_format_1_is_read_and_resumed(old, searches):
    store = old(1)
    rates, games, orders = read_studies(store)
    totals = [(r["draw"], r["won"], r["lost"], r["unknown"]) for r in rates.summary]
    assert totals == [(1, 36, 3, 1), (3, 29, 6, 5)]
    assert [(r["strategy"], r["won"]) for r in games.summary] == [("greedy", 3), ("tips", 2)]
    assert len(orders.summary) == 4
    (row,) = rate("1-50", rules=Rules(), limits=Limits(max_nodes=3000), store=store).summary
    assert row["deals"] == 50
    assert sum(deals for *_, deals in searches) == 10 + 5


def test_format_2_reports_what_its_release_did(old):
    """It has packed rows, loose rows and loose rows over packed ones, of every kind of job."""
    lines = (DATA / "version-2-report.jsonl").read_text().splitlines()
    rows = [row for study in read_studies(old(2)) for row in study.summary]
    for row, expected in zip(rows, map(json.loads, lines), strict=True):
        del expected["pairs"]
        assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("version", [1, 2])
def test_an_upgrade_first_keeps_a_copy_and_changes_no_row(old, version, caplog):
    store, original = old(version), (DATA / f"version-{version}.sqlite").read_bytes()
    before = all_rows(store)
    assert store.read_bytes() == original
    taken = Path(f"{store}.format-{version}.bak")
    taken.write_text("mine")
    add_to(store)
    add_to(store)
    kept = Path(f"{store}.format-{version}-2.bak")
    assert set(store.parent.iterdir()) == {store, taken, kept}
    assert (taken.read_text(), caplog.text.count(str(kept))) == ("mine", 1)
    with closing(sqlite3.connect(kept)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (version,)
    assert all_rows(kept) == before
    after = [row for row in all_rows(store) if row["draw"] != 13]
    assert sorted(map(str, after)) == sorted(map(str, before))


def test_no_upgrade_is_made_without_its_copy(old, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    store = old(2)
    monkeypatch.setattr(database.shutil, "copymode", refuse)
    with pytest.raises(StoreError, match="before its upgrade: No space"):
        add_to(store)
    assert store.read_bytes() == (DATA / "version-2.sqlite").read_bytes()
    assert list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize(
    ("version", "damage"),
    [
        (1, "UPDATE jobs SET draw = 0"),
        (1, "UPDATE results SET effort = 'x'"),
        (2, "UPDATE results SET outcome = 7"),
        (2, "UPDATE packs SET checksum = 7"),
        (2, "DROP TABLE budgets"),
    ],
)
def test_a_damaged_store_is_not_upgraded(old, version, damage):
    store = old(version)
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute(damage)
    before = store.read_bytes()
    with pytest.raises(StoreError, match="is damaged"):
        add_to(store)
    assert store.read_bytes() == before
    assert list(store.parent.iterdir()) == [store]


def test_games_of_an_earlier_code_stay_in_the_report(old):
    def games(name):
        return [(r["deal"], r["moves"]) for r in all_rows(store) if r.get("strategy") == name]

    store = old(1)
    before = games("tips")
    compare("solvitaire:5-8", strategies="tips", store=store, ceiling=False)
    assert games("tips") == before[4:8]
    assert games("tips (earlier code)") == before


def test_an_old_strategys_games_are_resumed_only_when_asked(old):
    def games(**options):
        mine, rules = {"mine.py:turn": lambda seen, rng: None}, Rules(spaces="any")
        study = compare("solvitaire:1-7", strategies=mine, rules=rules, ceiling=False, **options)
        return [row["moves"] for row in study.deals]

    assert games(store=old(2)) == [0] * 7
    assert games(store=old(2), resume=True) == [8] * 6 + [0]
