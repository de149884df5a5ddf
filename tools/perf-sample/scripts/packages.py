# SPDX-License-Identifier: GPL-2.0
"""Install Debian packages on the host, or unpack backports below build/."""
import argparse
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from scripts.files import lock_path, read_text
from scripts.paths import BUILD, TOOLS
from scripts.process import fail, log_progress, run_command

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
MIN_QEMU_VERSION = 10
QEMU_PACKAGES = ["qemu-system-x86", "qemu-system-common", "qemu-system-data", "seabios"]
# Without these options, an unpacked QEMU loads the host's firmware and modules.
QEMU_WRAPPER = """#!/bin/sh
usr=${0%/*}/../usr
export QEMU_MODULE_DIR="$(echo "$usr"/lib/*/qemu)"
exec "$usr/bin/${0##*/}" -L "$usr/share/qemu" -L "$usr/share/seabios" "$@"
"""


def install_packages(*packages: str) -> None:
    # A shell script, because the Makefile also installs Python with it.
    run_command(TOOLS / "scripts/install-packages.sh", *packages)


def is_debian_host() -> bool:
    return Path("/etc/debian_version").exists()


def get_host_release() -> str:
    return platform.freedesktop_os_release().get("VERSION_CODENAME", "")


def find_mirror() -> str:
    """Return the URI of the host's Debian mirror."""
    uris = run_command("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)",
                       f"Release: {get_host_release()}", "Component: main").splitlines()
    return uris[0] if uris else fail("apt's sources contain no Debian mirror for backports")


def unpack_backports(release: str, packages: list[str], directory: Path) -> None:
    """Unpack @packages of @release-backports into @directory, unless that exists.

    apt runs with private state, so the host's sources and package lists do not change.
    DEBIAN/control is that of the first package.
    """
    suite = f"{release}-backports"
    with lock_path(directory):
        if directory.is_dir():
            return
        log_progress(f"Fetching {' '.join(packages)} from {suite}")
        with tempfile.TemporaryDirectory(dir=directory.parent) as name:
            state = Path(name).resolve()
            (state / "lists/partial").mkdir(parents=True)
            (state / "list").write_text(f"deb [signed-by={KEYRING}] {find_mirror()} {suite} main\n")
            apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={state}/list",
                   "-oDir::Etc::SourceParts=/dev/null", f"-oDir::State::Lists={state}/lists",
                   f"-oDir::Cache={state}", "-oAPT::Sandbox::User=root"]
            for arguments in ["update"], ["download", *(f"{p}/{suite}" for p in packages)]:
                sys.stderr.write(run_command(*apt, *arguments, cwd=state))
            archives = [next(state.glob(f"{package}_*.deb")) for package in packages]
            run_command("dpkg-deb", "--raw-extract", archives[0], state / "root")
            for archive in archives[1:]:
                run_command("dpkg-deb", "--extract", archive, state / "root")
            (state / "root").rename(directory)


def get_dependencies(directory: Path) -> list[str]:
    """Return the dependencies of the package in @directory; of alternatives, the first."""
    fields = re.findall(r"^Depends:(.*)", read_text(directory / "DEBIAN/control"), re.M)
    return re.findall(r"(?:^|,) *([\w.+-]+)", ",".join(fields))


def unpack_qemu(directory: Path) -> None:
    """Unpack Debian 12's backport of QEMU, with a wrapper for each emulator in @directory/bin."""
    unpack_backports("bookworm", QEMU_PACKAGES, directory)
    install_packages(*(name for name in get_dependencies(directory) if name not in QEMU_PACKAGES))
    with lock_path(directory):
        (directory / "bin").mkdir(exist_ok=True)
        for emulator in directory.glob("usr/bin/qemu-system-*"):
            wrapper = directory / "bin" / emulator.name
            if read_text(wrapper) != QEMU_WRAPPER:
                wrapper.touch(0o755)
                wrapper.write_text(QEMU_WRAPPER)


def check_qemu_version(qemu: Path) -> None:
    """With ACCEL=mttcg, QEMU 7.2 executes stale int3 instructions after a static key update."""
    match = re.search(r"version ((\d+)\S*)", run_command(qemu, "--version"))
    if not match or int(match[2]) < MIN_QEMU_VERSION:
        fail(f"guests need QEMU {MIN_QEMU_VERSION} or later; "
             f"{qemu} is version {match[1] if match else 'unknown'}")


def install_qemu() -> Path:
    """Return the path of qemu-system-x86_64, version 10 or later. Debian 12 has 7.2."""
    name = "qemu-system-x86_64"
    if get_host_release() == "bookworm":
        unpack_qemu(BUILD / "qemu")
        qemu = BUILD / "qemu/bin" / name
    else:
        install_packages("qemu-system-x86")
        qemu = Path(shutil.which(name) or fail(f"{name} is not in PATH"))
    check_qemu_version(qemu)
    return qemu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("install", help="install the packages that are missing")
    command.add_argument("packages", nargs="+")
    command.set_defaults(handler=lambda args: install_packages(*args.packages))
    command = commands.add_parser("backport", help="unpack a package of RELEASE-backports")
    for name in "release", "package", "directory":
        command.add_argument(name)
    command.set_defaults(handler=lambda args: unpack_backports(args.release, [args.package],
                                                               Path(args.directory)))
    command = commands.add_parser("qemu", help="provide qemu-system-x86_64, and print its path")
    command.set_defaults(handler=lambda _: print(install_qemu()))
    args = parser.parse_args()
    args.handler(args)


if __name__ == "__main__":
    main()
