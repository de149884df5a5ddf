#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: check_recordings.py PERF DIRECTORY LABEL

Compare the recordings of record_programs.sh with the programs, and print TAP.
"""
import functools
import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

PERF, DIRECTORY, LABEL = sys.argv[1:]
BRANCH_PATTERN = re.compile(r"(?:(?:bnd|notrack|repz|addr32|data16|rex\.W|[cd]s) +)*"
                            r"(?:j\w+|call|ret|loop\w*)\b\S* *(?:([0-9a-f]+)\b)?")


def get_output(*command: str) -> str:
    result = subprocess.run(command, text=True, capture_output=True)
    assert not result.returncode, result.stderr
    return result.stdout


def run_perf_script(name: str, fields: str, *options: str) -> str:
    return get_output(PERF, "script", "-f", "-i", f"{name}.data", "-F", fields, *options)


def test_mem_report_names_arrays() -> None:
    report = get_output(PERF, "mem", "report", "-f", "-i", "arrays.data", "--stdio",
                        "--sort", "symbol_daddr")
    assert "array_a" in report and "array_b" in report, report[:2000]
    assert "unused_array" not in report, report[:2000]


def test_phys_addr_matches_pagemap() -> None:
    pfns = dict(map(str.split, Path("arrays.pfns").read_text().splitlines()))
    samples = map(str.split, run_perf_script("arrays", "addr,phys_addr").splitlines())
    array_samples = [(addr, phys) for addr, phys in samples if addr[:-3] in pfns]
    assert len(array_samples) >= 20, f"{len(array_samples)} samples in the arrays"
    for addr, phys in array_samples:
        assert phys == pfns[addr[:-3]] + addr[-3:], f"{addr} has the wrong phys_addr {phys}"


def list_contended_cachelines(name: str) -> list[int]:
    """Return the indices of the counters' cachelines that perf c2c lists as shared."""
    report = get_output(PERF, "c2c", "report", "-f", "-i", f"{name}.data", "--stdio")
    assert re.search(r"Store Operations +: +[1-9]", report), report[:2000]
    first = int(Path(f"{name}.address").read_text(), 16)
    lines = {int(address, 16) - first
             for address in re.findall(r"^ +\d+ +(0x[0-9a-f]+) ", report, re.M)}
    return sorted(line // 64 for line in lines if 0 <= line < 256)


def test_c2c_finds_false_sharing() -> None:
    assert list_contended_cachelines("shared") == [0]


def test_padding_removes_false_sharing() -> None:
    assert list_contended_cachelines("padded") == []


@functools.cache
def list_branches(path: str) -> dict[int, int | None]:
    """Return the address of each branch in @path, with its target if it is direct."""
    listing = get_output("objdump", "-d", "--no-show-raw-insn", path)
    return {int(address, 16): int(match[1], 16) if match[1] else None
            for address, text in re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.M)
            if (match := BRANCH_PATTERN.match(text))}


def check_branches(name: str) -> None:
    text = run_perf_script(name, "brstack", "--show-mmap-events")
    maps = [(int(start, 16), int(size, 16), int(offset, 16), path) for start, size, offset, path
            in re.findall(r"MMAP2 .*?\[(\w+)\((\w+)\) @ (\w+) .*\]: r-xp (.*)", text)]
    entries = [(int(source, 16), int(target, 16))
               for source, target in re.findall(r" 0x(\w+)/0x(\w+)/", text)]
    assert len(entries) >= 100, f"{len(entries)} entries"
    # The model-accuracy suite checks the kernel's branches. Without a filter, the driver also
    # reports the entries that are still 0 after a context switch.
    for source, target in {entry for entry in entries if 0 < max(entry) < 1 << 63}:
        # In Debian's programs and libraries, code's file offset is its address.
        mappings = [(start - offset, path) for start, size, offset, path in maps
                    if start <= source < start + size]
        assert mappings, f"{source:x} is not mapped"
        base, path = mappings[-1]
        if path != "[vdso]":
            assert source - base in list_branches(path), \
                f"{path}: {source - base:x} is not a branch"
            assert list_branches(path)[source - base] in (None, target - base), \
                f"{path}: {source - base:x} does not go to {target - base:x}"
    print(f"# {name}: {len(entries)} entries, {len(set(entries))} different")


def test_gzip_branches() -> None:
    assert gzip.decompress(Path("bash.gz").read_bytes()) == Path("/bin/bash").read_bytes()
    check_branches("gzip")


def test_ls_branches() -> None:
    check_branches("ls")


def test_lbr_call_stacks() -> None:
    stacks = set()
    for sample in run_perf_script("calls", "ip,sym", "--no-inline").split("\n\n"):
        names = " ".join(line.split()[1] for line in sample.strip().splitlines())
        if names.startswith("leaf "):
            assert names.endswith(" _start"), names
            stacks.add(names.partition(" main ")[0])
    assert stacks == {"leaf inner outer", "leaf compare bsearch"}, stacks


def test_default_record_samples_main() -> None:
    symbols = run_perf_script("plain", "ip,sym").split()[1::2]
    assert symbols.count("main") >= 20, f"{symbols.count('main')} of {len(symbols)}"


def test_compat_counts_are_exact() -> None:
    counts = re.findall(r"^(\d+),", Path("compat.counts").read_text(), re.M)
    assert counts == ["7003", "3000"], counts  # with INT 0x80


def main() -> None:
    os.chdir(DIRECTORY)
    for test in (test_mem_report_names_arrays, test_phys_addr_matches_pagemap,
                 test_c2c_finds_false_sharing, test_padding_removes_false_sharing,
                 test_gzip_branches, test_ls_branches, test_lbr_call_stacks,
                 test_default_record_samples_main, test_compat_counts_are_exact):
        try:
            test()
            print("ok", end="")
        except (AssertionError, OSError) as error:
            print(re.sub(r"(?m)^", "# ", f"{type(error).__name__}: {error}"), end="\nnot ok")
        print(f" - {LABEL}: {test.__name__}")


if __name__ == "__main__":
    main()
