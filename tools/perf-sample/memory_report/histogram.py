# SPDX-License-Identifier: GPL-2.0
"""A histogram of address against time, whose size does not depend on the samples."""
from dataclasses import dataclass, field

MAX_BLOCK_COUNT = 48
MIN_BLOCK_SHIFT = 6    # a cache line
# The picture omits a longer run of blocks without samples, at most MAX_GAP_COUNT times.
MAX_EMPTY_BLOCK_COUNT = 16
MAX_GAP_COUNT = 3


@dataclass
class Histogram:
    """For each aligned block of 2^@block_shift bytes with samples, a period sum per column."""
    column_count: int
    block_shift: int = MIN_BLOCK_SHIFT
    periods_by_block: dict[int, list[int]] = field(default_factory=dict)

    def add_sample(self, address: int, column: int, period: int) -> None:
        block = address >> self.block_shift
        if block not in self.periods_by_block:
            self.periods_by_block[block] = [0] * self.column_count
        self.periods_by_block[block][column] += period
        while len(self.periods_by_block) > MAX_BLOCK_COUNT:
            self.double_block_size()

    def double_block_size(self) -> None:
        merged: dict[int, list[int]] = {}
        for block, periods in self.periods_by_block.items():
            sibling_periods = merged.get(block >> 1, [0] * self.column_count)
            merged[block >> 1] = [sum(pair) for pair in zip(periods, sibling_periods)]
        self.periods_by_block = merged
        self.block_shift += 1

    def get_row_blocks(self) -> list[int | None]:
        """Return the block of each row, ascending. None replaces a long run of empty blocks."""
        blocks = sorted(self.periods_by_block)
        rows: list[int | None] = [blocks[0]]
        for previous, block in zip(blocks, blocks[1:]):
            is_long_gap = block - previous - 1 > MAX_EMPTY_BLOCK_COUNT
            rows += [None, block] if is_long_gap else range(previous + 1, block + 1)
        return rows

    def limit_row_count(self) -> None:
        while (len(rows := self.get_row_blocks()) > MAX_BLOCK_COUNT
               or rows.count(None) > MAX_GAP_COUNT):
            self.double_block_size()
