/* SPDX-License-Identifier: GPL-2.0 */
/* Attach an event to the kernel's own sources of hits. */
#ifndef HARNESS_HIT_H
#define HARNESS_HIT_H

#include <linux/trace_events.h>

#include "kernel_stack.h"

extern struct trace_event_call harness_tracepoint;

/* The probe of raw_syscalls:sys_enter; static in the kernel. */
void perf_trace_sys_enter(void *call, struct pt_regs *regs, long id);

void attach_to_tracepoint(struct perf_event *event);
void attach_to_page_faults(struct perf_event *event);
struct bpf_map *attach_to_bpf_map(struct perf_event *event);

/* Hit the tracepoint from a function that the frame at @sp and @bp has called. */
static inline void hit_tracepoint(unsigned long sp, unsigned long bp)
{
	stack_call(&harness_tracepoint, task_pt_regs(current), __NR_getppid, perf_trace_sys_enter,
		   sp, bp);
}

#endif /* HARNESS_HIT_H */
