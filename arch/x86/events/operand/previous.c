// SPDX-License-Identifier: GPL-2.0
/*
 * Find the instruction that ends at an address.
 *
 * x86 code cannot be decoded backwards. But one of any MAX_INSN_SIZE consecutive
 * offsets starts an instruction, so decode forwards from each of them. The paths
 * from the other offsets usually join that one's within two instructions, and
 * end there, so no offset is decoded twice.
 */
#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/minmax.h>

#include "operand.h"

static_assert(PERF_OPERAND_WINDOW <= 64, "the set of visited offsets is a u64");

/*
 * Decode from @offset, and add each instruction's offset to @visited. Return true,
 * with the last instruction in @insn, if the path ends exactly at @size without
 * joining an earlier path. NMI-safe.
 */
static bool follow_path(struct insn *insn, const u8 *code, unsigned int offset, unsigned int size,
			enum insn_mode mode, u64 *visited)
{
	do {
		if (*visited & BIT_ULL(offset))
			return false;
		*visited |= BIT_ULL(offset);
		if (insn_decode(insn, code + offset, size - offset, mode))
			return false;
		offset += insn->length;
	} while (offset < size);
	return offset == size;
}

/**
 * perf_operand_find_previous - decode the instruction that precedes an address
 * @insn: the result, which points into @code. It starts @insn->length bytes before the address.
 * @code: a copy of the bytes that precede the address
 * @size: the size of @code; only the last PERF_OPERAND_WINDOW bytes are read
 * @mode: INSN_MODE_64 or INSN_MODE_32
 *
 * The result can be wrong if @code contains data, or if @size is below twice
 * MAX_INSN_SIZE and @code starts inside an instruction. Nor need it be the
 * instruction that ran last: the address may be the target of a branch.
 *
 * Context: Any, including NMI.
 * Return: false if no path ends at the address, or if two disagree on the last instruction.
 */
bool perf_operand_find_previous(struct insn *insn, const u8 *code, unsigned int size,
				enum insn_mode mode)
{
	unsigned int nr_paths, length = 0;
	u64 visited = 0;

	if (!size)
		return false;
	if (size > PERF_OPERAND_WINDOW) {
		code += size - PERF_OPERAND_WINDOW;
		size = PERF_OPERAND_WINDOW;
	}

	/* A path that starts inside the last instruction would disagree with the correct one. */
	nr_paths = clamp((int)size - MAX_INSN_SIZE, 1, MAX_INSN_SIZE);
	for (unsigned int offset = 0; offset < nr_paths; offset++) {
		if (!follow_path(insn, code, offset, size, mode, &visited))
			continue;
		if (length)
			return false;
		length = insn->length;
	}
	return length && !insn_decode(insn, code + size - length, length, mode);
}
