# SPDX-License-Identifier: GPL-2.0
"""Time stock and patched kernel code on this CPU, and print the table of "make bench"."""
import math
import random
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness.run import build_harness
from scripts.files import read_text
from scripts.process import fail, run_command
from scripts.settings import BASES, get_base_version, get_env, get_env_choice, get_kernel_variant

# BENCHMARK_GROUP_* of harness/abi.h
HARDWARE, MAIN, SIZE, SETUP, MIX, WHOLE, UNWIND = range(7)
GROUP_ORDER = (WHOLE, UNWIND, MAIN, HARDWARE, SIZE, SETUP, MIX)
ROUNDS = 101
MAIN_CASE_COUNT = 9

FIELDS = ("IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
          "STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
          "DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT").split()
FIELD_BITS = {name: 1 << shift for shift, name in enumerate(FIELDS)}
SECTION_MASK = sum(FIELD_BITS[name] for name in
                   "READ CALLCHAIN RAW BRANCH_STACK REGS_USER STACK_USER REGS_INTR AUX".split())
WEIGHT_MASK = FIELD_BITS["WEIGHT"] | FIELD_BITS["WEIGHT_STRUCT"]


@dataclass
class Result:
    """The times of one benchmark case, per record. NaN means that it was not measured."""
    name: str
    group: int
    all_stock_ns: list[float]
    patched_ns: float
    lower_bound_ns: float
    spread: float

    @property
    def stock_ns(self) -> float:
        """The time of the fastest stock kernel."""
        return min(ns for ns in self.all_stock_ns if not math.isnan(ns))

    @property
    def ratio(self) -> float:
        return self.stock_ns / self.patched_ns

    def format_cells(self) -> list[str]:
        return [self.name, *map(format_ns, [*self.all_stock_ns, self.patched_ns]),
                f"{self.ratio:.2f}x", format_ns(self.lower_bound_ns), f"{self.spread:.0%}"]


def parse_sample_type(text: str) -> int:
    """Parse a decimal or hexadecimal number, or field names as in IP|TID."""
    value = 0
    for word in re.split(r"[\s|,+]+", text.upper()):
        if re.fullmatch(r"0X[0-9A-F]+|0|[1-9][0-9]*", word):
            value |= int(word, 0)
        elif word.removeprefix("PERF_SAMPLE_") in FIELD_BITS:
            value |= FIELD_BITS[word.removeprefix("PERF_SAMPLE_")]
        else:
            fail(f"SAMPLE_TYPE={text} is neither a number such as 0x107 nor a combination of: "
                 f"{' '.join(FIELDS)}")
    if value >> len(FIELDS):
        fail(f"SAMPLE_TYPE={text} has undefined bits above bit {len(FIELDS) - 1}")
    if value & WEIGHT_MASK == WEIGHT_MASK:
        fail(f"SAMPLE_TYPE={text} has both WEIGHT and WEIGHT_STRUCT, which are mutually exclusive")
    return value


def generate_mixes(count: int) -> list[str]:
    """Return `count` distinct sample_type values of fixed-size fields, the same on every run."""
    generator = random.Random(1)
    bits = [bit for bit in FIELD_BITS.values() if not bit & SECTION_MASK]
    mixes: set[int] = set()
    while len(mixes) < count:
        mix = sum(generator.sample(bits, generator.randint(1, len(bits) - 1)))
        if mix & WEIGHT_MASK != WEIGHT_MASK:
            mixes.add(mix)
    return [hex(mix) for mix in sorted(mixes)]


def get_peer_versions() -> list[str]:
    """Return the versions of the stock kernels to time in addition to the base."""
    base = get_base_version()
    peer = get_env_choice("PEER", ("none", *BASES), next(other for other in BASES if other != base))
    return [] if peer in ("none", base) else [peer]


def select_cases(harness: list[str], sample_type: int | None) -> dict[str, int]:
    """Return the group of each benchmark case that SHAPES and `sample_type` select."""
    listing = [line.split("\t") for line in run_command(*harness, "list").splitlines()]
    groups = {name: group for group in GROUP_ORDER if group != MIX
              for name, case_group in listing if int(case_group) == group}
    named_sets = {"main": [name for name in groups if groups[name] == MAIN],
                  "mixes": generate_mixes(200)}
    default_patterns = ["*", "mixes"] if sample_type is None else []
    selected: dict[str, int] = {}
    for pattern in get_env("SHAPES").lower().replace(",", " ").split() or default_patterns:
        names = named_sets.get(pattern) or [name for name in groups if fnmatch(name, pattern)]
        if not names:
            fail(f"SHAPES={pattern} matches none of: {' '.join([*named_sets, *groups])}")
        selected |= {name: groups.get(name, MIX) for name in names}
    if sample_type is not None:
        selected[hex(sample_type)] = MIX
    return selected


