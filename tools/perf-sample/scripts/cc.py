# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.cc GCC-ARGUMENT...

Compile one of the repository's own programs as C23. Code that the series adds to the kernel
tree does not use this module: it must build with the kernel's dialect and oldest compilers.
"""
import shutil
import sys
from pathlib import Path

from scripts.packages import install_packages
from scripts.process import fail, run_command

MIN_GCC_VERSION = 16


def compile_program(*arguments: str | Path) -> str:
    """Run GCC with @arguments, and return its stdout."""
    install_packages("gcc", "libc6-dev")
    version = run_command("gcc", "-dumpversion").strip()
    if int(version.split(".")[0]) < MIN_GCC_VERSION:
        fail(f"guests, the benchmarks and the tests need GCC {MIN_GCC_VERSION}; "
             f"{shutil.which('gcc')} is {version}")
    return run_command("gcc", "-std=gnu23", "-Wall", "-Werror", *arguments)


if __name__ == "__main__":
    sys.stdout.write(compile_program(*sys.argv[1:]))
