/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between a host program and an image's operand decoder. */
#ifndef HARNESS_OPERAND_ABI_H
#define HARNESS_OPERAND_ABI_H

#include <linux/types.h>

/* The bits of an access, as in enum perf_operand_access */
#define HARNESS_LOAD		1
#define HARNESS_STORE		2

/* PERF_OPERAND_WINDOW */
#define HARNESS_CODE_WINDOW	64

/* The state before an instruction. The arrays are indexed by the hardware's register numbers. */
struct harness_cpu_state {
	__u64 ip, registers[16], segment_bases[6];
};

/* @length is 0 if the bytes are rejected, and an element of @access is 0 for no access. */
struct harness_instruction {
	int length, access[2];
	__u64 address[2];
};

/**
 * struct harness_operand_ops - the kernel's operand decoder
 * @decode_previous: decodes the instruction that ends at @code + @size, without its addresses
 * @decode: decodes the instruction at @code, and computes its addresses from @state
 */
struct harness_operand_ops {
	void (*decode_previous)(const __u8 *code, int size, int is_64bit,
				struct harness_instruction *result);
	void (*decode)(const __u8 *code, int size, int is_64bit,
		       const struct harness_cpu_state *state, struct harness_instruction *result);
};

#endif /* HARNESS_OPERAND_ABI_H */
