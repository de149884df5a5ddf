// SPDX-License-Identifier: GPL-2.0
#include "kernel.h"

/**
 * perf_callchain_kernel() - append the current task's kernel callchain
 * @ctx: the callchain
 * @regs: the registers of an interrupt, or from perf_fetch_caller_regs()
 *
 * Context: Any, including NMI.
 */
void perf_callchain_kernel(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs)
{
	/* A guest's stack cannot be followed. */
	if (perf_guest_state())
		return;

	if (IS_ENABLED(CONFIG_PERF_CALLCHAIN_VERIFY) &&
	    static_branch_maybe(CONFIG_PERF_SAMPLE_DEBUG, &perf_callchain_verify_enabled))
		perf_callchain_verify(ctx, regs);
	else
		walk_kernel_stack(ctx, regs, true);
}
