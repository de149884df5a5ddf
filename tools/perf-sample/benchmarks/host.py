# SPDX-License-Identifier: GPL-2.0
"""Time a sample on the running kernel, and print the table of "make bench-host"."""
import os
import tempfile
from pathlib import Path

from benchmarks.bench import get_cpu_model
from scripts.cc import compile_program
from scripts.paths import TOOLS
from scripts.process import run_command
from scripts.settings import get_env_choice

COLUMNS = ["case", "ns_per_sample", "bytes_per_sample"]


def measure_running_kernel() -> list[list[str]]:
    # This runs as root, whose files in build/ the checkout's owner could not replace.
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "sample_cost")
        # Each call keeps its frame, so that the user callchain has the intended depth.
        compile_program("-O1", "-fno-omit-frame-pointer", "-fno-inline", "-o", program,
                        TOOLS / "benchmarks/sample_cost.c")
        return [line.split("\t") for line in run_command(program).splitlines()]


def describe_running_kernel() -> str:
    return f"{get_cpu_model()}; running Linux {os.uname().release}"


def main() -> None:
    is_tsv = get_env_choice("FORMAT", ("table", "tsv"), "table") == "tsv"
    rows = measure_running_kernel()
    if not is_tsv:
        print(describe_running_kernel())
    for row in [COLUMNS, *rows]:
        print("\t".join(row) if is_tsv else "{:20} {:>14} {:>17}".format(*row))


if __name__ == "__main__":
    main()
