// SPDX-License-Identifier: GPL-2.0
/* Counter updates during a drain. A counter is restarted after its samples are written. */
#include "arch.h"
#include "drain.h"

/**
 * pebs_counter_update - update the counters for a sample that may read them
 * @drain: the drain, with @record decoded
 * @counter: the counter of @drain->event
 * @record: the record
 *
 * A snapshot of the counters is in every record once any group requests one,
 * but only that group's events may use it.
 *
 * Context: PMU and interrupts disabled; may be NMI.
 * Return: true, since every record is a sample.
 */
bool pebs_counter_update(struct pebs_drain *drain, unsigned int counter, const void *record)
{
	unsigned int offset = drain->decoder.layout.extra;
	struct pebs_cntr_header *snapshot = (void *)record + offset;

	if (offset && is_pebs_counter_event_group(drain->event)) {
		__setup_pebs_counter_group(drain->cpuc, drain->event, snapshot, snapshot + 1);
		drain->data->sample_flags |= PERF_SAMPLE_READ;
	}
	return true;
}

/**
 * pebs_counter_finish - restart a counter
 * @drain: the drain, with all samples written
 * @event: the counter's event; if it was throttled, the core has stopped it
 * @counter: a counter that had records or collisions
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void pebs_counter_finish(struct pebs_drain *drain, struct perf_event *event, unsigned int counter)
{
	bool auto_reload = event->hw.flags & PERF_X86_EVENT_AUTO_RELOAD;

	if (!drain->nr_records[counter])
		return;

	/* The snapshots have updated event->count; reading the counter could move it back. */
	if (is_pebs_counter_event_group(event)) {
		if (auto_reload)
			perf_event_update_userpage(event);
		else
			static_call(x86_pmu_set_period)(event);
	} else if (auto_reload) {
		intel_pmu_save_and_restart_reload(event, drain->nr_records[counter]);
	} else {
		intel_pmu_save_and_restart(event);
	}
}
