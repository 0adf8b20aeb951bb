"""Real processes that are killed, interrupted, short of disk, or sharing a store."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from solver import Limits, Rules, StoreError, rate
from solver.study import solving
from solver.study.run import read_studies

DEALS = 20_000
OPTIONS = ["--deals", f"1-{DEALS}", "--draw", "13", "--max-nodes", "300", "--json"]
ROOT = Path(__file__).parents[2]


def run(store=None):
    return rate(f"1-{DEALS}", rules=Rules(draw=13), limits=Limits(max_nodes=300), store=store)


@pytest.fixture(scope="module")
def whole():
    return run()


def start(*arguments, **options):
    command = [sys.executable, "-m", "solver", "rate", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes, **options)


def saved(store):
    try:
        return len(read_studies(store)[0].deals)
    except StoreError:
        return 0


def test_a_store_resumes_after_kills_at_many_moments(tmp_path, whole, untimed):
    store = tmp_path / "a.db"
    command = [sys.executable, "-m", "tests.study.kill_often", store, f"1-{DEALS}"]
    printed = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    counts = [int(word) for word in printed.split()]
    assert counts == sorted(counts)
    assert len({count for count in counts if 0 < count < DEALS}) >= 3
    assert untimed(run(store).deals) == untimed(whole.deals)


def test_ctrl_c_keeps_what_was_done(tmp_path, whole, untimed):
    store = tmp_path / "a.db"
    with start(*OPTIONS, "--deals", "1-1000000000", "--store", store) as process:
        try:
            while saved(store) < 100 and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            out, error = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, out) == (130, "")
    assert "The same command resumes" in error
    assert "Traceback" not in error
    ((row,),) = (study.summary for study in read_studies(store))
    assert row["deals"] + row["pending"] == 10**9 > row["deals"] >= 100
    assert untimed(run(store).summary) == untimed(whole.summary)


def test_ctrl_c_without_a_store_shows_the_finished_deals(klondike, monkeypatch):
    prove, calls = solving._prove, []

    def interrupt_later(*arguments):
        calls.append(1)
        if len(calls) > 4:
            raise KeyboardInterrupt
        return prove(*arguments)

    monkeypatch.setattr(solving, "_prove", interrupt_later)
    result = klondike("rate", *OPTIONS, "--workers", 1)
    row = json.loads(result.stdout)
    assert result.exit_code == 130
    assert row["deals"] + row["pending"] == DEALS > row["deals"] > 0


def test_a_full_disk_is_named_and_loses_nothing_saved(tmp_path, whole, untimed):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    store = tmp_path / "a.db"
    with start(*OPTIONS, "--store", store, preexec_fn=limit_file_size) as process:
        _, error = process.communicate(timeout=300)
    assert process.returncode == 2
    assert f"cannot write to {store}: the disk is full" in error
    assert 0 < saved(store) < DEALS
    assert untimed(run(store).summary) == untimed(whole.summary)


def test_two_runs_share_a_store(tmp_path, whole, untimed):
    store = tmp_path / "a.db"
    with start(*OPTIONS, "--store", store) as one, start(*OPTIONS, "--store", store) as two:
        printed = [process.communicate(timeout=300)[0] for process in (one, two)]
    assert (one.returncode, two.returncode) == (0, 0)
    assert [json.loads(text)["won"] for text in printed] == [r["won"] for r in whole.summary] * 2
    assert untimed(read_studies(store)[0].deals) == untimed(whole.deals)
