# SPDX-License-Identifier: GPL-2.0
"""Provide build/perf/usr/bin/perf.

On Debian, build it from Linux 6.12's tools/perf, whichever base is selected. Debian 12's backport
has no BPF skeletons, which "perf record --filter" needs, and no symbols, which "perf test" needs.
"""
import shutil
import sys
from pathlib import Path

from scripts.files import compute_digest, lock_path, read_text
from scripts.kbuild import run_make
from scripts.packages import install_packages, is_debian_host
from scripts.paths import BUILD, get_work_directory
from scripts.process import fail, log_progress, run_command
from scripts.source import prepare_debian_tree

PERF_DIRECTORY = BUILD / "perf"
PERF = PERF_DIRECTORY / "usr/bin/perf"
PERF_EXEC_PATH = PERF_DIRECTORY / "usr/lib/perf-core"
SOURCE_VERSION = "6.12"
PACKAGES = ("make", "gcc", "g++", "clang", "ccache", "flex", "bison", "pkgconf", "libc6-dev",
            "libcap-dev", "libdw-dev", "libelf-dev", "liblzma-dev", "libnuma-dev", "libperl-dev",
            "libpfm4-dev", "libslang2-dev", "libtraceevent-dev", "libunwind-dev", "libzstd-dev",
            "python3-dev", "python3-setuptools", "systemtap-sdt-dev", "zlib1g-dev")
# The NO_* options keep the result independent of the host's other packages.
MAKE_ARGUMENTS = ("prefix=/usr", "perfexecdir=lib/perf-core", "CC=ccache gcc", "WERROR=0",
                  "PYTHON=/usr/bin/python3", "PYTHONDONTWRITEBYTECODE=1", "NO_CAPSTONE=1",
                  "NO_JVMTI=1", "NO_LIBAUDIT=1", "NO_LIBBABELTRACE=1", "NO_LIBCRYPTO=1",
                  "NO_LIBDEBUGINFOD=1", "NO_LIBLLVM=1", "NO_SHELLCHECK=1")
# perf's build only warns if it has to omit one of these.
REQUIRED_FEATURES = ("bpf_skeletons", "dwarf", "libelf", "libnuma", "libpfm4", "libtraceevent",
                     "libunwind", "zstd")
FILTER_EDITS = (
    ("kctx->data", "sample"),
    ("perf_get_sample(struct bpf_perf_event_data_kern *kctx",
     "perf_get_sample(struct perf_sample_data *sample"),
    ("perf_get_sample(kctx", "perf_get_sample(sample"),
    ("bpf_cast_to_kern_ctx(ctx);",
     "bpf_cast_to_kern_ctx(ctx); struct perf_sample_data *sample = kctx->data;"))


def copy_source(tree: Path) -> None:
    """Make @tree a copy of the source in which the filter's BPF program starts quickly.

    The verifier searches all of the kernel's BTF for each load of kctx->data in the program's
    loop, which takes minutes under emulation. So load it once, before the loop.
    """
    shutil.rmtree(tree, ignore_errors=True)
    run_command("cp", "-al", prepare_debian_tree(SOURCE_VERSION), tree)
    program = tree / "tools/perf/util/bpf_skel/sample_filter.bpf.c"
    text = read_text(program)
    for old, new in FILTER_EDITS:
        text = text.replace(old, new)
    program.unlink()  # It is a hard link.
    program.write_text(text)


def build_perf() -> None:
    install_packages(*PACKAGES)
    expected_digest = compute_digest(SOURCE_VERSION, *PACKAGES, *MAKE_ARGUMENTS, repr(FILTER_EDITS))
    stamp = PERF_DIRECTORY / ".built"
    if read_text(stamp) == expected_digest:
        return
    log_progress("Building perf")
    object_directory = get_work_directory() / f"perf-{expected_digest}"
    object_directory.mkdir(exist_ok=True)
    copy_source(object_directory / "source")
    source_directory = object_directory / "source/tools/perf"
    staging_directory = object_directory / "staging"
    shutil.rmtree(staging_directory, ignore_errors=True)
    arguments = ["-C", str(source_directory), "-f", "Makefile.perf", *MAKE_ARGUMENTS,
                 # Before glibc 2.38, no header of this file declares strlcpy().
                 "CFLAGS_jitdump.o=-Wno-error=implicit-function-declaration",
                 f"CCACHE_BASEDIR={get_work_directory()}", f"DESTDIR={staging_directory}"]
    # A successful build warns of each optional library, and of headers that differ from tools/.
    with (object_directory / "stderr").open("w+") as stderr:
        try:
            run_make(object_directory, [*arguments, "install-bin"], stderr)
        except SystemExit:
            stderr.seek(0)
            sys.stderr.write(stderr.read())
            raise
    run_command(staging_directory / "usr/bin/perf", "check", "feature", ",".join(REQUIRED_FEATURES))
    shutil.rmtree(PERF_DIRECTORY, ignore_errors=True)
    shutil.move(staging_directory, PERF_DIRECTORY)
    stamp.write_text(expected_digest)
    shutil.rmtree(object_directory)


def link_host_perf() -> None:
    if PERF_DIRECTORY.exists():
        return
    install_packages("linux-perf")
    targets: dict[Path, str] = {PERF: shutil.which("perf") or fail("perf is not in PATH"),
                                PERF_EXEC_PATH: run_command("perf", "--exec-path").strip()}
    for path, target in targets.items():
        path.parent.mkdir(parents=True)
        path.symlink_to(target)


def install_perf() -> None:
    with lock_path(PERF_DIRECTORY):
        if is_debian_host():
            build_perf()
        else:
            link_host_perf()


if __name__ == "__main__":
    install_perf()
