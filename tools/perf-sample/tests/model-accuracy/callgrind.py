# SPDX-License-Identifier: GPL-2.0
"""Read a callgrind profile that has a cost for each instruction, and uncompressed names."""
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

PREFIXES = r"(?:(?:bnd|notrack|repz|addr32|data16|[cd]s|rex\S*) +)*"
BRANCH_PATTERN = re.compile(PREFIXES + r"(j|loop|call|ret|syscall)")
CONDITIONAL_PATTERN = re.compile(PREFIXES + r"(j(?!mp)|loop)")
REPEATED_STRING_PATTERN = re.compile(r"rep\w* +(movs|stos|cmps|scas|lods)")


def disassemble_object(path):
    """Return the text of each instruction in @path by its address."""
    if not Path(path).is_file():
        return {}
    text = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)
    return {int(address, 16): instruction
            for address, instruction in re.findall(r"^ *([0-9a-f]+):\t(.*)", text, re.M)}


class Profile:
    """Execution counts by object and address, and call counts by object and callee."""

    def __init__(self, path):
        self.executions = defaultdict(Counter)
        self.self_jumps = defaultdict(Counter)
        self.calls = defaultdict(Counter)
        names = {}
        lines = iter(Path(path).read_text().splitlines())
        for line in lines:
            key, _, value = line.partition("=")
            if line.startswith("0x"):
                address, _, count = line.split()
                self.executions[names["ob"]][int(address, 16)] += int(count)
            elif key == "calls":
                callee_object = names.pop("cob", names["ob"])
                self.calls[callee_object][names["cfn"]] += int(value.split()[0])
                next(lines)  # the call's inclusive cost
            elif key in ("jump", "jcnd"):
                count, target = value.split()[:2]
                if next(lines).split()[0] == target:
                    self.self_jumps[names["ob"]][int(target, 16)] += int(count.split("/")[0])
            else:
                names[key] = value

    def count_events(self):
        """Count as a PMU does. "unknown" is the instructions that have no disassembly."""
        counts = Counter()
        for path, executions in self.executions.items():
            instructions = disassemble_object(path)
            for address, count in executions.items():
                text = instructions.get(address, "")
                # Valgrind executes a string instruction once for each iteration.
                if REPEATED_STRING_PATTERN.match(text):
                    count -= self.self_jumps[path][address]
                counts["instructions"] += count
                counts["unknown"] += 0 if text else count
                counts["branches"] += count if BRANCH_PATTERN.match(text) else 0
                counts["conditional branches"] += count if CONDITIONAL_PATTERN.match(text) else 0
        return counts
