# SPDX-License-Identifier: GPL-2.0
"""The NUMA node of a physical address, from the header of a recording."""
import re
from dataclasses import dataclass

PHYSICAL_ADDRESS_LIMIT = 1 << 64
# perf prints a node's blocks into a buffer of 100 bytes, which may end within a number.
MAX_BLOCK_LIST_LENGTH = 99


@dataclass
class Topology:
    block_size: int
    node_by_block: dict[int, int | None]

    def get_node(self, physical_address: int) -> int | None:
        """Return None if the header assigns the memory block to no node, or to several."""
        return self.node_by_block.get(physical_address // self.block_size)


def parse_block_list(text: str) -> list[int]:
    ranges = text.split(",")
    if len(text) >= MAX_BLOCK_LIST_LENGTH:
        ranges.pop()
    bounds = [[int(number) for number in item.split("-")] for item in ranges if item]
    return [block for bound in bounds for block in range(bound[0], bound[-1] + 1)]


def parse_topology(header: str) -> Topology | None:
    """Parse the output of "perf report --header-only -I"."""
    match = re.search(r"^# memory nodes \(nr \d+, block size 0x0*([1-9a-f]\w*)\):\n"
                      r"((?:# +\d+ \[.*\n)+)", header, re.M)
    if not match:
        # Without CONFIG_MEMORY_HOTPLUG there are no blocks, but a single node has all memory.
        nodes = re.findall(r"^# node(\d+) meminfo", header, re.M)
        return Topology(PHYSICAL_ADDRESS_LIMIT, {0: int(nodes[0])}) if len(nodes) == 1 else None
    node_by_block: dict[int, int | None] = {}
    for node, block_list in re.findall(r"(\d+) \[.*\]: ([\d,-]*)", match[2]):
        for block in parse_block_list(block_list):
            node_by_block[block] = None if block in node_by_block else int(node)
    return Topology(int(match[1], 16), node_by_block)
