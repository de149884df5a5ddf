# SPDX-License-Identifier: GPL-2.0
"""The directories of the repository and of its build output."""
import os
import re
from pathlib import Path

from scripts.files import compute_digest

TOOLS = Path(__file__).resolve().parent.parent
ROOT = TOOLS.parent.parent
BUILD = ROOT / "build"


def get_work_directory() -> Path:
    """Return the parent of the kernel trees: a path without spaces, which kbuild rejects."""
    directory = BUILD / "kernel"
    if not re.fullmatch(r"[\w./+-]+", str(directory), re.A):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        directory = cache / "perf-sample" / compute_digest(str(ROOT))
    directory.mkdir(parents=True, exist_ok=True)
    return directory
