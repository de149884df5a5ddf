# SPDX-License-Identifier: GPL-2.0
"""Check branch records against the kernel text and symbols that "perf record --kcore" saves."""
import bisect
import re
import struct

PREFIXES = rb"[\x2e\x3e\xf2\xf3\x40-\x4f]*"
# Each pattern's group is the displacement, if the instruction has one.
ENCODINGS = {name: re.compile(PREFIXES + pattern, re.S) for name, pattern in {
    "conditional": rb"(?:[\x70-\x7f\xe0-\xe3](.)|\x0f[\x80-\x8f](....))",
    "jump": rb"(?:\xeb(.)|\xe9(....))",
    "call": rb"\xe8(....)",
    "return": rb"\xc3",
    "indirect call": rb"\xff[\x10-\x17\x50-\x57\x90-\x97\xd0-\xd7]",
    "indirect jump": rb"\xff[\x20-\x27\x60-\x67\xa0-\xa7\xe0-\xe7]",
    "interrupt return": rb"(?:\xcf|\x0f\x07)",
}.items()}
ENTRY_POINT_PATTERN = re.compile(r"asm_|entry_SYS|irq_entries_start|spurious_entries_start")
MAX_INSTRUCTION_SIZE = 15
PT_LOAD = 1


class KernelText:
    def __init__(self, directory):
        self.image = (directory / "kcore").read_bytes()
        table_offset, entry_size, entry_count = struct.unpack_from("<32xQ14xHH", self.image)
        headers = (struct.unpack_from("<I4xQQ8xQ", self.image, table_offset + index * entry_size)
                   for index in range(entry_count))
        self.segments = [header[1:] for header in headers if header[0] == PT_LOAD]
        self.symbols = {int(address, 16): name for address, name in re.findall(
            r"^(\w+) [tTwW] (\S+)", (directory / "kallsyms").read_text(), re.M)}
        self.symbol_addresses = sorted(self.symbols)

    def get_symbol(self, address):
        index = bisect.bisect(self.symbol_addresses, address)
        return self.symbols[self.symbol_addresses[index - 1]] if index else "[user]"

    def read_instruction(self, address):
        for offset, start, size in self.segments:
            if start <= address < start + size:
                offset += address - start
                return self.image[offset:offset + MAX_INSTRUCTION_SIZE]
        return b""

    def decode_branch(self, address):
        """Return the type of the branch at @address and its target, each None if unknown."""
        for name, pattern in ENCODINGS.items():
            if match := pattern.match(self.read_instruction(address)):
                if not match.lastindex:
                    return name, None
                displacement = int.from_bytes(match[match.lastindex], "little", signed=True)
                return name, address + match.end() + displacement
        return None, None

    def is_return_address(self, address):
        # A new task's first context switch returns to the start of ret_from_fork_asm.
        return self.symbols.get(address) == "ret_from_fork_asm" or any(
            self.decode_branch(address - size)[0] in ("call", "indirect call")
            for size in range(2, 9))

    def classify_branch(self, source, target):
        """Return the type of the branch, or None if @source cannot branch to @target."""
        name, direct_target = self.decode_branch(source)
        if direct_target is not None:
            is_possible = target == direct_target
        elif name == "return":
            is_possible = self.is_return_address(target)
        elif name == "indirect call":
            is_possible = target in self.symbols
        else:
            is_possible = name and self.read_instruction(target)
        if is_possible:
            return name
        return "kernel entry" if ENTRY_POINT_PATTERN.match(self.get_symbol(target)) else None
