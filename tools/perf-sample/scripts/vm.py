# SPDX-License-Identifier: GPL-2.0
"""Run a command, or a shell, as root in a guest that mounts the host's file system."""
import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from scripts.job import Job
from scripts.kbuild import IMAGE, build_kernel
from scripts.machine import get_machine_options
from scripts.packages import install_qemu
from scripts.perf import install_perf
from scripts.plugin import open_plugin
from scripts.process import fail, log_progress
from scripts.qemu import boot_guest
from scripts.relay import GuestError
from scripts.settings import get_base_version, get_env, get_env_choice
from scripts.streams import open_closed_streams

CPU_MODELS = {
    "none": "max",
    "penryn": "Penryn",
    "ivybridge": "IvyBridge",
    "haswell": "Haswell",
    "skylake": "Skylake-Client",
    "icelake": "Icelake-Server,model=106",
    "sapphirerapids": "Icelake-Server,model=143",
    "graniterapids": "Icelake-Server,model=173",
    "p4": "qemu64,vendor=GenuineIntel,family=15,model=4",
}
ACCELERATOR_OPTIONS = {
    "tcg": ["-accel", "tcg,thread=single"],
    "mttcg": ["-accel", "tcg,thread=multi"],
    # An instruction takes 2^shift ns. An idle guest follows the host's clock.
    "icount": ["-accel", "tcg,thread=single", "-icount", "shift=0"],
    "kvm": ["-accel", "kvm"],
}
# The RCU stall (50 s) and soft lockup (2 * 30 s) thresholds allow for a loaded host, and expire
# before HEARTBEAT_TIMEOUT_SECONDS, so that the console has a backtrace. A hung task's backtrace
# has level KERN_INFO, and reaches the console only with hung_task_panic.
KERNEL_PARAMETERS = (
    "console=ttyS0 loglevel=5 log_buf_len=4M panic=-1 oops=panic softlockup_panic=1 "
    "watchdog_thresh=30 rcupdate.rcu_cpu_stall_timeout=50 no_timer_check tsc=reliable "
    "sysctl.kernel.hung_task_panic=1 ro root=root rootfstype=9p "
    "rootflags=trans=virtio,version=9p2000.L,cache=loose,msize=262144")
# With -icount the TSC runs at exactly 1 GHz, but the kernel's calibration is wrong by 10%.
ICOUNT_KERNEL_PARAMETERS = "tsc_early_khz=1000000"


def parse_timeout(text: str) -> int:
    return int(text) if text.isdecimal() else fail(f"TIMEOUT={text} is not a number of seconds")


def read_script() -> str:
    """Return the commands on stdin, or "" for an interactive shell."""
    if not sys.stdin:
        fail("there is no command, and stdin is closed")
    return "" if sys.stdin.isatty() else sys.stdin.read() + "\n"


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", default=get_env("CMD"))
    parser.add_argument("--append", default="", help="additional kernel parameters")
    parser.add_argument("--qemu", default="", help="additional QEMU arguments")
    parser.add_argument("--no-plugin", action="store_true", help="omit the PMU model's plugin")
    parser.add_argument("--image", type=Path, help="boot this kernel instead of building one")
    parser.add_argument("--timeout", type=parse_timeout, default=get_env("TIMEOUT") or "0")
    parser.add_argument("--isolated", action="store_true",
                        help="no input, a fixed environment and a read-only working directory")
    return parser.parse_args(arguments)


def main(arguments: list[str]) -> int:
    open_closed_streams()
    args = parse_arguments(arguments)
    get_base_version()  # Validate BASE and KSRC before installing packages.
    pmu = get_env_choice("PMU", CPU_MODELS, "none")
    # With icount the modelled CPU runs at 1 GHz, however fast QEMU executes each instruction.
    accelerator = get_env_choice("ACCEL", ACCELERATOR_OPTIONS, "tcg" if pmu == "none" else "icount")
    # On a loaded host, TSC calibration against the PIT can be wrong by a factor of 30.
    options = [*ACCELERATOR_OPTIONS[accelerator], "-machine", "pit=off", *get_machine_options(),
               "-cpu", f"{CPU_MODELS[pmu]},check=off", *shlex.split(args.qemu)]
    qemu = install_qemu()
    has_plugin = pmu != "none" and accelerator != "kvm" and not args.no_plugin
    plugin_options, pass_fds = open_plugin() if has_plugin else ([], [])
    options += plugin_options
    image = args.image or build_kernel([]) / IMAGE
    install_perf()
    command = args.command or read_script()
    log_progress(f"Booting with PMU={pmu}")
    with tempfile.TemporaryDirectory() as directory:
        job, log = Job(Path(directory), command, pmu, args.isolated), Path(directory, "console")
        model = "" if pmu == "none" else f"pmu_model={pmu}"
        clock = ICOUNT_KERNEL_PARAMETERS if accelerator == "icount" else ""
        options += ["-kernel", str(image.resolve()), "-append",
                    f"{KERNEL_PARAMETERS} {model} {clock} {args.append} "
                    f'init=/bin/bash -- "{job.init_script}"']
        try:
            return boot_guest([str(qemu), *options], pass_fds, job, args.timeout, log)
        except GuestError as error:
            print(log.read_text(errors="replace"), file=sys.stderr)
            fail(f"{error}; the console log is above")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
