/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample's IP and misc flags, from the interrupted context. All functions are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_CONTEXT_H
#define _KERNEL_EVENTS_SAMPLE_CONTEXT_H

#include <linux/perf_event.h>

static __always_inline bool perf_context_is_user(struct pt_regs *regs)
{
	unsigned int guest = perf_guest_state();

	return guest ? guest & PERF_GUEST_USER : user_mode(regs);
}

/* An interrupt can skid into the kernel, whose IP attr.exclude_kernel must hide. */
static __always_inline u64 perf_context_get_ip(struct perf_event *event, struct pt_regs *regs)
{
	if (unlikely(event->attr.exclude_kernel && !perf_context_is_user(regs)))
		return 0;
	return perf_instruction_pointer(regs);
}

static __always_inline u16 perf_context_get_misc(struct perf_event *event, struct pt_regs *regs)
{
	return perf_misc_flags(regs);
}

#endif /* _KERNEL_EVENTS_SAMPLE_CONTEXT_H */
