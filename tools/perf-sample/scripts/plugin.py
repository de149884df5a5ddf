# SPDX-License-Identifier: GPL-2.0
"""Build the PMU model's QEMU plugin, and connect it to a guest."""
import os
import socket
from pathlib import Path

from scripts.cc import compile_program
from scripts.files import compute_digest, lock_path, read_text
from scripts.packages import install_packages
from scripts.paths import BUILD, ROOT, TOOLS
from scripts.process import run_command

MODEL = ROOT / "arch/x86/events/model"
# A power of 2, as for any PCI BAR, that holds struct model_plugin_area
MEMORY_SIZE = 1 << 20


def build_plugin() -> Path:
    install_packages("libglib2.0-dev", "libzydis-dev", "pkgconf")
    sources = sorted(TOOLS.glob("qemu-plugin/*.c"))
    headers = sorted([*TOOLS.glob("qemu-plugin/*.h"), *MODEL.glob("shared/*.h")])
    plugin = BUILD / "qemu-plugin/pmu-model.so"
    stamp = plugin.with_suffix(".digest")
    expected_digest = compute_digest(*(path.read_bytes() for path in sources + headers))
    plugin.parent.mkdir(parents=True, exist_ok=True)
    with lock_path(plugin):
        if read_text(stamp) != expected_digest:
            stamp.unlink(missing_ok=True)
            compile_program("-O2", "-g", "-flto", "-shared", "-fPIC", "-fvisibility=hidden",
                            "-fno-plt", f"-I{MODEL}", "-o", plugin, *sources, "-lZydis",
                            *run_command("pkgconf", "--cflags", "--libs", "glib-2.0").split())
            stamp.write_text(expected_digest)
    return plugin


def open_plugin() -> tuple[list[str], list[int]]:
    """Return QEMU's options for the plugin, and the file descriptors that QEMU must inherit."""
    plugin_fd = os.open(build_plugin(), os.O_RDONLY)
    memory_fd = os.memfd_create("pmu-model")
    os.ftruncate(memory_fd, MEMORY_SIZE)
    client_fd, server_fd = (end.detach() for end in socket.socketpair())
    options = ["-plugin", f"/dev/fd/{plugin_fd},memory_fd={memory_fd},qtest_fd={client_fd}",
               "-object", f"memory-backend-file,id=pmu,share=on,size={MEMORY_SIZE},"
                          f"mem-path=/dev/fd/{memory_fd}",
               "-device", "ivshmem-plain,memdev=pmu",
               "-chardev", f"socket,id=pmi,fd={server_fd}",
               "-object", "qtest,id=pmi,chardev=pmi,log=none"]
    return options, [plugin_fd, memory_fd, client_fd, server_fd]
