/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_OPERAND_USER_H
#define _X86_EVENTS_OPERAND_USER_H

#include <asm/fsgsbase.h>

#include "operand.h"

/*
 * perf_operand_get_address() for the current task, whose segments other than FS and GS
 * have base 0. Not for NMI, in which the user's GS base may still be the active one.
 */
static inline enum perf_operand_access
perf_operand_get_user_address(const struct perf_operand *operand, const struct pt_regs *regs,
			      unsigned long *address)
{
	struct perf_operand_segments segments = {};

	if (operand->segment == PERF_OPERAND_FS)
		segments.base[PERF_OPERAND_FS] = x86_fsbase_read_cpu();
	else if (operand->segment == PERF_OPERAND_GS)
		segments.base[PERF_OPERAND_GS] = x86_gsbase_read_cpu_inactive();
	return perf_operand_get_address(operand, regs, &segments, address);
}

#endif /* _X86_EVENTS_OPERAND_USER_H */
