# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.kbuild [MAKE ARGUMENT...]

Patch, configure and build the kernel that BASE, KSRC, KERNEL and FLAVOUR select,
and print its object directory. Without arguments, build the boot image.
"""
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

from scripts.files import compute_digest, lock_path, read_text
from scripts.packages import install_packages
from scripts.paths import TOOLS
from scripts.process import fail, get_cpu_count, log_progress, run_command
from scripts.settings import get_env_choice, get_kernel_variant
from scripts.tree import get_tree_digest, prepare_patched_tree

IMAGE = "arch/x86/boot/bzImage"
PACKAGES = ("make", "gcc", "libc6-dev", "binutils", "flex", "bison", "bc", "perl", "libelf-dev",
            "libssl-dev", "zlib1g-dev", "lz4", "pahole", "ccache")
# Keep the directory, time, user and host out of the compiler input, so that ccache hits.
ENVIRONMENT = {"CCACHE_NOHASHDIR": "1", "KBUILD_BUILD_TIMESTAMP": "1970-01-01",
               "KBUILD_BUILD_USER": "build", "KBUILD_BUILD_HOST": "guest",
               "KBUILD_BUILD_VERSION": "1", "MAKEFLAGS": "", "MAKELEVEL": "0"}


class Flavour:
    """A file of config/: options on top of allnoconfig, and a few '# key: value' lines."""

    def __init__(self) -> None:
        names = sorted(path.stem for path in TOOLS.glob("config/*.config"))
        self.name = get_env_choice("FLAVOUR", names, "guest")
        self.text = self.load_config(self.name)
        arch = self.get_values("arch") or ["x86_64"]
        prefix = "".join(arch[1:2])
        self.packages = self.get_values("packages") + ([f"gcc-{prefix[:-1]}"] if prefix else [])
        self.make_arguments = [f"ARCH={arch[0]}", f"CROSS_COMPILE={prefix}",
                               f"CC=ccache {prefix}gcc", "HOSTCC=ccache gcc"]
        if directories := " ".join(self.get_values("sanitize")):
            self.make_arguments += [f"{tool}_SANITIZE=$(if $(filter {directories},$(obj)),y,n)"
                                    for tool in ("KASAN", "UBSAN", "KCSAN")]
        # A later line overrides an earlier one.
        self.options = {match[1]: match[0] for match in
                        re.finditer(r"^(?:# )?(CONFIG_\w+)[= ].*", self.text, re.M)}

    def load_config(self, name: str) -> str:
        return re.sub(r"^# include: (\S+)$", lambda match: self.load_config(match[1]),
                      (TOOLS / f"config/{name}.config").read_text(), flags=re.M)

    def get_values(self, key: str) -> list[str]:
        return " ".join(re.findall(rf"^# {key}: (.*)", self.text, re.M)).split()


def run_make(object_directory: Path, arguments: list[str], stderr: IO[str] | None = None) -> None:
    """Run kbuild. Print one line of its stdout every 10 seconds, and its stderr by default."""
    start_time = last_print_time = time.monotonic()
    command = ["make", f"-j{get_cpu_count()}", f"O={object_directory}", *arguments]
    with subprocess.Popen(command, cwd=object_directory.parent, env=os.environ | ENVIRONMENT,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr,
                          text=True) as process:
        for count, line in enumerate(process.stdout or (), 1):
            if time.monotonic() - last_print_time > 10:
                last_print_time = time.monotonic()
                log_progress(f"  {last_print_time - start_time:4.0f} s, step {count:4}: "
                             f"{' '.join(line.split())}")
    if process.returncode:
        fail(f"the build in {object_directory} failed")


def configure_kernel(object_directory: Path, flavour: Flavour) -> None:
    """Regenerate .config if @flavour or one of perf's Kconfig files has changed."""
    kconfigs = run_command("find", "kernel/events", "arch/x86/events", "-name", "Kconfig*",
                           "-exec", "cat", "{}", "+", cwd=object_directory.parent)
    expected_digest = compute_digest(flavour.text, *sorted(kconfigs.splitlines()))
    if read_text(object_directory / ".configured") != expected_digest:
        fragment = object_directory / "requested.config"
        fragment.write_text("\n".join(flavour.options.values()) + "\n")
        run_make(object_directory,
                 [*flavour.make_arguments, f"KCONFIG_ALLCONFIG={fragment}", "allnoconfig"])
        (object_directory / ".configured").write_text(expected_digest)


def build_kernel(arguments: list[str]) -> Path:
    flavour = Flavour()
    get_kernel_variant()  # Validate KERNEL before installing packages.
    install_packages(*PACKAGES, *flavour.packages)
    tree = prepare_patched_tree()
    # Directly below the source, kbuild uses relative paths, which ccache can share.
    object_directory = tree / f".{flavour.name}"
    object_directory.mkdir(exist_ok=True)
    with lock_path(object_directory):
        expected_digest = compute_digest(get_tree_digest(tree), flavour.text,
                                         *flavour.make_arguments, run_command("gcc", "--version"))
        stamp = object_directory / ".built"
        is_current = read_text(stamp) == expected_digest
        if not arguments and is_current and (object_directory / IMAGE).exists():
            return object_directory
        log_progress(f"Building {tree.name} ({flavour.name})")
        if not arguments or not is_current:
            stamp.unlink(missing_ok=True)
        configure_kernel(object_directory, flavour)
        run_make(object_directory, flavour.make_arguments + (arguments or ["bzImage"]))
        if not arguments:
            stamp.write_text(expected_digest)
    return object_directory


if __name__ == "__main__":
    print(build_kernel(sys.argv[1:]))
