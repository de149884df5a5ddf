# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m scripts.checkpatch FILE...

Run the kernel's checkpatch --strict on C files and patches, and print a TAP line for each.
An ERROR always fails. A WARNING or CHECK fails unless checkpatch-allowlist lists it.
"""
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch

from scripts.files import read_list_file
from scripts.packages import install_packages
from scripts.paths import BUILD, TOOLS
from scripts.process import get_cpu_count
from scripts.source import prepare_base_tree

DIAGNOSTIC_PATTERN = re.compile(
    r"^(?P<file>[^:\n]*):\d*: (?P<level>ERROR|WARNING|CHECK):(?P<type>\w+): .*", re.M)
ALLOWLIST = [line.split() for line in read_list_file(TOOLS / "scripts/checkpatch-allowlist")]


def is_allowlisted(diagnostic: re.Match[str]) -> bool:
    return any(diagnostic["type"] in types.split(",")
               and any(fnmatch(diagnostic["file"], f"*{pattern}") for pattern in patterns)
               for types, *patterns in ALLOWLIST)


def check_file(checkpatch: list[str], path: str) -> str:
    options = ["--no-signoff"] if path.endswith(".patch") else ["--file"]
    # checkpatch writes its CamelCase cache to the current directory.
    result = subprocess.run([*checkpatch, *options, os.path.abspath(path)], cwd=BUILD,
                            text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    diagnostics = list(DIAGNOSTIC_PATTERN.finditer(result.stdout))
    failures = [diagnostic[0] for diagnostic in diagnostics
                if diagnostic["level"] == "ERROR" or not is_allowlisted(diagnostic)]
    if result.returncode and not diagnostics:
        failures = result.stdout.splitlines() or [f"exit status {result.returncode}"]
    status = "not ok" if failures else "ok"
    return "".join(f"# {line}\n" for line in failures) + f"{status} - checkpatch {path}"


def main() -> None:
    install_packages("perl")
    tree = prepare_base_tree()
    checkpatch = [str(tree / "scripts/checkpatch.pl"), f"--root={tree}", "--strict", "--terse",
                  "--showfile", "--show-types", "--no-summary", "--color=never"]
    with ThreadPoolExecutor(get_cpu_count()) as pool:
        for result in pool.map(lambda path: check_file(checkpatch, path), sys.argv[1:]):
            print(result, flush=True)


if __name__ == "__main__":
    main()
