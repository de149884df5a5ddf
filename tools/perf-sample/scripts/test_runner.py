# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.test_runner [TIER...]

Run the suites that SUITE names, or else those of these tiers: default, ci or slow.
"""
import os
import re
import sys
import time
from collections import Counter, deque
from pathlib import Path

from scripts.files import read_text
from scripts.packages import install_packages
from scripts.paths import BUILD, TOOLS
from scripts.process import fail
from scripts.settings import get_base_version, get_env, get_kernel_variant
from scripts.tap import format_counts, print_totals, run_tap_program

# The timeout of one suite, which includes the kernel builds that it starts
TIMEOUT_HOURS_BY_TIER = {"default": 3, "ci": 6, "slow": 12}
MAX_DIAGNOSTIC_LINES = 200


def get_tier(script: Path) -> str:
    match = re.search(r"^# Tier: (\w+)$", read_text(script), re.M)
    if not match or match[1] not in TIMEOUT_HOURS_BY_TIER:
        fail(f"{script} needs a line '# Tier: {'|'.join(TIMEOUT_HOURS_BY_TIER)}'")
    return match[1]


def select_suites(tests_directory: Path, tiers: list[str]) -> list[Path]:
    """Return the scripts of the suites that SUITE names, or else of those in @tiers."""
    suites_by_name = {script.parent.name: script
                      for script in sorted(tests_directory.glob("*/suite.sh"))
                      if script.parent.name != "lib"}
    for tier in tiers:
        if tier not in TIMEOUT_HOURS_BY_TIER:
            fail(f"tier {tier} is not one of: {' '.join(TIMEOUT_HOURS_BY_TIER)}")
    names = get_env("SUITE").lower().replace(",", " ").split()
    for name in names:
        if name not in suites_by_name:
            fail(f"SUITE={name} is not one of: {' '.join(suites_by_name)}")
    if names:
        return [suites_by_name[name] for name in names]
    return [script for tier in tiers for script in suites_by_name.values()
            if get_tier(script) == tier]


def get_verdict(counts: Counter[str]) -> str:
    if counts["failed"]:
        return "FAILED"
    if counts["passed"]:
        return "passed"
    return "had only known failures" if counts["todo"] else "skipped every test"


def run_suite(script: Path, log: Path, timeout: float) -> Counter[str]:
    """Run a suite, and copy its output to @log. Print all results but passes immediately."""
    name = script.parent.name
    diagnostics: deque[str] = deque(maxlen=MAX_DIAGNOSTIC_LINES)
    log.parent.mkdir(parents=True, exist_ok=True)
    start_time = time.monotonic()
    print(f"== {name}", flush=True)
    with log.open("w", buffering=1, encoding="utf-8") as log_file:
        def handle_line(line_type: str, text: str) -> None:
            print(text, file=log_file)
            if line_type not in ("passed", "output"):
                print(text, flush=True)
            if line_type in ("output", "failed"):
                diagnostics.append(text)

        counts = run_tap_program(["env", "SUITE=", "SET=", "MAKEFLAGS=", "bash", script],
                                 handle_line, timeout)
    if counts["failed"]:
        print(*diagnostics, f"   full log: {log}", sep="\n")
    known_failures = f", {counts['todo']} known failures" if counts["todo"] else ""
    print(f"   {name} {get_verdict(counts)} in {time.monotonic() - start_time:.0f} s "
          f"({format_counts(counts)}{known_failures})", flush=True)
    return counts


def main() -> int:
    base, variant = get_base_version(), get_kernel_variant()
    os.environ |= {"BASE": base, "KERNEL": variant}
    scripts = select_suites(TOOLS / "tests", sys.argv[1:] or ["default"])
    install_packages("perl")
    totals: Counter[str] = Counter()
    for script in scripts:
        log = BUILD / f"logs/{script.parent.name}-{base}-{variant}.log"
        totals += run_suite(script, log, TIMEOUT_HOURS_BY_TIER[get_tier(script)] * 3600)
    print_totals(totals)
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
