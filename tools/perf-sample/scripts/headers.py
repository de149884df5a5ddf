# SPDX-License-Identifier: GPL-2.0
"""Install the patched kernel's uapi headers in build/usr/include."""
import argparse
import os

from scripts.kbuild import build_kernel
from scripts.packages import install_packages
from scripts.paths import BUILD, ROOT
from scripts.process import run_command

PREFIX = BUILD / "usr"


def install_headers() -> None:
    install_packages("rsync")
    os.environ |= {"KERNEL": "patched", "FLAVOUR": "guest"}
    object_directory = build_kernel(["headers"])
    PREFIX.mkdir(parents=True, exist_ok=True)
    # "make headers_install" would not delete the headers of a previously installed base.
    run_command("rsync", "-mrc", "--delete", "--include=*/", "--include=*.h", "--exclude=*",
                object_directory / "usr/include", PREFIX)


def build_p4_config() -> None:
    (PREFIX / "bin").mkdir(exist_ok=True)
    run_command("gcc", "-O2", "-Wall", "-Wextra", "-isystem", PREFIX / "include",
                "-o", PREFIX / "bin/p4-config", ROOT / "tools/arch/x86/p4-config/p4-config.c")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", choices=["p4-config"],
                        help="also build this program, in build/usr/bin")
    args = parser.parse_args()
    install_headers()
    if args.program:
        build_p4_config()


if __name__ == "__main__":
    main()
