# SPDX-License-Identifier: GPL-2.0
"""The mappings of each process, replayed from the records of "perf script".

perf names the mapping of a data address only for page faults, and never prints its bounds.
"""
import bisect
import re
from dataclasses import dataclass, field, replace
from operator import attrgetter

KERNEL_START = 1 << 63
MMAP_RECORD = re.compile(rb"MMAP2? (\d+)/\d+: \[(\w+)\((\w+)\) @ [^\]]*\]: (\S+) (.*)")
COMM_RECORD = re.compile(rb"COMM( exec)?: (.*):(\d+)/(\d+)$")
FORK_RECORD = re.compile(rb"FORK\((\d+):\d+\):\((\d+):\d+\)")

get_start, get_end = attrgetter("start"), attrgetter("end")


@dataclass(eq=False, slots=True)
class Process:
    """A process between two execve() calls."""
    pid: int
    command: bytes = b""
    mappings: list["Mapping"] = field(default_factory=list)    # sorted and disjoint
    unknown_mapping: "Mapping | None" = None


@dataclass(eq=False, slots=True)
class Mapping:
    """The addresses from @start to @end; both are 0 if the recording does not have them."""
    process: Process | None
    name: bytes
    protection: bytes = b""
    start: int = 0
    end: int = 0
    successor: "Mapping | None" = None    # the same mapping after it grew, shrank or merged

    def get_final_version(self) -> "Mapping":
        versions = [self]
        while versions[-1].successor:
            versions.append(versions[-1].successor)
        final_version = versions.pop()
        for version in versions:
            version.successor = final_version
        return final_version


def insert_mapping(mappings: list[Mapping], new: Mapping) -> None:
    """Replace what @new overlaps. The kernel records neither munmap() nor mremap()."""
    first = bisect.bisect_right(mappings, new.start, key=get_end)
    last = bisect.bisect_left(mappings, new.end, key=get_start)
    replacements = [new]
    for old in mappings[first:last]:
        remainders = [replace(old, start=start, end=end)
                      for start, end in ((old.start, new.start), (new.end, old.end)) if start < end]
        # The record of the first brk() has no name.
        is_same_object = old.name == new.name or (old.name, new.name) == (b"[anon]", b"[heap]")
        if is_same_object and old.protection == new.protection and old.start >= new.start:
            old.successor = new
        elif len(remainders) == 1:
            old.successor = remainders[0]
        replacements += remainders
    mappings[first:last] = sorted(replacements, key=get_start)


class AddressSpaces:
    def __init__(self) -> None:
        self.processes: dict[int, Process] = {}
        self.kernel_mapping = Mapping(None, b"[kernel]")

    def apply_record(self, record: bytes, is_synthesized: bool) -> None:
        """Apply the text after "PERF_RECORD_". perf synthesizes records for existing tasks."""
        if match := MMAP_RECORD.match(record):
            process = self.get_process(int(match[1]))
            start, size = int(match[2], 16), int(match[3], 16)
            name = b"[anon]" if match[5] == b"//anon" else match[5]
            insert_mapping(process.mappings, Mapping(process, name, match[4], start, start + size))
        elif match := COMM_RECORD.match(record):
            pid, tid = int(match[3]), int(match[4])
            if match[1]:
                self.processes[pid] = Process(pid)
            if pid == tid:
                self.get_process(pid).command = match[2]
        elif (match := FORK_RECORD.match(record)) and match[1] != match[2] and not is_synthesized:
            parent = self.get_process(int(match[2]))
            child = self.processes[int(match[1])] = Process(int(match[1]), parent.command)
            child.mappings = [replace(mapping, process=child) for mapping in parent.mappings]

    def get_process(self, pid: int) -> Process:
        if pid not in self.processes:
            self.processes[pid] = Process(pid)
        return self.processes[pid]

    def find_mapping(self, pid: int, address: int) -> Mapping:
        if address >= KERNEL_START:
            return self.kernel_mapping
        process = self.get_process(pid)
        index = bisect.bisect_right(process.mappings, address, key=get_end)
        if index < len(process.mappings) and process.mappings[index].start <= address:
            return process.mappings[index]
        if not process.unknown_mapping:
            process.unknown_mapping = Mapping(process, b"[unknown]")
        return process.unknown_mapping
