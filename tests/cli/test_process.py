"""The command as a process of its own: imports, signals, pipes and encodings."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from solver.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]
HEAVY = {"numba", "scipy", "matplotlib", "pandas", "flask", "distributed"}


def start(*arguments, options=(), stdout=subprocess.PIPE, **variables):
    return subprocess.Popen(
        [sys.executable, *options, "-m", "solver", *arguments],
        cwd=ROOT,
        env=os.environ | variables,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, stdout, stderr


@pytest.mark.parametrize("arguments", ["--help", "deal 42", *(f"{c} --help" for c in COMMANDS)])
def test_help_and_dealing_import_nothing_heavy(arguments):
    status, _, log = finish(start(*arguments.split(), options=["-X", "importtime"]))
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert status == 0
    assert "click" in imported
    assert not imported & HEAVY


def test_ctrl_c_ends_with_130():
    process = start("solve", "1-100000000", "--json", "--verdict-only")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    status, _, stderr = finish(process)
    assert status == 130
    assert stderr.endswith("Interrupted.\n")
    assert "Traceback" not in stderr


def test_a_first_run_says_that_it_compiles(tmp_path):
    process = start("solve", "42", "--json", NUMBA_CACHE_DIR=str(tmp_path))
    notice = process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert notice.startswith("Compiling")
    assert finish(process)[0] == 130


def test_a_closed_pipe_is_quiet():
    with start("deal", "1-100000000") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.parametrize("arguments", ["--help", "--version", "deal --help", "deal 42"])
def test_a_full_device_is_one_line_of_error(arguments):
    with open("/dev/full", "w") as full:
        status, _, stderr = finish(start(*arguments.split(), stdout=full))
    assert (status, stderr) == (2, "Error: No space left on device\n")


def test_suits_become_letters_where_symbols_cannot_be_printed():
    status, stdout, _ = finish(start("verify", "42", "draw", PYTHONIOENCODING="latin-1"))
    assert status == 1
    assert "next card 9H" in stdout
