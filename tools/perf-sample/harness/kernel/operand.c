// SPDX-License-Identifier: GPL-2.0
/*
 * Export the operand decoder to host programs.
 *
 * Links: arch/x86/events/operand/[a-z]*.o
 */
#include "../operand_abi.h"
#include "arch/x86/events/operand/operand.h"
#include "harness.h"

static_assert(HARNESS_LOAD == PERF_OPERAND_LOAD && HARNESS_STORE == PERF_OPERAND_STORE);
static_assert(HARNESS_CODE_WINDOW == PERF_OPERAND_WINDOW);

static void decode_previous(const u8 *code, int size, int is_64bit,
			    struct harness_instruction *result)
{
	struct perf_operand operand;
	struct insn insn;

	*result = (struct harness_instruction){};
	if (!perf_operand_find_previous(&insn, code, size, is_64bit ? INSN_MODE_64 : INSN_MODE_32))
		return;
	result->length = insn.length;
	result->access[0] = perf_operand_decode(&insn, &operand, NULL);
}

static void decode_with_state(const u8 *code, int size, int is_64bit,
			      const struct harness_cpu_state *state,
			      struct harness_instruction *result)
{
	const u64 *r = state->registers;
	const struct pt_regs regs = {
		.ax = r[0], .cx = r[1], .dx = r[2], .bx = r[3],
		.sp = r[4], .bp = r[5], .si = r[6], .di = r[7],
		.r8 = r[8], .r9 = r[9], .r10 = r[10], .r11 = r[11],
		.r12 = r[12], .r13 = r[13], .r14 = r[14], .r15 = r[15],
		.ip = state->ip,
	};
	struct perf_operand_segments segments;
	struct perf_operand operands[2];
	unsigned long address;
	struct insn insn;

	*result = (struct harness_instruction){};
	if (insn_decode(&insn, code, size, is_64bit ? INSN_MODE_64 : INSN_MODE_32))
		return;
	result->length = insn.length;

	memcpy(segments.base, state->segment_bases, sizeof(segments.base));
	perf_operand_decode(&insn, &operands[0], &operands[1]);
	for (int i = 0; i < ARRAY_SIZE(operands); i++) {
		result->access[i] = perf_operand_get_address(&operands[i], &regs, &segments,
							     &address);
		result->address[i] = address;
	}
}

const struct harness_operand_ops harness_operand_ops = {
	.decode_previous	= decode_previous,
	.decode			= decode_with_state,
};
