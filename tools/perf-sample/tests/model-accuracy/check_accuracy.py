# SPDX-License-Identifier: GPL-2.0
"""Usage: check_accuracy.py PERF DIRECTORY PREFIX

Compare what record_workloads.sh wrote to DIRECTORY with the callgrind profiles in its
parent, and with the programs' code. Print each figure, and a TAP result for it.
"""
import bisect
import functools
import itertools
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from callgrind import BRANCH_PATTERN, CONDITIONAL_PATTERN, Profile, disassemble_object
from kernel_text import KernelText

EVENTS = ("instructions", "branches", "conditional branches")
CALLERS = {"fill_memory": "main", "parse_input": "main", "parse_term": "parse_input",
           "read_token": "parse_term", "emit_output": "main", "emit_byte": "emit_output"}
MAX_REPORTED_ERRORS = 10

perf, directory, prefix = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]


def report_result(name, passed, figures):
    print(f"# {prefix}{figures}")
    print(f"{'ok' if passed else 'not ok'} - {prefix}{name}", flush=True)


def run_perf_script(name, *options):
    return subprocess.check_output([perf, "script", "-f", "-i", directory / f"{name}.data",
                                    *options], text=True)


def read_branch_stacks(name):
    """Return each sample's (source, target) pairs, newest first."""
    return [[(int(source, 16), int(target, 16))
             for source, target in re.findall(r"0x(\w+)/0x(\w+)/", line)]
            for line in run_perf_script(name, "-F", "brstack").splitlines()]


def read_counts(name):
    """Return the counts that perf stat has written; 0 for an event that it has not counted."""
    fields = re.findall(r"^([^#,\n]+),", (directory / f"{name}.counts").read_text(), re.M)
    return [int(field) if field.isdecimal() else 0 for field in fields]


def check_counts(program):
    expected = Profile(directory.parent / f"{program}.callgrind").count_events()
    for event, count in zip(EVENTS, read_counts(program), strict=True):
        # Any instruction that has no disassembly may be a branch.
        uncertainty = 0 if event == "instructions" else expected["unknown"]
        report_result(f"{program}: {event} are within 0.1% of callgrind's",
                      abs(count - expected[event]) + uncertainty <= expected[event] / 1000,
                      f"{program}: {count} {event}, callgrind {expected[event]}: "
                      f"{count / expected[event] - 1:+.4%}")


def check_start_up():
    """The dynamic linker is under 0.1% of those programs. Valgrind makes it load a library more."""
    executions = Profile(directory.parent / "loops.callgrind").executions
    expected = sum(counts.total() for path, counts in executions.items() if ".so" in path)
    [count] = read_counts("start-up")
    report_result("a program's start-up is counted, within a factor of 2",
                  expected / 2 <= count <= expected * 2,
                  f"start-up: {count} instructions, callgrind {expected}")


def check_loop_ratio():
    text = run_perf_script("loops", "-F", "brstacksym")
    integer_count, float_count = (len(re.findall(rf"{name}\+\w+/{name}\+", text))
                                  for name in ("run_integer_loop", "run_float_loop"))
    ratio = float_count / max(integer_count, 1)
    report_result("two equal loops have the same weight, within 5%",
                  integer_count > 1000 and 0.95 <= ratio <= 1.05,
                  f"{float_count} and {integer_count} entries for the loops: {ratio:.3f} to 1")


