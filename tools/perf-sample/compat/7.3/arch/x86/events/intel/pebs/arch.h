/* SPDX-License-Identifier: GPL-2.0 */
/* Architectural PEBS, and the cores that have it. */
#ifndef _X86_EVENTS_INTEL_PEBS_ARCH_H
#define _X86_EVENTS_INTEL_PEBS_ARCH_H

#include "pebs.h"

extern const struct pebs_source_map pebs_panthercove, pebs_arcticwolf;

const void *pebs_arch_parse_layout(struct pebs_layout *layout, const void *record, const void *top);
bool pebs_arch_has_records(void);
void intel_pmu_drain_arch_pebs(struct pt_regs *iregs, struct perf_sample_data *data);

/* In ds.c. */
void __setup_pebs_counter_group(struct cpu_hw_events *cpuc, struct perf_event *event,
				struct pebs_cntr_header *cntr, void *next_record);

#endif /* _X86_EVENTS_INTEL_PEBS_ARCH_H */
