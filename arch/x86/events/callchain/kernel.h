/* SPDX-License-Identifier: GPL-2.0 */
/* Walk the kernel stack. All functions are NMI-safe. */
#ifndef _X86_EVENTS_CALLCHAIN_KERNEL_H
#define _X86_EVENTS_CALLCHAIN_KERNEL_H

#include "orc_cache.h"

DECLARE_STATIC_KEY_MAYBE(CONFIG_PERF_SAMPLE_DEBUG, perf_callchain_verify_enabled);

void perf_callchain_verify(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs);

/* Append the callchain of @regs to @ctx. The result does not depend on @use_cache. */
static __always_inline void walk_kernel_stack(struct perf_callchain_entry_ctx *ctx,
					      struct pt_regs *regs, bool use_cache)
{
	struct unwind_state state __uninitialized;

	if (!use_cache || unlikely(!orc_cache_start(ctx, &state, regs))) {
		if (!is_interrupt_regs(regs))
			unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
		else if (!perf_callchain_store(ctx, regs->ip))
			unwind_start(&state, current, regs, NULL);
		else
			return;
	}

	while (!unwind_done(&state) && !(use_cache && orc_cache_walk(ctx, &state))) {
		unsigned long ip = unwind_get_return_address(&state);

		if (!ip || perf_callchain_store(ctx, ip))
			return;
		unwind_next_frame(&state);
	}
}

#endif /* _X86_EVENTS_CALLCHAIN_KERNEL_H */
