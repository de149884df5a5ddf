# SPDX-License-Identifier: GPL-2.0
"""Usage: parse_selftest_logs.py LOG_DIRECTORY PREFIX PROGRAM...

Print the results that run_selftests_in_guest.sh has logged, and for each program a
verdict: it ran to its end, and its results match its plan and its exit status.
"""
import sys
from pathlib import Path

from scripts.files import read_text
from scripts.selftests import KSFT_FAIL, KSFT_PASS, KSFT_SKIP, print_selftest_line
from scripts.tap import run_tap_program

PARSE_TIMEOUT_SECONDS = 600


def parse_log(log_directory, prefix, program):
    errors, line_types = [], set()

    def handle_line(line_type, text):
        line_types.add(line_type)
        if line_type == "error":
            errors.append(text.removeprefix("not ok - "))
        else:
            print_selftest_line(prefix + program, line_type, text)

    run_tap_program(["cat", log_directory / f"{program}.tap"], handle_line, PARSE_TIMEOUT_SECONDS)
    status = read_text(log_directory / f"{program}.status").strip()
    expected_statuses = [KSFT_FAIL] if "failed" in line_types else [KSFT_PASS, KSFT_SKIP]
    if status not in map(str, expected_statuses):
        errors.append(f"exit status {status or 'missing'}, expected one of {expected_statuses}")
    for error in errors:
        print(f"# {program}: {error}")
    print(f"{'not ok' if errors else 'ok'} - {prefix}{program} completes its plan")


for program_name in sys.argv[3:]:
    parse_log(Path(sys.argv[1]), sys.argv[2], program_name)
