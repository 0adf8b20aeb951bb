"""The cache of kernels and the fallbacks, each in a process of its own on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import solver

# Prints whether it compiled, whether it used Numba's private features, and the first card.
SHUFFLE = """
import numpy, solver.jit
from solver.engine.shuffle import own_deals
compiled = []
solver.jit.on_compile(lambda: compiled.append(1))
card = own_deals(numpy.array([42]))[0, 0]
print(bool(compiled), solver.jit.HAS_INTERNALS, card)
"""
PROVE = """
import solver
for number in (3, 14, 42):
    result = solver.solve(solver.deal(number), shorten=False)
    print(result.verdict, result.nodes, *result.moves)
"""
NEW_NUMBA = "import numba; numba.__version__ = '99.0.0'\n"


@pytest.fixture
def python(tmp_path):
    shutil.copytree(Path(solver.__file__).parent, tmp_path / "solver")

    def run(code, **variables):
        ours = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        env = os.environ | ours | variables
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


def test_a_kernel_is_compiled_again_when_a_module_that_it_imports_changes(python, tmp_path):
    compiled, _, card = python(SHUFFLE)
    assert (compiled, python(SHUFFLE)) == ("True", ["False", "True", card])
    source = tmp_path / "solver/engine/rng.py"
    source.write_text(source.read_text().replace("shift_right(word, 31)", "shift_right(word, 3)"))
    compiled, _, other = python(SHUFFLE)
    assert (compiled, other != card) == ("True", True)


def test_a_damaged_kernel_costs_one_compilation(python, tmp_path):
    first = python(SHUFFLE)
    (path,) = (tmp_path / "cache").rglob("*.nbc")
    data = path.read_bytes()
    path.write_bytes(data[:1024] + bytes(4096) + data[5120:])
    assert python(SHUFFLE) == first
    assert python(SHUFFLE)[0] == "False"


def test_another_processor_does_not_get_this_ones_code(python):
    other = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: 'another'\n"
    folder = "from solver.jit import cache; print(cache.folder_for('solver.engine.shuffle'))"
    assert python(folder) == python(folder) != python(other + folder)


def test_an_untested_numba_is_tried_out_once(python):
    assert python(NEW_NUMBA + SHUFFLE)[:2] == ["True", "True"]
    no_compiler = "import numba.core.compiler as c; c.CompilerBase.compile_extra = None\n"
    assert python(NEW_NUMBA + no_compiler + SHUFFLE)[:2] == ["False", "True"]


@pytest.mark.parametrize(
    "change",
    [
        "import numba.core.compiler as c; del c.CompileResult._rebuild\n",
        "import sys; sys.modules['solver.jit.internals'] = None\n",
    ],
    ids=["a method has gone", "an import fails"],
)
def test_without_the_private_features_the_public_ones_do(python, change):
    card = python(SHUFFLE, NUMBA_DISABLE_JIT="1")[2]
    assert python(NEW_NUMBA + change + SHUFFLE) == ["True", "False", card]


def test_the_public_features_cache_too(python):
    assert [python(SHUFFLE, KLONDIKE_PUBLIC_NUMBA="1")[:2] for _ in range(2)] == [
        ["True", "False"],
        ["False", "False"],
    ]


@pytest.mark.parametrize(
    "variables",
    [{"NUMBA_DISABLE_JIT": "1"}, {"NUMBA_CPU_NAME": "generic"}],
    ids=["no JIT", "no BMI2"],
)
def test_the_search_is_the_same(python, variables, capsys):
    exec(PROVE)
    assert python(PROVE, **variables) == capsys.readouterr().out.split()
