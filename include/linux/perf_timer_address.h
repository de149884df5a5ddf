/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Data addresses for the samples of clock events; see kernel/events/sample/timer.c.
 * No function here may run in NMI.
 */
#ifndef _LINUX_PERF_TIMER_ADDRESS_H
#define _LINUX_PERF_TIMER_ADDRESS_H

#include <linux/perf_event.h>

/* Return true if the ticks of the clock event @event get a data address. */
static inline bool perf_timer_samples_address(const struct perf_event *event)
{
	const u64 fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;

	/* A stack dump cannot be held, and SIGTRAP must be synchronous with the tick. */
	return IS_ENABLED(CONFIG_PERF_TIMER_ADDRESS) && event->attr.precise_ip &&
	       (event->attr.sample_type & fields) &&
	       !(event->attr.sample_type & PERF_SAMPLE_STACK_USER) &&
	       !event->attr.sigtrap;
}

/**
 * struct perf_timer_access - an access that a user instruction is about to make
 * @addr: its linear address
 * @op: PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE or both
 */
struct perf_timer_access {
	unsigned long	addr;
	unsigned int	op;
};

int perf_event_handle_overflow(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs);
int perf_timer_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs);
void perf_timer_breakpoint_hit(int slot, struct pt_regs *regs);
int perf_timer_flush_held(struct perf_event *event);

DECLARE_PER_CPU(unsigned long, perf_timer_held_mask);

/*
 * Write the sample that this CPU holds for @event or, if that is NULL, for any event.
 * Return nonzero if an event has reached its limit.
 */
static inline int perf_timer_flush(struct perf_event *event)
{
	if (IS_ENABLED(CONFIG_PERF_TIMER_ADDRESS) && unlikely(this_cpu_read(perf_timer_held_mask)))
		return perf_timer_flush_held(event);
	return 0;
}

/*
 * The architecture supplies these. @regs are the current task's user registers, and
 * interrupts are disabled.
 */

/* Return true if @regs->ip is an interrupted string instruction, and describe its next access. */
bool arch_perf_get_string_access(struct pt_regs *regs, struct perf_timer_access *access);
/* Return true if the instruction at @regs->ip accesses memory, and describe the access. */
bool arch_perf_get_access(struct pt_regs *regs, struct perf_timer_access *access);
/* Return the address of the instruction before @regs->ip if it accesses memory, or 0. */
unsigned long arch_perf_find_previous_access(struct pt_regs *regs);
/* Make the samples of @regs have PERF_RECORD_MISC_EXACT_IP. */
void arch_perf_mark_exact_ip(struct pt_regs *regs);

/*
 * Put an instruction breakpoint in the debug register @slot, unless that is in use. A hit
 * calls perf_timer_breakpoint_hit(). Any other user takes the register without notice.
 */
bool arch_borrow_hw_breakpoint(int slot, unsigned long ip);
void arch_return_hw_breakpoint(int slot);

#endif /* _LINUX_PERF_TIMER_ADDRESS_H */
