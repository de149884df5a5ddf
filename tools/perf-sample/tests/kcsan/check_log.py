# SPDX-License-Identifier: GPL-2.0
"""Classify the KCSAN reports in a kernel log, and exit with status 1 if a check fails."""
import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from scripts.console import find_kernel_error

# Every object below these directories is compiled from the series' source files.
SERIES_DIRECTORIES = ("kernel/events/sample", "arch/x86/events/intel/pebs",
                      "arch/x86/events/intel/lbr", "arch/x86/events/model")
REPORT_PATTERN = re.compile(r"^BUG: KCSAN: (.*)\n(?s:.*?)^Reported by Kernel Concurrency", re.M)


def list_series_functions(object_directory: Path) -> set[str]:
    """Return the names of the functions in SERIES_DIRECTORIES, without suffixes such as .isra."""
    functions = set()
    for directory in SERIES_DIRECTORIES:
        objects = sorted((object_directory / directory).rglob("*.o"))
        if not objects:
            sys.exit(f"error: no object files in {object_directory / directory}")
        symbols = subprocess.check_output(["nm", "--defined-only", *objects], text=True)
        functions.update(re.findall(r" [tTW] (\w+)", symbols))
    return functions


def check_races(log: str, object_directory: Path) -> bool:
    """Print each report in which either access is in a function of the series."""
    functions = list_series_functions(object_directory)
    reports = [report for report in REPORT_PATTERN.finditer(log)
               if functions.intersection(re.findall(r"\w+", report[1].partition(" in ")[2]))]
    for report in reports:
        print(report[0])
    return not reports


def check_errors(log: str) -> bool:
    """Print the log from the first error that is not a complete KCSAN report."""
    remainder = REPORT_PATTERN.sub(lambda report: report[0].partition("\n")[2], log)
    error = find_kernel_error(remainder)
    if error:
        print(*remainder[remainder.index(error):].splitlines()[:60], sep="\n")
    return not error


def list_reports(log: str) -> None:
    for title, count in Counter(REPORT_PATTERN.findall(log)).most_common():
        print(f"# {count:5} {title}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("list", "races", "errors"))
    parser.add_argument("log", type=Path)
    parser.add_argument("object_directory", type=Path)
    args = parser.parse_args()
    log = args.log.read_text(errors="replace")
    if args.action == "list":
        list_reports(log)
    elif not (check_races(log, args.object_directory) if args.action == "races"
              else check_errors(log)):
        sys.exit(1)


if __name__ == "__main__":
    main()
