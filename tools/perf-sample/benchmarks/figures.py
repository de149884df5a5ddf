# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m benchmarks.figures [PART...]

Run the benchmarks, and rewrite the tables of benchmarks.rst, benchmarks.tsv and the chart.
PART is warm, cold, distribution, text, guest or host; the default is all but host, which
needs root and a stock kernel.
"""
import os
import re
import statistics
import sys
import textwrap
from collections.abc import Sequence

from benchmarks import bench, host
from benchmarks.chart import render_chart
from harness.run import build_harness
from scripts.files import read_text
from scripts.paths import ROOT, TOOLS
from scripts.process import fail, log_progress, run_command

PAGE = ROOT / "Documentation/repository/benchmarks.rst"
CHARTED_GROUPS = (bench.WHOLE, bench.MAIN, bench.HARDWARE)

# For each component of the series: the stock objects that it removes code from, and its sources.
COMPONENTS = {
    "sample core": ("kernel/events/core.o kernel/events/ring_buffer.o arch/x86/kernel/perf_regs.o",
                    "kernel/events/sample/*.c"),
    "callchains": ("arch/x86/events/core.o", "arch/x86/events/callchain/*.c"),
    "operand decoder": ("", "arch/x86/events/operand/*.c"),
    "PEBS": ("arch/x86/events/intel/ds.o", "arch/x86/events/intel/pebs/*.c"),
    "LBR": ("arch/x86/events/intel/lbr.o", "arch/x86/events/intel/lbr/*.c"),
    "Pentium 4": ("arch/x86/events/intel/p4.o", "arch/x86/events/intel/p4_config.c"),
}


def format_table(*rows: Sequence[str]) -> str:
    """Return a reStructuredText simple table whose header is the first of `rows`."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    rule = "  ".join("=" * width for width in widths)
    header, *body = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
                     for row in rows)
    return "\n".join([rule, header, rule, *body, rule])


def replace_section(name: str, text: str) -> None:
    """Replace the lines of PAGE between the comments "begin NAME" and "end NAME" with `text`."""
    before, begin, rest = read_text(PAGE).partition(f".. begin {name}\n")
    _, end, after = rest.partition(f".. end {name}\n")
    if not end:
        fail(f'{PAGE} lacks the comments ".. begin {name}" and ".. end {name}"')
    PAGE.write_text(f"{before}{begin}\n{text}\n\n{end}{after}")


def format_results(harness: list[str], results: list[bench.Result]) -> str:
    return format_table(bench.get_column_names(harness),
                        *(result.format_cells() for result in results))


def measure_warm() -> None:
    harness = build_harness(bench.get_peer_versions())
    results = bench.measure_cases(harness, bench.select_cases(harness, None))
    PAGE.with_suffix(".tsv").write_text(bench.format_tsv(results))
    PAGE.with_suffix(".svg").write_text(
        render_chart([result for result in results if result.group in CHARTED_GROUPS]))

    replace_section("machine", textwrap.fill(bench.describe_machine(harness) + ".", 79))
    replace_section("summary", "\n".join(
        textwrap.fill(line, 79, initial_indent="* ", subsequent_indent="  ")
        for line in bench.summarize_results(results)))
    for name, group in (("main", bench.MAIN), ("hardware", bench.HARDWARE),
                        ("whole", bench.WHOLE), ("unwind", bench.UNWIND),
                        ("sizes", bench.SIZE), ("set-ups", bench.SETUP)):
        replace_section(name, format_results(
            harness, [result for result in results if result.group == group]))


