"""The cache and the wheel's code, each in a process of its own on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import solver.jit.cache
import solver.jit.elf

MODULES = {
    "constants": "STEP = 3\n",
    "helpers": """
from solver.jit import inline
from solver.toy.constants import STEP

@inline
def stepped(number):
    return number + STEP  # A comment.

def unused():
    return 1
""",
    "kernels": """
from solver.jit import kernel
from solver.toy.helpers import stepped

@kernel
def doubled(number: int) -> int:
    return 2 * stepped(number)
""",
}
# Prints the answer, whether Numba was imported, and whether that was announced.
CALL = """
import sys, solver.jit
from solver.toy.kernels import doubled
told = []
solver.jit.on_compile(lambda: told.append(1))
print(doubled(1), "numba" in sys.modules, bool(told))
"""
BUILD = """
from solver.jit import build
from solver.toy.kernels import doubled
build.all_kernels = lambda: {"": doubled}
build.main()
"""
COMPILED, READY = "8 True True", "8 False False"


@pytest.fixture
def python(tmp_path):
    package = tmp_path / "solver"
    shutil.copytree(Path(solver.__file__).parent / "jit", package / "jit")
    (package / "toy").mkdir()
    (package / "__init__.py").touch()
    for name, text in MODULES.items():
        (package / "toy" / f"{name}.py").write_text(text)

    def run(code=CALL, **variables):
        ours = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"}
        command, env = [sys.executable, "-B", "-c", code], os.environ | ours | variables
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def damage(folder, pattern):
    (path,) = folder.rglob(pattern)
    data = path.read_bytes()
    path.write_bytes(data[:100] + bytes(200) + data[300:])


def test_a_kernel_is_compiled_again_only_when_what_it_uses_changes(python, tmp_path):
    helpers, constants = tmp_path / "solver/toy/helpers.py", tmp_path / "solver/toy/constants.py"
    assert python() == COMPILED
    edit(helpers, "A comment.", "Another.\n\n")
    edit(helpers, "return 1", "return 2")
    assert python() == READY
    edit(constants, "3", "4")
    assert python() == "10 True True"
    edit(helpers, "+", "-")
    assert python() == "-6 True True"


def test_a_damaged_cache_costs_only_time(python, tmp_path):
    assert python() == COMPILED
    damage(tmp_path / "cache", "*.o")
    assert python() == READY
    damage(tmp_path / "cache", "*.o")
    damage(tmp_path / "cache", "*.bc")
    assert (python(), python()) == (COMPILED, READY)


def test_a_wheel_needs_numba_only_if_its_code_is_unreadable_or_stale(python, tmp_path):
    def with_empty_cache():
        shutil.rmtree(tmp_path / "cache")
        return python()

    python(BUILD)
    assert with_empty_cache() == READY
    nowhere = (
        "from solver.jit import cache; cache._candidates = lambda: [cache.Path('/dev/null/a')]"
    )
    assert python(nowhere + CALL) == READY

    (shipped,) = (tmp_path / "solver/jit/portable").iterdir()
    whole = shipped.read_bytes()
    shipped.write_bytes(solver.jit.cache.with_checksum(b"BC\xc0\xde from a later LLVM"))
    assert with_empty_cache() == COMPILED

    shipped.write_bytes(whole)
    edit(tmp_path / "solver/toy/constants.py", "3", "4")
    assert with_empty_cache() == "10 True True"


@pytest.mark.skipif(not solver.jit.elf.processor(), reason="other machines load with llvmlite")
def test_a_warm_run_imports_no_llvm(python):
    assert [python(CALL + "print('llvmlite' in sys.modules)") for _ in range(2)] == [
        f"{COMPILED}\nTrue",
        f"{READY}\nFalse",
    ]


def test_another_processor_gets_its_own_machine_code(python, tmp_path):
    assert python() == COMPILED
    assert python(NUMBA_CPU_NAME="generic") == READY
    assert python("from solver.jit import elf; elf.processor = lambda: None" + CALL) == READY
    assert len([*(tmp_path / "cache").rglob("*.o")]) == 3


def test_an_untested_numba_compiles_without_its_private_features(python):
    later = (
        "import sys, numba; numba.__version__ = '99.0'; sys.modules['solver.jit.internals'] = None"
    )
    assert python(later + CALL) == COMPILED


def test_with_the_jit_off_a_kernel_is_plain_python(python, tmp_path):
    assert python(NUMBA_DISABLE_JIT="1") == READY
    assert not (tmp_path / "cache").exists()
