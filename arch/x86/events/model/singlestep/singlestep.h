/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generate the PMU model's instructions by single-stepping user programs.
 *
 * Each file depends only on the files below it, and on ../model.h:
 *
 *	step.c		sets and clears the trap flag, and handles the trap
 *	events.c	converts a stepped instruction to the model's events
 *	decode.c	an instruction's branch type and memory operands
 *	cache.c		data sources and latencies
 *
 * Everything runs with interrupts off unless it says otherwise, and nothing
 * may run in NMI.
 */
#ifndef _X86_EVENTS_MODEL_SINGLESTEP_H
#define _X86_EVENTS_MODEL_SINGLESTEP_H

#include "../../operand/operand.h"
#include "../model.h"

enum step_insn_kind {
	KIND_OTHER,
	KIND_BRANCH,
	KIND_REPEAT,		/* traps after each iteration */
	KIND_PUSH_FLAGS,
	KIND_LOAD_FLAGS,
	KIND_ENTER_KERNEL,
	KIND_SS_SHADOW,		/* delays the trap past the next instruction */
};

/**
 * struct step_op - a decoded instruction, independent of its address
 * @load: the operand that it reads, if any
 * @store: the operand that it writes, if any
 * @length: in bytes
 * @kind: an &enum step_insn_kind
 * @branch: an &enum model_branch
 * @locked: it is atomic
 */
struct step_op {
	struct perf_operand load, store;
	u8 length, kind, branch;
	bool locked;
};

/* An instruction that is about to execute, and its addresses. */
struct step_insn {
	struct step_op op;
	unsigned long ip, load, store;
	bool has_load, has_store;
};

/* events.c */
void step_retire_insn(const struct step_insn *step, struct pt_regs *regs);

/* decode.c */
bool step_decode_insn(struct step_insn *step, struct pt_regs *regs);
int step_decode_init(void);

/* cache.c */
void step_perform_access(struct model_access *access);
int step_cache_init(void);

#endif /* _X86_EVENTS_MODEL_SINGLESTEP_H */
