/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_INTEL_PEBS_CLOCK_H
#define _X86_EVENTS_INTEL_PEBS_CLOCK_H

#include "decode.h"

/* The values of attr.clockid that a PMU with NMIs allows */
enum pebs_clock_id {
	PEBS_CLOCK_MONOTONIC,
	PEBS_CLOCK_MONOTONIC_RAW,
	PEBS_NR_CLOCKS,
};

/* Simultaneous readings of the TSC and of a clock */
struct pebs_clock_point {
	u64	tsc;
	u64	ns;
};

/* The number of large PEBS events on this CPU that sample each clock */
DECLARE_PER_CPU(u8 [PEBS_NR_CLOCKS], pebs_nr_clock_events);

/* Return true if @event's times come from pebs_clocks_advance(). NMI-safe. */
static inline bool pebs_interpolates_time(const struct perf_event *event)
{
	return event->attr.use_clockid && (event->attr.sample_type & PERF_SAMPLE_TIME) &&
	       (event->hw.flags & PERF_X86_EVENT_LARGE_PEBS);
}

/* NMI-safe. */
static inline enum pebs_clock_id pebs_get_clock_id(const struct perf_event *event)
{
	return event->attr.clockid == CLOCK_MONOTONIC ? PEBS_CLOCK_MONOTONIC :
							PEBS_CLOCK_MONOTONIC_RAW;
}

/* NMI-safe. */
static inline bool pebs_has_clock_events(void)
{
	return __this_cpu_read(pebs_nr_clock_events[PEBS_CLOCK_MONOTONIC]) |
	       __this_cpu_read(pebs_nr_clock_events[PEBS_CLOCK_MONOTONIC_RAW]);
}

struct cyc2ns_data pebs_clock_interpolate(struct pebs_clock_point start,
					  struct pebs_clock_point end);

#endif /* _X86_EVENTS_INTEL_PEBS_CLOCK_H */
