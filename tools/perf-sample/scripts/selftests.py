# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.selftests [PROGRAM...]

Build these selftests of the series, or all, and print their output directory.
The same programs run on the stock and on the patched kernel. KERNEL=fixes has its own.
"""
import os
import re
import sys
from pathlib import Path

from scripts.files import lock_path
from scripts.packages import install_packages
from scripts.paths import BUILD
from scripts.process import fail, get_cpu_count, run_command
from scripts.settings import get_kernel_variant
from scripts.tree import prepare_patched_tree

SOURCE_PATH = "tools/testing/selftests/perf_events/sample"
KSFT_PASS, KSFT_FAIL, KSFT_SKIP = 0, 1, 4
# The lines of kselftest_harness.h that only repeat a result
PROGRESS_PATTERN = re.compile(
    r"TAP version|1\.\.\d+$|# +(RUN|OK|FAIL|SKIP|Starting|Totals:|PASSED:|FAILED:) ")


def print_selftest_line(program: str, line_type: str, text: str) -> None:
    """Print a line of @program's TAP: a result as "PROGRAM.TEST", other output as a comment."""
    if line_type != "output":
        text = re.sub(r"^1\.\.0", "ok - all", text)
        # Omit the default fixture name, and one that repeats the program's.
        prefix = rf"^(ok|not ok) (\d+ - |\d+ |- )((global|{program.split()[-1]})\.)?"
        print(re.sub(prefix, rf"\1 - {program}.", text), flush=True)
    elif not PROGRESS_PATTERN.match(text):
        print(f"# {text.removeprefix('# ')}", flush=True)


def link_headers(tree: Path, include_directory: Path) -> None:
    """Link perf's uapi headers from @tree. They are usable without "make headers"."""
    for name, path in ("linux", "include/uapi/linux"), ("asm", "arch/x86/include/uapi/asm"):
        (include_directory / name).mkdir(parents=True, exist_ok=True)
        run_command("ln", "-sf", *(tree / path).glob("perf_*.h"), include_directory / name)


def build_selftests(programs: list[str]) -> Path:
    install_packages("make", "gcc", "libc6-dev", "ccache")
    variant = "fixes" if get_kernel_variant() == "fixes" else "patched"
    os.environ |= {"KERNEL": variant, "MAKEFLAGS": ""}
    tree = prepare_patched_tree()
    for program in programs:
        # make would accept a stale executable whose source file has been removed.
        if not program.endswith(".o") and not (tree / SOURCE_PATH / f"{program}.c").is_file():
            fail(f"the series has no selftest {SOURCE_PATH}/{program}.c")
    output_directory = BUILD / "selftests" / tree.name.removesuffix("-patched")
    with lock_path(output_directory):
        link_headers(tree, output_directory / "include")
        # A relative path, because make does not support a space in the checkout's path.
        output = os.path.relpath(output_directory.resolve(), (tree / SOURCE_PATH).resolve())
        sys.stderr.write(run_command(
            "make", "-s", f"-j{get_cpu_count()}", "-C", tree / SOURCE_PATH, "CC=ccache gcc",
            f"OUTPUT={output}", "selfdir=../..", f"KHDR_INCLUDES=-I{output}/include",
            *(f"{output}/{program}" for program in programs)))
    return output_directory


if __name__ == "__main__":
    print(build_selftests(sys.argv[1:]))
