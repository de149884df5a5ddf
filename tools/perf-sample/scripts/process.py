# SPDX-License-Identifier: GPL-2.0
"""Child processes, progress messages and fatal errors."""
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

# Exit through SystemExit, so that context managers clean up and no traceback is printed.
signal.signal(signal.SIGINT, lambda number, _: sys.exit(128 + number))
signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def fail(message: str) -> NoReturn:
    sys.exit(f"error: {message}")


def log_progress(message: str) -> None:
    """Print @message to stderr, except under "make -s"."""
    if not os.environ.get("QUIET"):
        print(message, file=sys.stderr, flush=True)


def run_command(*command: str | Path, cwd: Path | None = None) -> str:
    """Return the stdout of @command, or exit with its status if that is not 0."""
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(result.returncode)
    return result.stdout


def get_cpu_count() -> int:
    return len(os.sched_getaffinity(0))
