# SPDX-License-Identifier: GPL-2.0
"""Reading, hashing and locking files."""
import contextlib
import fcntl
import hashlib
from collections.abc import Iterator
from pathlib import Path


def read_text(path: Path) -> str:
    """Return the content of @path, or "" if it does not exist."""
    return path.read_text("utf-8") if path.exists() else ""


def read_list_file(path: Path) -> list[str]:
    """Return the lines of @path, except blank lines and comments."""
    return [line for line in read_text(path).splitlines() if line.strip() and line[0] != "#"]


def compute_digest(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@contextlib.contextmanager
def lock_path(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on the file @path.lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
