# SPDX-License-Identifier: GPL-2.0
"""Run every selftest and "make bench-host" on the running kernel, and print a report.

The report contains no host name and no user data. A failure may show kernel addresses.
"""
import argparse
import ctypes
import os
import re
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scripts.console import find_kernel_error
from scripts.files import read_text
from scripts.packages import install_packages
from scripts.paths import TOOLS
from scripts.process import fail, run_command
from scripts.selftests import KSFT_PASS, KSFT_SKIP, build_selftests, print_selftest_line
from scripts.tap import print_totals, run_tap_program

PROGRAM_TIMEOUT_SECONDS = 3600
PERF_EVENT_OPEN_X86_64 = 298
PMU_DIRECTORY = Path("/sys/bus/event_source/devices")
# The file in a PMU's caps/ that is greater than 0 if it writes this type of record
CAPABILITY_BY_RECORD_TYPE = {"PEBS": "max_precise", "LBR": "branches"}
# As print_checked_count() in the selftests' hardware.h prints it
CHECKED_COUNT_PATTERN = re.compile(r"# checked (\d+) (PEBS|LBR) records")


def initialize_pmu() -> None:
    """Open a cycles event, if there is one: caps/max_precise is 0 until the first such event."""
    if os.uname().machine == "x86_64":
        attr = ctypes.create_string_buffer(struct.pack("II56x", 0, 64))
        arguments = map(ctypes.c_long, (0, -1, -1, 0))
        if (fd := ctypes.CDLL(None).syscall(PERF_EVENT_OPEN_X86_64, attr, *arguments)) >= 0:
            os.close(fd)


def describe_machine(kernel_log: list[str]) -> list[str]:
    first_cpu = read_text(Path("/proc/cpuinfo")).split("\n\n")[0]
    lines = [f"Linux {os.uname().release} {os.uname().machine}"]
    lines += [f"{key}:{value}" for key, value in re.findall(
        r"^(model name|cpu family|model|stepping|microcode)\s*:(.*)", first_cpu, re.M)]
    if "hypervisor" in first_cpu.split():
        lines.append("in a virtual machine")
    lines += [f"{path.relative_to(PMU_DIRECTORY)}:{read_text(path).strip()}"
              for path in sorted(PMU_DIRECTORY.glob("cpu*/caps/*"))]
    return lines + [line for line in kernel_log if line.startswith(("Performance Events", "... "))]


def print_result(name: str, passed: bool) -> Counter[str]:
    print(f"{'ok' if passed else 'not ok'} - {name}", flush=True)
    return Counter(["passed" if passed else "failed"])


def run_selftest(program: Path, record_counts: Counter[str]) -> Counter[str]:
    """Run @program, and add the hardware records that it checks to @record_counts."""
    def handle_line(line_type: str, text: str) -> None:
        if match := CHECKED_COUNT_PATTERN.fullmatch(text):
            record_counts[match[2]] += int(match[1])
        print_selftest_line(program.name, line_type, text)

    # The harness prints a failed assertion to stderr, and the report is stdout.
    return run_tap_program(["sh", "-c", 'exec "$0" 2>&1', program], handle_line,
                           PROGRAM_TIMEOUT_SECONDS, program.parent, (KSFT_PASS, KSFT_SKIP))


def has_intel_capability(name: str) -> bool:
    return ("GenuineIntel" in read_text(Path("/proc/cpuinfo"))
            and any(int(read_text(path)) for path in PMU_DIRECTORY.glob(f"cpu*/caps/{name}")))


def check_record_count(record_type: str, count: int) -> Counter[str]:
    """Fail if the PMU writes records of @record_type, but the selftests have checked none."""
    name = f"the selftests checked {count} {record_type} records"
    if count or has_intel_capability(CAPABILITY_BY_RECORD_TYPE[record_type]):
        return print_result(name, count > 0)
    print(f"ok - {name} # SKIP no Intel PMU with {record_type}")
    return Counter(["skipped"])


def run_benchmark() -> Counter[str]:
    result = subprocess.run([sys.executable, "-B", "-m", "benchmarks.host"], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(*(f"# {line}" for line in result.stdout.splitlines()), sep="\n")
    return print_result("make bench-host", result.returncode == 0)


def read_kernel_log() -> list[str]:
    return run_command("dmesg", "-t").splitlines()


def check_kernel_log(start_index: int) -> Counter[str]:
    """Fail if the kernel log has an error at or after line @start_index."""
    log = "\n".join(read_kernel_log()[start_index:])
    error = find_kernel_error(log)
    if error:
        print(*(f"# {line}" for line in log[log.index(error):].splitlines()), sep="\n")
    return print_result("the kernel logged no warning", not error)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path,
                        help="run the selftests in this directory instead of building them")
    directory = parser.parse_args().directory
    if not re.search(r"\bperf_sample_plan_init\b", read_text(Path("/proc/kallsyms"))):
        fail(f"the running kernel, {os.uname().release}, lacks the series; see make deb")
    install_packages("perl")
    directory = (directory or build_selftests([])).resolve()
    programs = sorted(path for path in directory.glob("*")
                      if path.is_file() and os.access(path, os.X_OK))
    if not programs:
        fail(f"{directory} contains no selftest programs")
    if os.geteuid():
        # The benchmark needs the caller's gcc.
        os.execvp("sudo", ["sudo", "env", f"PYTHONPATH={TOOLS}", f"PATH={os.environ['PATH']}",
                           sys.executable, "-B", "-m", "scripts.report", str(directory)])
    initialize_pmu()
    kernel_log = read_kernel_log()
    print(*(f"# {line}" for line in describe_machine(kernel_log)), sep="\n")
    record_counts: Counter[str] = Counter()
    totals = sum((run_selftest(program, record_counts) for program in programs), Counter[str]())
    totals += run_benchmark()
    totals += check_kernel_log(len(kernel_log))
    for record_type in CAPABILITY_BY_RECORD_TYPE:
        totals += check_record_count(record_type, record_counts[record_type])
    print_totals(totals)
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
