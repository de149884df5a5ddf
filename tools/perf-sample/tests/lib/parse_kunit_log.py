# SPDX-License-Identifier: GPL-2.0
"""Usage: parse_kunit_log.py KERNEL_TREE LOG PREFIX SUITE...

Parse a kernel log with the kernel's kunit.py, and print a TAP line for each case. Add a
verdict for each expected SUITE, and one that the log has no other suite and no error.
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

tree, log, prefix, *expected_suites = sys.argv[1:]
skip_reasons = dict(re.findall(r"ok \d+ (.*) # SKIP (.*)", Path(log).read_text(errors="replace")))


def print_result(passed, name):
    print(f"{'ok' if passed else 'not ok'} - {prefix}{name}")


def print_cases(group, path):
    """Print the cases of @group and of its parameterized tests. Return their statuses."""
    statuses = []
    for case in group["test_cases"]:
        name, status = case["name"], case["status"]
        directive = f" # SKIP {skip_reasons.get(name, '')}" if status == "SKIP" else ""
        print_result(status in ("PASS", "SKIP"), f"{path}: {name}{directive}")
        statuses.append(status)
    for child in group["sub_groups"]:
        statuses += print_cases(child, f"{path}: {child['name']}")
    return statuses


with tempfile.NamedTemporaryFile() as json_file:
    parser = subprocess.run([sys.executable, "-B", f"{tree}/tools/testing/kunit/kunit.py", "parse",
                             f"--json={json_file.name}", log], capture_output=True, text=True)
    suites = {group["name"]: group for group in json.load(json_file)["sub_groups"]}

for suite in expected_suites:
    print_result(suite in suites and "PASS" in print_cases(suites[suite], suite), f"{suite} runs")
unexpected_suites = sorted(suites.keys() - expected_suites)
has_error = parser.returncode or "[ERROR]" in parser.stdout or unexpected_suites
if has_error:
    for line in parser.stdout.splitlines():
        if "[PASSED]" not in line:
            print(f"# {line}")
    print(f"# unexpected suites: {unexpected_suites}")
print_result(not has_error, "kunit.py finds only the expected suites, and no error")
