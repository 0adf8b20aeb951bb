import os
import signal
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import numpy as np
import pytest

import solver
from solver import Limits, Rules, StoreError, deal, rate
from solver.study import database
from solver.study.deals import find_deals
from solver.study.jobs import FIELDS, OPEN, WON, Extras, Job, missing_rows
from solver.study.packs import BLOCK_SIZE, pack_rows, unpack_rows
from solver.study.results import findings_of
from solver.study.run import read_studies
from solver.study.schema import FORMAT_VERSION, put
from solver.study.store import open_store


@pytest.fixture
def store(tmp_path):
    return tmp_path / "a study?.db"


def run(store, deals="1-200", nodes=300, **options):
    options.setdefault("rules", Rules())
    return rate(deals, limits=Limits(max_nodes=nodes), store=store, **options)


def searched(searches):
    count = sum(deals for *_, deals in searches)
    searches.clear()
    return count


def test_the_same_run_again_searches_nothing(store, searches):
    first = list(run(store).summary)
    assert searched(searches) == 200
    assert list(run(store).summary) == first
    assert list(run(store, nodes=100).summary) == first
    assert [list(study.summary) for study in read_studies(store)] == [first]
    assert searched(searches) == 0


def test_a_larger_budget_retries_only_the_unknowns(store, searches, untimed):
    (row,) = run(store).summary
    searches.clear()
    resumed = run(store, nodes=3000)
    assert searched(searches) == row["unknown"] > 0
    assert untimed(resumed.deals) == untimed(run(None, nodes=3000).deals)


def test_another_version_retries_only_the_unknowns(store, searches, monkeypatch):
    (row,) = run(store).summary
    searches.clear()
    monkeypatch.setattr(solver, "__version__", "99")
    run(store)
    assert searched(searches) == row["unknown"] > 0


def test_a_report_knows_the_largest_limits_and_all_that_any_run_asked_for(store):
    run(store, "1-5", nodes=3000, by="aces_up")
    run(store, "1-5", nodes=30, by="kings_up")
    extras = findings_of(read_studies(store)[0]).extras
    assert (extras.limits.max_nodes, extras.by) == (3000, ("aces_up", "kings_up"))


def test_slices_are_joined_in_a_report(store, searches):
    run(store, "1-100")
    assert len(run(store, "51-200").deals) == 150
    run(store, "1000001-1000010")
    assert searched(searches) == 210
    ((row,),) = (study.summary for study in read_studies(store))
    assert (row["deals"], row["pending"], row["source"]) == (210, 0, "1-200, 1000001-1000010")


def test_verify_goes_back_to_wins_that_were_not_replayed(store, searches):
    (row,) = run(store).summary
    searches.clear()
    (verified,) = run(store, verify=True).summary
    assert (row["verified"], verified["verified"]) == (0, row["won"])
    assert searched(searches) == row["won"]


def test_a_list_is_known_by_its_cards(store, searches):
    deals = [deal(number) for number in range(1, 21)]
    run(store, deals[:10])
    run(store, deals)
    assert searched(searches) == 20
    run(store, deals[::-1])
    assert searched(searches) == 20
    assert len(read_studies(store)) == 2


@pytest.mark.parametrize("deals", [1, 300], ids=["few", "many"])
def test_an_unknown_never_replaces_a_verdict(store, deals):
    with open_store(store, write=True) as opened:
        jobs = opened.register(find_deals("1-300"), [Job(kind="solve", rules=Rules())], Extras())
        for outcome, count in ((OPEN, deals), (WON, deals), (OPEN, 1), (OPEN, deals)):
            rows = missing_rows(1, count)
            rows["outcome"] = outcome
            opened.write(jobs, np.arange(count) + 1, rows, np.ones((1, count), bool))
        assert (opened.read(jobs, 1, deals)["outcome"] == WON).all()


def test_packed_rows_come_back_exactly():
    rng, (rows,) = np.random.default_rng(1), missing_rows(1, 500)
    for name, size in FIELDS.items():
        rows[name] = rng.integers(0, 2 ** (8 * size - 1), 500) >> rng.integers(0, 8 * size, 500)
    rows["outcome"], rows["home"] = rng.integers(-2, 2, 500), 0
    assert (unpack_rows(pack_rows(rows)) == rows).all()


def test_rows_are_the_same_however_they_were_saved(store, untimed):
    """Small and large packs, in and across blocks, with unknowns settled later."""
    first, rules = BLOCK_SIZE - 600, Rules(draw=13)
    for start, size in ((0, 10), (590, 20), (5, 400), (650, 50), (0, 1200)):
        run(store, range(first + start, first + start + size), nodes=3, rules=rules)
    deals = range(first, first + 1200)
    resumed, whole = (run(path, deals, rules=rules) for path in (store, None))
    assert untimed(resumed.deals) == untimed(whole.deals)
    assert [row["deal"] for row in read_studies(store)[0].deals] == list(deals)


def test_a_large_store_takes_a_few_bytes_a_deal(store):
    run(store, "1-20000", nodes=30, rules=Rules(draw=13))
    assert store.stat().st_size < 8 * 20_000


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE results (mine)")


def overwrite_a_page(path):
    data = bytearray(path.read_bytes())
    data[-4096:] = b"\xa5" * 4096
    path.write_bytes(data)


