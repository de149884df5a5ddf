# SPDX-License-Identifier: GPL-2.0
"""Run QEMU until a job has exited, and check the kernel's console."""
import contextlib
import re
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scripts.console import find_kernel_error
from scripts.job import Job
from scripts.relay import GuestError, Relay

HEARTBEAT_TIMEOUT_SECONDS = 90
# With -icount, a busy guest executes 5 * 10^9 instructions between two heartbeats.
ICOUNT_HEARTBEAT_TIMEOUT_SECONDS = 900
MONITOR_TIMEOUT_SECONDS = 1


def read_cpu_registers(monitor: socket.socket) -> str:
    """Return QEMU's register dump. A CPU that takes no NMI prints no backtrace on the console."""
    output = b""
    monitor.settimeout(MONITOR_TIMEOUT_SECONDS)
    with contextlib.suppress(OSError):
        monitor.sendall(b"info registers -a\n")
        while data := monitor.recv(1 << 16):
            output += data
    return "\n".join(re.findall(r"^(?:CPU#|R[A-Z0-9 ]{2}=|DR\d=)[^\r\n]*",
                                output.decode(errors="replace"), re.M))


def boot_guest(qemu_command: list[str], pass_fds: Sequence[int], job: Job, timeout: int,
               log: Path) -> int:
    """Run QEMU with @pass_fds open and its console in @log, and return @job's exit status."""
    heartbeat_timeout = (ICOUNT_HEARTBEAT_TIMEOUT_SECONDS if "-icount" in qemu_command
                         else HEARTBEAT_TIMEOUT_SECONDS)
    monitor, qemu_monitor = socket.socketpair()
    port, qemu_port = socket.socketpair()
    # Its own session keeps Ctrl-C from QEMU. It must still exit if this process is killed.
    with monitor, qemu_monitor, port, qemu_port, log.open("a") as log_file, subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL",
             qemu_command[0], "-nodefaults", "-display", "none", "-no-reboot",
             "-chardev", f"file,id=log,path=/dev/fd/{log_file.fileno()},append=on",
             "-serial", "chardev:log",
             "-chardev", f"socket,id=monitor,fd={qemu_monitor.fileno()}", "-mon", "monitor",
             "-chardev", f"socket,id=agent,fd={qemu_port.fileno()}",
             "-device", "virtio-serial-pci,max_ports=2",
             "-device", "virtserialport,chardev=agent,nr=1",
             *job.get_qemu_options(), *qemu_command[1:]],
            cwd=job.output_directory, start_new_session=True,
            pass_fds=[log_file.fileno(), qemu_monitor.fileno(), qemu_port.fileno(), *pass_fds],
            stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file) as qemu:
        try:
            qemu_port.close()
            relay = Relay(port, job.streams, job.stream_directory)
            status = relay.wait_for_exit(timeout, heartbeat_timeout)
        except GuestError:
            print(read_cpu_registers(monitor), file=log_file, flush=True)
            raise
        finally:
            qemu.terminate()
    if error := find_kernel_error(log.read_text(errors="replace")):
        raise GuestError(f'the kernel logged a warning, "{error}"')
    return status
