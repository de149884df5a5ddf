# SPDX-License-Identifier: GPL-2.0
"""The user's make variables, which arrive in the environment."""
import os
import re
from collections.abc import Collection
from pathlib import Path

from scripts.files import read_text
from scripts.process import fail

BASES = ("6.12", "7.3")


def get_env(name: str) -> str:
    return os.environ.get(name, "").strip()


def get_env_choice(name: str, values: Collection[str], default: str) -> str:
    """Return the variable @name in lower case. It must be one of @values."""
    value = get_env(name).lower() or default
    if value not in values:
        fail(f"{name}={get_env(name)} is not one of: {' '.join(values)}")
    return value


def get_source_directory() -> Path | None:
    # Like a shell, and unlike Path.expanduser(), this keeps "~name" if there is no such user.
    return Path(os.path.expanduser(get_env("KSRC"))).resolve() if get_env("KSRC") else None


def get_base_version() -> str:
    """Return the version of the tree KSRC if that is set, and otherwise BASE."""
    tree = get_source_directory()
    if not tree:
        return get_env_choice("BASE", BASES, BASES[0])
    if not (tree / "kernel/events/core.c").is_file():
        fail(f"KSRC={tree} is not a Linux source tree")
    makefile = read_text(tree / "Makefile")
    version = ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL) = (\d+)", makefile, re.M))
    if version not in BASES:
        fail(f"KSRC={tree} is Linux {version}, not one of: {' '.join(BASES)}. To try the bug "
             "fixes alone on it, run 'make series SET=fixes' without KSRC, and apply "
             "build/series/fixes/*.patch with git am")
    if get_env_choice("BASE", BASES, version) != version:
        fail(f"KSRC={tree} is Linux {version}, but BASE={get_env('BASE')}")
    return version


def get_kernel_variant() -> str:
    return get_env_choice("KERNEL", ("patched", "stock", "fixes"), "patched")
