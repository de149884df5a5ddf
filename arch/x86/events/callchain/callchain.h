/* SPDX-License-Identifier: GPL-2.0 */
/* What the user and the kernel stack walkers share. All functions are NMI-safe. */
#ifndef _X86_EVENTS_CALLCHAIN_H
#define _X86_EVENTS_CALLCHAIN_H

#include <linux/perf_event.h>

/* In ../core.c */
unsigned long get_segment_base(unsigned int segment);

/* Only with CONFIG_UPROBES */
bool is_uprobe_at_func_entry(struct pt_regs *regs);

/*
 * Return the address of @ctx's next entry, and in *@end the address at which
 * perf_callchain_store() would fail. A loop can then keep both in registers.
 */
static __always_inline u64 *perf_callchain_get_cursor(struct perf_callchain_entry_ctx *ctx,
						      u64 **end)
{
	u64 *cursor = &ctx->entry->ip[ctx->entry->nr];

	*end = cursor;
	if (likely(ctx->nr < ctx->max_stack && !ctx->contexts_maxed))
		*end += ctx->max_stack - ctx->nr;
	return cursor;
}

/* Count the entries that were stored between perf_callchain_get_cursor() and @cursor. */
static __always_inline void perf_callchain_set_cursor(struct perf_callchain_entry_ctx *ctx,
						      const u64 *cursor)
{
	size_t nr = cursor - ctx->entry->ip;

	ctx->nr += nr - ctx->entry->nr;
	ctx->entry->nr = nr;
}

#endif /* _X86_EVENTS_CALLCHAIN_H */
