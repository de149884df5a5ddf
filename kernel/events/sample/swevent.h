/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_SAMPLE_SWEVENT_H
#define _KERNEL_EVENTS_SAMPLE_SWEVENT_H

#include <linux/perf_event.h>

/*
 * Return true if @nr hits of a software event are exactly one overflow, and if
 * __perf_event_overflow() would do nothing but count it and call perf_event_output().
 *
 * An ioctl, fcntl or kgdb can change everything here except the plan, so it is tested
 * for each hit. Interrupts must be disabled. NMI-safe.
 */
static __always_inline bool perf_swevent_is_plain(struct perf_event *event, u64 nr)
{
	return event->plan.plain_overflow && is_default_overflow_handler(event) &&
	       ((event->attr.sample_type & PERF_SAMPLE_PERIOD) ||
		(nr == 1 && event->hw.sample_period == 1)) &&
	       !((unsigned long)READ_ONCE(event->prog) | atomic_read(&event->event_limit) |
		 (unsigned long)READ_ONCE(event->plan.primary_event->fasync));
}

#endif /* _KERNEL_EVENTS_SAMPLE_SWEVENT_H */
