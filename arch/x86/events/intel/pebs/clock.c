// SPDX-License-Identifier: GPL-2.0
/*
 * Convert a record's TSC to CLOCK_MONOTONIC or CLOCK_MONOTONIC_RAW.
 *
 * The timekeeper converts only the present: NTP changes its rate, and its clocksource
 * need not be the TSC. So the clock and the TSC are read whenever the buffer is emptied,
 * and the records in between are interpolated. That is exact while the rate is constant,
 * and at any rate keeps times in order and between the two readings.
 *
 * All functions run with the PMU and interrupts disabled, and may run in NMI.
 */
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "clock.h"
#include "pebs.h"

/* Allows up to 2 ns for each cycle. */
#define PEBS_CLOCK_SHIFT	31

DEFINE_PER_CPU(u8 [PEBS_NR_CLOCKS], pebs_nr_clock_events);

/* For each clock with events: a point before all of their records in the buffer */
static DEFINE_PER_CPU(struct pebs_clock_point [PEBS_NR_CLOCKS], pebs_clock_starts);

/* An NMI or a hypervisor can delay a reading, so take the fastest of three. */
static struct pebs_clock_point pebs_read_clock_point(enum pebs_clock_id id)
{
	struct pebs_clock_point point = { };
	u64 min_cycles = U64_MAX;

	for (int attempt = 0; attempt < 3; attempt++) {
		u64 before = rdtsc_ordered();
		u64 ns = id == PEBS_CLOCK_MONOTONIC ? ktime_get_mono_fast_ns() :
						      ktime_get_raw_fast_ns();
		u64 cycles = rdtsc_ordered() - before;

		if (cycles < min_cycles) {
			min_cycles = cycles;
			point = (struct pebs_clock_point){ .tsc = before + cycles / 2, .ns = ns };
		}
	}
	return point;
}

/**
 * pebs_clock_interpolate - compute the linear conversion between two points
 * @start: the earlier point, which converts exactly
 * @end: the later point, which converts to at most @end.ns
 *
 * Context: Any, including NMI.
 * Return: the conversion, whose sum wraps modulo 2^64.
 */
struct cyc2ns_data pebs_clock_interpolate(struct pebs_clock_point start,
					  struct pebs_clock_point end)
{
	struct cyc2ns_data conversion = { .cyc2ns_shift = PEBS_CLOCK_SHIFT };
	/* In NMI, the clocks can step back by a few ns. */
	u64 ns = max_t(s64, end.ns - start.ns, 0), cycles = end.tsc - start.tsc;

	/* A suspend can reset the TSC. */
	if ((s64)cycles < 0)
		start = end;
	else if (ns / 2 >= cycles)
		conversion.cyc2ns_mul = U32_MAX;
	else
		conversion.cyc2ns_mul = mul_u64_u64_div_u64(ns, BIT_ULL(PEBS_CLOCK_SHIFT), cycles);
	conversion.cyc2ns_offset = start.ns - mul_u64_u32_shr(start.tsc, conversion.cyc2ns_mul,
							      PEBS_CLOCK_SHIFT);
	return conversion;
}

/**
 * pebs_clocks_advance - start a new interval, since the buffer is being emptied
 * @conversions: if not NULL, receives the ended interval's for each clock with events
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void pebs_clocks_advance(struct cyc2ns_data *conversions)
{
	for (enum pebs_clock_id id = 0; id < PEBS_NR_CLOCKS; id++) {
		struct pebs_clock_point *start = this_cpu_ptr(&pebs_clock_starts[id]), end;

		if (!__this_cpu_read(pebs_nr_clock_events[id]))
			continue;

		end = pebs_read_clock_point(id);
		if (conversions)
			conversions[id] = pebs_clock_interpolate(*start, end);
		*start = end;
	}
}

/**
 * intel_pmu_pebs_account_clock - count a PEBS event whose times are interpolated
 * @event: the event
 * @delta: 1 if @event is added to this CPU, -1 if it is removed
 *
 * Context: PMU and interrupts disabled.
 */
void intel_pmu_pebs_account_clock(struct perf_event *event, int delta)
{
	enum pebs_clock_id id = pebs_get_clock_id(event);

	if (!pebs_interpolates_time(event))
		return;

	if (!__this_cpu_read(pebs_nr_clock_events[id]))
		*this_cpu_ptr(&pebs_clock_starts[id]) = pebs_read_clock_point(id);
	__this_cpu_add(pebs_nr_clock_events[id], delta);
}
