"""Checks of an installed wheel. `.ci/wheel` runs them outside the checkout, with Numba blocked."""

import json
import subprocess
from urllib.request import Request, urlopen

import pytest

from benchmarks.serving import serving
from solver.cli.main import COMMANDS
from solver.jit.build import all_kernels, compile_all
from solver.jit.emit import Target, emit
from solver.jit.load import SHIPPED

# Each with a piece of what it prints. `export module` is left out: it compiles a kernel of its own.
RUNS = {
    "solve 42": "Moves:",
    "solve 14 --explain --best": "unwinnable",
    "solve 42 --search table --shortest --max-nodes 100000": "Moves:",
    "solve 42 --json | klondike verify 42 - --json": "true",
    "verify 42 AH-F; test $? = 1": "1",
    "hint 2 --no-peek": "stock",
    "guide 2 --save game.json </dev/null; test -s game.json": "stock",
    "review 78 2D-2": "2♦",
    "deal solvitaire:1-3": "AS",
    "rate --deals 1-200 --workers 2 --store rates.db": "%",
    "report rates.db": "%",
    "compare --strategy random,greedy,tuned,expert --deals 1-4": "expert",
    "tune tuned --free all --steps 1 --test-deals 100 --output points.toml": "%",
    "watch 1 --strategy greedy": "stock",
    "generate --count 3": "easy",
    "grade 42": "42",
    "export site site": "Wrote",
}


def test_the_wheel_is_what_is_tested():
    assert len([*SHIPPED.iterdir()]) == len(all_kernels())
    with pytest.raises(ImportError, match="must not need Numba"):
        import numba  # noqa: F401


def test_every_command_is_run():
    assert {line.split()[0] for line in RUNS} | {"serve"} == set(COMMANDS)


@pytest.mark.parametrize("line", RUNS)
def test_a_command_runs_without_numba(line):
    done = subprocess.run(f"klondike {line}", shell=True, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "Numba" not in done.stderr
    assert RUNS[line].lower() in done.stdout.lower()


def test_the_server_runs_without_numba():
    with serving() as (address, _):
        body, headers = b'{"deal": "42"}', {"Content-Type": "application/json"}
        with urlopen(Request(f"{address.rstrip('/')}/api/solve", body, headers)) as response:
            assert json.load(response)["verdict"] == "winnable"


@pytest.mark.parametrize(
    ("triple", "start"),
    [("aarch64-unknown-linux-gnu", b"\x7fELF"), ("x86_64-pc-windows-msvc", b"\x64\x86")],
)
def test_every_kernel_is_emitted_for_another_machine(triple, start):
    for code in compile_all([*all_kernels().values()]):
        assert emit(code, Target(triple)).startswith(start)
