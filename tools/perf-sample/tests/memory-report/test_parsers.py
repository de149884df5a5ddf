# SPDX-License-Identifier: GPL-2.0
"""Sequences of records, and topologies, that the guest's recordings do not contain."""
import unittest

from memory_report.address_space import AddressSpaces, Mapping
from memory_report.topology import Topology, parse_topology


class AddressSpaceTest(unittest.TestCase):
    def setUp(self) -> None:
        self.spaces = AddressSpaces()

    def add_mapping(self, start: int, end: int, description: bytes = b"rw-p //anon") -> None:
        self.spaces.apply_record(b"MMAP2 7/7: [%#x(%#x) @ 0 00:00 0 0]: %s"
                                 % (start, end - start, description), is_synthesized=False)

    def find_mapping(self, address: int, pid: int = 7) -> Mapping:
        return self.spaces.find_mapping(pid, address)

    def test_guard_page_splits_a_mapping(self) -> None:
        self.add_mapping(0x1000, 0x6000)
        self.add_mapping(0x3000, 0x4000, b"---p //anon")
        mappings = map(self.find_mapping, (0x2fff, 0x3000, 0x4000))
        self.assertEqual([(mapping.start, mapping.end) for mapping in mappings],
                         [(0x1000, 0x3000), (0x3000, 0x4000), (0x4000, 0x6000)])

    def test_heap_continues_the_first_brk(self) -> None:
        self.add_mapping(0x1000, 0x2000)
        first_version = self.find_mapping(0x1000)
        self.add_mapping(0x1000, 0x3000, b"rw-p [heap]")
        self.assertEqual(first_version.get_final_version().name, b"[heap]")

    def test_reused_address_is_another_mapping(self) -> None:
        self.add_mapping(0x1000, 0x2000, b"r--p /old")
        old_mapping = self.find_mapping(0x1000)
        self.add_mapping(0x1000, 0x2000, b"r--p /new")
        self.assertEqual(old_mapping.get_final_version().name, b"/old")
        self.assertEqual(self.find_mapping(0x1000).name, b"/new")

    def test_exec_removes_the_mappings(self) -> None:
        self.add_mapping(0x1000, 0x2000)
        self.spaces.apply_record(b"COMM exec: ls:7/7", is_synthesized=False)
        self.assertEqual(self.find_mapping(0x1000).name, b"[unknown]")

    def test_synthesized_fork_inherits_nothing(self) -> None:
        self.add_mapping(0x1000, 0x2000)
        self.spaces.apply_record(b"FORK(8:8):(7:7)", is_synthesized=True)
        self.assertEqual(self.find_mapping(0x1000, pid=8).name, b"[unknown]")


class TopologyTest(unittest.TestCase):
    def parse_nodes(self, *block_lists: str) -> Topology:
        lines = "".join(f"#  {node:3} [1G]: {text}\n" for node, text in enumerate(block_lists))
        topology = parse_topology(f"# memory nodes (nr 2, block size 0x1000):\n{lines}")
        assert topology
        return topology

    def test_shared_and_unlisted_blocks_have_no_node(self) -> None:
        topology = self.parse_nodes("0,2-3", "3-4", "")
        self.assertEqual([topology.get_node(block * 0x1000) for block in range(6)],
                         [0, None, 0, None, 1, None])

    def test_truncated_number_is_ignored(self) -> None:
        topology = self.parse_nodes(",".join(map(str, range(10000, 10100, 2)))[:99])
        self.assertEqual(sorted(topology.node_by_block), list(range(10000, 10032, 2)))


if __name__ == "__main__":
    unittest.main()
