# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m benchmarks.timer_address

Drive the kernel's compiled operand decoder with this CPU's timer ticks and breakpoints. Print
the share of ticks that get a data address, the accuracy on three arrays, and the time per tick.
"""
import json
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from scripts.cc import compile_program
from scripts.packages import install_packages
from scripts.paths import TOOLS
from scripts.process import fail, run_command

SOURCES = Path(__file__).parent
PYTHON = "/usr/bin/python3"
DICTIONARY_PROGRAM = """
table = {i * 2654435761 % 2**32: i for i in range(2000000)}
for _ in range(3):
    sum(table[i * 2654435761 % 2**32] for i in range(2000000))
"""
SORT_LINE_COUNT = 2000000
EXPECTED_PERCENTAGES = (60, 30, 10)


class Tick(NamedTuple):
    address: int
    access: int
    decode_ns: int
    address_ns: int


@dataclass
class Recording:
    stdout: str
    ticks: list[Tick]
    period_ns: int
    breakpoint_ns: float


def record_program(directory: Path, image: str, *command: str | Path) -> Recording:
    output = directory / "ticks.json"
    stdout = run_command("env", "LC_ALL=C", f"LD_PRELOAD={directory}/preload.so",
                         f"HARNESS_IMAGE={image}", f"TIMER_OUTPUT={output}", *command)
    result = json.loads(output.read_text())
    if not result["ticks"]:
        fail(f"the task clock delivered no tick to {command[0]}")
    return Recording(stdout, [Tick(*tick) for tick in result["ticks"]], result["period_ns"],
                     median(result["breakpoint_ns"]))


def print_coverage(name: str, recording: Recording) -> None:
    ticks = recording.ticks
    access_share = mean(bool(tick.access) for tick in ticks)
    address_share = mean(bool(tick.address) for tick in ticks)
    # The median excludes the ticks during which the process was preempted.
    decode_ns = median(tick.decode_ns for tick in ticks)
    address_ns = median([tick.address_ns for tick in ticks if tick.address] or [0])
    total_ns = decode_ns + address_share * address_ns + access_share * recording.breakpoint_ns
    print(f"{name:12}{len(ticks):7}{access_share:14.1%}{address_share:13.1%}"
          f"{decode_ns / 1000:8.2f}{address_ns / 1000:9.2f}{recording.breakpoint_ns / 1000:12.2f}"
          f"{total_ns / 1000:10.2f}{total_ns / recording.period_ns:8.1%}", flush=True)


def print_accuracy(name: str, recording: Recording) -> None:
    ranges = [range(*map(int, line.split())) for line in recording.stdout.splitlines()]
    counts = [sum(tick.address in addresses for tick in recording.ticks) for addresses in ranges]
    if not sum(counts):
        fail(f"no tick of 'arrays {name}' has an address in an array")
    percentages = [100 * count / sum(counts) for count in counts]
    error = max(abs(actual - expected)
                for actual, expected in zip(percentages, EXPECTED_PERCENTAGES, strict=True))
    print(f"{name:12}{len(recording.ticks):7}{sum(counts) / len(recording.ticks):13.1%}"
          f"{''.join(f'{percentage:8.1f}%' for percentage in percentages)}{error:15.1f}",
          flush=True)


def prepare_workloads(directory: Path) -> dict[str, list[str | Path]]:
    """Write the input files to @directory, and return the single-threaded commands by name."""
    generator = random.Random(1)
    (directory / "lines").write_text("".join(f"{generator.getrandbits(64):x}\n"
                                             for _ in range(SORT_LINE_COUNT)))
    (directory / "binary").write_bytes(Path(PYTHON).read_bytes())
    return {"xz": ["xz", "-6", "--threads=1", directory / "binary"],
            "python3": [PYTHON, "-c", DICTIONARY_PROGRAM],
            "sort": ["sort", "--parallel=1", "--output=/dev/null", directory / "lines"]}


def run_benchmark(directory: Path) -> None:
    install_packages("xz-utils", "python3-minimal")
    image = run_command(sys.executable, "-m", "harness.build", "1").strip()
    compile_program("-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,now",
                    "-o", directory / "preload.so", SOURCES / "preload.c",
                    TOOLS / "harness/host/image.c")
    compile_program("-O2", "-o", directory / "arrays", SOURCES / "arrays.c")

    print("User-mode ticks at 4 kHz. Targets: 70% with an address, and at most 5% of a CPU.\n"
          "Times are in microseconds. A breakpoint's includes two system calls and a signal.\n\n"
          "Program       Ticks  After access  Has address  Decode  Address  Breakpoint  Per tick"
          "     CPU")
    for name, command in prepare_workloads(directory).items():
        print_coverage(name, record_program(directory, image, *command))

    print("\nA program that waits 60, 30 and 10% of its time on three arrays. Target: 5 points.\n\n"
          "Order         Ticks  In an array    First   Second    Third  Largest error")
    for order in "phases", "interleaved":
        print_accuracy(order, record_program(directory, image, directory / "arrays", order))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory_name:
        run_benchmark(Path(directory_name))
