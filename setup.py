"""The build hook: a wheel comes with its kernels compiled. All else is in `pyproject.toml`."""

import os
import subprocess
import sys

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:  # A checkout compiles each kernel when it is first called.
            as_usual = {"NUMBA_DISABLE_JIT": "0", "NUMBA_BOUNDSCHECK": "0"}
            command = [sys.executable, "-B", "-m", "solver.jit.build"]
            subprocess.run(command, cwd=self.build_lib, env=os.environ | as_usual, check=True)


setup(cmdclass={"build_py": BuildWithKernels})
