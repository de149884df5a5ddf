// SPDX-License-Identifier: GPL-2.0
/* Compute the linear address of a decoded operand. Everything here may run in NMI. */
#include <linux/bitops.h>
#include <linux/ptrace.h>
#include <asm/insn-eval.h>

#include "operand.h"

static unsigned long read_register(const struct pt_regs *regs, enum perf_operand_register number)
{
	switch (number) {
	case PERF_OPERAND_NO_REGISTER:
		return 0;
	case PERF_OPERAND_IP:
		return regs->ip;
	case PERF_OPERAND_AL:
		return (u8)regs->ax;
	default:
		return *(const unsigned long *)((const void *)regs + pt_regs_offset(NULL, number));
	}
}

static unsigned long truncate_to_bytes(unsigned long value, unsigned int size)
{
	return value & GENMASK(size * BITS_PER_BYTE - 1, 0);
}

/* Return the offset of the byte that holds the bit; the CPU may access more around it. */
static long get_bit_string_offset(const struct perf_operand *operand, const struct pt_regs *regs)
{
	return sign_extend64(read_register(regs, operand->bit_offset),
			     operand->bit_offset_bytes * BITS_PER_BYTE - 1) >> 3;
}

/**
 * perf_operand_get_address - compute the address that an instruction is about to access
 * @operand: from perf_operand_decode()
 * @regs: the registers before the instruction executes; @regs->ip is its address
 * @segments: the task's segment bases
 * @address: the linear address, with any tag bits, or 0 if there is no access
 *
 * For 32-bit code, the code and stack segments must be 32-bit segments. For a
 * repeated string instruction, the address is that of the next iteration.
 *
 * Context: Any, including NMI.
 * Return: @operand->access, or PERF_OPERAND_NONE if the repeat count is 0.
 */
enum perf_operand_access perf_operand_get_address(const struct perf_operand *operand,
						  const struct pt_regs *regs,
						  const struct perf_operand_segments *segments,
						  unsigned long *address)
{
	unsigned long offset;

	*address = 0;
	if (!operand->access ||
	    (operand->is_repeated && !truncate_to_bytes(regs->cx, operand->address_bytes)))
		return PERF_OPERAND_NONE;

	offset = operand->displacement + read_register(regs, operand->base) +
		 (read_register(regs, operand->index) << operand->scale);
	if (operand->bit_offset_bytes)
		offset += get_bit_string_offset(operand, regs);
	offset = truncate_to_bytes(offset, operand->address_bytes);

	if (!operand->is_64bit)
		*address = (u32)(segments->base[operand->segment] + offset);
	else if (operand->segment >= PERF_OPERAND_FS)
		*address = segments->base[operand->segment] + offset;
	else
		*address = offset;
	return operand->access;
}
