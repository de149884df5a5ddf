# SPDX-License-Identifier: GPL-2.0
"""Usage: write_clock_recording.py OUTPUT SAMPLE_COUNT

Write a perf.data file of task-clock on a machine with one NUMA node. Each of four targets has
a quarter of the samples, so only the periods give them their shares. Addresses are random, which
is the worst case for the size of the picture.
"""
import random
import struct
import sys

PID = 42
MAPPING_SIZE = 1 << 30
# The start address, the period and the page size. Page size 0 means that no page is present.
TARGETS = [(0x10000000000, 400, 4096), (0x7f0000000000, 300, 2 << 20),
           (0xffff888000000000, 100, 0), (0, 200, 0)]
# IP, TID, TIME, ADDR, PERIOD, DATA_SRC, PHYS_ADDR and DATA_PAGE_SIZE
SAMPLE_TYPE = sum(1 << bit for bit in (0, 1, 2, 3, 8, 15, 19, 22))
SAMPLE_ID_ALL = 1 << 18
RECORD_COMM, RECORD_SAMPLE, RECORD_MMAP2, RECORD_FINISHED_ROUND = 3, 9, 10, 68
MISC_USER = 2
FEATURE_NUMA_TOPOLOGY = 14
HEADER_SIZE, ATTR_SIZE, SECTION_SIZE = 104, 136, 16


def pack_record(record_type: int, body: bytes) -> bytes:
    return struct.pack("IHH", record_type, MISC_USER, 8 + len(body)) + body


def pack_records(sample_count: int) -> bytes:
    sample_id = struct.pack("IIQ", PID, PID, 1)
    data = bytearray(pack_record(RECORD_COMM, struct.pack("II8s", PID, PID, b"ticks") + sample_id))
    for start, _, _ in TARGETS[:2]:
        body = struct.pack("IIQQ32xII8s", PID, PID, start, MAPPING_SIZE, 3, 2, b"//anon")
        data += pack_record(RECORD_MMAP2, body + sample_id)
    for index in range(sample_count):
        start, period, page_size = TARGETS[index % len(TARGETS)]
        offset = random.randrange(1, MAPPING_SIZE) if start else 0
        data += pack_record(RECORD_SAMPLE, struct.pack(
            "QIIQQQQQQ", 0x400000, PID, PID, 10**9 + 250 * index, start + offset, period, 0,
            offset if page_size else 0, page_size))
        if index % 1000 == 0:
            data += pack_record(RECORD_FINISHED_ROUND, b"")
    return bytes(data)


def main() -> None:
    random.seed(0)
    attr = struct.pack("IIQQQQQ", 1, ATTR_SIZE, 1, 250, SAMPLE_TYPE, 0, SAMPLE_ID_ALL)
    attr = attr.ljust(ATTR_SIZE + SECTION_SIZE, b"\0")
    data = pack_records(int(sys.argv[2]))
    data_offset = HEADER_SIZE + len(attr)
    # One node: its number, its total and free memory, and its CPUs
    nodes = struct.pack("=IIQQI64s", 1, 0, 1 << 20, 0, 64, b"0")
    header = struct.pack("8s6Q16xQ24x", b"PERFILE2", HEADER_SIZE, len(attr), HEADER_SIZE, len(attr),
                         data_offset, len(data), 1 << FEATURE_NUMA_TOPOLOGY)
    section = struct.pack("QQ", data_offset + len(data) + SECTION_SIZE, len(nodes))
    with open(sys.argv[1], "wb") as file:
        file.writelines([header, attr, data, section, nodes])


if __name__ == "__main__":
    main()