def measure_cases(harness: list[str], cases: dict[str, int]) -> list[Result]:
    results = []
    for line in run_command(*harness, "bench", str(ROUNDS), *cases).splitlines():
        name, *cells = line.split("\t")
        medians, ranges = [*map(float, cells[::2])], [*map(float, cells[1::2])]
        spread = max(width / ns for width, ns in zip(ranges, medians[:-1]) if not math.isnan(ns))
        results.append(Result(name, cases[name], medians[1:-1], medians[0], medians[-1], spread))
    return results


def get_cpu_model() -> str:
    info = dict(re.findall(r"^(.*?)\s*: (.*)", read_text(Path("/proc/cpuinfo")), re.M))
    return f"{info['model name']} (family {info['cpu family']}, model {info['model']})"


def format_ns(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.1f}"


def format_tsv(results: list[Result]) -> str:
    """Other programs parse this, so the column names are an interface, as SHAPES is."""
    return "shape\tstock_ns\tpatched_ns\tratio\tfloor_ns\n" + "".join(
        f"{result.name}\t{result.stock_ns:.2f}\t{result.patched_ns:.2f}\t{result.ratio:.2f}\t"
        f"{result.lower_bound_ns:.2f}\n" for result in results)


def describe_machine(harness: list[str]) -> str:
    subject, *stock_releases = run_command(*harness, "releases").split()
    return (f"{get_cpu_model()}; {get_kernel_variant()} Linux {subject} "
            f"against stock {' and '.join(stock_releases)}")


def get_column_names(harness: list[str]) -> list[str]:
    stock_releases = run_command(*harness, "releases").split()[1:]
    return ["case", *stock_releases, get_kernel_variant(), "ratio", "lower bound", "spread"]


def sort_mixes_by_ratio(results: list[Result]) -> list[Result]:
    return sorted((result for result in results if result.group == MIX),
                  key=lambda result: result.ratio)


def summarize_results(results: list[Result]) -> Iterator[str]:
    for result in results:
        if result.name == "whole-callchain":
            yield f"A whole sample with kernel and user callchains: {result.ratio:.2f}x."
    ratios = [result.ratio for result in results if result.group == MAIN]
    if len(ratios) == MAIN_CASE_COUNT:
        yield f"Geometric mean of the nine main cases: {statistics.geometric_mean(ratios):.2f}x."
    ratios = [result.ratio for result in sort_mixes_by_ratio(results)]
    if len(ratios) > 1:
        yield (f"{len(ratios)} random mixes of fixed-size fields: {ratios[0]:.2f}x to "
               f"{ratios[-1]:.2f}x, median {statistics.median(ratios):.2f}x.")
    if len(results) > 1:
        lowest = min(results, key=lambda result: result.ratio)
        yield f"Lowest ratio of all cases: {lowest.ratio:.2f}x ({lowest.name})."


def print_table(harness: list[str], results: list[Result]) -> None:
    print(f"{describe_machine(harness)}\n"
          f"ns per record, warm cache: the median of {ROUNDS} interleaved rounds. "
          "Both kernels wrote the same bytes.\n"
          "Alternatives are applied for this CPU; cli, sti and rdpmc are no-ops in all kernels.\n")
    shown = [*(result for result in results if result.group != MIX),
             *sort_mixes_by_ratio(results)[:5]]
    for name, *cells in [get_column_names(harness), *(result.format_cells() for result in shown)]:
        print(f"{name:24}", *(f"{cell:>11}" for cell in cells))
    print("", *summarize_results(results), sep="\n")


def main() -> None:
    output_format = get_env_choice("FORMAT", ("table", "tsv"), "table")
    sample_type = parse_sample_type(get_env("SAMPLE_TYPE")) if get_env("SAMPLE_TYPE") else None
    harness = build_harness(get_peer_versions())
    results = measure_cases(harness, select_cases(harness, sample_type))
    if output_format == "tsv":
        print(format_tsv(results), end="")
    else:
        print_table(harness, results)


if __name__ == "__main__":
    main()
