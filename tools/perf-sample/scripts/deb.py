# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.deb [MAKE ARGUMENT...]

Build Debian packages of the patched kernel, configured by the file that CONFIG names.
"""
import gzip
import lzma
import os
import re
import shutil
import sys
from pathlib import Path

from scripts.files import lock_path
from scripts.kbuild import PACKAGES, run_make
from scripts.packages import install_packages
from scripts.paths import BUILD
from scripts.process import fail, log_progress
from scripts.settings import get_env, get_kernel_variant
from scripts.tree import prepare_patched_tree

PACKAGING_PACKAGES = ("build-essential", "debhelper", "cpio", "kmod", "rsync", "libdw-dev",
                      "openssl", "xz-utils", "zstd")
# Guest kernels have a fixed build stamp, for ccache. A package gets the real values.
STAMP_RESET = [f"KBUILD_BUILD_{name}=" for name in ("TIMESTAMP", "USER", "HOST", "VERSION")]


def read_config() -> str:
    name = get_env("CONFIG") or fail("no kernel configuration; usage: "
                                     "make deb CONFIG=/boot/config-$(uname -r)")
    try:
        data = Path(os.path.expanduser(name)).read_bytes()
        if name.endswith((".gz", ".xz")):
            data = (gzip if name.endswith(".gz") else lzma).decompress(data)
    except (OSError, EOFError, lzma.LZMAError) as error:
        fail(f"cannot read CONFIG={name}: {getattr(error, 'strerror', None) or error}")
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not re.search(r"^CONFIG_\w+=", text, re.M):
        fail(f"CONFIG={name} is not a kernel configuration")
    return re.sub(r"^CONFIG_X86_PMU_MODEL=.*", "# CONFIG_X86_PMU_MODEL is not set", text, 0, re.M)


def check_keys(config: str, tree: Path) -> None:
    """Fail now if @config names a missing certificate; kbuild reports it late in the build."""
    for option, path in re.findall(r'^(CONFIG_SYSTEM_\w+_KEYS)="(.+)"', config, re.M):
        if not (tree / path).exists():
            fail(f'{option} names {path}, which does not exist; set an absolute path, or ""')


def main() -> None:
    config = read_config()
    suffix = "perf-sample" if get_kernel_variant() == "patched" else get_kernel_variant()
    tree = prepare_patched_tree()
    check_keys(config, tree)
    install_packages(*PACKAGES, *PACKAGING_PACKAGES)
    object_directory, output_directory = tree / ".deb", BUILD / "deb"
    object_directory.mkdir(exist_ok=True)
    with lock_path(object_directory):
        log_progress(f"Packaging {tree.name}")
        (object_directory / ".config").write_text(config, "utf-8")
        # The suffix allows installation alongside the distribution's kernel.
        arguments = ["CC=ccache gcc", f"LOCALVERSION=-{suffix}", *STAMP_RESET, *sys.argv[1:]]
        run_make(object_directory, [*arguments, "olddefconfig"])
        run_make(object_directory, [*arguments, "bindeb-pkg"])
        shutil.rmtree(output_directory, ignore_errors=True)
        output_directory.mkdir(parents=True)
        for artifact in sorted(tree.glob("linux-*_*")):
            print(shutil.move(artifact, output_directory))


if __name__ == "__main__":
    main()
