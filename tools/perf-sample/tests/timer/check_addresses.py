# SPDX-License-Identifier: GPL-2.0
"""Usage: check_addresses.py PAGEMAP_FILE < "perf script -F data_src,addr,ip,sym,phys_addr"

Check the samples of demo/arrays.c: each function accesses only its own arrays, in the
expected direction, and each physical address is pagemap's.
"""
import re
import sys
from collections import Counter

PAGE_SIZE = 4096
MIN_SAMPLE_COUNT = 20
LINE_PATTERN = re.compile(r"\s*(\w+)\s+\w+ \|OP (\S+?)\s*\|.*\|\S+\s+\S+\s+\w+ (\S+)\s+(\w+)$")
EXPECTED_ACCESSES = {("gather_table", "table", "LOAD"), ("chase_list", "list", "LOAD"),
                     ("memcpy", "source", "LOAD"), ("memcpy", "destination", "STORE")}

pages = {int(virtual, 16): (name, int(physical, 16))
         for name, virtual, physical in map(str.split, open(sys.argv[1]))}
counts = Counter()
for line in sys.stdin:
    address, operation, symbol, physical = LINE_PATTERN.match(line.rstrip()).groups()
    address, physical = int(address, 16), int(physical, 16)
    array, frame = pages.get(address - address % PAGE_SIZE, (None, 0))
    if array:
        assert physical == frame + address % PAGE_SIZE, f"expected frame {frame:#x}: {line}"
    # libc is stripped, and the program's only loops there are those of memcpy().
    function = "memcpy" if symbol == "[unknown]" or "mem" in symbol else symbol
    if array and function != "main":
        counts[function, array, operation] += 1
    elif address and function in ("gather_table", "chase_list"):
        counts[function, "another address", operation] += 1

print(dict(counts))
assert set(counts) == EXPECTED_ACCESSES
assert min(counts.values()) >= MIN_SAMPLE_COUNT