def measure_cold() -> None:
    harness = build_harness(bench.get_peer_versions())
    groups = bench.select_cases(harness, None)
    names = [*(name for name in groups if groups[name] == bench.MAIN), "whole-callchain"]
    rows = [["case", "stock ns", "patched ns", "ratio", "code lines", "data lines", "instructions"]]
    ratios = []
    for line in run_command(*harness, "cold", "1001", *names).splitlines():
        name, *cells = line.split("\t")
        patched, *stocks = (list(map(int, cells[i:i + 4])) for i in range(0, len(cells), 4))
        stock = min(stocks)
        ratios.append(stock[0] / patched[0])
        rows.append([name, str(stock[0]), str(patched[0]), f"{ratios[-1]:.2f}x",
                     *map("{} to {}".format, stock[1:], patched[1:])])
    mean = statistics.geometric_mean(ratios[:bench.MAIN_CASE_COUNT])
    replace_section("cold", f"{format_table(*rows)}\n\n"
                    f"Geometric mean of the nine main cases: {mean:.2f}x.")


def measure_distribution() -> None:
    os.environ["FLAVOUR"] = "distribution"
    harness = build_harness(bench.get_peer_versions())
    del os.environ["FLAVOUR"]
    cases = {name: group for name, group in bench.select_cases(harness, None).items()
             if group in (bench.WHOLE, bench.MAIN) or name == "driver-frame"}
    replace_section("distribution", format_results(harness, bench.measure_cases(harness, cases)))


def run_script(variant: str, module: str, *arguments: str) -> str:
    """Return the line that scripts.`module` prints with KERNEL=`variant`."""
    return run_command("env", f"KERNEL={variant}", sys.executable, "-m", f"scripts.{module}",
                       *arguments).rstrip("\n")


def get_text_sizes(variant: str, names: list[str]) -> dict[str, int]:
    object_directory = run_script(variant, "kbuild", *names)
    listings = {name: run_command("size", "-A", f"{object_directory}/{name}") for name in names}
    return {name: sum(map(int, re.findall(r"^\S*\.text\S*\s+(\d+)", listing, re.M)))
            for name, listing in listings.items()}


def measure_text() -> None:
    tree = ROOT / run_script("patched", "tree")
    stock_objects = {name: objects.split() for name, (objects, _) in COMPONENTS.items()}
    new_objects = {name: [str(path.relative_to(tree).with_suffix(".o"))
                          for path in tree.glob(pattern)]
                   for name, (_, pattern) in COMPONENTS.items()}
    for name, (_, pattern) in COMPONENTS.items():
        if not new_objects[name]:
            fail(f"no file in {tree} matches {pattern}")
    before = get_text_sizes("stock", sum(stock_objects.values(), []))
    after = get_text_sizes("patched", sum(new_objects.values(), list(before)))
    sizes = {name: (sum(before[path] - after[path] for path in stock_objects[name]),
                    sum(after[path] for path in new_objects[name])) for name in COMPONENTS}
    sizes["all"] = (sum(removed for removed, _ in sizes.values()),
                    sum(added for _, added in sizes.values()))
    replace_section("text", format_table(
        ["part", "bytes removed", "bytes added", "added / removed"],
        *([name, str(removed), str(added), f"{added / removed:.2f}" if removed else "-"]
          for name, (removed, added) in sizes.items())))


def measure_guest() -> None:
    output = run_command("env", "FORMAT=tsv", TOOLS / "benchmarks/instruction_count/run.sh")
    replace_section("guest", format_table(*(line.split("\t") for line in output.splitlines())))


def measure_host() -> None:
    replace_section("host", f"{host.describe_running_kernel()}.\n\n"
                    + format_table(host.COLUMNS, *host.measure_running_kernel()))


def main() -> None:
    parts = {"warm": measure_warm, "cold": measure_cold, "distribution": measure_distribution,
             "text": measure_text, "guest": measure_guest, "host": measure_host}
    for name in sys.argv[1:]:
        if name not in parts:
            fail(f"PART={name} is not one of: {' '.join(parts)}")
    # The page covers every case on the default kernels, regardless of the environment.
    for name in ("BASE", "FLAVOUR", "KERNEL", "KSRC", "PEER", "SHAPES"):
        os.environ.pop(name, None)
    for name in sys.argv[1:] or [name for name in parts if name != "host"]:
        log_progress(f"Measuring: {name}")
        parts[name]()


if __name__ == "__main__":
    main()