def add_a_newer_rule(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        put(connection, "jobs", {"source": 1, "kind": "solve", "rules": '{"jokers": 2}'})


def changed(statement):
    return lambda path: execute(path, statement), "is damaged"


SPOILT = {
    "text": (lambda path: path.write_text("my notes\n" * 50), "is not a klondike store"),
    "one byte": (lambda path: path.write_text("x"), "is not a klondike store"),
    "foreign": (foreign, "another program's database"),
    "newer": (
        lambda path: execute(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}"),
        "newer store format",
    ),
    "newer rule": (add_a_newer_rule, "uses the rule 'jokers'"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
    "overwritten": (overwrite_a_page, "is damaged"),
    "table dropped": changed("DROP TABLE budgets"),
    "rows moved": changed("UPDATE packs SET first = first + 1"),
    "other rules": changed("UPDATE jobs SET rules = replace(rules, '3', '1')"),
    "other deals": changed("UPDATE sources SET name = 'kpat'"),
    "fewer deals": changed("UPDATE plans SET last = 19"),
    "older format": changed("PRAGMA user_version = 2"),
}


@pytest.mark.parametrize("name", SPOILT)
@pytest.mark.parametrize("use", [run, read_studies])
def test_a_bad_store_is_refused_by_name_and_left_untouched(store, name, use):
    spoil, message = SPOILT[name]
    run(store, "1-20")
    spoil(store)
    before = store.read_bytes()
    with pytest.raises(StoreError, match=message) as refusal:
        use(store)
    assert str(store) in str(refusal.value)
    assert store.read_bytes() == before
    assert list(store.parent.iterdir()) == [store]


def test_a_missing_store_or_folder_is_named(tmp_path):
    with pytest.raises(StoreError, match="does not exist"):
        read_studies(tmp_path / "none.db")
    with pytest.raises(StoreError, match="no folder"):
        run(tmp_path / "none" / "a.db")
    assert not list(tmp_path.iterdir())


def test_no_flipped_bit_changes_a_result(store):
    """A bit of every fifth byte that is in use, in any table, index or header."""

    def results():
        return [(list(study.summary), list(study.deals)) for study in read_studies(store)]

    run(store, [deal(number) for number in range(1, 31)])
    whole, expected, refused = store.read_bytes(), results(), 0
    for place in np.flatnonzero(np.frombuffer(whole, np.uint8))[::5].tolist():
        flipped = bytes([whole[place] ^ 1 << place % 8])
        store.write_bytes(whole[:place] + flipped + whole[place + 1 :])
        try:
            assert results() == expected, place
        except StoreError:
            refused += 1
    assert refused > 250


@pytest.fixture
def run_as_owner(monkeypatch):
    """Only this function may write: to all else, every file and folder is read-only."""
    monkeypatch.setattr(os, "access", lambda *_: False)

    def run_as_owner(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(os, "access", lambda *_: True)
            return run(*arguments, **options)

    return run_as_owner


def test_a_run_refuses_a_store_that_it_cannot_write(store, run_as_owner):
    run_as_owner(store, "1-5")
    for path, cause in ((store, "it is read-only"), (store.parent, "is not a file")):
        with pytest.raises(StoreError, match=cause):
            run(path)


def test_a_reader_who_cannot_write_is_not_disturbed_by_a_run(store, run_as_owner):
    before = list(run_as_owner(store, "1-600", nodes=3).deals)
    with open_store(store, write=False) as reader:
        assert list(store.parent.iterdir()) == [store]
        jobs = reader.jobs()
        run_as_owner(store, "1-900")
        ((_, rows),) = reader.blocks(jobs)
    assert rows["effort"][0].tolist() == [row["nodes"] for row in before]


def test_a_reader_who_cannot_write_starts_again_after_a_run(store, run_as_owner, monkeypatch):
    run_as_owner(store, "1-20")
    copy = database._copy

    def copy_during_a_run(connection):
        monkeypatch.setattr(database, "_copy", copy)
        stale = copy(connection)
        run_as_owner(store, "1-600")
        return stale

    monkeypatch.setattr(database, "_copy", copy_during_a_run)
    assert len(read_studies(store)[0].deals) == 600


def test_ctrl_c_ends_the_wait_for_a_locked_store(store, monkeypatch):
    """The signal is sent by the notice, which only a wait in Python can give."""
    run(store, "1-5")
    monkeypatch.setattr(database, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(database, "notify", lambda _: signal.raise_signal(signal.SIGINT))
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(KeyboardInterrupt):
            run(store)
        monkeypatch.setattr(database, "_WAIT_SECONDS", 0)
        with pytest.raises(StoreError, match="locked by another program"):
            run(store)


def test_a_store_on_a_network_path_opens(store):
    """A path of this machine with two slashes in front stands for Windows' server and share."""
    run(store, "1-5")
    uri = database.file_uri(PureWindowsPath(f"/{store}"))
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        assert connection.execute("SELECT last FROM plans").fetchone() == (5,)
    assert database.file_uri(PureWindowsPath(r"\\nas\a b\s.db")) == "file:////nas/a%20b/s.db"
    assert database.file_uri(PureWindowsPath(r"C:\a#.db")) == "file:///C:/a%23.db"