def read_bolt_calls(program):
    """Convert the recording with perf2bolt, and return the number of calls of each function."""
    output = directory / f"{program.name}.fdata"
    result = subprocess.run(
        ["/usr/lib/llvm-22/bin/perf2bolt", "-p", output.with_suffix(".data"), "-o", output,
         program], env=os.environ | {"PATH": f"{perf.parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    report_result("perf2bolt accepts SQLite's recording", not result.returncode,
                  result.stdout.replace("\n", "\n# ") if result.returncode else output.name)
    calls = Counter()
    if not result.returncode:
        # The fields: 1, source function, offset, 1, target function, offset, misses, count
        for name, count in re.findall(r"^1 \S+ \w+ 1 ([^/@ ]+)(?:/\S+)? 0 \d+ (\d+)$",
                                      output.read_text(), re.M):
            calls[name] += int(count)
    return calls


def check_call_overlap():
    program = (directory.parent / "database").resolve()
    expected = Profile(directory.parent / "database.callgrind").calls[str(program)]
    calls = read_bolt_calls(program)
    total, expected_total = max(calls.total(), 1), expected.total()
    overlap = sum(min(calls[name] / total, count / expected_total)
                  for name, count in expected.items())
    report_result("SQLite's call counts overlap callgrind's by 95%", overlap >= 0.95,
                  f"{calls.total()} sampled calls of {len(calls)} functions: overlap {overlap:.1%}")


def check_traces():
    """A trace is the code from one entry's target to the next one's source."""
    instructions = disassemble_object(directory.parent / "database")
    branches = {address for address, text in instructions.items() if BRANCH_PATTERN.match(text)}
    unconditional = sorted(address for address in branches
                           if not CONDITIONAL_PATTERN.match(instructions[address]))
    traces = Counter((older[1], newer[0]) for stack in read_branch_stacks("database")
                     for newer, older in itertools.pairwise(stack)
                     if older[1] in instructions or newer[0] in instructions)
    errors = [f"{start:#x}-{end:#x}" for start, end in traces
              if not (start in instructions and end in branches
                      and start <= end <= unconditional[bisect.bisect_left(unconditional, start)])]
    report_result("no trace in SQLite's code passes an unconditional branch",
                  traces and not errors,
                  f"{traces.total()} traces; invalid: {errors[:MAX_REPORTED_ERRORS]}")


def get_expected_stack(function):
    return [function, *get_expected_stack(CALLERS[function])] if function in CALLERS else ["main"]


def check_call_stacks():
    functions = run_perf_script("stacks", "-F", "ip,sym", "-G").splitlines()
    stacks = run_perf_script("stacks", "-F", "ip,sym").split("\n\n")[:-1]
    sample_counts, errors = Counter(), Counter()
    for line, text in zip(functions, stacks, strict=True):
        function, stack = line.split()[1], re.findall(r"^\s*\w+ (\S+)", text, re.M)
        if function in CALLERS:
            expected = get_expected_stack(function)
            sample_counts[function] += 1
            if stack[:len(expected)] != expected:
                errors[f"{function} has the stack {stack}"] += 1
    for error, count in errors.most_common(MAX_REPORTED_ERRORS):
        print(f"# {count} times: {error}")
    report_result("every LBR call stack is true, in and after a fill of 16 MiB",
                  not errors and all(sample_counts[name] >= 5 for name in CALLERS),
                  f"{errors.total()} wrong stacks; samples: {dict(sample_counts)}")


def check_kernel_branches():
    text = KernelText(directory / "kernel.data/kcore_dir")
    get_symbol = functools.cache(text.get_symbol)
    stacks = read_branch_stacks("kernel")
    types, errors = Counter(), []
    for (source, target), count in Counter(itertools.chain(*stacks)).items():
        name = text.classify_branch(source, target)
        types[name or "invalid"] += count
        if not name:
            errors.append(f"{source:#x} in {get_symbol(source)} cannot branch to {target:#x} in "
                          f"{get_symbol(target)}: {text.read_instruction(source).hex(' ')}")
    for error in errors[:MAX_REPORTED_ERRORS]:
        print(f"# {error}")
    report_result("every entry of perf record -a -j any,k is a branch of the kernel's text",
                  not errors and all(types[name] >= 100 for name in ("conditional", "jump", "call",
                                                                     "return")),
                  f"{len(stacks)} samples; entries: {dict(types)}")

    # The LBRs are off during each PMI, and assembly code falls through to other symbols.
    pairs = [(older[1], newer[0]) for stack in stacks for newer, older in itertools.pairwise(stack)
             if newer[0] >> 63]
    consecutive_count = sum(start <= end and get_symbol(start) == get_symbol(end)
                            for start, end in pairs)
    report_result("90% of the kernel's entries start in the function where the previous one ends",
                  pairs and consecutive_count >= 0.9 * len(pairs),
                  f"{consecutive_count} of {len(pairs)} pairs are consecutive")


check_counts("gzip")
check_counts("loops")
check_start_up()
check_loop_ratio()
check_call_overlap()
check_traces()
check_call_stacks()
check_kernel_branches()
