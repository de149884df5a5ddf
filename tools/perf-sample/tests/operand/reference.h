/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPERAND_REFERENCE_H
#define OPERAND_REFERENCE_H

#include "../../harness/operand_abi.h"

/* Why the kernel may report no access for an instruction with a memory operand */
enum decline_reason {
	/* It must report none, and there is none. */
	REASON_NO_DATA,
	REASON_ZERO_COUNT,
	/* It must report none, although there may be one. */
	REASON_MASKED,
	REASON_VECTOR_INDEX,
	REASON_XSAVE,
	/* It may report the access. */
	REASON_SYSTEM,
	REASON_EXTENSION,
	REASON_PREFIXES,
	REASON_INSN_DECODE,
	REASON_NONE,
	REASON_COUNT
};

/* Zydis's description of an instruction. @length is 0 if it is invalid. */
struct reference {
	int length, access_count;
	struct {
		int access;
		__u64 address;
	} accesses[4];
	enum decline_reason reason;
	const char *mnemonic;
};

struct reference decode_reference(const __u8 *code, int size, bool is_64bit,
				  const struct harness_cpu_state *state);

#endif /* OPERAND_REFERENCE_H */
