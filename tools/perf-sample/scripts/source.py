# SPDX-License-Identifier: GPL-2.0
"""Print the directory of a private, unmodified copy of the base kernel."""
import re
import shutil
import time
from pathlib import Path

from scripts.files import lock_path, read_text
from scripts.packages import install_packages, is_debian_host, unpack_backports
from scripts.paths import get_work_directory
from scripts.process import fail, log_progress, run_command
from scripts.settings import get_base_version, get_source_directory

# The git directory and the output of an in-tree build, which are not copied from KSRC
BUILD_ARTIFACTS = ("/.git", "/.config*", "/include/config", "/include/generated",
                   "/arch/*/include/generated", "*.o", "*.a", "*.ko", ".*.cmd", "/vmlinux*")


def get_stamp_path(tree: Path) -> Path:
    """Return the file that identifies the content of @tree. It is absent during an update."""
    return tree.with_name(tree.name + ".origin")


def get_release(tree: Path) -> str:
    """Return the full version of @tree, such as 6.12.124."""
    return ".".join(re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)",
                               read_text(tree / "Makefile"), re.M))


def copy_user_tree(source: Path, tree: Path) -> None:
    install_packages("rsync")
    previous_stamp = read_text(get_stamp_path(tree))
    get_stamp_path(tree).unlink(missing_ok=True)
    changes = run_command("rsync", "-rlpt", "--delete", "--itemize-changes", "--omit-dir-times",
                          *(f"--exclude={pattern}" for pattern in BUILD_ARTIFACTS),
                          f"{source}/", tree)
    stamp = previous_stamp if previous_stamp and not changes else str(time.time_ns())
    get_stamp_path(tree).write_text(stamp)


def fetch_debian_tarball(version: str) -> Path:
    package = f"linux-source-{version}"
    if not is_debian_host():
        fail(f"no kernel source: set KSRC=DIR to a Linux {version} tree")
    if version == "6.12":
        install_packages(package)
        return Path(f"/usr/src/{package}.tar.xz")
    directory = get_work_directory() / package
    unpack_backports("trixie", [package], directory)
    return directory / f"usr/src/{package}.tar.xz"


def unpack_tarball(tarball: Path, tree: Path) -> None:
    expected_stamp = f"{tarball.stat().st_size} {tarball.stat().st_mtime_ns}"
    if read_text(get_stamp_path(tree)) == expected_stamp:
        return
    install_packages("xz-utils")
    log_progress(f"Unpacking {tarball.name}")
    get_stamp_path(tree).unlink(missing_ok=True)
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir()
    run_command("tar", "-xf", tarball, "-C", tree, "--strip-components=1", "--no-same-owner")
    get_stamp_path(tree).write_text(expected_stamp)


def prepare_debian_tree(version: str) -> Path:
    tree = get_work_directory() / version
    with lock_path(tree):
        unpack_tarball(fetch_debian_tarball(version), tree)
    return tree


def prepare_base_tree() -> Path:
    source = get_source_directory()
    if not source:
        return prepare_debian_tree(get_base_version())
    tree = get_work_directory() / f"{get_base_version()}-ksrc"
    with lock_path(tree):
        copy_user_tree(source, tree)
    return tree


if __name__ == "__main__":
    print(prepare_base_tree())
