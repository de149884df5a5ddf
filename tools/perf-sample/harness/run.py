# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m harness.run [COMMAND [ARGUMENT...]]

Build the harness with this kernel and its stock base, and run a command of host/main.c.
Without COMMAND, print the start of the command line, for a profiler or a debugger.
"""
import os
import shlex
import sys
from pathlib import Path

from scripts.cc import compile_program
from scripts.files import compute_digest, lock_path, read_text
from scripts.paths import BUILD, TOOLS
from scripts.process import fail, run_command
from scripts.settings import get_base_version, get_kernel_variant


def build_host_program() -> Path:
    program = BUILD / "harness/harness"
    program.parent.mkdir(parents=True, exist_ok=True)
    sources = sorted(TOOLS.glob("harness/host/*.c"))
    headers = [TOOLS / "harness/abi.h", *sorted(TOOLS.glob("harness/host/*.h"))]
    expected_digest = compute_digest(*map(read_text, sources + headers))
    with lock_path(program):
        if read_text(program.with_suffix(".digest")) != expected_digest:
            compile_program("-O2", "-g", "-D_GNU_SOURCE", "-pthread", "-fPIE", "-pie",
                            "-o", program, *sources, "-lrt")
            program.with_suffix(".digest").write_text(expected_digest)
    return program


def build_image(slot: int, version: str, variant: str) -> str:
    # KSRC is a tree of the base version only.
    overrides = [] if version == get_base_version() else ["KSRC="]
    return run_command("env", f"BASE={version}", f"KERNEL={variant}", *overrides,
                       sys.executable, "-m", "harness.build", str(slot)).rstrip("\n")


def build_harness(peer_versions: list[str]) -> list[str]:
    """Return the command line for the kernel under test, its stock base and these stock peers."""
    if os.uname().machine != "x86_64":
        fail(f"the harness runs x86-64 kernel code, but this host is {os.uname().machine}")
    base = get_base_version()
    kernels = [(base, get_kernel_variant()),
               *((version, "stock") for version in [base, *peer_versions])]
    return [str(build_host_program()),
            *(build_image(slot, *kernel) for slot, kernel in enumerate(kernels, 1)), "--"]


if __name__ == "__main__":
    command = build_harness([])
    if sys.argv[1:]:
        os.execv(command[0], command + sys.argv[1:])
    print(shlex.join(command))
