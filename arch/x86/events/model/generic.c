// SPDX-License-Identifier: GPL-2.0
/*
 * Remove the generic events that the PMU model does not count from the driver's
 * tables, so that they fail to open instead of counting 0.
 */
#include <linux/perf_event.h>

#include "../perf_event.h"
#include "model.h"

static u64 (*driver_event_map)(int event);

/* May run in NMI. */
static u64 map_counted_event(int event)
{
	u64 config = driver_event_map(event);

	return pmu_model_perfmon_is_counted(config, 0) ? config : 0;
}

/* Not NMI. The model counts no cache event by NUMA node, and none on NetBurst. */
static void __init filter_cache_event(int cache, int op, int result)
{
	u64 *config = &hw_cache_event_ids[cache][op][result];
	u64 extra = hw_cache_extra_regs[cache][op][result];

	/* The driver fails to open both 0 and -1. */
	if (*config != -1 && (cache == PERF_COUNT_HW_CACHE_NODE || !pmu_model->version ||
			      !pmu_model_perfmon_is_counted(*config, extra)))
		*config = 0;
}

/**
 * pmu_model_generic_init - filter the generic hardware and cache events
 *
 * Context: Boot, after the driver's initialization; not NMI.
 */
void __init pmu_model_generic_init(void)
{
	/* The model counts all of NetBurst's generic hardware events. */
	if (pmu_model->version && x86_pmu.event_map) {
		driver_event_map = x86_pmu.event_map;
		x86_pmu.event_map = map_counted_event;
	}
	for (int cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++)
		for (int op = 0; op < PERF_COUNT_HW_CACHE_OP_MAX; op++)
			for (int result = 0; result < PERF_COUNT_HW_CACHE_RESULT_MAX; result++)
				filter_cache_event(cache, op, result);
}
