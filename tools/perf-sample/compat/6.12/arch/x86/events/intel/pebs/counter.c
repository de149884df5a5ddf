// SPDX-License-Identifier: GPL-2.0
/* Counter updates during a drain. A counter is restarted before a sample can read it. */
#include "drain.h"

/* Restart @counter once, counting the decoded records and any that follow @record. */
static bool pebs_restart_counter(struct pebs_drain *drain, struct perf_event *event,
				 unsigned int counter, const void *record)
{
	const struct pebs_buffer *buf = &drain->buffer;
	unsigned int periods = drain->nr_records[counter];

	if (drain->restarted_mask & BIT_ULL(counter))
		return true;
	drain->restarted_mask |= BIT_ULL(counter);

	if (!(event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD))
		return intel_pmu_save_and_restart(event);

	while (record && (record = pebs_find_record(buf, pebs_next_record(buf, record), counter)))
		periods++;
	intel_pmu_save_and_restart_reload(event, periods);

	return true;
}

/**
 * pebs_counter_update - update a counter for a sample that may read it
 * @drain: the drain, with @record decoded
 * @counter: the counter of @drain->event
 * @record: the record
 *
 * Context: PMU and interrupts disabled; may be NMI.
 * Return: false if the overflow is no sample, because the period exceeds the
 * counter's width and has not elapsed.
 */
bool pebs_counter_update(struct pebs_drain *drain, unsigned int counter, const void *record)
{
	return pebs_restart_counter(drain, drain->event, counter, record);
}

/**
 * pebs_counter_finish - restart a counter, and stop it if it is throttled
 * @drain: the drain, with all samples written
 * @event: the counter's event
 * @counter: a counter that had records or collisions
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void pebs_counter_finish(struct pebs_drain *drain, struct perf_event *event, unsigned int counter)
{
	if (drain->nr_records[counter])
		pebs_restart_counter(drain, event, counter, NULL);
	if (drain->throttled_mask & BIT_ULL(counter))
		x86_pmu_stop(event, 0);
}
