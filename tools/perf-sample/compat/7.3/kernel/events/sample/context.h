/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample's IP and misc flags, from the interrupted context. All functions are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_CONTEXT_H
#define _KERNEL_EVENTS_SAMPLE_CONTEXT_H

#include <linux/perf_event.h>

static __always_inline u64 perf_context_get_ip(struct perf_event *event, struct pt_regs *regs)
{
	return perf_instruction_pointer(event, regs);
}

static __always_inline u16 perf_context_get_misc(struct perf_event *event, struct pt_regs *regs)
{
	return perf_misc_flags(event, regs);
}

#endif /* _KERNEL_EVENTS_SAMPLE_CONTEXT_H */
