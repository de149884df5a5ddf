# SPDX-License-Identifier: GPL-2.0
"""The sets of the series: the directories of series/, which can be submitted separately."""
import graphlib
import re
import textwrap

from scripts.files import read_list_file, read_text
from scripts.patches import SERIES
from scripts.paths import ROOT
from scripts.process import fail

RESULTS_FILE = ROOT / "Documentation/repository/benchmarks.tsv"
LINE_LENGTH = 75


def load_dependencies() -> dict[str, list[str]]:
    """Map each set to all sets that it needs, also indirectly. A set follows those it needs."""
    direct = {directory.name: read_list_file(directory / "dependencies")
              for directory in sorted(SERIES.iterdir()) if directory.is_dir()}
    for name, required_sets in direct.items():
        if unknown_sets := sorted(set(required_sets) - set(direct)):
            fail(f"{name}/dependencies lists {unknown_sets[0]}, which is not a set")
    try:
        order = list(graphlib.TopologicalSorter(direct).static_order())
    except graphlib.CycleError as error:
        fail(f"the dependencies of these sets form a cycle: {' '.join(error.args[1])}")
    dependencies: dict[str, list[str]] = {}
    for name in order:
        closure = set(direct[name]).union(*(dependencies[other] for other in direct[name]))
        dependencies[name] = [other for other in order if other in closure]
    return dependencies


def format_figures(cases: list[str]) -> str:
    """Return a table of the manual's results for the benchmark @cases."""
    results = {case: values for case, *values in map(str.split, read_list_file(RESULTS_FILE))}
    lines = [f"  {'case':24}{'before, ns':>12}{'after, ns':>12}{'ratio':>8}"]
    for case in cases:
        stock_ns, patched_ns, ratio, *_ = map(
            float, results.get(case) or fail(f"{RESULTS_FILE.name} has no case {case}"))
        lines.append(f"  {case:24}{stock_ns:12.1f}{patched_ns:12.1f}{ratio:7.2f}x")
    return "\n".join(lines)


def load_subject_and_body(set_name: str) -> list[str]:
    path = SERIES / set_name / "cover-letter"
    parts = read_text(path).strip().split("\n\n", 1)
    return parts if len(parts) == 2 else fail(f"{path} needs a subject, a blank line and a body")


def format_cover_letter(set_name: str, release: str) -> tuple[str, str]:
    """Return the subject and body for the set @set_name, or for the series if that is ""."""
    subject, body = load_subject_and_body(set_name)
    body = re.sub(r"^# figures: (.*)", lambda match: format_figures(match[1].split()), body,
                  flags=re.M)
    required_sets = load_dependencies().get(set_name, [])
    lines = [body, "", f"Base: Linux {release}",
             f"Depends on: {' '.join(required_sets) or 'nothing'}"]
    lines += [textwrap.fill(f'{name}: "{load_subject_and_body(name)[0]}"', LINE_LENGTH,
                            initial_indent="  ", subsequent_indent="    ")
              for name in required_sets]
    return subject, "\n".join(lines)
